//! BOLE, the Boosting-like Online Learning Ensemble (Barros, Santos and Gonçalves, 2016).
//!
//! It is OzaBoost with another order of members. A row goes to the least accurate member that is
//! left, or to the most accurate one after a right answer. A member with a high error loses its own
//! vote, and does not end the vote of the members after it.

use serde::{Deserialize, Serialize};

use super::members::Members;
use super::oza_boost::{Boosting, Scheme, TrackRecord};
use crate::learner::generator;
use crate::{Method, Param};

const BASE: &str = "reset(base=ht, detector=ddm(min_rows=6, warning_level=1.2, level=1.95))";

pub(crate) fn method() -> Method {
    let summary = "Boosting-like online learning: a row visits the members by their accuracy.";
    let help = "A member with a greater error has no vote.";
    Method::new("bole", summary, |setup| {
        let ranking = (0..setup.spec.integer("size")).collect();
        Boosting::new(setup, ByAccuracy { ranking, error_bound: setup.spec.real("error_bound") })
    })
    .reference("Barros, Santos and Gonçalves, 2016")
    .params(Members::params(10, BASE))
    .params([Param::positive("error_bound", 0.5, 1.0, help), generator::param()])
    .revision(1)
    .footprint(|setup| Members::footprint(setup).times(1.5))
}

#[derive(Clone, Serialize, Deserialize)]
struct ByAccuracy {
    /// The members' positions, best first.
    ranking: Vec<usize>,
    error_bound: f64,
}

impl Scheme for ByAccuracy {
    fn voters(&self, records: &[TrackRecord]) -> impl Iterator<Item = (usize, f64)> {
        let errors =
            records.iter().enumerate().filter_map(|(at, record)| Some((at, record.error()?)));
        errors.filter(|&(_, error)| error <= self.error_bound)
    }

    fn visit_in_order(
        &mut self,
        records: &mut [TrackRecord],
        mut visit: impl FnMut(usize, &mut TrackRecord) -> bool,
    ) {
        let accuracy = |member: usize| {
            let TrackRecord { right, wrong } = records[member];
            if right > 0.0 { right / (right + wrong) } else { 0.0 }
        };
        self.ranking.sort_by(|&a, &b| accuracy(b).total_cmp(&accuracy(a)));
        let (mut waiting, mut was_right) = (self.ranking.iter(), false);
        while let Some(&member) = if was_right { waiting.next() } else { waiting.next_back() } {
            was_right = visit(member, &mut records[member]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_goes_to_the_worst_and_after_a_right_answer_to_the_best() {
        let mut records = [2.0, 9.0, 1.0, 5.0, 5.0].map(|right| TrackRecord { right, wrong: 3.0 });
        let mut scheme = ByAccuracy { ranking: vec![4, 3, 2, 1, 0], error_bound: 0.5 };
        let mut visited = Vec::new();
        scheme.visit_in_order(&mut records, |member, _| {
            visited.push(member);
            [0, 1].contains(&member)
        });
        assert_eq!(visited, [2, 0, 1, 4, 3]);
        assert_eq!(Vec::from_iter(scheme.voters(&records)), [(1, 0.25), (3, 0.375), (4, 0.375)]);
    }
}

//! OzaBoost, the online form of AdaBoost (Oza and Russell, 2001).
//!
//! A row goes from member to member, and each learns it with a Poisson weight of mean λ. That mean
//! rises after a member that gets the row wrong, and falls after one that gets it right. A member's
//! vote counts by the log odds of its accuracy.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::members::{Members, forward_to_members, still_errs};
use crate::kernel::{add_scaled, normalise, with_scratch};
use crate::learner::generator;
use crate::random::VaryingPoisson;
use crate::{Learner, Method, Param, Row, Setup, StateReader, StateWriter};

pub(crate) fn method() -> Method {
    let summary = "Online boosting: a row weighs more after each member that gets it wrong.";
    let help =
        "At a member whose error is 0, or 0.5 or more, the vote goes on, or ends, as in MOA.";
    Method::new("ozaboost", summary, |setup| {
        Boosting::new(setup, InOrder { stops: setup.spec.choice("unfit") == "stop" })
    })
    .reference("Oza and Russell, 2001")
    .params(Members::params(10, "ht"))
    .params([Param::choice("unfit", &["skip", "stop"], help), generator::param()])
    .footprint(|setup| Members::footprint(setup).times(1.5))
}

/// The summed λ of the rows that a member got right, and wrong, just after it had learned them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct TrackRecord {
    pub right: f64,
    pub wrong: f64,
}

impl TrackRecord {
    /// Returns the error rate if it is strictly between 0 and 1, as a vote's weight needs.
    pub(super) fn error(self) -> Option<f64> {
        Some(self.wrong / (self.right + self.wrong)).filter(|&error| 0.0 < error && error < 1.0)
    }
}

/// A kind of online boosting: which members vote, and in which order they learn a row.
pub(super) trait Scheme:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// The positions of the members that vote, with their errors.
    fn voters(&self, records: &[TrackRecord]) -> impl Iterator<Item = (usize, f64)>;

    /// Takes a row to each member in turn. `visit` tells whether the member was right.
    fn visit_in_order(
        &mut self,
        records: &mut [TrackRecord],
        visit: impl FnMut(usize, &mut TrackRecord) -> bool,
    );
}

#[derive(Clone, Serialize, Deserialize)]
struct InOrder {
    stops: bool,
}

impl Scheme for InOrder {
    fn voters(&self, records: &[TrackRecord]) -> impl Iterator<Item = (usize, f64)> {
        let errors = records.iter().map(|record| record.error().filter(|&error| error < 0.5));
        let heard = errors.take_while(|error| error.is_some() || !self.stops);
        heard.enumerate().filter_map(|(member, error)| Some((member, error?)))
    }

    fn visit_in_order(
        &mut self,
        records: &mut [TrackRecord],
        mut visit: impl FnMut(usize, &mut TrackRecord) -> bool,
    ) {
        records.iter_mut().enumerate().for_each(|(member, record)| _ = visit(member, record));
    }
}

#[derive(Clone)]
pub(super) struct Boosting<S> {
    members: Members,
    progress: Progress<S>,
    classes: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Progress<S> {
    scheme: S,
    records: Vec<TrackRecord>,
    /// The weight of all rows.
    total: f64,
    poisson: VaryingPoisson,
}

impl<S: Scheme> Boosting<S> {
    pub(super) fn new(setup: &Setup<'_>, scheme: S) -> Self {
        let progress = Progress {
            scheme,
            records: vec![TrackRecord::default(); setup.spec.integer("size")],
            total: 0.0,
            poisson: VaryingPoisson::new(generator::seeded(setup)),
        };
        Self { members: Members::new(setup), progress, classes: setup.schema.classes() }
    }

    fn combine(&self, probabilities: &mut [f64], mut vote: impl FnMut(usize, &mut [f64])) {
        probabilities.fill(0.0);
        with_scratch(self.classes, |out| {
            for (member, error) in self.progress.scheme.voters(&self.progress.records) {
                vote(member, out);
                add_scaled(probabilities, libm::log1p(-error) - libm::log(error), out);
            }
        });
        // A member that errs on over half has a negative weight, and may leave a sum below 0.
        let least = probabilities.iter().copied().fold(0.0, f64::min);
        probabilities.iter_mut().for_each(|sum| *sum -= least);
        normalise(probabilities);
    }
}

impl<S: Scheme> Learner for Boosting<S> {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        let Progress { scheme, records, total, poisson } = &mut self.progress;
        *total += weight;
        let mut lambda = 1.0;
        scheme.visit_in_order(records, |member, record| {
            let member = &mut *self.members.0[member];
            member.learn(features, label, weight * poisson.draw(lambda));
            let wrong = still_errs(member, Row { features, label, weight }, self.classes);
            let outcome = if wrong { &mut record.wrong } else { &mut record.right };
            *outcome += weight * lambda;
            // Over thousands of members λ can underflow, and leave a record at 0.
            lambda = if *outcome > 0.0 { lambda * (*total / (2.0 * *outcome)) } else { 0.0 };
            !wrong
        });
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.members.bytes() + size_of_val(&*self.progress.records)
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&self.progress, state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.progress = self.members.restore(state)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfit_member_ends_the_vote_or_is_passed_over() {
        for unfit in [(1.0, 1.0), (1.0, 0.0), (0.0, 0.0)] {
            let records =
                [(3.0, 1.0), unfit, (7.0, 1.0)].map(|(right, wrong)| TrackRecord { right, wrong });
            let voters = |stops| Vec::from_iter(InOrder { stops }.voters(&records));
            assert_eq!(voters(true), [(0, 0.25)]);
            assert_eq!(voters(false), [(0, 0.25), (2, 0.125)]);
        }
    }
}

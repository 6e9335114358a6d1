//! OzaBoost, the online form of AdaBoost (Oza and Russell, 2001).
//!
//! A row goes from member to member, and each learns it with a Poisson weight of mean λ. That mean
//! rises after a member that gets the row wrong, and falls after one that gets it right. A member's
//! vote counts by the log odds of its accuracy.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::members::{Members, forward_to_members};
use super::voting::Ballots;
use crate::contract::still_errs;
use crate::kernel::{ln_each, normalise, with_scratch};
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
    .revision(1)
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
    ballots: Ballots,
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
        let classes = setup.schema.classes();
        let ballots = Ballots::new(progress.records.len(), classes);
        Self { members: Members::new(setup), progress, ballots, classes }
    }

    fn combine(&self, probabilities: &mut [f64], vote: impl FnMut(usize, &mut [f64])) {
        with_scratch(self.members.0.len(), |weights| {
            self.progress.weigh_members(weights);
            weighted_sum(weights, probabilities, vote);
        });
    }
}

impl<S: Scheme> Progress<S> {
    /// Writes the log odds of each member's accuracy, or -∞ if it has no vote.
    fn weigh_members(&self, weights: &mut [f64]) {
        weights.fill(0.0);
        for (member, error) in self.scheme.voters(&self.records) {
            weights[member] = ((1.0 - error) / error).min(f64::MAX);
        }
        ln_each(weights);
    }

    /// Takes a row of positive weight from member to member. `learn` gets a member's position and
    /// the row's weight for it, and tells whether the member is wrong afterwards.
    #[inline]
    fn boost(&mut self, weight: f64, mut learn: impl FnMut(usize, f64) -> bool) {
        let Self { scheme, records, total, poisson } = self;
        *total += weight;
        let mut lambda = 1.0;
        scheme.visit_in_order(records, |member, record| {
            let wrong = learn(member, weight * poisson.draw(lambda));
            let outcome = if wrong { &mut record.wrong } else { &mut record.right };
            *outcome += weight * lambda;
            // Over thousands of members λ can underflow, and leave a record at 0.
            lambda = if *outcome > 0.0 { lambda * (*total / (2.0 * *outcome)) } else { 0.0 };
            !wrong
        });
    }
}

#[inline]
fn weighted_sum(weights: &[f64], sums: &mut [f64], mut vote: impl FnMut(usize, &mut [f64])) {
    sums.fill(0.0);
    with_scratch(sums.len(), |out| {
        for (member, weight) in weights.iter().enumerate().filter(|(_, it)| it.is_finite()) {
            vote(member, out);
            sums.iter_mut().zip(&*out).for_each(|(sum, share)| *sum += weight * share);
        }
    });
    // A member that errs on over half has a negative weight, and may leave a sum below 0.
    let least = sums.iter().copied().fold(0.0, f64::min);
    sums.iter_mut().for_each(|sum| *sum -= least);
    normalise(sums);
}

impl<S: Scheme> Learner for Boosting<S> {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        self.progress.boost(weight, |member, weight| {
            let member = &mut *self.members.0[member];
            member.learn(features, label, weight);
            still_errs(member, Row { features, label, weight }, self.classes)
        });
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        if weight <= 0.0 {
            return self.predict(features, probabilities);
        }
        let Self { members, progress, ballots, .. } = self;
        with_scratch(members.0.len(), |weights| {
            progress.weigh_members(weights);
            progress.boost(weight, |member, weight| {
                let row = Row { features, label, weight };
                ballots.cast(member, |scores| members.0[member].step_and_recheck(row, scores))
            });
            weighted_sum(weights, probabilities, ballots.finish());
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

//! The learners that an ensemble holds, and the calls that every such ensemble passes on to them.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::method::Footprint;
use crate::{Learner, Param, Setup, Spec, StateReader, StateWriter};

pub(super) fn size_param() -> Param {
    Param::integer("size", 30, 1..=10_000, "The number of members.")
}

pub(super) fn base_param(default: &str) -> Param {
    Param::nested("base", default, "The members' method.")
}

pub(super) fn detect_param() -> Param {
    let help = "Whether the detectors see a member's error before or after it has learned the row.";
    Param::choice("detect", &["before", "after"], help)
}

pub(super) fn detects_after(spec: &Spec) -> bool {
    spec.choice("detect") == "after"
}

#[derive(Clone)]
pub(crate) struct Members(pub Vec<Box<dyn Learner>>);

impl Members {
    pub(super) fn params(size: usize, base: &str) -> [Param; 2] {
        [size_param().default(size), base_param(base)]
    }

    pub(super) fn footprint(setup: &Setup<'_>) -> Footprint {
        let member = setup.member_footprint(setup.spec.nested("base"), setup.schema);
        member.times(setup.spec.integer("size") as f64)
    }

    pub(super) fn new(setup: &Setup<'_>) -> Self {
        let member = |position| setup.member(setup.spec.nested("base"), setup.schema, position);
        Self((0..setup.spec.integer("size")).map(member).collect())
    }

    /// Builds one member for each spec in the parameter `pool`.
    pub(crate) fn of_pool(setup: &Setup<'_>) -> Self {
        let pool = setup.spec.nested_list("pool").into_iter().enumerate();
        Self(pool.map(|(at, spec)| setup.member(spec, setup.schema, at)).collect())
    }

    pub(crate) fn pool_footprint(setup: &Setup<'_>) -> Footprint {
        let pool = setup.spec.nested_list("pool").into_iter();
        pool.map(|spec| setup.member_footprint(spec, setup.schema)).sum()
    }

    pub(crate) fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        for member in &mut self.0 {
            visit(&mut **member);
        }
    }

    /// Gives an arriving row to each member that uses arrivals, and writes their `votes` one after
    /// another. The vote of every other member is NaN, which no member may give.
    pub(super) fn vote_on_arrival(&mut self, features: &[f64], votes: &mut [f64], classes: usize) {
        for (member, vote) in self.0.iter_mut().zip(votes.chunks_exact_mut(classes)) {
            if member.uses_arrivals() {
                member.predict_on_arrival(features, vote);
            } else {
                vote.fill(f64::NAN);
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(|member| member.model_bytes()).sum()
    }

    /// Saves the members after the ensemble's own state.
    pub(crate) fn save(&self, own: &impl Serialize, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(own)?;
        self.0.iter().try_for_each(|member| member.save(state))
    }

    /// Restores the members, and returns the ensemble's own state.
    pub(crate) fn restore<T: DeserializeOwned>(
        &mut self,
        state: &mut StateReader<'_>,
    ) -> io::Result<T> {
        let own = state.take()?;
        self.0.iter_mut().try_for_each(|member| member.restore(state))?;
        Ok(own)
    }
}

/// Writes `predict`, `predict_on_arrival` and `visit_members` for an ensemble.
///
/// The ensemble has a field `members` and a function `combine(probabilities, vote)`, which calls
/// `vote(position, out)` for each member whose vote it needs. A member that uses arrivals gets
/// every row, even when the ensemble has no use for its vote.
macro_rules! forward_to_members {
    () => {
        fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
            self.combine(probabilities, |at, vote| self.members.0[at].predict(features, vote));
        }

        fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
            let classes = probabilities.len();
            $crate::kernel::with_scratch(self.members.0.len() * classes, |votes| {
                self.members.vote_on_arrival(features, votes, classes);
                self.combine(probabilities, |at, vote| {
                    let given = &votes[at * classes..][..classes];
                    if given[0].is_nan() {
                        self.members.0[at].predict(features, vote);
                    } else {
                        vote.copy_from_slice(given);
                    }
                });
            });
        }

        fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
            self.members.visit(visit);
        }
    };
}
pub(super) use forward_to_members;

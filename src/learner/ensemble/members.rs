//! The `size` copies of a `base` learner that bagging and boosting hold.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::voting::sum_votes;
use crate::learner::method::Footprint;
use crate::{Learner, Param, Setup, StateReader, StateWriter};

pub(super) fn size_param() -> Param {
    Param::integer("size", 30, 1..=10_000, "The number of members.")
}

pub(super) fn base_param(default: &str) -> Param {
    Param::nested("base", default, "The members' method.")
}

#[derive(Clone)]
pub(super) struct Members(pub Vec<Box<dyn Learner>>);

impl Members {
    pub(super) fn params() -> [Param; 2] {
        [size_param(), base_param("ht")]
    }

    pub(super) fn footprint(setup: &Setup<'_>) -> Footprint {
        let member = setup.member_footprint(setup.spec.nested("base"), setup.schema);
        member.times(setup.spec.integer("size") as f64)
    }

    pub(super) fn new(setup: &Setup<'_>) -> Self {
        let member = |position| setup.member(setup.spec.nested("base"), setup.schema, position);
        Self((0..setup.spec.integer("size")).map(member).collect())
    }

    pub(super) fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        sum_votes(&self.0, probabilities, |member, vote| member.predict(features, vote));
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().map(|member| member.model_bytes()).sum()
    }

    /// Saves the members after the ensemble's own state.
    pub(super) fn save(&self, own: &impl Serialize, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(own)?;
        self.0.iter().try_for_each(|member| member.save(state))
    }

    /// Restores the members, and returns the ensemble's own state.
    pub(super) fn restore<T: DeserializeOwned>(
        &mut self,
        state: &mut StateReader<'_>,
    ) -> io::Result<T> {
        let own = state.take()?;
        self.0.iter_mut().try_for_each(|member| member.restore(state))?;
        Ok(own)
    }
}

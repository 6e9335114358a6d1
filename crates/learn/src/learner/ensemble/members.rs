//! The learners that an ensemble holds: mostly `size` copies of a `base`.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::voting::sum_votes;
use crate::kernel::with_scratch;
use crate::method::Footprint;
use crate::{Learner, Param, Row, Setup, Signal, Spec, StateReader, StateWriter, predicted_class};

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

/// Whether a member gets wrong a row that it has just learned.
pub(super) fn still_errs(member: &dyn Learner, row: Row<'_>, classes: usize) -> bool {
    with_scratch(classes, |vote| {
        member.predict(row.features, vote);
        predicted_class(vote) != row.label
    })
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

    /// One for each spec in the parameter `pool`.
    pub(crate) fn of_pool(setup: &Setup<'_>) -> Self {
        let pool = setup.spec.nested_list("pool").into_iter().enumerate();
        Self(pool.map(|(at, spec)| setup.member(spec, setup.schema, at)).collect())
    }

    pub(crate) fn pool_footprint(setup: &Setup<'_>) -> Footprint {
        let pool = setup.spec.nested_list("pool").into_iter();
        pool.map(|spec| setup.member_footprint(spec, setup.schema)).sum()
    }

    pub(super) fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        sum_votes(&self.0, probabilities, |member, vote| member.predict(features, vote));
    }

    pub(crate) fn take_alarm(&mut self) -> Option<Signal> {
        self.0.iter_mut().filter_map(|member| member.take_alarm()).max()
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

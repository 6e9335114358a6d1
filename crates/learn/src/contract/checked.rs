//! Checks that a user's learner gives finite probabilities when it is a member of another.
//!
//! The harness checks an ensemble's own probabilities, but a member's NaN need not reach them: a
//! hard vote takes it for no vote, and the next layer of a stack takes it for a missing value.

use super::Wrapper;
use crate::interrupt;

#[derive(Clone)]
pub(crate) struct Checked {
    pub name: &'static str,
    /// Whether the member's method may override `predict_on_arrival`.
    pub uses_arrivals: bool,
}

impl Wrapper for Checked {
    const PASSES_BLOCKS: bool = true;

    fn after_vote(&self, probabilities: &mut [f64]) {
        if let Some(value) = probabilities.iter().find(|value| !value.is_finite()) {
            interrupt::abort(format!("the member `{}` gave the probability {value}", self.name));
        }
    }

    fn uses_arrivals(&self) -> bool {
        self.uses_arrivals
    }
}

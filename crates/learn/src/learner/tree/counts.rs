//! The weight of each class at a node.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::contract::Vote;
use crate::kernel::copy_short;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub weights: SmallVec<[f64; 2]>,
    /// One more than the highest class that has been counted, even with a weight of 0.
    pub span: u32,
}

impl Counts {
    pub(super) fn empty(classes: usize) -> Self {
        Self { weights: smallvec![0.0; classes], span: 0 }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, class: usize, weight: f64) {
        self.weights[class] += weight;
        self.span = self.span.max(class as u32 + 1);
    }

    pub(super) fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    #[inline(always)]
    pub(super) fn vote(&self, scores: &mut [f64]) -> Vote {
        copy_short(&self.weights, scores);
        Vote::Counts
    }

    /// Returns the Hoeffding bound on the information gain. `confidence` is ln(1/δ).
    pub(super) fn bound(&self, confidence: f64) -> f64 {
        let range = libm::log2(self.span.max(2).into());
        (range * range * confidence / (2.0 * self.total())).sqrt()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        if self.weights.spilled() { size_of_val(&self.weights[..]) } else { 0 }
    }
}

//! What a learner noted at the arrival of rows whose labels have yet to come.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::random::derive_seed;

/// In the order of their arrival, each with a hash of its features.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Unlabelled(VecDeque<(u64, Vec<f64>)>);

fn key(features: &[f64]) -> u64 {
    features.iter().map(|value| value.to_bits()).fold(0, derive_seed)
}

impl Unlabelled {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn push(&mut self, features: &[f64], note: Vec<f64>) {
        self.0.push_back((key(features), note));
    }

    /// The note for the oldest such row. Labels keep their order, so the rows before it get none.
    pub(super) fn take(&mut self, features: &[f64]) -> Option<Vec<f64>> {
        let wanted = key(features);
        let at = self.0.iter().position(|(key, _)| *key == wanted)?;
        self.0.drain(..=at).next_back().map(|(_, note)| note)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.0.len() * self.0.front().map_or(0, |row| size_of_val(row) + size_of_val(&*row.1))
    }
}

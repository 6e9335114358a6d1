//! Rows that a learner keeps for later.

use serde::{Deserialize, Serialize};

use crate::{Block, Row};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Buffer {
    width: usize,
    features: Vec<f64>,
    labels: Vec<u32>,
    weights: Vec<f64>,
}

impl Buffer {
    pub(super) fn new(width: usize) -> Self {
        Self { width, features: Vec::new(), labels: Vec::new(), weights: Vec::new() }
    }

    /// Keeps a row, unless its weight is 0.
    pub(super) fn push(&mut self, row: Row<'_>) {
        if row.weight > 0.0 {
            self.features.extend_from_slice(row.features);
            self.labels.push(row.label as u32);
            self.weights.push(row.weight);
        }
    }

    /// Replaces the row at `at`, or appends one if `at` is the length.
    pub(super) fn put(&mut self, at: usize, row: Row<'_>) {
        if at == self.len() {
            return self.push(row);
        }
        self.features[at * self.width..][..self.width].copy_from_slice(row.features);
        (self.labels[at], self.weights[at]) = (row.label as u32, row.weight);
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(super) fn block(&self) -> Block<'_> {
        Block::new(&self.features, self.width, &self.labels).with_weights(&self.weights)
    }

    pub(super) fn clear(&mut self) {
        self.features.clear();
        self.labels.clear();
        self.weights.clear();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.features) + size_of_val(&*self.labels) + size_of_val(&*self.weights)
    }
}

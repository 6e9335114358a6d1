//! A fitted regression tree, laid out so that a row descends it with no branch to mispredict.

use serde::{Deserialize, Serialize};

use crate::Block;

/// A leaf is a node that sends every row to itself, so all rows take the same number of steps.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Node {
    /// A value at or above the threshold goes right.
    pub threshold: f64,
    pub feature: u32,
    /// The index of the left child. The right child comes next.
    pub left: u32,
    pub missing_goes_right: bool,
    pub value: f64,
}

impl Node {
    pub(super) fn leaf(place: usize, value: f64) -> Self {
        Self {
            threshold: f64::NAN,
            feature: 0,
            left: place as u32,
            missing_goes_right: false,
            value,
        }
    }

    #[inline]
    pub(super) fn next(&self, row: &[f64]) -> usize {
        let value = row[self.feature as usize];
        self.left as usize
            + usize::from((value >= self.threshold) | (value.is_nan() & self.missing_goes_right))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RegressionTree {
    pub nodes: Vec<Node>,
    pub depth: usize,
}

impl RegressionTree {
    #[inline]
    pub(super) fn predict(&self, row: &[f64]) -> f64 {
        let mut node = 0;
        for _ in 0..self.depth {
            node = self.nodes[node].next(row);
        }
        self.nodes[node].value
    }

    /// Adds the prediction for each row to its margin.
    pub(super) fn add_to(&self, block: Block<'_>, margins: &mut [f64]) {
        // Several rows descend side by side, so that their waits for memory overlap.
        const SIDE_BY_SIDE: usize = 16;
        let width = block.width();
        for (rows, margins) in
            block.features().chunks(SIDE_BY_SIDE * width).zip(margins.chunks_mut(SIDE_BY_SIDE))
        {
            let mut places = [0; SIDE_BY_SIDE];
            for _ in 0..self.depth {
                for (place, row) in places.iter_mut().zip(rows.chunks_exact(width)) {
                    *place = self.nodes[*place].next(row);
                }
            }
            for (margin, place) in margins.iter_mut().zip(places) {
                *margin += self.nodes[place].value;
            }
        }
    }
}

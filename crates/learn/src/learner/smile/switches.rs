//! Switches off the members that a combiner has little use for, and tries them again now and then.

use serde::{Deserialize, Serialize};

/// The labelled rows from one decision to the next.
const CHUNK: usize = 1000;
const CHUNKS_OFF: u8 = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Switches {
    /// For each member, the number of chunks until it is tried again.
    chunks_off: Vec<u8>,
    /// The sum of each member's weights over the present chunk.
    weights: Vec<f64>,
    rows: usize,
    /// A member is idle if its weight is below this share of the mean weight.
    threshold: f64,
}

impl Switches {
    pub(super) fn new(members: usize, threshold: f64) -> Self {
        Self { chunks_off: vec![0; members], weights: vec![0.0; members], rows: 0, threshold }
    }

    pub(super) fn is_on(&self, member: usize) -> bool {
        self.chunks_off[member] == 0
    }

    /// Returns the number of labelled rows until the next decision.
    pub(super) fn rows_left(&self) -> usize {
        CHUNK - self.rows
    }

    /// Takes the weights after one more labelled row.
    pub(super) fn note(&mut self, weights: &[f64]) {
        self.weights.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
        self.rows = (self.rows + 1) % CHUNK;
        if self.rows > 0 {
            return;
        }
        let least = self.threshold * self.weights.iter().sum::<f64>() / weights.len() as f64;
        for (off, weight) in self.chunks_off.iter_mut().zip(&mut self.weights) {
            // Late labels can still raise the weight of a member that is off.
            let is_idle = std::mem::take(weight) < least;
            *off = if is_idle { off.checked_sub(1).unwrap_or(CHUNKS_OFF) } else { 0 };
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.chunks_off) + size_of_val(&*self.weights)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_member_is_tried_in_every_fourth_chunk_and_returns_once_it_counts() {
        let mut switches = Switches::new(2, 0.3);
        let states = [0.1, 0.1, 0.1, 0.1, 0.1, 0.2, 0.2].map(|weight| {
            (0..CHUNK).for_each(|_| switches.note(&[1.0, weight]));
            assert!(switches.is_on(0));
            switches.is_on(1)
        });
        assert_eq!(states, [false, false, false, true, false, true, true]);
    }
}

//! The logarithmic opinion pool: a weighted product of the members' probabilities.
//!
//! The weights descend the log loss and need not sum to 1, so their sum is a temperature that
//! calibrates the product.

use serde::{Deserialize, Serialize};

use crate::kernel::with_scratch;
use crate::learner::linear::blend::weighted_product;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OpinionPool {
    pub weights: Vec<f64>,
    /// AdaGrad's sum of squared slopes, for each weight.
    squares: Vec<f64>,
    learning_rate: f64,
    floor: f64,
}

impl OpinionPool {
    pub(super) fn new(members: usize, learning_rate: f64, floor: f64) -> Self {
        let (weights, squares) = (vec![1.0 / members as f64; members], vec![1.0; members]);
        Self { weights, squares, learning_rate, floor }
    }

    /// Turns one row's votes, member after member, into logarithms, and combines them. Returns
    /// whether any member has voted.
    pub(super) fn combine(&self, votes: &mut [f64], probabilities: &mut [f64]) -> bool {
        if votes.iter().all(|&vote| vote == 0.0) {
            probabilities.fill(0.0);
            return false;
        }
        votes.iter_mut().for_each(|vote| *vote = vote.max(0.0) + self.floor);
        weighted_product(&self.weights, votes, probabilities);
        true
    }

    /// Combines the votes, and then takes a step towards the label.
    pub(super) fn step(&mut self, votes: &mut [f64], label: usize, weight: f64, out: &mut [f64]) {
        if !self.combine(votes, out) || weight <= 0.0 {
            return;
        }
        let members = self.weights.iter_mut().zip(&mut self.squares);
        for ((own, squares), logs) in members.zip(votes.chunks_exact(out.len())) {
            let gains = out.iter().zip(logs).map(|(share, log)| share * (logs[label] - log));
            let slope = weight * gains.sum::<f64>();
            *squares += slope * slope;
            // A negative weight fits a passing quirk, and costs most when labels are late.
            *own = (*own + self.learning_rate * slope / squares.sqrt()).max(0.0);
        }
    }

    pub(super) fn learn(&mut self, votes: &mut [f64], label: usize, weight: f64) {
        with_scratch(votes.len() / self.weights.len(), |out| self.step(votes, label, weight, out));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_adagrads_on_the_log_loss() {
        // With the floor, the two members' votes stand at 4 to 1 and at 1 to 1.
        let (mut pool, mut out) = (OpinionPool::new(2, 0.1, 0.25), [0.0; 2]);
        pool.step(&mut [0.95, 0.05, 0.0, 0.0], 0, 1.0, &mut out);
        assert!((out[0] - 2.0 / 3.0).abs() < 1e-12);
        let slope = 4.0_f64.ln() / 3.0;
        let expected = 0.5 + 0.1 * slope / (1.0 + slope * slope).sqrt();
        assert!((pool.weights[0] - expected).abs() < 1e-12 && pool.weights[1] == 0.5);
    }
}

//! The `average` parameter of `mlp` and `spline_mlp`: votes by a moving average of the weights.
//!
//! A constant learning rate keeps the weights jittering around their best values. Their average
//! jitters far less, and still follows a drift, a little later.

use serde::{Deserialize, Serialize};

use super::Dense;
use crate::contract::Vote;
use crate::kernel::with_scratch;
use crate::{Param, Row};

/// The average is updated after every so many rows, which makes it nearly free.
const PERIOD: u64 = 32;
/// The average spans at most this share of the rows so far, so that it forgets the random start.
const LONGEST_SHARE: f64 = 0.25;

pub(super) fn param() -> Param {
    let help =
        "It votes by its weights' moving average over so many rows, or with 0 by the latest.";
    Param::integer("average", 0, 0..=1_000_000_000, help).previously(0)
}

/// A model whose weights can be averaged.
pub(super) trait Weights: Dense {
    /// Moves each weight this share of the way to the other model's.
    fn move_towards(&mut self, other: &Self, share: f64);
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Averaged<M> {
    latest: M,
    average: M,
    span: f64,
    rows: u64,
}

impl<M: Weights> Averaged<M> {
    pub(super) fn new(model: M, span: usize) -> Self {
        Self { latest: model.clone(), average: model, span: span as f64, rows: 0 }
    }
}

impl<M: Weights> Dense for Averaged<M> {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        let voter = if self.rows < PERIOD { &self.latest } else { &self.average };
        voter.predict(inputs, probabilities);
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        if VOTE {
            self.predict(row.features, probabilities);
        }
        with_scratch(probabilities.len(), |scratch| _ = self.latest.advance::<false>(row, scratch));
        self.rows += 1;
        if self.rows.is_multiple_of(PERIOD) {
            let span = self.span.min(LONGEST_SHARE * self.rows as f64);
            self.average.move_towards(&self.latest, (PERIOD as f64 / span).min(1.0));
        }
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.latest.heap_bytes() + self.average.heap_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::PERIOD;
    use crate::Schema;
    use crate::tests::sample::Sample;

    fn overlapping_classes() -> Sample {
        Sample::new(Schema::numeric(10, 2), 4000, |rng, _, label, _| {
            rng.normal() + 0.3 * label as f64
        })
    }

    #[test]
    fn the_shortest_average_is_the_network_as_it_was_at_the_last_update() {
        let sample = overlapping_classes();
        for name in ["mlp", "spline_mlp"] {
            let [plain, averaged] =
                [0, 1].map(|span| sample.outcome(&format!("{name}(average={span})")));
            let is_fresh = |row: u64| row < PERIOD || row.is_multiple_of(PERIOD);
            for (row, (plain, averaged)) in (0..).zip(plain.chunks(2).zip(averaged.chunks(2))) {
                assert!(!is_fresh(row) || (plain[0] - averaged[0]).abs() < 1e-5, "{name}: {row}");
            }
            assert!(plain != averaged);
        }
    }

    #[test]
    fn it_removes_the_jitter_of_a_high_learning_rate() {
        let sample = overlapping_classes();
        for name in ["mlp", "spline_mlp"] {
            let [plain, averaged] = [0, 1000].map(|span| {
                let votes = sample.outcome(&format!("{name}(learning_rate=0.05, average={span})"));
                let scored = votes.chunks(2).zip(&sample.labels).skip(1000);
                scored.map(|(vote, &label)| -vote[label as usize].ln()).sum::<f64>()
            });
            assert!(averaged < plain, "{name}: the log loss is {averaged} against {plain}");
        }
    }
}

//! The mean negative logarithm of the true class's probability.

use super::{Direction, Metric, Prediction};

/// A probability counts as at least this, so that one confident mistake cannot make the loss
/// infinite.
const LEAST_PROBABILITY: f64 = 1e-7;

pub(super) fn metric() -> Metric {
    let loss = |row: Prediction<'_>| -libm::log(row.probability(row.label).max(LEAST_PROBABILITY));
    Metric::mean("log_loss", Direction::LowerIsBetter, loss)
        .needs_probabilities()
        .label("Log loss")
        .heading("log loss")
}

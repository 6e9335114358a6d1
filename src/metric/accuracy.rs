//! The share of the rows that were predicted right.

use super::{Direction, Metric, Prediction};

pub(crate) const ACCURACY: &str = "accuracy";

pub(super) fn metric() -> Metric {
    let correct = |row: Prediction<'_>| f64::from(row.class == row.label);
    let mut metric = Metric::mean(ACCURACY, Direction::HigherIsBetter, correct);
    // Every run's curve already has the accuracy of each window.
    metric.info.is_windowed = false;
    metric.label("Accuracy").percent()
}

//! Temporal kappa, whose baseline repeats the last label that has arrived.

use serde::{Deserialize, Serialize};
use smile_learn::save_with_serde;

use super::kappa::AgainstBaseline;
use super::{Direction, Metric, Prediction, Scorer};

pub(crate) const KAPPA_T: &str = "kappa_t";

pub(super) fn metric() -> Metric {
    Metric::new(KAPPA_T, Direction::HigherIsBetter, |_| TemporalKappa::default())
        .label("Temporal kappa")
        .heading("kappa-T")
        .windowed()
        .percent()
}

#[derive(Default, Serialize, Deserialize)]
struct TemporalKappa {
    no_change: AgainstBaseline,
}

impl Scorer for TemporalKappa {
    fn update(&mut self, row: Prediction<'_>) {
        self.no_change.update(row);
    }

    fn label_arrived(&mut self, label: usize) {
        self.no_change.prediction = label;
    }

    fn score(&self) -> Option<f64> {
        self.no_change.kappa()
    }

    fn end_window(&mut self) -> Option<f64> {
        self.no_change.end_window()
    }

    save_with_serde!();
}

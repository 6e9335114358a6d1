//! Kappa-M, whose baseline predicts the most frequent of the labels that have arrived.

use serde::{Deserialize, Serialize};
use smile_learn::save_with_serde;

use super::kappa::AgainstBaseline;
use super::{Direction, Metric, Prediction, Scorer};

pub(super) fn metric() -> Metric {
    let scorer = |schema: &crate::Schema| MajorityKappa {
        majority: AgainstBaseline::default(),
        arrived: vec![0; schema.classes()],
    };
    Metric::new("kappa_m", Direction::HigherIsBetter, scorer)
        .label("Kappa-M")
        .heading("kappa-M")
        .windowed()
        .percent()
}

#[derive(Serialize, Deserialize)]
struct MajorityKappa {
    majority: AgainstBaseline,
    arrived: Vec<u64>,
}

impl Scorer for MajorityKappa {
    fn update(&mut self, row: Prediction<'_>) {
        self.majority.update(row);
    }

    fn label_arrived(&mut self, label: usize) {
        self.arrived[label] += 1;
        let leader = self.majority.prediction;
        // A tie goes to the lower class, as it does for a learner.
        if self.arrived[label] + u64::from(label < leader) > self.arrived[leader] {
            self.majority.prediction = label;
        }
    }

    fn score(&self) -> Option<f64> {
        self.majority.kappa()
    }

    fn end_window(&mut self) -> Option<f64> {
        self.majority.end_window()
    }

    save_with_serde!();
}

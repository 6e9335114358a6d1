//! Cohen's kappa, whose baseline guesses each class as often as the method predicts it.

use serde::{Deserialize, Serialize};

use super::class_counts::{ClassCounts, from_class_counts};
use super::{Metric, Prediction};

pub(crate) const KAPPA: &str = "kappa";

pub(super) fn metric() -> Metric {
    from_class_counts(KAPPA, against_chance).label("Kappa").heading("kappa")
}

fn against_chance(classes: &[ClassCounts]) -> Option<f64> {
    let rows: u64 = classes.iter().map(|class| class.labels).sum();
    let correct = classes.iter().map(|class| class.correct).sum();
    let by_chance =
        |class: &ClassCounts| class.labels as f64 * (class.predictions as f64 / rows as f64);
    kappa(rows, correct, classes.iter().map(by_chance).sum())
}

/// The share of a baseline's mistakes that a method avoids, if the baseline makes any.
fn kappa(rows: u64, correct: u64, baseline_correct: f64) -> Option<f64> {
    let (rows, correct) = (rows as f64, correct as f64);
    (baseline_correct < rows).then(|| (correct - baseline_correct) / (rows - baseline_correct))
}

/// The counts for a kappa against a baseline that predicts row by row.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct AgainstBaseline {
    /// What the baseline predicts next.
    pub prediction: usize,
    so_far: Counts,
    before_window: Counts,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counts {
    rows: u64,
    correct: u64,
    baseline_correct: u64,
}

impl AgainstBaseline {
    pub(super) fn update(&mut self, row: Prediction<'_>) {
        self.so_far.rows += 1;
        self.so_far.correct += u64::from(row.class == row.label);
        self.so_far.baseline_correct += u64::from(self.prediction == row.label);
    }

    pub(super) fn kappa(&self) -> Option<f64> {
        self.kappa_since(Counts::default())
    }

    pub(super) fn end_window(&mut self) -> Option<f64> {
        let start = std::mem::replace(&mut self.before_window, self.so_far);
        self.kappa_since(start)
    }

    fn kappa_since(&self, start: Counts) -> Option<f64> {
        let Counts { rows, correct, baseline_correct } = self.so_far;
        let baseline_correct = (baseline_correct - start.baseline_correct) as f64;
        kappa(rows - start.rows, correct - start.correct, baseline_correct)
    }
}

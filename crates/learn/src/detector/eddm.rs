//! The Early Drift Detection Method, EDDM (Baena-García et al., 2006).
//!
//! It watches the distances between mistakes, which grow while a learner improves. Its score is the
//! mean distance plus two standard deviations. It warns when the score falls below the share
//! `warning_level` of the best score so far, and reports a drift below the share `level`.
//!
//! It treats a value above one half as a mistake.

use serde::{Deserialize, Serialize};

use super::restarting::{DriftTest, Restarting};
use crate::{Method, Param, Signal, Window};

pub(crate) fn method() -> Method {
    let summary = "The Early Drift Detection Method (Baena-García et al., 2006).";
    let level = "A drift once the distance between mistakes is below this share of its best.";
    let warning = "A warning once the distance between mistakes is below this share of its best.";
    Method::detector("eddm", summary, |spec| {
        Restarting::new(Eddm {
            level: spec.real("level"),
            warning_level: spec.real("warning_level"),
            min_errors: spec.integer("min_errors") as f64,
            ..Eddm::default()
        })
    })
    .params([
        Param::positive("level", 0.9, 1.0, level),
        Param::positive("warning_level", 0.95, 1.0, warning),
        Param::integer("min_errors", 30, 0..=1_000_000, "Mistakes before the first alarm."),
    ])
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Eddm {
    errors: f64,
    last_error_row: f64,
    /// The mean distance between mistakes, in rows.
    mean: f64,
    /// The sum of the distances' squared deviations from their mean.
    squares: f64,
    best_score: f64,
    /// The signal after the latest mistake. A correct prediction repeats it.
    signal: Signal,
    level: f64,
    warning_level: f64,
    min_errors: f64,
}

impl Eddm {
    /// Records a mistake at `row`, and returns the mean distance plus two standard deviations.
    fn score(&mut self, row: f64) -> f64 {
        let distance = row - self.last_error_row;
        self.last_error_row = row;
        let deviation = distance - self.mean;
        self.errors += 1.0;
        self.mean += deviation / self.errors;
        self.squares += deviation * (distance - self.mean);
        self.mean + 2.0 * (self.squares / self.errors).sqrt()
    }
}

impl DriftTest for Eddm {
    fn update(&mut self, value: f64, window: Window) -> Signal {
        if value > 0.5 {
            let score = self.score(window.rows);
            if score > self.best_score && window.rows >= self.min_errors {
                self.best_score = score;
            }
            let is_below = |level| self.errors > self.min_errors && score / self.best_score < level;
            self.signal = Signal::of(is_below(self.level), is_below(self.warning_level));
        }
        self.signal
    }
}

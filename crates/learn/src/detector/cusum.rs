//! The cumulative sum test, CUSUM (Page, 1954).
//!
//! It adds up how far each value exceeds the running mean, less a tolerance `delta`, and never lets
//! the sum fall below 0. The sum stays small while the mean is steady, and climbs after a rise. The
//! test reports a drift when the sum passes `threshold`, and then restarts.

use serde::{Deserialize, Serialize};

use super::restarting::{DriftTest, Restarting};
use crate::{Method, Param, Signal, Window};

pub(crate) fn method() -> Method {
    Method::detector("cusum", "The cumulative sum test (Page, 1954).", |spec| {
        Restarting::new(Cusum {
            excess: 0.0,
            delta: spec.real("delta"),
            threshold: spec.real("threshold"),
            min_rows: spec.integer("min_rows"),
        })
    })
    .params([
        Param::real("delta", 0.005, 0.0..1.0, "The rise in the error rate that is tolerated."),
        Param::positive("threshold", 50.0, 1e9, "The sum of excess errors that raises the alarm."),
        Param::integer("min_rows", 30, 1..=1_000_000, "The first alarm is a row short of this."),
    ])
}

#[derive(Clone, Serialize, Deserialize)]
struct Cusum {
    excess: f64,
    delta: f64,
    threshold: f64,
    min_rows: usize,
}

impl DriftTest for Cusum {
    fn update(&mut self, value: f64, window: Window) -> Signal {
        self.excess = (self.excess + value - window.mean() - self.delta).max(0.0);
        // The 1 is added to match MOA, whose count of the rows is one ahead.
        Signal::of(self.excess > self.threshold && window.rows() + 1 >= self.min_rows, false)
    }
}

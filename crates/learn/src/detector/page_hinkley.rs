//! The Page-Hinkley test (Page, 1954).
//!
//! Like [CUSUM](super::cusum), it adds up how far each value exceeds the running mean, less a
//! tolerance `delta`, and never lets the sum fall below 0. It also multiplies the sum by `alpha` at
//! each value, so that old evidence fades. It reports a drift when the sum passes `threshold`, and
//! then restarts.

use serde::{Deserialize, Serialize};

use crate::contract::save_with_serde;
use crate::{Detector, Method, Param, Signal, Spec, Window};

pub(crate) fn method() -> Method {
    let summary = "The Page-Hinkley test (Page, 1954).";
    Method::detector("page_hinkley", summary, PageHinkley::new).params([
        Param::real("delta", 0.005, 0.0..1.0, "The rise in the error rate that is tolerated."),
        Param::positive("threshold", 50.0, 1e9, "The sum of excess errors that raises the alarm."),
        Param::real("alpha", 0.9999, 0.0..=1.0, "The share of that sum that each row keeps."),
    ])
}

#[derive(Clone, Serialize, Deserialize)]
struct PageHinkley {
    window: Window,
    /// How far the cumulative sum stands above its minimum.
    excess: f64,
    delta: f64,
    threshold: f64,
    alpha: f64,
}

impl PageHinkley {
    fn new(spec: &Spec) -> Self {
        let [delta, threshold, alpha] = ["delta", "threshold", "alpha"].map(|name| spec.real(name));
        Self { window: Window::default(), excess: 0.0, delta, threshold, alpha }
    }
}

impl Detector for PageHinkley {
    fn update(&mut self, value: f64) -> Signal {
        self.window.push(value);
        let deviation = value - self.window.mean() - self.delta;
        self.excess = (self.alpha * self.excess + deviation).max(0.0);
        if self.excess > self.threshold {
            self.window = Window::default();
            self.excess = 0.0;
            return Signal::Drift;
        }
        Signal::Quiet
    }

    save_with_serde!();
}

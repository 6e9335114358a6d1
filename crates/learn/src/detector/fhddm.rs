//! The Fast Hoeffding Drift Detection Method, FHDDM (Pesaranghader and Viktor, 2016).
//!
//! It follows the mean of a sliding window of fixed length, and remembers the lowest mean since its
//! last restart. It reports a drift when the present mean exceeds that lowest one by more than the
//! Hoeffding bound for the window's length.
//!
//! The bound assumes values between 0 and 1.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::restarting::{DriftTest, Restarting};
use crate::{Method, Param, Signal, Window};

pub(crate) fn method() -> Method {
    let summary = "Hoeffding's bound on a sliding window (Pesaranghader and Viktor, 2016).";
    Method::detector("fhddm", summary, |spec| {
        let rows = spec.integer("window");
        let bound = (libm::log(1.0 / spec.real("delta")) / (2.0 * rows as f64)).sqrt();
        Restarting::new(Fhddm { latest: VecDeque::new(), sum: 0.0, lowest: None, rows, bound })
    })
    .params([
        Param::integer("window", 100, 1..=10_000_000, "Rows in the sliding window."),
        Param::fraction("delta", 1e-6, "The confidence; smaller raises fewer alarms."),
    ])
}

#[derive(Clone, Serialize, Deserialize)]
struct Fhddm {
    /// The values in the sliding window, oldest first.
    latest: VecDeque<f64>,
    sum: f64,
    lowest: Option<f64>,
    rows: usize,
    bound: f64,
}

impl DriftTest for Fhddm {
    fn update(&mut self, value: f64, _window: Window) -> Signal {
        self.latest.push_back(value);
        self.sum += value;
        if self.latest.len() < self.rows {
            return Signal::Quiet;
        }
        let mean = self.sum / self.rows as f64;
        self.sum -= self.latest.pop_front().unwrap_or_default();
        let lowest = self.lowest.map_or(mean, |lowest| lowest.min(mean));
        self.lowest = Some(lowest);
        Signal::of(mean - lowest > self.bound, false)
    }

    fn heap_bytes(&self) -> usize {
        self.latest.len() * size_of::<f64>()
    }
}

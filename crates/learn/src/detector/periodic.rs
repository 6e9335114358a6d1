//! The `periodic` detector, which reports a drift every `period` rows and ignores the values.
//!
//! It is the control in a comparison of detectors. Restarting a learner regularly already helps on
//! a drifting stream, so a real detector has to do better than this one.

use serde::{Deserialize, Serialize};

use super::restarting::{DriftTest, Restarting};
use crate::{Method, Param, Signal, Window};

pub(crate) fn method() -> Method {
    let summary = "The control: a drift every so many rows, whatever the errors.";
    Method::detector("periodic", summary, |spec| Restarting::new(Period(spec.integer("period"))))
        .params([Param::integer("period", 1000, 1..=1_000_000_000, "Rows between drifts.")])
}

#[derive(Clone, Serialize, Deserialize)]
struct Period(usize);

impl DriftTest for Period {
    fn update(&mut self, _value: f64, window: Window) -> Signal {
        Signal::of(window.rows() == self.0, false)
    }
}

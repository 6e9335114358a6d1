//! HDDM_A, drift detection by Hoeffding's bound on plain averages (Frías-Blanco et al., 2015).
//!
//! It follows the mean of all values since its last restart. Its cut point is the row at which the
//! upper confidence bound on that mean was lowest. It warns, and then reports a drift, when the
//! mean has risen since the cut point by more than Hoeffding's bound allows at `warning_delta` and
//! at `delta`. With `two_sided`, the mirrored test restarts the detector after a fall, with no
//! alarm.
//!
//! The bound assumes values between 0 and 1.

use serde::{Deserialize, Serialize};

use super::restarting::{DriftTest, Restarting};
use crate::{Method, Param, Signal, Spec, Window};

pub(crate) fn method() -> Method {
    let summary = "Hoeffding's bound on plain averages (Frías-Blanco et al., 2015).";
    Method::detector("hddm_a", summary, |spec| Restarting::new(HddmA::new(spec)))
        .params(hddm_params(true))
}

pub(super) fn hddm_params(two_sided: bool) -> [Param; 3] {
    [
        Param::fraction("delta", 0.001, "The confidence of a drift; smaller raises fewer."),
        Param::fraction(
            "warning_delta",
            0.005,
            "The confidence of a warning; smaller raises fewer.",
        ),
        Param::flag("two_sided", two_sided, "Whether a fall starts it afresh, with no alarm."),
    ]
}

#[derive(Clone, Serialize, Deserialize)]
struct HddmA {
    /// The values up to the row at which the upper bound on their mean was lowest.
    low: Window,
    /// The values up to the row at which the lower bound on their mean was highest.
    high: Window,
    /// The term ln(1/δ) of the bounds that choose the cut points.
    cut_confidence: f64,
    /// The term ln(2/δ) of the test for a drift.
    drift_confidence: f64,
    /// The term ln(2/δ) of the test for a warning.
    warning_confidence: f64,
    two_sided: bool,
}

impl HddmA {
    fn new(spec: &Spec) -> Self {
        Self {
            low: Window::default(),
            high: Window::default(),
            cut_confidence: libm::log(1.0 / spec.real("delta")),
            drift_confidence: libm::log(2.0 / spec.real("delta")),
            warning_confidence: libm::log(2.0 / spec.real("warning_delta")),
            two_sided: spec.flag("two_sided"),
        }
    }

    /// Returns the lower and the upper confidence bound on the window's true mean.
    fn interval(&self, window: Window) -> (f64, f64) {
        let margin = (self.cut_confidence / (2.0 * window.rows)).sqrt();
        (window.mean() - margin, window.mean() + margin)
    }
}

/// Tells whether the `change` of the mean, from the values up to a `cut` to the whole `window`, is
/// more than chance allows.
fn is_significant(change: f64, cut: Window, window: Window, confidence: f64) -> bool {
    let spread = (window.rows - cut.rows) / (2.0 * cut.rows * window.rows);
    spread > 0.0 && change >= (spread * confidence).sqrt()
}

impl DriftTest for HddmA {
    fn update(&mut self, _value: f64, window: Window) -> Signal {
        // An empty window's interval is infinite, so the first row sets both cut points.
        let (least, most) = self.interval(window);
        if most <= self.interval(self.low).1 {
            self.low = window;
        }
        if least >= self.interval(self.high).0 {
            self.high = window;
        }
        let rise = window.mean() - self.low.mean();
        let has_risen = |confidence| is_significant(rise, self.low, window, confidence);
        Signal::of(has_risen(self.drift_confidence), has_risen(self.warning_confidence))
    }

    fn has_fallen(&self, window: Window) -> bool {
        let fall = self.high.mean() - window.mean();
        self.two_sided && is_significant(fall, self.high, window, self.drift_confidence)
    }
}

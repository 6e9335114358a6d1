//! HDDM_W, drift detection by McDiarmid's bound on moving averages (Frías-Blanco et al., 2015).
//!
//! It works as [HDDM_A](super::hddm_a) does, but on exponentially weighted averages, in which
//! recent values count most. Its cut point is the row at which the upper confidence bound on the
//! average was lowest. It warns, and then reports a drift, when the average of the values after the
//! cut point exceeds the average before it by more than the bound allows.
//!
//! The bound assumes values between 0 and 1.

use serde::{Deserialize, Serialize};

use super::hddm_a::hddm_params;
use super::restarting::{DriftTest, Restarting};
use crate::{Method, Param, Signal, Spec, Window};

pub(crate) fn method() -> Method {
    let summary = "McDiarmid's bound on moving averages (Frías-Blanco et al., 2015).";
    Method::detector("hddm_w", summary, |spec| Restarting::new(HddmW::new(spec)))
        .params(hddm_params(false))
        .params([Param::fraction("lambda", 0.05, "The newest value's weight in an average.")])
}

/// An exponentially weighted moving average.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Average {
    mean: f64,
    /// The sum of the squares of the values' weights.
    squares: f64,
}

impl Average {
    fn with(earlier: Option<Self>, value: f64, lambda: f64) -> Self {
        let kept = 1.0 - lambda;
        earlier.map_or(Self { mean: value, squares: 1.0 }, |Self { mean, squares }| Self {
            mean: lambda * value + kept * mean,
            squares: lambda * lambda + kept * kept * squares,
        })
    }
}

/// A cut point: the row at which a confidence bound on the average was most `extreme`, with the
/// averages of the values before and after it.
#[derive(Clone, Serialize, Deserialize)]
struct Cut {
    extreme: f64,
    before: Option<Average>,
    after: Option<Average>,
}

impl Cut {
    fn at(extreme: f64, before: Option<Average>) -> Self {
        Self { extreme, before, after: None }
    }

    fn push(&mut self, value: f64, lambda: f64) {
        self.after = Some(Average::with(self.after, value, lambda));
    }

    /// Tells whether the mean has moved, in the direction of `sign`, by more than chance allows.
    fn has_moved(&self, sign: f64, confidence: f64) -> bool {
        self.before.zip(self.after).is_some_and(|(before, after)| {
            sign * (after.mean - before.mean) > bound(before.squares + after.squares, confidence)
        })
    }
}

fn bound(squares: f64, confidence: f64) -> f64 {
    (squares * confidence / 2.0).sqrt()
}

#[derive(Clone, Serialize, Deserialize)]
struct HddmW {
    whole: Option<Average>,
    low: Cut,
    high: Cut,
    /// The term ln(1/δ) of the bound for a drift.
    drift_confidence: f64,
    /// The term ln(1/δ) of the bound for a warning.
    warning_confidence: f64,
    lambda: f64,
    two_sided: bool,
}

impl HddmW {
    fn new(spec: &Spec) -> Self {
        Self {
            whole: None,
            low: Cut::at(f64::INFINITY, None),
            high: Cut::at(0.0, None),
            drift_confidence: libm::log(1.0 / spec.real("delta")),
            warning_confidence: libm::log(1.0 / spec.real("warning_delta")),
            lambda: spec.real("lambda"),
            two_sided: spec.flag("two_sided"),
        }
    }
}

impl DriftTest for HddmW {
    fn update(&mut self, value: f64, _window: Window) -> Signal {
        let whole = Average::with(self.whole, value, self.lambda);
        self.whole = Some(whole);
        let margin = bound(whole.squares, self.drift_confidence);
        let (least, most) = (whole.mean - margin, whole.mean + margin);
        if most < self.low.extreme {
            self.low = Cut::at(most, self.whole);
        } else {
            self.low.push(value, self.lambda);
        }
        if least > self.high.extreme {
            self.high = Cut::at(least, self.whole);
        } else {
            self.high.push(value, self.lambda);
        }
        let has_risen = |confidence| self.low.has_moved(1.0, confidence);
        Signal::of(has_risen(self.drift_confidence), has_risen(self.warning_confidence))
    }

    fn has_fallen(&self, _window: Window) -> bool {
        self.two_sided && self.high.has_moved(-1.0, self.drift_confidence)
    }
}

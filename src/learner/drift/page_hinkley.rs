//! The Page-Hinkley test: an alarm when errors above the mean have added up to a threshold.

use serde::{Deserialize, Serialize};

use super::Window;
use crate::spec::Signature;
use crate::{Param, Spec};

pub(super) fn signature() -> Signature {
    let params = vec![
        Param::real("delta", 0.005, 0.0..1.0, "The rise in the error rate that is tolerated."),
        Param::positive("threshold", 50.0, 1e9, "The sum of excess errors that raises the alarm."),
        Param::real("alpha", 0.9999, 0.0..=1.0, "The share of that sum that each row keeps."),
    ];
    Signature::new("page_hinkley", "The Page-Hinkley test (Page, 1954).", params)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PageHinkley {
    pub(super) window: Window,
    /// How far the cumulative sum stands above its minimum.
    excess: f64,
    delta: f64,
    threshold: f64,
    alpha: f64,
}

impl PageHinkley {
    pub(super) fn new(spec: &Spec) -> Self {
        let [delta, threshold, alpha] = ["delta", "threshold", "alpha"].map(|name| spec.real(name));
        Self { window: Window::default(), excess: 0.0, delta, threshold, alpha }
    }

    pub(super) fn error_rose(&mut self, wrong: bool) -> bool {
        self.window.push(wrong);
        let surprise = f64::from(wrong) - self.window.error_rate() - self.delta;
        self.excess = (self.alpha * self.excess + surprise).max(0.0);
        let rose = self.excess > self.threshold;
        if rose {
            (self.window, self.excess) = (Window::default(), 0.0);
        }
        rose
    }
}

//! The Drift Detection Method: an alarm when the error rate climbs well above its best so far.

use serde::{Deserialize, Serialize};

use super::Window;
use crate::spec::Signature;
use crate::{Param, Spec};

pub(super) fn signature() -> Signature {
    let params = vec![
        Param::positive(
            "level",
            3.0,
            100.0,
            "Deviations above the best rate; 2 is the usual warning.",
        ),
        Param::integer("min_rows", 30, 1..=1_000_000, "Rows before the first alarm."),
    ];
    Signature::new("ddm", "The Drift Detection Method (Gama et al., 2004).", params)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ddm {
    pub(super) window: Window,
    /// The error rate and its deviation where their sum was lowest.
    best: Option<(f64, f64)>,
    level: f64,
    min_rows: i64,
}

impl Ddm {
    pub(super) fn new(spec: &Spec) -> Self {
        let (level, min_rows) = (spec.real("level"), spec.integer("min_rows") as i64);
        Self { window: Window::default(), best: None, level, min_rows }
    }

    pub(super) fn error_rose(&mut self, wrong: bool) -> bool {
        self.window.push(wrong);
        if self.window.rows < self.min_rows {
            return false;
        }
        let rate = self.window.error_rate();
        let deviation = (rate * (1.0 - rate) / self.window.rows as f64).sqrt();
        let earlier = self.best.filter(|best| best.0 + best.1 < rate + deviation);
        let (best_rate, best_deviation) = *self.best.insert(earlier.unwrap_or((rate, deviation)));
        let rose = earlier.is_some() && rate + deviation > best_rate + self.level * best_deviation;
        if rose {
            (self.window, self.best) = (Window::default(), None);
        }
        rose
    }
}

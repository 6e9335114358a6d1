//! The Drift Detection Method, DDM (Gama et al., 2004).
//!
//! While a concept is stable, a learner's error rate should fall or stay level. DDM follows the
//! rate p since the last drift and its standard deviation s = √(p(1 - p) / n), and remembers both
//! from the row where p + s was lowest. It warns when p + s exceeds that best rate by
//! `warning_level` times the best s. At `level` times the best s it reports a drift, and restarts.
//!
//! It treats its values as errors, so they must lie between 0 and 1.

use std::io;

use serde::{Deserialize, Serialize};

use crate::{Detector, Method, Param, Signal, Spec, StateReader, StateWriter, Window};

pub(super) const LEVEL_HELP: &str = "Standard deviations above the best rate for a drift.";
pub(super) const WARNING_LEVEL_HELP: &str =
    "Standard deviations above the best rate for a warning.";

pub(crate) fn method() -> Method {
    Method::detector("ddm", "The Drift Detection Method (Gama et al., 2004).", Ddm::new).params([
        Param::positive("level", 3.0, 100.0, LEVEL_HELP),
        Param::integer("min_rows", 30, 1..=1_000_000, "Rows before the first alarm."),
        Param::positive("warning_level", 2.0, 100.0, WARNING_LEVEL_HELP).previously(2),
    ])
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ErrorRate {
    rate: f64,
    std_dev: f64,
}

impl ErrorRate {
    pub(super) fn of(window: Window) -> Self {
        let rate = window.mean();
        Self { rate, std_dev: (rate * (1.0 - rate) / window.rows).sqrt() }
    }

    /// Tells whether this rate plus its standard deviation exceeds the `other` rate plus `level` of
    /// the other's standard deviations.
    pub(super) fn exceeds(self, other: Self, level: f64) -> bool {
        self.rate + self.std_dev > other.rate + level * other.std_dev
    }

    /// Makes this rate the `best` if, with the standard deviations added, it is strictly lower.
    /// Returns the best rate.
    pub(super) fn update_best(self, best: &mut Option<Self>) -> Self {
        match *best {
            Some(earlier) if !earlier.exceeds(self, 1.0) => earlier,
            _ => *best.insert(self),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Ddm {
    window: Window,
    /// The error rate at the row where the rate plus its standard deviation was lowest.
    best: Option<ErrorRate>,
    level: f64,
    min_rows: f64,
    /// The saved state's layout has no room for this, so `restore` keeps the spec's value.
    #[serde(skip)]
    warning_level: f64,
}

impl Ddm {
    fn new(spec: &Spec) -> Self {
        Self {
            window: Window::default(),
            best: None,
            level: spec.real("level"),
            min_rows: spec.integer("min_rows") as f64,
            warning_level: spec.real("warning_level"),
        }
    }
}

impl Detector for Ddm {
    fn update(&mut self, value: f64) -> Signal {
        self.window.push(value);
        if self.window.rows < self.min_rows {
            return Signal::Quiet;
        }
        let rate = ErrorRate::of(self.window);
        let Some(best) = self.best.filter(|&best| rate.exceeds(best, 1.0)) else {
            self.best = Some(rate);
            return Signal::Quiet;
        };
        let is_drift = rate.exceeds(best, self.level);
        if is_drift {
            self.window = Window::default();
            self.best = None;
        }
        Signal::of(is_drift, rate.exceeds(best, self.warning_level))
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(self)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        *self = Self { warning_level: self.warning_level, ..state.take()? };
        Ok(())
    }
}

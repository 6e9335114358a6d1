//! The Reactive Drift Detection Method, RDDM (Barros et al., 2017).
//!
//! It uses the test of [DDM](super::ddm), which reacts ever more slowly as a concept gets longer.
//! So RDDM stores the latest `stored_rows` values, and recomputes the error rate from those alone
//! whenever it has counted `max_rows`. A warning that lasts more than `warning_rows` becomes a
//! drift. After any other drift, the statistics restart from the rows since the warning began.
//!
//! It treats its values as errors, so they must lie between 0 and 1.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::ddm::{ErrorRate, LEVEL_HELP, WARNING_LEVEL_HELP};
use crate::contract::save_with_serde;
use crate::{Detector, Method, Param, Signal, Spec, Window};

pub(crate) fn method() -> Method {
    let summary = "The Reactive Drift Detection Method (Barros et al., 2017).";
    let rows = |name, default, help| Param::integer(name, default, 1..=1_000_000_000, help);
    Method::detector("rddm", summary, Rddm::new).params([
        Param::positive("level", 2.258, 100.0, LEVEL_HELP),
        Param::positive("warning_level", 1.773, 100.0, WARNING_LEVEL_HELP),
        rows("min_rows", 129, "Rows before the first alarm."),
        rows("max_rows", 40_000, "Rows after which only the stored ones count."),
        rows("stored_rows", 7000, "The latest rows that are kept."),
        rows("warning_rows", 1400, "Rows after which a warning becomes a drift."),
    ])
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Rddm {
    window: Window,
    best: Option<ErrorRate>,
    /// The latest values, oldest first.
    store: VecDeque<f64>,
    /// The number of rows that the present warning has lasted.
    warned: usize,
    has_drifted: bool,
    level: f64,
    warning_level: f64,
    min_rows: usize,
    max_rows: usize,
    stored_rows: usize,
    warning_rows: usize,
}

impl Rddm {
    fn new(spec: &Spec) -> Self {
        Self {
            level: spec.real("level"),
            warning_level: spec.real("warning_level"),
            min_rows: spec.integer("min_rows"),
            max_rows: spec.integer("max_rows"),
            stored_rows: spec.integer("stored_rows"),
            warning_rows: spec.integer("warning_rows"),
            ..Self::default()
        }
    }

    fn keep_latest(&mut self, rows: usize) {
        self.store.drain(..self.store.len().saturating_sub(rows));
    }

    fn restart_from_store(&mut self) {
        self.window = Window::default();
        self.best = None;
        for &value in &self.store {
            self.window.push(value);
            if self.window.rows() > self.min_rows {
                ErrorRate::of(self.window).update_best(&mut self.best);
            }
        }
    }

    fn drift(&mut self, kept_rows: usize) -> Signal {
        self.keep_latest(kept_rows);
        self.has_drifted = true;
        Signal::Drift
    }
}

impl Detector for Rddm {
    fn update(&mut self, value: f64) -> Signal {
        if std::mem::take(&mut self.has_drifted) {
            self.restart_from_store();
        }
        self.keep_latest(self.stored_rows - 1);
        self.store.push_back(value);
        self.window.push(value);
        if self.window.rows() < self.min_rows {
            return Signal::Quiet;
        }
        let rate = ErrorRate::of(self.window);
        let warned = std::mem::take(&mut self.warned);
        let best = rate.update_best(&mut self.best);
        match Signal::of(rate.exceeds(best, self.level), rate.exceeds(best, self.warning_level)) {
            Signal::Drift => self.drift(warned + 1),
            Signal::Warning if warned >= self.warning_rows => self.drift(1),
            Signal::Warning => {
                self.warned = warned + 1;
                Signal::Warning
            }
            Signal::Quiet => {
                if self.window.rows() >= self.max_rows {
                    self.window = Window::new(self.store.len(), self.store.iter().sum());
                }
                Signal::Quiet
            }
        }
    }

    fn window(&self) -> Option<Window> {
        Some(self.window)
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.store.len() * size_of::<f64>()
    }

    save_with_serde!();
}

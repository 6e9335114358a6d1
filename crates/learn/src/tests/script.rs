//! A detector that gives the signals that a test asks for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Detector, Method, Param, Registry, Signal};

/// All copies of a script share one count of the rows, so a fresh one goes on from the last.
#[derive(Clone)]
struct Script {
    rows: Arc<AtomicUsize>,
    drifts: Vec<usize>,
    warnings: Vec<usize>,
}

impl Detector for Script {
    fn update(&mut self, _value: f64) -> Signal {
        let row = self.rows.fetch_add(1, Ordering::Relaxed) + 1;
        Signal::of(self.drifts.contains(&row), self.warnings.contains(&row))
    }
}

/// The built-in methods and `script(drifts=[...], warnings=[...])`, whose rows count from 1.
pub(crate) fn with_script() -> Registry {
    let script = Method::detector("script", "", |spec| Script {
        rows: Arc::default(),
        drifts: spec.integers("drifts"),
        warnings: spec.integers("warnings"),
    });
    let rows = |name| Param::integer(name, 1, 1..=9999, "").list(0..=99).default("[]");
    let mut registry = Registry::builtin();
    registry.register(script.params([rows("drifts"), rows("warnings")]));
    registry
}

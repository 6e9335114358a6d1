//! A Python object as a drift detector.

use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use smile_bench::{Detector, Signal, StateReader, StateWriter};

use crate::failure::or_unwind;
use crate::instance::Instance;

#[derive(Clone)]
pub(crate) struct PythonDetector(pub Instance);

/// Reads a detector's answer. A number is refused, since a statistic that was returned by mistake
/// would pass for a drift.
fn signal(answer: &Bound<'_, PyAny>) -> Option<Signal> {
    if answer.is_none() {
        return Some(Signal::Quiet);
    } else if let Ok(is_drift) = answer.extract::<bool>() {
        return Some(if is_drift { Signal::Drift } else { Signal::Quiet });
    }
    match &*answer.extract::<String>().ok()? {
        "warning" => Some(Signal::Warning),
        "drift" => Some(Signal::Drift),
        _ => None,
    }
}

impl Detector for PythonDetector {
    fn update(&mut self, value: f64) -> Signal {
        let Instance { name, object } = &self.0;
        or_unwind(|py| {
            let answer = object.bind(py).call_method1(intern!(py, "update"), (value,))?;
            signal(&answer).ok_or_else(|| {
                let answer = format!("{answer:?}");
                PyValueError::new_err(format!(
                    "`update` of {name} returned {answer:.80}; return True or \"drift\" for a \
                     drift, \"warning\" for a warning, and otherwise False or None"
                ))
            })
        })
    }

    fn model_bytes(&self) -> usize {
        self.0.model_bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.0.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.0 = self.0.restored(state)?;
        Ok(())
    }
}

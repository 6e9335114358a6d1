//! A Python object as a drift detector.

use std::io;

use pyo3::intern;
use pyo3::prelude::*;
use smile_bench::{Detector, Signal, StateReader, StateWriter};

use crate::failure::or_unwind;
use crate::instance::Instance;
use crate::signal;

#[derive(Clone)]
pub(crate) struct PythonDetector(pub Instance);

impl Detector for PythonDetector {
    fn update(&mut self, value: f64) -> Signal {
        let Instance { name, object } = &self.0;
        or_unwind(|py| {
            let answer = object.bind(py).call_method1(intern!(py, "update"), (value,))?;
            signal::read(&answer, "update", name)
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

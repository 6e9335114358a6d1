//! The bridge between `_worker.py` and the engine, inside a worker process.

use std::any::Any;
use std::path::Path;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use smile_bench::bindings::{self, MetricScores, ScoreRequest, StreamNames, Worker};
use smile_bench::{Learner, Method};

use crate::failure::{described, of_unwinding, or_unwind};
use crate::instance::known_size;
use crate::method::method;

/// Answers a job's requests.
#[pyclass(unsendable)]
pub(crate) struct Session(bindings::Session<PythonWorker>);

#[pymethods]
impl Session {
    #[new]
    fn new(worker: Py<PyAny>) -> Self {
        Self(bindings::Session::new(PythonWorker(worker)))
    }

    fn answer(&mut self, request: &[u8]) -> PyResult<Vec<u8>> {
        Ok(self.0.answer(request)?)
    }
}

/// An object of the class `Worker` in `_worker.py`.
struct PythonWorker(Py<PyAny>);

impl Worker for PythonWorker {
    fn log_reads(&mut self, log: &Path) {
        or_unwind(|py| self.0.call_method1(py, "log_reads", (log.as_os_str(),)).map(drop));
    }

    fn load(&mut self, payloads: Vec<Vec<u8>>, names: StreamNames, seed: u64) -> Vec<Method> {
        or_unwind(|py| {
            let StreamNames { features, categories, classes, feature_types, label_type } = names;
            let names = (features, categories, classes, feature_types, label_type);
            let arguments = (payloads, names, seed);
            let (definitions, stream): (Vec<Bound<'_, PyAny>>, Bound<'_, PyAny>) =
                self.0.bind(py).call_method1("load", arguments)?.extract()?;
            definitions.iter().map(|definition| method(definition, &stream)).collect()
        })
    }

    fn score(&self, ScoreRequest { metric, file, width, window }: ScoreRequest) -> MetricScores {
        or_unwind(|py| self.0.call_method1(py, "score", (metric, file, width, window))?.extract(py))
    }

    fn cpu_time(&self) -> Duration {
        or_unwind(|py| self.0.call_method0(py, "cpu_ns")?.extract(py).map(Duration::from_nanos))
    }

    fn model_bytes(&self, learner: &dyn Learner) -> Option<u64> {
        known_size(learner)
    }

    fn save(&self) -> Vec<u8> {
        or_unwind(|py| Ok(self.0.call_method0(py, "save")?.extract::<PyBackedBytes>(py)?.to_vec()))
    }

    fn restore(&mut self, state: &[u8]) {
        or_unwind(|py| self.0.call_method1(py, "restore", (state,)).map(drop));
    }

    fn explain(&self, failure: Box<dyn Any + Send>) -> String {
        described(&of_unwinding(failure))
    }
}

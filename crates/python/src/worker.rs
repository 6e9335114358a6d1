//! The bridge between `_worker.py` and the engine, in a worker process or in a debug run.

use std::any::Any;
use std::panic::resume_unwind;
use std::path::Path;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use smile_bench::bindings::{self, MetricScores, ScoreRequest, StreamNames, Worker};
use smile_bench::{Learner, Method, StateWriter};

use crate::failure::{described, of_unwinding, or_unwind};
use crate::instance::known_size;
use crate::learner::PythonLearner;
use crate::method::method;

/// Answers a job's requests.
#[pyclass(unsendable)]
pub(crate) struct Session(bindings::Session);

#[pymethods]
impl Session {
    #[new]
    fn new(worker: Py<PyAny>) -> Self {
        Self(bindings::Session::new(Box::new(PythonWorker { object: worker, is_local: false })))
    }

    fn answer(&mut self, request: &[u8]) -> PyResult<Vec<u8>> {
        Ok(self.0.answer(request)?)
    }
}

/// An object of the class `Worker` in `_worker.py`.
pub(crate) struct PythonWorker {
    object: Py<PyAny>,
    /// Whether the object is a `LocalWorker`, which runs in the user's own process.
    is_local: bool,
}

impl PythonWorker {
    pub(crate) fn local(py: Python<'_>) -> PyResult<Self> {
        let object = py.import("smile_bench._debug")?.call_method0("LocalWorker")?;
        Ok(Self { object: object.unbind(), is_local: true })
    }
}

impl Drop for PythonWorker {
    fn drop(&mut self) {
        if self.is_local {
            Python::attach(|py| {
                if let Err(error) = self.object.call_method0(py, "close") {
                    error.write_unraisable(py, None);
                }
            });
        }
    }
}

impl Worker for PythonWorker {
    fn log_reads(&mut self, log: &Path) {
        or_unwind(|py| self.object.call_method1(py, "log_reads", (log.as_os_str(),)).map(drop));
    }

    fn load(&mut self, payloads: Vec<Vec<u8>>, names: StreamNames, seed: u64) -> Vec<Method> {
        or_unwind(|py| {
            let StreamNames { features, categories, classes, feature_types, label_type } = names;
            let names = (features, categories, classes, feature_types, label_type);
            let arguments = (payloads, names, seed);
            let (definitions, stream): (Vec<Bound<'_, PyAny>>, Bound<'_, PyAny>) =
                self.object.bind(py).call_method1("load", arguments)?.extract()?;
            definitions.iter().map(|definition| method(definition, &stream)).collect()
        })
    }

    fn set_chunk(&mut self, rows: usize) {
        or_unwind(|py| self.object.call_method1(py, "set_chunk", (rows,)).map(drop));
    }

    fn score(&self, ScoreRequest { metric, file, width, window }: ScoreRequest) -> MetricScores {
        or_unwind(|py| {
            self.object.call_method1(py, "score", (metric, file, width, window))?.extract(py)
        })
    }

    fn cpu_time(&self) -> Duration {
        or_unwind(|py| {
            self.object.call_method0(py, "cpu_ns")?.extract(py).map(Duration::from_nanos)
        })
    }

    fn model_bytes(&self, learner: &dyn Learner) -> Option<u64> {
        known_size(learner)
    }

    fn keep(&self, learner: &dyn Learner) -> Result<Vec<u8>, String> {
        Python::attach(|py| {
            let worker = self.object.bind(py);
            let pickle = match (learner as &dyn Any).downcast_ref::<PythonLearner>() {
                Some(own) => worker.call_method1("keep_object", (&own.instance.object,)),
                None => {
                    let mut state = Vec::new();
                    let saved = learner.save(&mut StateWriter::new(&mut state));
                    saved.map_err(|error| error.to_string())?;
                    worker.call_method1("keep_ensemble", (state,))
                }
            };
            let pickle = pickle.and_then(|pickle| Ok(pickle.extract::<PyBackedBytes>()?.to_vec()));
            pickle.map_err(|error| error.to_string())
        })
    }

    fn save(&self) -> Vec<u8> {
        or_unwind(|py| {
            Ok(self.object.call_method0(py, "save")?.extract::<PyBackedBytes>(py)?.to_vec())
        })
    }

    fn restore(&mut self, state: &[u8]) {
        or_unwind(|py| self.object.call_method1(py, "restore", (state,)).map(drop));
    }

    fn explain(&self, failure: Box<dyn Any + Send>) -> String {
        if self.is_local {
            resume_unwind(failure);
        }
        described(&of_unwinding(failure))
    }
}

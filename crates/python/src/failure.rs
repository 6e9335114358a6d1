//! Rust's errors and panics as Python's exceptions, and those on their way through Rust.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use smile_bench::bindings::panic_message;
use smile_bench::{Error, ErrorKind};

pub(crate) fn exception(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::MissingData => PyFileNotFoundError::new_err(error.to_string()),
        ErrorKind::Storage => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// A learner's calls cannot fail, so an exception unwinds through the ensembles around it. No
/// panic hook sees that.
pub(crate) fn or_unwind<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> T {
    Python::attach(call).unwrap_or_else(|error| resume_unwind(Box::new(error)))
}

/// The exception that was unwound with, or an ordinary one for a panic.
pub(crate) fn of_unwinding(payload: Box<dyn Any + Send>) -> PyErr {
    payload.downcast::<PyErr>().map(|error| *error).unwrap_or_else(|panic| {
        PyRuntimeError::new_err(format!("the engine failed: {}", panic_message(&*panic)))
    })
}

pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(of_unwinding)
}

/// With the traceback from the first frame that is not this package's.
pub(crate) fn described(error: &PyErr) -> String {
    Python::attach(|py| {
        let describe = py.import("smile_bench._learner")?.getattr("describe")?;
        describe.call1((error.clone_ref(py).into_value(py),))?.extract()
    })
    .unwrap_or_else(|_: PyErr| error.to_string())
}

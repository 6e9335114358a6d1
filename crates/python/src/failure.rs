//! Turns Rust's errors and panics into Python exceptions, and carries exceptions through Rust.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use smile_bench::bindings::panic_message;
use smile_bench::{Error, ErrorKind};
use smile_learn::parallel;

pub(crate) fn exception(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::MissingData => PyFileNotFoundError::new_err(error.to_string()),
        ErrorKind::Storage => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// Calls Python from a learner, whose methods cannot return an error. An exception unwinds through
/// the ensembles around the learner, without running the panic hook.
pub(crate) fn or_unwind<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> T {
    Python::attach(call).unwrap_or_else(|error| resume_unwind(Box::new(error)))
}

/// Recovers the exception that [`or_unwind`] carried. Any other panic becomes a `RuntimeError`.
pub(crate) fn of_unwinding(payload: Box<dyn Any + Send>) -> PyErr {
    payload.downcast::<PyErr>().map(|error| *error).unwrap_or_else(|panic| {
        PyRuntimeError::new_err(format!("the engine failed: {}", panic_message(&*panic)))
    })
}

pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(of_unwinding)
}

/// Does as [`guarded`], with all of the work's tasks on this thread.
pub(crate) fn on_this_thread<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    guarded(|| parallel::serially(work))
}

/// Describes an exception, with its traceback from the first frame outside this package.
pub(crate) fn described(error: &PyErr) -> String {
    Python::attach(|py| {
        let describe = py.import("smile_bench._learner")?.getattr("describe")?;
        describe.call1((error.clone_ref(py).into_value(py),))?.extract()
    })
    .unwrap_or_else(|_: PyErr| error.to_string())
}

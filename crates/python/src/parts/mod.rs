//! Learners and detectors that Python code calls in its own process.
//!
//! These are the base classes of those in `_parts.py` and `_pools.py`. They have the calls that are
//! made for each row, and the Python classes add what may be slow.

mod arguments;
mod batches;
mod blueprint;
mod detector;
mod learner;
mod pool;

use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pub(crate) use blueprint::Blueprint;
pub(crate) use detector::{Detector, DetectorPool};
pub(crate) use learner::Learner;
pub(crate) use pool::{Pool, member_seed};
use smile_bench::{StateReader, StateWriter};

use crate::failure::guarded;

fn invalid(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}

/// The exception for a part that cannot be borrowed.
fn in_use<E>(_: E) -> PyErr {
    PyRuntimeError::new_err(
        "this model is in use by another thread; make one call at a time, or give each thread a \
         model of its own",
    )
}

/// The exception for an object of a subclass that did not call its base's `__init__`.
fn unbuilt(class: &str) -> PyErr {
    PyTypeError::new_err(format!(
        "this subclass of `sb.{class}` has not called `super().__init__`; a method or a detector \
         of your own needs no base class"
    ))
}

/// Returns the bytes that `save` writes.
fn saved(save: impl FnOnce(&mut StateWriter<'_>) -> std::io::Result<()>) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let written = guarded(|| save(&mut StateWriter::new(&mut bytes)))?;
    written.map_err(|error| PyTypeError::new_err(format!("it cannot be pickled: {error}")))?;
    Ok(bytes)
}

/// Lets `restore` read the bytes that [`saved`] gave.
fn restore_from(
    mut bytes: &[u8],
    restore: impl FnOnce(&mut StateReader<'_>) -> std::io::Result<()>,
) -> PyResult<()> {
    let read = guarded(|| restore(&mut StateReader::new(&mut bytes)))?;
    read.map_err(|error| invalid(format!("the pickled model cannot be read: {error}")))
}

//! Learners and detectors that Python code calls in its own process.
//!
//! These are the base classes of those in `_parts.py` and `_pools.py`. They have the calls that are
//! made for each row, and the Python classes add what may be slow.

mod arguments;
mod batches;
mod blueprint;
mod detector;
mod learner;
mod numbering;
mod pool;
mod slot;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use smile_bench::{StateReader, StateWriter};

pub(crate) use blueprint::Blueprint;
pub(crate) use detector::{Detector, DetectorPool};
pub(crate) use learner::Learner;
pub(crate) use pool::{Pool, member_seed};

use crate::failure::guarded;

fn invalid(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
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

/// Compares the bits, so that a missing value equals a missing value.
#[inline]
fn is_same_row(one: &[f64], other: &[f64]) -> bool {
    one.iter().zip(other).all(|(a, b)| a.to_bits() == b.to_bits())
}

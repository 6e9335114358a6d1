//! The engine's words that Python code needs to know.

use pyo3::prelude::*;
use smile_bench::{Registry, bindings};

/// Whether the text stands for a missing value among numbers, as in a file.
#[pyfunction]
pub(crate) fn is_missing_number(text: &str) -> bool {
    bindings::is_missing_number(text.trim())
}

#[pyfunction]
pub(crate) fn builtin_methods() -> Vec<&'static str> {
    Registry::builtin().names().collect()
}

#[pyfunction]
pub(crate) fn builtin_detectors() -> Vec<&'static str> {
    Registry::builtin().detector_names().collect()
}

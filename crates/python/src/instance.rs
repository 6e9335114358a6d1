//! An object of a user's class, and how it is copied, measured and saved.

use std::cell::Cell;
use std::io;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use smile_bench::{Learner, StateReader, StateWriter};

use crate::failure::{described, or_unwind};

thread_local! {
    /// Set when an object's size is unknown. An ensemble's sum of sizes cannot show that.
    static IS_SIZE_UNKNOWN: Cell<bool> = const { Cell::new(false) };
}

/// Returns a learner's size, unless that of any Python object in it is unknown.
pub(crate) fn known_size(learner: &dyn Learner) -> Option<u64> {
    IS_SIZE_UNKNOWN.set(false);
    Some(learner.model_bytes() as u64).filter(|_| !IS_SIZE_UNKNOWN.get())
}

pub(crate) struct Instance {
    /// The method's name in specs, for messages.
    pub name: &'static str,
    pub object: Py<PyAny>,
}

pub(crate) fn helper<'py>(
    py: Python<'py>,
    name: &str,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("smile_bench._learner")?.getattr(name)?.call1(arguments)
}

/// A clone is a deep copy of the Python object.
impl Clone for Instance {
    fn clone(&self) -> Self {
        let object = or_unwind(|py| Ok(helper(py, "clone", (self.name, &self.object))?.unbind()));
        Self { name: self.name, object }
    }
}

impl Instance {
    pub(crate) fn model_bytes(&self) -> usize {
        let bytes: Option<usize> = or_unwind(|py| helper(py, "weigh", (&self.object,))?.extract());
        IS_SIZE_UNKNOWN.set(IS_SIZE_UNKNOWN.get() || bytes.is_none());
        bytes.unwrap_or(0)
    }

    pub(crate) fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        Python::attach(|py| {
            let unsupported = |error| io::Error::new(io::ErrorKind::Unsupported, described(&error));
            let pickle = helper(py, "dumps", (&self.object,));
            let pickle = pickle.and_then(|pickle| Ok(pickle.cast_into::<PyBytes>()?));
            state.put(pickle.map_err(unsupported)?.as_bytes())
        })
    }

    pub(crate) fn restored(&self, state: &mut StateReader<'_>) -> io::Result<Self> {
        let pickle: Vec<u8> = state.take()?;
        let object = Python::attach(|py| helper(py, "loads", (pickle,)).map(Bound::unbind));
        let object = object.map_err(|error| io::Error::other(described(&error)))?;
        Ok(Self { name: self.name, object })
    }
}

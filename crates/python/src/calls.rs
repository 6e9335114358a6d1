//! The functions of a Python method that take rows, and how each is called.

use numpy::PyArray1;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::instance::Instance;

/// What a method's `Definition` says about its optional calls.
#[derive(FromPyObject)]
pub(crate) struct Declared {
    /// The calls that take the rows' numbers.
    pub numbered_calls: Vec<String>,
    pub observes: bool,
    pub queries: bool,
}

/// One function of an object, which is looked up once.
pub(crate) struct Call {
    function: Py<PyAny>,
    is_numbered: bool,
}

/// A function that has a form for one row and a form for many. An object needs only one of them.
pub(crate) enum Forms {
    One(Call),
    Many(Call),
    Both { one: Call, many: Call },
}

impl Call {
    pub(crate) fn find(
        py: Python<'_>,
        instance: &Instance,
        declared: &Declared,
        name: &str,
    ) -> Option<Self> {
        let function = instance.object.getattr(py, name).ok()?;
        let is_numbered = declared.numbered_calls.iter().any(|numbered| numbered == name);
        function.bind(py).is_callable().then_some(Self { function, is_numbered })
    }

    /// Calls the function, with the row's number if it takes that.
    pub(crate) fn for_row<'py>(
        &self,
        py: Python<'py>,
        arguments: impl PyCallArgs<'py>,
        row: Option<usize>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let keywords = self.is_numbered.then(|| [(intern!(py, "row"), row)].into_py_dict(py));
        self.function.bind(py).call(arguments, keywords.transpose()?.as_ref())
    }

    /// Calls the function, with an array of the rows' numbers if it takes that.
    pub(crate) fn for_rows<'py>(
        &self,
        py: Python<'py>,
        arguments: impl PyCallArgs<'py>,
        rows: Option<impl IntoIterator<Item = usize>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let keywords = self.is_numbered.then(|| {
            let rows =
                rows.map(|rows| PyArray1::from_iter(py, rows.into_iter().map(|row| row as i64)));
            [(intern!(py, "rows"), rows)].into_py_dict(py)
        });
        self.function.bind(py).call(arguments, keywords.transpose()?.as_ref())
    }

    /// Calls a function that takes nothing.
    pub(crate) fn alone<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.function.bind(py).call0()
    }
}

impl Forms {
    pub(crate) fn find(
        py: Python<'_>,
        instance: &Instance,
        declared: &Declared,
        name: &str,
    ) -> PyResult<Self> {
        let find = |name: &str| Call::find(py, instance, declared, name);
        match (find(name), find(&format!("{name}_many"))) {
            (Some(one), Some(many)) => Ok(Self::Both { one, many }),
            (Some(one), None) => Ok(Self::One(one)),
            (None, Some(many)) => Ok(Self::Many(many)),
            (None, None) => Err(PyTypeError::new_err(format!(
                "{} has neither `{name}` nor `{name}_many`; give it one of them",
                instance.name
            ))),
        }
    }

    pub(crate) fn many(&self) -> Option<&Call> {
        match self {
            Self::Many(many) | Self::Both { many, .. } => Some(many),
            Self::One(_) => None,
        }
    }
}

//! One drift detector, and many in one call.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smile_bench::{Signal, Window};

use super::slot::Slot;
use super::{Blueprint, arguments, invalid, restore_from, saved};
use crate::failure::guarded;

/// These built-in detectors are tests of an error rate, which say nothing about other values.
const OF_RATES: [&str; 6] = ["ddm", "eddm", "fhddm", "hddm_a", "hddm_w", "rddm"];

#[pyclass(frozen, subclass)]
pub(crate) struct Detector(Slot<Monitor>);

#[derive(Clone)]
struct Monitor {
    detector: Box<dyn smile_bench::Detector>,
    /// The detector's name, if it takes only values from 0 to 1.
    of_rates: Option<&'static str>,
    /// The answer to the latest value.
    signal: Signal,
    since_drift: Window,
}

impl Monitor {
    fn check(&self, name: &str, value: f64) -> PyResult<()> {
        let allowed = match self.of_rates {
            Some(detector) if !(0.0..=1.0).contains(&value) => {
                format!("from 0 to 1 for `{detector}`, which watches an error rate")
            }
            None if !value.is_finite() => "finite".to_owned(),
            _ => return Ok(()),
        };
        Err(invalid(format!("`{name}` must be {allowed}, not {value}")))
    }

    fn update(&mut self, value: f64) -> PyResult<bool> {
        self.signal = guarded(|| self.detector.update(value))?;
        self.since_drift.push(value);
        if self.signal == Signal::Drift {
            self.since_drift = Window::default();
        }
        Ok(self.signal == Signal::Drift)
    }

    fn window(&self) -> Window {
        self.detector.window().unwrap_or(self.since_drift)
    }
}

#[pymethods]
impl Detector {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self(Slot::default())
    }

    /// Takes the next value, such as 1 for a mistake and 0 otherwise. Returns True on a drift.
    fn update(&self, py: Python<'_>, value: &Bound<'_, PyAny>) -> PyResult<bool> {
        let value = arguments::number("value", value)?;
        let mut monitor = self.0.get_mut(py)?;
        monitor.check("value", value)?;
        monitor.update(value)
    }

    /// Whether the latest value gave a warning.
    #[getter]
    fn warning(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.0.get(py)?.signal == Signal::Warning)
    }

    /// The mean of the latest values that the detector takes to be of the present concept.
    #[getter]
    fn mean(&self, py: Python<'_>) -> PyResult<f64> {
        Ok(self.0.get(py)?.window().mean())
    }

    /// The number of values behind `mean`.
    #[getter]
    fn rows(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.0.get(py)?.window().rows())
    }

    /// Returns the memory that the detector holds.
    fn model_bytes(&self, py: Python<'_>) -> PyResult<usize> {
        let monitor = self.0.get(py)?;
        guarded(|| monitor.detector.model_bytes())
    }

    fn _build(&self, py: Python<'_>, blueprint: &Blueprint) -> PyResult<()> {
        let name = blueprint.spec.name();
        let monitor = Monitor {
            detector: blueprint.detector()?,
            of_rates: (OF_RATES.contains(&name) && !blueprint.has_python).then_some(name),
            signal: Signal::Quiet,
            since_drift: Window::default(),
        };
        self.0.set(py, monitor)
    }

    fn _copy_from(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        let monitor = other.0.get(py)?;
        self.0.set(py, guarded(|| monitor.clone())?)
    }

    fn _save(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let Monitor { detector, signal, since_drift, .. } = &*self.0.get(py)?;
        saved(|state| state.put(&(signal, since_drift)).and_then(|()| detector.save(state)))
    }

    fn _restore(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<()> {
        let monitor = &mut *self.0.get_mut(py)?;
        restore_from(bytes, |state| {
            (monitor.signal, monitor.since_drift) = state.take()?;
            monitor.detector.restore(state)
        })
    }
}

/// The pool holds a copy of the Python class's list of members.
#[pyclass(frozen, subclass)]
pub(crate) struct DetectorPool(Slot<Vec<Py<Detector>>>);

#[pymethods]
impl DetectorPool {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self(Slot::default())
    }

    /// Gives each member its next value. Returns an array that is True where one reports a drift.
    fn update<'py>(&self, values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let py = values.py();
        let members = self.0.get(py)?;
        let values = arguments::vector("values", values, members.len(), "member")?;
        for (member, &value) in members.iter().zip(&values) {
            member.get().0.get(py)?.check("values", value)?;
        }
        self.each(py, |at, member| member.0.get_mut(py)?.update(values[at]))
    }

    /// An array that is True where a member's latest value gave a warning.
    #[getter]
    fn warning<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.each(py, |_, member| member.warning(py))
    }

    /// An array of each member's `mean`.
    #[getter]
    fn mean<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        self.each(py, |_, member| member.mean(py))
    }

    fn _set_members(&self, py: Python<'_>, members: Vec<Py<Detector>>) -> PyResult<()> {
        self.0.set(py, members)
    }
}

impl DetectorPool {
    /// Returns an array of what `work` gives for each position and its member.
    fn each<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        work: impl Fn(usize, &Detector) -> PyResult<T>,
    ) -> PyResult<Bound<'py, PyArray1<T>>> {
        let members = self.0.get(py)?;
        let mut answers = Vec::with_capacity(members.len());
        for (at, member) in members.iter().enumerate() {
            answers.push(work(at, member.get())?);
        }
        Ok(PyArray1::from_slice(py, &answers))
    }
}

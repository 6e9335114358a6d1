//! One drift detector, and many in one call.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smile_bench::{Signal, Window};

use super::{Blueprint, arguments, in_use, invalid, restore_from, saved, unbuilt};
use crate::failure::guarded;

/// These built-in detectors are tests of an error rate, which say nothing about other values.
const OF_RATES: [&str; 6] = ["ddm", "eddm", "fhddm", "hddm_a", "hddm_w", "rddm"];

/// A detector is empty until `__init__` or `__setstate__` has built it.
#[pyclass(subclass)]
pub(crate) struct Detector(Option<Monitor>);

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
        Self(None)
    }

    /// Takes the next value, such as 1 for a mistake and 0 otherwise. Returns True on a drift.
    fn update(this: &Bound<'_, Self>, value: &Bound<'_, PyAny>) -> PyResult<bool> {
        let value = arguments::number("value", value)?;
        Self::with(this, |monitor| {
            monitor.check("value", value).and_then(|()| monitor.update(value))
        })
    }

    /// Whether the latest value gave a warning.
    #[getter]
    fn warning(this: &Bound<'_, Self>) -> PyResult<bool> {
        Self::with(this, |monitor| Ok(monitor.signal == Signal::Warning))
    }

    /// The mean of the latest values that the detector takes to be of the present concept.
    #[getter]
    fn mean(this: &Bound<'_, Self>) -> PyResult<f64> {
        Self::with(this, |monitor| Ok(monitor.window().mean()))
    }

    /// The number of values behind `mean`.
    #[getter]
    fn rows(this: &Bound<'_, Self>) -> PyResult<usize> {
        Self::with(this, |monitor| Ok(monitor.window().rows()))
    }

    /// Returns the memory that the detector holds.
    fn model_bytes(this: &Bound<'_, Self>) -> PyResult<usize> {
        Self::with(this, |monitor| guarded(|| monitor.detector.model_bytes()))
    }

    fn _build(this: &Bound<'_, Self>, blueprint: &Blueprint) -> PyResult<()> {
        let name = blueprint.spec.name();
        let monitor = Monitor {
            detector: blueprint.detector()?,
            of_rates: (OF_RATES.contains(&name) && !blueprint.has_python).then_some(name),
            signal: Signal::Quiet,
            since_drift: Window::default(),
        };
        this.try_borrow_mut().map_err(in_use)?.0 = Some(monitor);
        Ok(())
    }

    fn _copy_from(&mut self, other: &Bound<'_, Self>) -> PyResult<()> {
        self.0 = Some(Self::with(other, |monitor| guarded(|| monitor.clone()))?);
        Ok(())
    }

    fn _save(this: &Bound<'_, Self>) -> PyResult<Vec<u8>> {
        Self::with(this, |Monitor { detector, signal, since_drift, .. }| {
            saved(|state| state.put(&(signal, since_drift)).and_then(|()| detector.save(state)))
        })
    }

    fn _restore(this: &Bound<'_, Self>, bytes: &[u8]) -> PyResult<()> {
        Self::with(this, |monitor| {
            restore_from(bytes, |state| {
                (monitor.signal, monitor.since_drift) = state.take()?;
                monitor.detector.restore(state)
            })
        })
    }
}

impl Detector {
    fn with<T>(
        this: &Bound<'_, Self>,
        work: impl FnOnce(&mut Monitor) -> PyResult<T>,
    ) -> PyResult<T> {
        work(this.try_borrow_mut().map_err(in_use)?.0.as_mut().ok_or_else(|| unbuilt("Detector"))?)
    }
}

/// It holds a copy of the Python class's list of members.
#[pyclass(subclass)]
pub(crate) struct DetectorPool(Vec<Py<Detector>>);

#[pymethods]
impl DetectorPool {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self(Vec::new())
    }

    /// Gives each member its next value. Returns an array that is True where one reports a drift.
    fn update<'py>(
        this: &Bound<'py, Self>,
        values: &Bound<'_, PyAny>,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let size = this.try_borrow().map_err(in_use)?.0.len();
        let values = arguments::vector("values", values, size, "member")?;
        // Every detector takes values from 0 to 1. Any other is checked before a member changes.
        if !values.iter().all(|value| (0.0..=1.0).contains(value)) {
            Self::each(this, |at, monitor| monitor.check("values", values[at]).map(|()| true))?;
        }
        Self::each(this, |at, monitor| monitor.update(values[at]))
    }

    /// An array that is True where a member's latest value gave a warning.
    #[getter]
    fn warning<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Self::each(this, |_, monitor| Ok(monitor.signal == Signal::Warning))
    }

    /// An array of each member's `mean`.
    #[getter]
    fn mean<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Self::each(this, |_, monitor| Ok(monitor.window().mean()))
    }

    fn _set_members(this: &Bound<'_, Self>, members: Vec<Py<Detector>>) -> PyResult<()> {
        this.try_borrow_mut().map_err(in_use)?.0 = members;
        Ok(())
    }
}

impl DetectorPool {
    /// Returns an array of what `work` gives for each member and its position.
    fn each<'py, T: numpy::Element>(
        this: &Bound<'py, Self>,
        work: impl Fn(usize, &mut Monitor) -> PyResult<T>,
    ) -> PyResult<Bound<'py, PyArray1<T>>> {
        let (py, pool) = (this.py(), this.try_borrow().map_err(in_use)?);
        let mut answers = Vec::with_capacity(pool.0.len());
        for (at, member) in pool.0.iter().enumerate() {
            answers.push(Detector::with(member.bind(py), |monitor| work(at, monitor))?);
        }
        Ok(PyArray1::from_slice(py, &answers))
    }
}

//! A Python object as a learner.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smile_bench::{Learner, Signal, StateReader, StateWriter, Trace};

use crate::failure::or_unwind;
use crate::instance::{Instance, helper};
use crate::{signal, traces};

/// Votes whose sum is further from 1 are scaled to it.
const SUM_TOLERANCE: f64 = 1e-9;

pub(crate) struct PythonLearner {
    pub instance: Instance,
    /// The object's methods, which are looked up once.
    predict: Py<PyAny>,
    learn: Py<PyAny>,
    take_alarm: Option<Py<PyAny>>,
    traces: Option<Py<PyAny>>,
    /// Whether the object has had a row. Until then it is not asked for an alarm.
    has_begun: AtomicBool,
}

impl PythonLearner {
    pub(crate) fn new(py: Python<'_>, instance: Instance) -> PyResult<Self> {
        let bound = |name| instance.object.getattr(py, name);
        let optional = |name| bound(name).ok().filter(|found| found.bind(py).is_callable());
        Ok(Self {
            predict: bound("predict")?,
            learn: bound("learn")?,
            take_alarm: optional("take_alarm"),
            traces: optional("traces"),
            has_begun: AtomicBool::new(false),
            instance,
        })
    }

    fn read_vote(&self, vote: &Bound<'_, PyAny>, probabilities: &mut [f64]) -> PyResult<()> {
        let values = |vote: &Bound<'_, PyAny>| vote.cast::<PyArray1<f64>>().ok()?.to_vec().ok();
        let (name, classes) = (self.instance.name, probabilities.len());
        let values = match values(vote).filter(|values| values.len() == classes) {
            Some(values) => values,
            None => helper(vote.py(), "as_probabilities", (name, vote, classes))?.extract()?,
        };
        let sum: f64 = values.iter().sum();
        if !sum.is_finite() || values.iter().any(|&value| value < 0.0) {
            return Err(PyValueError::new_err(format!(
                "`predict` of {name} returned {vote}; probabilities must be finite and not \
                 negative, and None is no vote"
            )));
        }
        let scale = if sum == 0.0 || (sum - 1.0).abs() < SUM_TOLERANCE { 1.0 } else { sum };
        probabilities.iter_mut().zip(values).for_each(|(out, value)| *out = value / scale);
        Ok(())
    }
}

impl Clone for PythonLearner {
    fn clone(&self) -> Self {
        or_unwind(|py| Self::new(py, self.instance.clone()))
    }
}

/// Each call gets an array of its own, which leads to no other row and which it may keep or change.
impl Learner for PythonLearner {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.has_begun.store(true, Ordering::Relaxed);
        or_unwind(|py| {
            let x = PyArray1::from_slice(py, features);
            let vote = self.predict.bind(py).call1((x,))?;
            if vote.is_none() {
                probabilities.fill(0.0);
                return Ok(());
            }
            self.read_vote(&vote, probabilities)
        });
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            *self.has_begun.get_mut() = true;
            or_unwind(|py| {
                let row = (PyArray1::from_slice(py, features), label, weight);
                self.learn.bind(py).call1(row).map(drop)
            });
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        let take_alarm = self.take_alarm.as_ref()?;
        let ask = |py: Python<'_>| {
            signal::read(&take_alarm.bind(py).call0()?, "take_alarm", self.instance.name)
        };
        Some(if self.has_begun.load(Ordering::Relaxed) { or_unwind(ask) } else { Signal::Quiet })
    }

    fn traces(&self) -> Vec<Trace> {
        let Some(traces) = &self.traces else { return Vec::new() };
        or_unwind(|py| traces::from_python(self.instance.name, &traces.bind(py).call0()?))
    }

    fn model_bytes(&self) -> usize {
        self.instance.model_bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.instance.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let instance = self.instance.restored(state)?;
        *self = Python::attach(|py| Self::new(py, instance))?;
        Ok(())
    }
}

//! One classifier.
#![expect(non_snake_case, reason = "Python calls a matrix of rows `X`")]

use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smile_bench::{Block, RowEvent};
use smile_learn::internal::{Answers, Driver};
use smile_learn::parallel;

use super::arguments::{self, RowReader};
use super::batches::in_blocks;
use super::{Blueprint, in_use, invalid, restore_from, saved, unbuilt};
use crate::failure::guarded;
use crate::{signal, traces};

/// A learner is empty until `__init__` or `__setstate__` has built it.
#[pyclass(subclass)]
pub(crate) struct Learner(Option<Model>);

#[derive(Clone)]
pub(super) struct Model {
    pub driver: Driver,
    pub reader: Arc<RowReader>,
    has_python: bool,
}

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self(None)
    }

    /// Returns an array with a probability for each class, or zeros for no vote.
    fn predict<'py>(
        this: &Bound<'py, Self>,
        x: &Bound<'_, PyAny>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(PyArray1::from_slice(this.py(), &Self::_predict_list(this, x)?))
    }

    fn _predict_list(this: &Bound<'_, Self>, x: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        Self::with(this, |Model { driver, reader, .. }| {
            let features = reader.row(x)?;
            let mut vote = vec![0.0; reader.schema.classes()];
            on_this_thread(|| driver.learner.predict(&features, &mut vote))?;
            check_finite(&vote, "x").map(|()| vote)
        })
    }

    /// Learns one row, whose class has the number `y`. A weight counts as so many rows.
    #[pyo3(signature = (x, y, weight=None), text_signature = "($self, x, y, weight=1)")]
    fn learn(
        this: &Bound<'_, Self>,
        x: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weight: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        Self::with_mut(this, |Model { driver, reader, .. }| {
            let (features, label) = (reader.row(x)?, reader.label(y)?);
            let weight = weight.map_or(Ok(1.0), |weight| arguments::number("weight", weight))?;
            arguments::check_weights("weight", &[weight])?;
            on_this_thread(|| driver.learner.learn(&features, label, weight))
        })
    }

    /// Returns what `predict` gives for each row, as an array of rows × classes.
    fn predict_many<'py>(
        this: &Bound<'py, Self>,
        X: &Bound<'_, PyAny>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        Self::with(this, |model| {
            let rows = model.reader.rows(X)?;
            let shape = [rows.shape()[0], model.reader.schema.classes()];
            let mut votes = vec![0.0; shape[0] * shape[1]];
            model.predict_rows(this.py(), rows.as_slice()?, &mut votes, shape[1])?;
            PyArray1::from_vec(this.py(), votes).reshape(shape)
        })
    }

    /// Learns the rows in order. `threads` is for an ensemble's members, and None is every core.
    #[pyo3(signature = (X, y, weights=None, *, threads=Some(1)))]
    #[pyo3(text_signature = "($self, X, y, weights=None, *, threads=1)")]
    fn learn_many(
        this: &Bound<'_, Self>,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        threads: Option<i64>,
    ) -> PyResult<()> {
        Self::with_rows(this, X, y, weights, |model, rows| {
            model.learn_rows(this.py(), rows, threads)
        })
    }

    /// Does as `learn_many`, and returns each row's probabilities from before it was learned.
    #[pyo3(signature = (X, y, weights=None, *, threads=Some(1)))]
    #[pyo3(text_signature = "($self, X, y, weights=None, *, threads=1)")]
    fn test_then_train<'py>(
        this: &Bound<'py, Self>,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        threads: Option<i64>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        Self::with_rows(this, X, y, weights, |model, rows| {
            let classes = model.reader.schema.classes();
            let probabilities = Vec::with_capacity(rows.len() * classes);
            let mut answers = Answers { probabilities, signals: None };
            in_blocks(this.py(), rows.len(), classes, model.threads(threads)?, |block| {
                let events = Vec::from_iter(block.map(RowEvent::AtOnce));
                model.driver.run(&events, rows, |row| row, &mut answers);
            })?;
            check_finite(&answers.probabilities, "X")?;
            PyArray1::from_vec(this.py(), answers.probabilities).reshape([rows.len(), classes])
        })
    }

    /// Returns the strongest alarm of the learner's own detectors since the last call: "drift",
    /// "warning" or None.
    fn take_alarm(this: &Bound<'_, Self>) -> PyResult<Option<&'static str>> {
        let alarm = Self::with_mut(this, |model| guarded(|| model.driver.learner.take_alarm()))?;
        Ok(alarm.and_then(signal::word))
    }

    /// Returns the learner's own traces, each as a dictionary of columns.
    fn traces<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        let all = Self::with(this, |model| guarded(|| model.driver.learner.traces()))?;
        traces::to_python(this.py(), &all)
    }

    /// Returns the memory that the model holds.
    fn model_bytes(this: &Bound<'_, Self>) -> PyResult<usize> {
        Self::with(this, |model| guarded(|| model.driver.learner.model_bytes()))
    }

    fn _build(
        this: &Bound<'_, Self>,
        blueprint: &Blueprint,
        stream: &Bound<'_, PyAny>,
        seed: u64,
    ) -> PyResult<()> {
        let reader = Arc::new(RowReader::new(stream)?);
        let driver = blueprint.driver(&reader.schema, seed)?;
        let model = Model { driver, reader, has_python: blueprint.has_python };
        this.try_borrow_mut().map_err(in_use)?.0 = Some(model);
        Ok(())
    }

    fn _copy_from(&mut self, other: &Bound<'_, Self>) -> PyResult<()> {
        self.0 = Some(Self::with(other, |model| guarded(|| model.clone()))?);
        Ok(())
    }

    fn _save(this: &Bound<'_, Self>) -> PyResult<Vec<u8>> {
        Self::with(this, |model| saved(|state| model.driver.learner.save(state)))
    }

    fn _restore(this: &Bound<'_, Self>, bytes: &[u8]) -> PyResult<()> {
        Self::with_mut(this, |model| restore_from(bytes, |it| model.driver.learner.restore(it)))
    }
}

impl Learner {
    pub(super) fn with<T>(
        this: &Bound<'_, Self>,
        work: impl FnOnce(&Model) -> PyResult<T>,
    ) -> PyResult<T> {
        work(this.try_borrow().map_err(in_use)?.0.as_ref().ok_or_else(|| unbuilt("Learner"))?)
    }

    pub(super) fn with_mut<T>(
        this: &Bound<'_, Self>,
        work: impl FnOnce(&mut Model) -> PyResult<T>,
    ) -> PyResult<T> {
        work(this.try_borrow_mut().map_err(in_use)?.0.as_mut().ok_or_else(|| unbuilt("Learner"))?)
    }

    /// Checks all the rows before `work` learns any.
    fn with_rows<T>(
        this: &Bound<'_, Self>,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        work: impl FnOnce(&mut Model, Block<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        Self::with_mut(this, |model| {
            let features = model.reader.rows(X)?;
            let labels = model.reader.labels(y, features.shape()[0])?;
            let weights = arguments::weights("weights", weights, labels.len(), "row of `X`")?;
            let rows = Block::new(features.as_slice()?, model.reader.schema.width(), &labels);
            work(model, weighted(rows, &weights))
        })
    }
}

impl Model {
    /// Writes each row's vote at the start of the next `stride` values of `votes`.
    pub(super) fn predict_rows(
        &self,
        py: Python<'_>,
        features: &[f64],
        votes: &mut [f64],
        stride: usize,
    ) -> PyResult<()> {
        let (width, classes) = (self.reader.schema.width(), self.reader.schema.classes());
        in_blocks(py, features.len() / width, classes, Some(1), |block| {
            for row in block {
                let vote = &mut votes[row * stride..][..classes];
                self.driver.learner.predict(&features[row * width..][..width], vote);
            }
        })?;
        votes.chunks(stride).try_for_each(|vote| check_finite(&vote[..classes], "X"))
    }

    pub(super) fn learn_rows(
        &mut self,
        py: Python<'_>,
        rows: Block<'_>,
        threads: Option<i64>,
    ) -> PyResult<()> {
        let (classes, threads) = (self.reader.schema.classes(), self.threads(threads)?);
        in_blocks(py, rows.len(), classes, threads, |block| self.driver.learn(rows.slice(block)))
    }

    fn threads(&self, wanted: Option<i64>) -> PyResult<Option<usize>> {
        match wanted {
            Some(count @ ..1) => Err(invalid(format!("`threads` must be 1 or more, not {count}"))),
            _ if self.has_python => Ok(Some(1)),
            _ => Ok(wanted.map(|count| count as usize)),
        }
    }
}

/// Gives the rows their weights, unless all are 1: learners have faster ways for such rows.
pub(super) fn weighted<'a>(rows: Block<'a>, weights: &'a [f64]) -> Block<'a> {
    if weights.iter().all(|&weight| weight == 1.0) { rows } else { rows.with_weights(weights) }
}

pub(super) fn on_this_thread<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    guarded(|| parallel::serially(work))
}

/// Refuses votes that have overflowed. `rows` names the argument that they are for.
pub(super) fn check_finite(votes: &[f64], rows: &str) -> PyResult<()> {
    match votes.iter().fold(true, |all, vote| all & vote.is_finite()) {
        true => Ok(()),
        false => Err(invalid(format!("the model has no finite vote; scale `{rows}`"))),
    }
}

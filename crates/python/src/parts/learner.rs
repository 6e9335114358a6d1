//! One classifier.
#![expect(non_snake_case, reason = "Python calls a matrix of rows `X`")]

use std::cell::Ref;
use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smile_bench::{Block, RowEvent};
use smile_learn::internal::{Answers, Driver};

use super::arguments::{self, RowReader};
use super::batches::in_blocks;
use super::numbering::Numbering;
use super::slot::Slot;
use super::{Blueprint, invalid, restore_from, saved};
use crate::failure::{guarded, on_this_thread};
use crate::{signal, traces};

#[pyclass(frozen, subclass)]
pub(crate) struct Learner(pub(super) Slot<Model>);

#[derive(Clone)]
pub(super) struct Model {
    pub driver: Driver,
    pub reader: Arc<RowReader>,
    pub has_python: bool,
    numbering: Numbering,
}

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self(Slot::default())
    }

    /// Returns an array with a probability for each class, or zeros for no vote. `row` is the row's
    /// number in the stream, by which a late label finds it.
    #[pyo3(signature = (x, row=None))]
    fn predict<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        row: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let Some(row) = arguments::row_number(row)? else {
            return Ok(PyArray1::from_slice(x.py(), &self._predict_list(x)?));
        };
        let mut model = self.0.get_mut(x.py())?;
        let features = model.reader.row(x)?;
        let mut vote = vec![0.0; model.reader.schema.classes()];
        on_this_thread(|| model.predict_row(row, &features, &mut vote))?;
        check_finite(&vote, "x").map(|()| PyArray1::from_slice(x.py(), &vote))
    }

    fn _predict_list(&self, x: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        let Model { driver, reader, .. } = &*self.unnumbered(x.py())?;
        let features = reader.row(x)?;
        let mut vote = vec![0.0; reader.schema.classes()];
        on_this_thread(|| driver.learner.predict(&features, &mut vote))?;
        check_finite(&vote, "x").map(|()| vote)
    }

    /// Learns one row, whose class has the number `y`. A weight counts as so many rows.
    #[pyo3(signature = (x, y, weight=None, row=None))]
    #[pyo3(text_signature = "($self, x, y, weight=1, row=None)")]
    fn learn(
        &self,
        x: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weight: Option<&Bound<'_, PyAny>>,
        row: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let mut model = self.0.get_mut(x.py())?;
        let (features, label) = (model.reader.row(x)?, model.reader.label(y)?);
        let weight = weight.map_or(Ok(1.0), |weight| arguments::number("weight", weight))?;
        arguments::check_weights("weight", &[weight])?;
        let number = arguments::row_number(row)?;
        on_this_thread(|| model.learn_row(number, &features, label, weight))
    }

    /// Returns what `predict` gives for each row, as an array of rows × classes.
    #[pyo3(signature = (X, rows=None))]
    fn predict_many<'py>(
        &self,
        X: &Bound<'py, PyAny>,
        rows: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let reader = Arc::clone(&self.0.get(X.py())?.reader);
        let (rows, votes) = predict_rows(&reader, &[self], X, rows)?;
        votes.reshape([rows, reader.schema.classes()])
    }

    /// Learns the rows in order. `threads` is for an ensemble's members, and None is every core.
    #[pyo3(signature = (X, y, weights=None, rows=None, *, threads=Some(1)))]
    #[pyo3(text_signature = "($self, X, y, weights=None, rows=None, *, threads=1)")]
    fn learn_many(
        &self,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        rows: Option<&Bound<'_, PyAny>>,
        threads: Option<i64>,
    ) -> PyResult<()> {
        self.with_rows(X, y, weights, |model, block| {
            let numbers = rows.map(|rows| arguments::row_numbers(rows, block.len())).transpose()?;
            model.learn_rows(X.py(), block, numbers.as_deref(), threads)
        })
    }

    /// Does as `learn_many`, and returns each row's probabilities from before it was learned.
    #[pyo3(signature = (X, y, weights=None, *, threads=Some(1)))]
    #[pyo3(text_signature = "($self, X, y, weights=None, *, threads=1)")]
    fn test_then_train<'py>(
        &self,
        X: &Bound<'py, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        threads: Option<i64>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        self.with_rows(X, y, weights, |model, rows| {
            model.leave_row();
            let classes = model.reader.schema.classes();
            let probabilities = Vec::with_capacity(rows.len() * classes);
            let mut answers = Answers { probabilities, signals: None };
            in_blocks(X.py(), rows.len(), classes, model.threads(threads)?, |block| {
                let events = Vec::from_iter(block.map(RowEvent::AtOnce));
                model.driver.run(&events, rows, |row| row, &mut answers);
            })?;
            check_finite(&answers.probabilities, "X")?;
            PyArray1::from_vec(X.py(), answers.probabilities).reshape([rows.len(), classes])
        })
    }

    /// Returns the strongest alarm of the learner's own detectors since the last call: "drift",
    /// "warning" or None.
    fn take_alarm(&self, py: Python<'_>) -> PyResult<Option<&'static str>> {
        let learner = &mut self.0.get_mut(py)?.driver.learner;
        Ok(guarded(|| learner.take_alarm())?.and_then(signal::word))
    }

    /// Returns the learner's own traces, each as a dictionary of columns.
    fn traces<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let model = self.0.get(py)?;
        traces::to_python(py, &guarded(|| model.driver.learner.traces())?)
    }

    /// Returns the memory that the model holds.
    fn model_bytes(&self, py: Python<'_>) -> PyResult<usize> {
        let model = self.0.get(py)?;
        guarded(|| model.driver.learner.model_bytes())
    }

    fn _build(&self, blueprint: &Blueprint, stream: &Bound<'_, PyAny>, seed: u64) -> PyResult<()> {
        let reader = Arc::new(RowReader::new(stream)?);
        let driver = blueprint.driver(&reader.schema, seed)?;
        let (has_python, numbering) = (blueprint.has_python, Numbering::default());
        self.0.set(stream.py(), Model { driver, reader, has_python, numbering })
    }

    fn _copy_from(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        let model = other.0.get(py)?;
        self.0.set(py, guarded(|| model.clone())?)
    }

    fn _save(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let model = self.0.get(py)?;
        saved(|state| model.driver.learner.save(state))
    }

    fn _restore(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<()> {
        let mut model = self.0.get_mut(py)?;
        restore_from(bytes, |state| model.driver.learner.restore(state))
    }

    /// Returns the number of the next row to arrive, and those of the rows that await their labels.
    fn _save_rows(&self, py: Python<'_>) -> PyResult<(usize, Vec<usize>)> {
        let numbering = &self.0.get(py)?.numbering;
        Ok((numbering.next, numbering.pending.iter().copied().collect()))
    }

    fn _restore_rows(&self, py: Python<'_>, next: usize, pending: Vec<usize>) -> PyResult<()> {
        let numbering = &mut self.0.get_mut(py)?.numbering;
        numbering.next = next;
        numbering.pending = pending.into_iter().collect();
        Ok(())
    }
}

impl Learner {
    /// Lends the model for predictions that have no row numbers.
    #[inline]
    pub(super) fn unnumbered<'a>(&'a self, py: Python<'a>) -> PyResult<Ref<'a, Model>> {
        let model = self.0.get(py)?;
        if !model.numbering.is_at_row() {
            return Ok(model);
        }
        drop(model);
        self.0.get_mut(py)?.leave_row();
        self.0.get(py)
    }

    /// Checks all the rows before `work` learns any.
    fn with_rows<T>(
        &self,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        work: impl FnOnce(&mut Model, Block<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let mut model = self.0.get_mut(X.py())?;
        let features = model.reader.rows(X)?;
        let labels = model.reader.labels(y, features.shape()[0])?;
        let weights = arguments::weights("weights", weights, labels.len(), "row of `X`")?;
        let rows = Block::new(features.as_slice()?, model.reader.schema.width(), &labels);
        work(&mut model, weighted(rows, &weights))
    }
}

impl Model {
    pub(super) fn predict_row(&mut self, number: usize, features: &[f64], vote: &mut [f64]) {
        self.numbering.predict(&mut *self.driver.learner, number, features, vote);
    }

    /// Under the weight 0, the learner only frees what it kept for a numbered row.
    #[inline]
    pub(super) fn learn_row(&mut self, number: Option<usize>, x: &[f64], y: usize, weight: f64) {
        match number {
            Some(number) => self.numbering.reveal(&mut *self.driver.learner, number),
            None => self.leave_row(),
        }
        if weight > 0.0 {
            self.driver.learner.learn(x, y, weight);
        }
    }

    pub(super) fn learn_rows(
        &mut self,
        py: Python<'_>,
        rows: Block<'_>,
        numbers: Option<&[usize]>,
        threads: Option<i64>,
    ) -> PyResult<()> {
        let (classes, threads) = (self.reader.schema.classes(), self.threads(threads)?);
        in_blocks(py, rows.len(), classes, threads, |block| match numbers {
            Some(numbers) => {
                for (&number, row) in numbers[block.clone()].iter().zip(rows.slice(block).rows()) {
                    self.learn_row(Some(number), row.features, row.label, row.weight);
                }
            }
            None => {
                self.leave_row();
                self.driver.learn(rows.slice(block));
            }
        })
    }

    #[inline]
    fn leave_row(&mut self) {
        self.numbering.leave_row(&mut *self.driver.learner);
    }

    fn threads(&self, wanted: Option<i64>) -> PyResult<Option<usize>> {
        match wanted {
            Some(count @ ..1) => Err(invalid(format!("`threads` must be 1 or more, not {count}"))),
            _ if self.has_python => Ok(Some(1)),
            _ => Ok(wanted.map(|count| count as usize)),
        }
    }
}

/// Returns the number of rows in `X`, and every learner's vote on one row after another.
pub(super) fn predict_rows<'py>(
    reader: &RowReader,
    learners: &[&Learner],
    X: &Bound<'py, PyAny>,
    numbers: Option<&Bound<'_, PyAny>>,
) -> PyResult<(usize, Bound<'py, PyArray1<f64>>)> {
    let py = X.py();
    let (width, classes) = (reader.schema.width(), reader.schema.classes());
    let features = reader.rows(X)?;
    let (rows, features) = (features.shape()[0], features.as_slice()?);
    // NumPy asks for huge pages, which makes a large array far quicker to fill.
    let votes = PyArray1::zeros(py, rows * learners.len() * classes, false);
    let mut lent = votes.readwrite();
    if let Some(numbers) = numbers {
        let numbers = arguments::row_numbers(numbers, rows)?;
        for (at, learner) in learners.iter().enumerate() {
            let Model { driver, numbering, .. } = &mut *learner.0.get_mut(py)?;
            let places = lent.as_slice_mut()?.chunks_exact_mut(classes);
            let places = places.skip(at).step_by(learners.len());
            let rows = numbers.iter().zip(features.chunks_exact(width)).zip(places);
            let mut rows = rows.map(|((&number, features), vote)| (number, features, vote));
            in_blocks(py, numbers.len(), classes, Some(1), |block| {
                numbering.predict_all(&mut driver.learner, rows.by_ref().take(block.len()));
            })?;
        }
    } else {
        let models = learners.iter().map(|learner| learner.unnumbered(py));
        let models = models.collect::<PyResult<Vec<_>>>()?;
        let models = Vec::from_iter(models.iter().map(|model| &**model));
        let mut places = lent.as_slice_mut()?.chunks_exact_mut(classes);
        in_blocks(py, rows, models.len() * classes, Some(1), |block| {
            for row in features[block.start * width..block.end * width].chunks_exact(width) {
                for (model, vote) in models.iter().zip(&mut places) {
                    model.driver.learner.predict(row, vote);
                }
            }
        })?;
    }
    check_finite(lent.as_slice()?, "X").map(|()| (rows, votes))
}

/// Gives the rows their weights, unless all are 1: learners have faster ways for such rows.
pub(super) fn weighted<'a>(rows: Block<'a>, weights: &'a [f64]) -> Block<'a> {
    if weights.iter().all(|&weight| weight == 1.0) { rows } else { rows.with_weights(weights) }
}

/// Refuses votes that have overflowed. `rows` names the argument that they are for.
pub(super) fn check_finite(votes: &[f64], rows: &str) -> PyResult<()> {
    match votes.iter().fold(true, |all, vote| all & vote.is_finite()) {
        true => Ok(()),
        false => Err(invalid(format!("the model has no finite vote; scale `{rows}`"))),
    }
}

//! Many classifiers in one call.
#![expect(non_snake_case, reason = "Python calls a matrix of rows `X`")]

use numpy::ndarray::ArrayView2;
use numpy::{PyArray2, PyArray3, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smile_bench::Block;

use super::arguments::{self, RowReader};
use super::learner::{check_finite, predict_rows, weighted};
use super::slot::Slot;
use super::{Learner, is_same_row};
use crate::failure::on_this_thread;

#[pyclass(frozen, subclass)]
#[derive(Default)]
pub(crate) struct Pool {
    reader: Slot<RowReader>,
    /// A copy of the Python class's list of members.
    members: Slot<Vec<Py<Learner>>>,
    /// Most methods ask for a row's votes twice: to predict it, and to judge the members by it.
    latest: Slot<Votes>,
}

struct Votes {
    features: Vec<f64>,
    /// What [`Pool::changes`] gave when the members voted.
    changes: (u64, u64),
    values: Vec<f64>,
}

/// The seed that a built-in ensemble gives to its member at this position.
#[pyfunction]
pub(crate) fn member_seed(seed: u64, position: u64) -> u64 {
    smile_learn::random::derive_seed(seed, position)
}

#[pymethods]
impl Pool {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    /// Returns an array of members × classes. A member with no vote has zeros. `row` is the
    /// row's number in the stream, by which a late label finds it.
    #[pyo3(signature = (x, row=None))]
    fn predict<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        row: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let py = x.py();
        let (reader, members) = (self.reader.get(py)?, self.members.get(py)?);
        let (features, classes) = (reader.row(x)?, reader.schema.classes());
        let table = |values: &[f64]| {
            let view = ArrayView2::from_shape((members.len(), classes), values);
            PyArray2::from_array(py, &view.expect("each member has a vote"))
        };
        let number = arguments::row_number(row)?;
        let changes = self.changes(py, &members);
        if number.is_none()
            && let Ok(latest) = self.latest.get(py)
            && latest.changes == changes
            && is_same_row(&latest.features, &features)
        {
            return Ok(table(&latest.values));
        }

        let mut values = vec![0.0; members.len() * classes];
        let mut has_python = false;
        on_this_thread(|| {
            for (member, vote) in members.iter().zip(values.chunks_exact_mut(classes)) {
                if let Some(number) = number {
                    member.get().0.get_mut(py)?.predict_row(number, &features, vote);
                    continue;
                }
                let model = member.get().unnumbered(py)?;
                model.driver.learner.predict(&features, vote);
                has_python |= model.has_python;
            }
            check_finite(&values, "x")
        })??;
        let votes = table(&values);
        // A Python member may answer differently each time.
        if !has_python && number.is_none() {
            self.latest.set(py, Votes { features, changes, values })?;
        }
        Ok(votes)
    }

    /// Has every member learn the row, with one weight for all or a weight for each member.
    #[pyo3(signature = (x, y, weight=None, row=None))]
    #[pyo3(text_signature = "($self, x, y, weight=1, row=None)")]
    fn learn(
        &self,
        x: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weight: Option<&Bound<'_, PyAny>>,
        row: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let py = x.py();
        let (reader, members) = (self.reader.get(py)?, self.members.get(py)?);
        let (features, label) = (reader.row(x)?, reader.label(y)?);
        let weights = arguments::weights("weight", weight, members.len(), "member")?;
        let number = arguments::row_number(row)?;
        on_this_thread(|| {
            for (member, weight) in members.iter().zip(weights) {
                // Even a member that skips a numbered row has to free what it kept for it.
                if weight > 0.0 || number.is_some() {
                    member.get().0.get_mut(py)?.learn_row(number, &features, label, weight);
                }
            }
            Ok(())
        })?
    }

    /// Returns what `predict` gives for each row, as an array of rows × members × classes.
    #[pyo3(signature = (X, rows=None))]
    fn predict_many<'py>(
        &self,
        X: &Bound<'py, PyAny>,
        rows: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray3<f64>>> {
        let py = X.py();
        let (reader, members) = (self.reader.get(py)?, self.members.get(py)?);
        let learners = Vec::from_iter(members.iter().map(Py::get));
        let (rows, votes) = predict_rows(&reader, &learners, X, rows)?;
        votes.reshape([rows, members.len(), reader.schema.classes()])
    }

    /// Has every member learn the rows. `weights` has one for each row, or is rows × members.
    #[pyo3(signature = (X, y, weights=None, rows=None))]
    fn learn_many(
        &self,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        rows: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let py = X.py();
        let (reader, members) = (self.reader.get(py)?, self.members.get(py)?);
        let features = reader.rows(X)?;
        let labels = reader.labels(y, features.shape()[0])?;
        let numbers = rows.map(|rows| arguments::row_numbers(rows, labels.len())).transpose()?;
        let rows = Block::new(features.as_slice()?, reader.schema.width(), &labels);
        let weights = weights_by_member(weights, rows.len(), members.len())?;
        for (member, weights) in members.iter().zip(weights.iter().cycle()) {
            let rows = weighted(rows, weights);
            member.get().0.get_mut(py)?.learn_rows(py, rows, numbers.as_deref(), Some(1))?;
        }
        Ok(())
    }

    fn _set_schema(&self, stream: &Bound<'_, PyAny>) -> PyResult<()> {
        self.reader.set(stream.py(), RowReader::new(stream)?)
    }

    fn _set_members(&self, py: Python<'_>, members: Vec<Py<Learner>>) -> PyResult<()> {
        self.members.set(py, members)
    }
}

impl Pool {
    /// Returns numbers that stay the same only as long as the list and every member do.
    fn changes(&self, py: Python<'_>, members: &[Py<Learner>]) -> (u64, u64) {
        (self.members.changes(py), members.iter().map(|member| member.get().0.changes(py)).sum())
    }
}

/// Returns the rows' weights for each member, or once if all members share them.
fn weights_by_member(
    given: Option<&Bound<'_, PyAny>>,
    rows: usize,
    members: usize,
) -> PyResult<Vec<Vec<f64>>> {
    let table = given.map(|given| arguments::array("weights", given)).transpose()?;
    let Some(table) = table.filter(|table| table.ndim() > 0 && table.shape() != [rows]) else {
        return Ok(vec![arguments::weights("weights", given, rows, "row of `X`")?]);
    };
    if table.shape() != [rows, members] {
        let wanted = format!("{rows} numbers, one for each row, or {rows} rows of {members}");
        return Err(arguments::wrong_shape("weights", table.shape(), &wanted));
    }
    let all = table.as_slice()?;
    arguments::check_weights("weights", all)?;
    Ok((0..members).map(|at| all.iter().skip(at).step_by(members).copied().collect()).collect())
}

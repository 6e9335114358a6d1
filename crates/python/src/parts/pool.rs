//! Many classifiers in one call.
#![expect(non_snake_case, reason = "Python calls a matrix of rows `X`")]

use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smile_bench::Block;

use super::arguments::{self, RowReader};
use super::learner::{check_finite, on_this_thread, weighted};
use super::{Learner, in_use, unbuilt};

#[pyclass(subclass)]
pub(crate) struct Pool {
    reader: Option<RowReader>,
    /// A copy of the Python class's list of members.
    members: Vec<Py<Learner>>,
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
        Self { reader: None, members: Vec::new() }
    }

    /// Returns an array of members × classes. A member with no vote has zeros.
    fn predict<'py>(
        this: &Bound<'py, Self>,
        x: &Bound<'_, PyAny>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (py, pool) = (this.py(), this.try_borrow().map_err(in_use)?);
        let reader = pool.reader()?;
        let (features, classes) = (reader.row(x)?, reader.schema.classes());
        let mut votes = vec![0.0; pool.members.len() * classes];
        on_this_thread(|| {
            let mut members = pool.members.iter().zip(votes.chunks_exact_mut(classes));
            members.try_for_each(|(member, vote)| {
                Learner::with(member.bind(py), |model| {
                    model.driver.learner.predict(&features, vote);
                    Ok(())
                })
            })
        })??;
        check_finite(&votes, "x")?;
        let table = ArrayView2::from_shape((pool.members.len(), classes), &votes);
        Ok(PyArray2::from_array(py, &table.expect("each member has a vote")))
    }

    /// Has every member learn the row, with one weight for all or a weight for each member.
    #[pyo3(signature = (x, y, weight=None), text_signature = "($self, x, y, weight=1)")]
    fn learn(
        this: &Bound<'_, Self>,
        x: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weight: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let pool = this.try_borrow().map_err(in_use)?;
        let reader = pool.reader()?;
        let (features, label) = (reader.row(x)?, reader.label(y)?);
        let weights = arguments::weights("weight", weight, pool.members.len(), "member")?;
        on_this_thread(|| {
            let mut members = pool.members.iter().zip(weights).filter(|&(_, weight)| weight > 0.0);
            members.try_for_each(|(member, weight)| {
                Learner::with_mut(member.bind(this.py()), |model| {
                    model.driver.learner.learn(&features, label, weight);
                    Ok(())
                })
            })
        })?
    }

    /// Returns what `predict` gives for each row, as an array of rows × members × classes.
    fn predict_many<'py>(
        this: &Bound<'py, Self>,
        X: &Bound<'_, PyAny>,
    ) -> PyResult<Bound<'py, PyArray3<f64>>> {
        let (py, pool) = (this.py(), this.try_borrow().map_err(in_use)?);
        let reader = pool.reader()?;
        let (rows, classes) = (reader.rows(X)?, reader.schema.classes());
        let shape = [rows.shape()[0], pool.members.len(), classes];
        let mut votes = vec![0.0; shape.iter().product()];
        for (at, member) in pool.members.iter().enumerate() {
            let own = votes.get_mut(at * classes..).unwrap_or_default();
            Learner::with(member.bind(py), |model| {
                model.predict_rows(py, rows.as_slice()?, own, pool.members.len() * classes)
            })?;
        }
        PyArray1::from_vec(py, votes).reshape(shape)
    }

    /// Has every member learn the rows. `weights` has one for each row, or is rows × members.
    #[pyo3(signature = (X, y, weights=None))]
    fn learn_many(
        this: &Bound<'_, Self>,
        X: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let (py, pool) = (this.py(), this.try_borrow().map_err(in_use)?);
        let reader = pool.reader()?;
        let features = reader.rows(X)?;
        let labels = reader.labels(y, features.shape()[0])?;
        let rows = Block::new(features.as_slice()?, reader.schema.width(), &labels);
        let weights = weights_by_member(weights, rows.len(), pool.members.len())?;
        pool.members.iter().zip(weights.iter().cycle()).try_for_each(|(member, weights)| {
            Learner::with_mut(member.bind(py), |model| {
                model.learn_rows(py, weighted(rows, weights), Some(1))
            })
        })
    }

    fn _set_schema(&mut self, stream: &Bound<'_, PyAny>) -> PyResult<()> {
        self.reader = Some(RowReader::new(stream)?);
        Ok(())
    }

    fn _set_members(this: &Bound<'_, Self>, members: Vec<Py<Learner>>) -> PyResult<()> {
        this.try_borrow_mut().map_err(in_use)?.members = members;
        Ok(())
    }
}

impl Pool {
    fn reader(&self) -> PyResult<&RowReader> {
        self.reader.as_ref().ok_or_else(|| unbuilt("Pool"))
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

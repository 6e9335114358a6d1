//! What a Python method returns for a prediction, checked and scaled to probabilities.

use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::instance::helper;

/// Votes whose sum is further from 1 are scaled to it.
const SUM_TOLERANCE: f64 = 1e-9;

/// Reads the answer of the method `name`, whose `shape` is the classes for one row, or the rows and
/// the classes for many.
pub(crate) fn read(
    name: &str,
    answer: &Bound<'_, PyAny>,
    shape: &[usize],
    probabilities: &mut [f64],
) -> PyResult<()> {
    if answer.is_none() {
        probabilities.fill(0.0);
        return Ok(());
    }
    let call = if shape.len() == 1 { "predict" } else { "predict_many" };
    let is_ready =
        |array: &&Bound<'_, PyArrayDyn<f64>>| array.shape() == shape && array.is_c_contiguous();
    let values = match answer.cast().ok().filter(is_ready).and_then(|array| array.to_vec().ok()) {
        Some(values) => values,
        None => {
            let array = helper(answer.py(), "as_probabilities", (name, call, answer, shape))?;
            array.cast::<PyArrayDyn<f64>>()?.to_vec()?
        }
    };
    let classes = shape[shape.len() - 1];
    for (vote, probabilities) in values.chunks(classes).zip(probabilities.chunks_mut(classes)) {
        let sum: f64 = vote.iter().sum();
        if !sum.is_finite() || vote.iter().any(|&value| value < 0.0) {
            let shown =
                if shape.len() == 1 { answer.to_string() } else { format!("the row {vote:?}") };
            return Err(PyValueError::new_err(format!(
                "`{call}` of {name} returned {shown}; probabilities must be finite and not \
                 negative, and None is no vote"
            )));
        }
        let scale = if sum == 0.0 || (sum - 1.0).abs() < SUM_TOLERANCE { 1.0 } else { sum };
        probabilities.iter_mut().zip(vote).for_each(|(out, value)| *out = value / scale);
    }
    Ok(())
}

//! Reads the arguments of a part's calls, and refuses what no reader would give a learner.

use numpy::{
    PyArray1, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};
use smile_bench::{Feature, Schema};

use super::invalid;
use crate::failure::guarded;

/// Converts anything that NumPy takes to an array of reals in row order.
pub(super) fn array<'py>(
    name: &str,
    given: &Bound<'py, PyAny>,
) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    if given.is_exact_instance_of::<PyUntypedArray>()
        && let Ok(array) = given.extract::<PyReadonlyArrayDyn<'py, f64>>()
        && array.is_c_contiguous()
        && array.is_aligned()
    {
        return Ok(array);
    }
    let convert = given.py().import("smile_bench._arrays")?.getattr("as_reals")?;
    convert.call1((name, given))?.extract()
}

/// Reads a flat list or array without a call into Python, if it is of a common type.
fn common_vector(given: &Bound<'_, PyAny>) -> Option<Vec<f64>> {
    if !given.is_exact_instance_of::<PyUntypedArray>() {
        let is_sequence = given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>();
        return is_sequence.then(|| given.extract().ok())?;
    }
    match given.cast::<PyUntypedArray>().ok()?.dtype().kind() {
        b'f' => given.cast::<PyArray1<f64>>().ok()?.to_vec().ok(),
        b'b' => {
            let flags = given.cast::<PyArray1<bool>>().ok()?.to_vec().ok()?;
            Some(flags.into_iter().map(f64::from).collect())
        }
        b'i' => {
            let counts = given.cast::<PyArray1<i64>>().ok()?.to_vec().ok()?;
            Some(counts.into_iter().map(|count| count as f64).collect())
        }
        _ => None,
    }
}

/// Reads one number for each of `length` things, which a message calls `each`.
pub(super) fn vector(
    name: &str,
    given: &Bound<'_, PyAny>,
    length: usize,
    each: &str,
) -> PyResult<Vec<f64>> {
    if let Some(values) = common_vector(given).filter(|values| values.len() == length) {
        return Ok(values);
    }
    let array = array(name, given)?;
    match array.shape() == [length] {
        true => Ok(array.to_vec()?),
        false => {
            Err(wrong_shape(name, array.shape(), &format!("{length} numbers, one for each {each}")))
        }
    }
}

pub(super) fn wrong_shape(name: &str, shape: &[usize], wanted: &str) -> PyErr {
    let found = match shape {
        [] => "is a single number".to_owned(),
        [length] => format!("has the length {length}"),
        _ => format!("has the shape ({})", format!("{shape:?}").trim_matches(['[', ']'])),
    };
    invalid(format!("`{name}` {found}; give {wanted}"))
}

pub(super) fn number(name: &str, given: &Bound<'_, PyAny>) -> PyResult<f64> {
    given.extract().map_err(|_| {
        let given = format!("{given:?}");
        PyTypeError::new_err(format!("`{name}` must be a number, not {given:.80}"))
    })
}

pub(super) fn row_number(given: Option<&Bound<'_, PyAny>>) -> PyResult<Option<usize>> {
    given.map(|given| checked_row_number("row", number("row", given)?)).transpose()
}

pub(super) fn row_numbers(given: &Bound<'_, PyAny>, rows: usize) -> PyResult<Vec<usize>> {
    let numbers = vector("rows", given, rows, "row of `X`")?;
    numbers.into_iter().map(|number| checked_row_number("rows", number)).collect()
}

fn checked_row_number(name: &str, number: f64) -> PyResult<usize> {
    index_below(number, 1 << f64::MANTISSA_DIGITS).ok_or_else(|| {
        invalid(format!("`{name}` takes a row's number in the stream, from 0, not {number}"))
    })
}

pub(super) fn check_weights(name: &str, weights: &[f64]) -> PyResult<()> {
    match weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(*weight)) {
        Some(weight) => {
            Err(invalid(format!("`{name}` must be finite and 0 or more, not {weight}")))
        }
        None => Ok(()),
    }
}

/// Reads a weight for each of `length` things. The default is 1, and one number serves for all.
pub(super) fn weights(
    name: &str,
    given: Option<&Bound<'_, PyAny>>,
    length: usize,
    each: &str,
) -> PyResult<Vec<f64>> {
    let Some(given) = given else { return Ok(vec![1.0; length]) };
    let is_number = given.is_instance_of::<PyFloat>() || given.is_instance_of::<PyInt>();
    let weights = match is_number || given.len().is_err() {
        true => vec![number(name, given)?; length],
        false => vector(name, given, length, each)?,
    };
    check_weights(name, &weights).map(|()| weights)
}

/// Checks rows and labels against a stream's schema.
pub(super) struct RowReader {
    pub schema: Schema,
    /// The position and the number of categories of each nominal feature.
    nominal: Vec<(usize, usize)>,
}

impl RowReader {
    /// `stream` is a Python `Schema`.
    pub(super) fn new(stream: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (counts, classes): (Vec<usize>, usize) = stream.getattr("_shape")?.extract()?;
        let feature = |&count| if count == 0 { Feature::Numeric } else { Feature::Nominal(count) };
        let schema = guarded(|| Schema::new(counts.iter().map(feature).collect(), classes))?;
        let nominal = counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect();
        Ok(Self { schema, nominal })
    }

    pub(super) fn row(&self, x: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        let features = vector("x", x, self.schema.width(), "feature")?;
        match self.fault(&features) {
            Some((at, hint)) => {
                Err(invalid(format!("`x` has {} for feature {at}; {hint}", features[at])))
            }
            None => Ok(features),
        }
    }

    pub(super) fn rows<'py>(
        &self,
        x: &Bound<'py, PyAny>,
    ) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
        let (rows, width) = (array("X", x)?, self.schema.width());
        if !matches!(rows.shape(), &[_, found] if found == width) {
            return Err(wrong_shape("X", rows.shape(), &format!("rows of {width} features")));
        }
        let features = rows.as_slice()?;
        if let Some((at, hint)) = self.fault(features) {
            let (value, row, feature) = (features[at], at / width, at % width);
            return Err(invalid(format!(
                "`X` has {value} in row {row}, feature {feature}; {hint}"
            )));
        }
        Ok(rows)
    }

    /// Returns the position of a value that is not allowed among whole rows, with a hint.
    fn fault(&self, features: &[f64]) -> Option<(usize, String)> {
        let hint = |allowed: &str| format!("give {allowed}, or NaN for a missing value");
        // A pass with no early exit is vectorised.
        if features.iter().fold(false, |any, value| any | value.is_infinite()) {
            let at = features.iter().position(|value| value.is_infinite())?;
            return Some((at, hint("a finite number")));
        } else if self.nominal.is_empty() {
            return None;
        }
        let starts = (0..features.len()).step_by(self.schema.width());
        let mut cells = starts.flat_map(|start| {
            self.nominal.iter().map(move |&(feature, count)| (start + feature, count))
        });
        let (at, count) = cells.find(|&(at, count)| {
            !features[at].is_nan() && index_below(features[at], count).is_none()
        })?;
        Some((at, hint(&format!("a category's number from 0 to {}", count - 1))))
    }

    pub(super) fn label(&self, y: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.class(number("y", y)?)
    }

    pub(super) fn labels(&self, y: &Bound<'_, PyAny>, rows: usize) -> PyResult<Vec<u32>> {
        let labels = vector("y", y, rows, "row of `X`")?;
        labels.into_iter().map(|label| Ok(self.class(label)? as u32)).collect()
    }

    fn class(&self, label: f64) -> PyResult<usize> {
        let classes = self.schema.classes();
        index_below(label, classes).ok_or_else(|| {
            invalid(format!("`y` must be a class number from 0 to {}, not {label}", classes - 1))
        })
    }
}

fn index_below(value: f64, count: usize) -> Option<usize> {
    Some(value as usize).filter(|&index| index < count && index as f64 == value)
}

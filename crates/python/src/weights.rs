//! The unit in which an estimator counts its user's weights.
//!
//! A learner takes a weight as a number of rows: a variance divides by the total weight less 1, a
//! tree waits for `grace_period` of weight, and a gradient step is that many times as long. So
//! weights on another scale are divided by one unit, which keeps their ratios.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// A typical weight below this is too light to be a number of rows.
const FLOOR: f64 = 0.5;
/// Weights count as rows again only this far inside the limits, so that the unit seldom changes.
const MARGIN: f64 = 1.1;

/// The unit, the total weight, the typical weight, the sum of the weights' logarithms, and the
/// number of rows that have a weight.
type Scale = (f64, f64, f64, f64, f64);

/// Returns the scale after more weights. It goes row by row, so it does not depend on the batches.
///
/// The typical weight is Σw² / Σw. In that unit the total weight is Kish's effective sample size.
/// Weights are too heavy if their geometric mean, which an outlier hardly moves, passes `ceiling`.
#[pyfunction]
pub(crate) fn weight_scale(
    scale: Scale,
    weights: PyReadonlyArray1<'_, f64>,
    ceiling: f64,
) -> Scale {
    let (mut unit, mut total, mut typical, mut logarithms, mut rows) = scale;
    let (too_heavy, light_enough) = (libm::log(ceiling), libm::log(ceiling / MARGIN));
    for &weight in weights.as_array().iter().filter(|&&weight| weight > 0.0) {
        total += weight;
        typical += (weight - typical) * (weight / total);
        logarithms += libm::log(weight);
        rows += 1.0;
        let are_counts = if unit == 1.0 {
            typical >= FLOOR && logarithms <= rows * too_heavy
        } else {
            typical >= FLOOR * MARGIN && logarithms <= rows * light_enough
        };
        if are_counts {
            unit = 1.0;
        } else if !(0.5..=2.0).contains(&(typical / unit)) {
            unit = typical;
        }
    }
    (unit, total, typical, logarithms, rows)
}

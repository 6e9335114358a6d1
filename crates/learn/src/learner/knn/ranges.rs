//! Each input's minimum and maximum over a sliding window, for `knn(scale=range)`.

use std::f64::consts::FRAC_1_SQRT_2;

use serde::{Deserialize, Serialize};

use crate::kernel::Points;
use crate::{Feature, Schema};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ranges {
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// The distance that each input's whole range counts as. It is 1/√2 for a one-hot input,
    /// because two categories differ in two inputs, which together should add 1 to the squared
    /// distance.
    lengths: Vec<f64>,
    scales: Vec<f64>,
}

impl Ranges {
    pub(super) fn new(schema: &Schema) -> Self {
        let inputs = |feature: &Feature| match *feature {
            Feature::Numeric => vec![1.0],
            Feature::Nominal(values) => vec![FRAC_1_SQRT_2; values.max(1)],
        };
        let lengths = Vec::from_iter(schema.features().iter().flat_map(inputs));
        let [lows, highs, scales] =
            [f64::INFINITY, f64::NEG_INFINITY, 0.0].map(|value| vec![value; lengths.len()]);
        Self { lows, highs, lengths, scales }
    }

    /// Returns the factor for each input's differences. It is 0 for an input that is constant.
    pub(super) fn scales(&self) -> &[f64] {
        &self.scales
    }

    /// Updates the ranges before `point` is stored at index `place` of a `window` that holds `rows`
    /// points. If `place` is below `rows`, the point there leaves.
    pub(super) fn replace(&mut self, window: &Points, rows: usize, place: usize, point: &[f64]) {
        for (input, &value) in point.iter().enumerate() {
            let leaving = (place < rows).then(|| window.get(place, input));
            let staying = (0..rows).filter(|&at| at != place).map(|at| window.get(at, input));
            let low = extreme(self.lows[input], leaving, value, staying.clone(), f64::min);
            let high = extreme(self.highs[input], leaving, value, staying, f64::max);
            (self.lows[input], self.highs[input]) = (low, high);
            let scale = self.lengths[input] / (high - low);
            self.scales[input] = if scale.is_finite() { scale } else { 0.0 };
        }
    }
}

/// Returns the window's new minimum or maximum, as `outer` chooses. The `staying` values are
/// searched only if the `old` extreme is leaving, and only until a value as extreme turns up.
#[inline]
fn extreme(
    old: f64,
    leaving: Option<f64>,
    arriving: f64,
    staying: impl Iterator<Item = f64>,
    outer: fn(f64, f64) -> f64,
) -> f64 {
    if leaving != Some(old) {
        return outer(old, arriving);
    }
    let mut found = arriving;
    for value in staying {
        if outer(found, old) == found {
            break;
        }
        found = outer(found, value);
    }
    found
}

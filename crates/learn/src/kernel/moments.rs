//! A running mean and standard deviation of each feature.

use serde::{Deserialize, Serialize};

use super::dispatch::kernel;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Moments {
    means: Vec<f64>,
    variances: Vec<f64>,
    /// One over each feature's standard deviation, or 0 while the feature is constant.
    scales: Vec<f64>,
    weight: f64,
}

impl Moments {
    pub(crate) fn new(width: usize) -> Self {
        let zeros = vec![0.0; width];
        Self { means: zeros.clone(), variances: zeros.clone(), scales: zeros, weight: 0.0 }
    }

    /// Adds a row with no missing values.
    #[inline]
    pub(crate) fn learn(&mut self, row: &[f64], weight: f64) {
        self.weight += weight;
        learn(self, row, weight / self.weight);
    }

    /// Writes each value's distance from its mean in standard deviations, clipped to ±`limit`.
    #[inline]
    pub(crate) fn standardise(&self, row: &[f64], limit: f64, out: &mut [f64]) {
        standardise(self, row, limit, out);
    }

    pub(crate) fn scales(&self) -> &[f64] {
        &self.scales
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        3 * size_of_val(&*self.means)
    }
}

// These loops treat each feature independently, so the compiler may vectorise them at any width.
kernel! {
    fn learn(_simd, moments: &mut Moments, row: &[f64], share: f64) {
        let columns = moments.means.iter_mut().zip(&mut moments.variances).zip(&mut moments.scales);
        for (((mean, variance), scale), value) in columns.zip(row) {
            let offset = value - *mean;
            *mean += share * offset;
            *variance = (1.0 - share) * (*variance + share * offset * offset);
            *scale = if *variance > 1e-280 { 1.0 / variance.sqrt() } else { 0.0 };
        }
    }
}

kernel! {
    fn standardise(_simd, moments: &Moments, row: &[f64], limit: f64, out: &mut [f64]) {
        for (((out, value), mean), scale) in out.iter_mut().zip(row).zip(&moments.means).zip(&moments.scales) {
            let score = (value - mean) * scale;
            let score = if score < limit { score } else { limit };
            *out = if score > -limit { score } else { -limit };
        }
    }
}

//! The running minimum and maximum of each feature, and the scaling that follows from them.

use serde::{Deserialize, Serialize};

use super::dispatch::kernel;
use super::lanes::LANES;
use crate::{Block, Feature, Schema};

/// Scales each numeric feature to [0, 1] by its extremes, once it has had a value outside [0, 1].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Extremes {
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// The largest value that leaves each feature unscaled. It is infinite for a nominal one.
    ceilings: Vec<f64>,
}

impl Extremes {
    pub(crate) fn new(schema: &Schema) -> Self {
        let ceiling = |feature: &Feature| match feature {
            Feature::Numeric => 1.0,
            Feature::Nominal(_) => f64::INFINITY,
        };
        Self {
            lows: vec![f64::INFINITY; schema.width()],
            highs: vec![f64::NEG_INFINITY; schema.width()],
            ceilings: schema.features().iter().map(ceiling).collect(),
        }
    }

    /// Whether all values so far, and those of `rows`, lie in [0, 1], so that none needs scaling.
    #[inline]
    pub(crate) fn stay_within_unit(&self, rows: &[f64]) -> bool {
        stay_within_unit(self, rows)
    }

    /// Adds the rows of positive weight.
    #[inline]
    pub(crate) fn learn_block(&mut self, block: Block<'_>) {
        learn_block(self, block);
    }

    /// Adds one row.
    #[inline]
    pub(crate) fn learn(&mut self, row: &[f64]) {
        learn(self, row);
    }

    /// Scales a row by the extremes that include it.
    #[inline]
    pub(crate) fn scale(&self, row: &[f64], scaled: &mut [f64]) {
        scale(self, row, scaled);
    }

    /// Scales each row of a block in turn, and adds it if its weight is positive.
    #[inline]
    pub(crate) fn scale_and_learn_block(&mut self, block: Block<'_>, scaled: &mut [f64]) {
        scale_and_learn_block(self, block, scaled);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        3 * size_of_val(&*self.lows)
    }
}

/// Widens a range to hold `value`. A missing value fails both comparisons, and changes nothing.
#[inline(always)]
fn widen(low: &mut f64, high: &mut f64, value: f64) {
    *low = if value < *low { value } else { *low };
    *high = if value > *high { value } else { *high };
}

#[inline(always)]
fn widen_each(lows: &mut [f64], highs: &mut [f64], values: &[f64]) {
    for ((low, high), &value) in lows.iter_mut().zip(highs).zip(values) {
        widen(low, high, value);
    }
}

#[inline(always)]
fn scale_row(extremes: &Extremes, row: &[f64], scaled: &mut [f64]) {
    let columns = extremes.lows.iter().zip(&extremes.highs).zip(&extremes.ceilings);
    for ((scaled, &value), ((&low, &high), &ceiling)) in scaled.iter_mut().zip(row).zip(columns) {
        let (mut low, mut high) = (low, high);
        widen(&mut low, &mut high, value);
        // A constant feature becomes 0, and a missing value stays missing.
        let span = if high > low { high - low } else { 1.0 };
        *scaled = if (low >= 0.0) & (high <= ceiling) { value } else { (value - low) / span };
    }
}

// These loops treat each value independently, so the compiler may vectorise them at any width.
kernel! {
    fn stay_within_unit(_simd, extremes: &Extremes, rows: &[f64]) -> bool {
        let leaves_unit = |low: f64, high: f64| (low < 0.0) | (high > 1.0);
        let mut is_outside = false;
        for (&low, &high) in extremes.lows.iter().zip(&extremes.highs) {
            is_outside |= leaves_unit(low, high);
        }
        if !is_outside {
            for &value in rows {
                is_outside |= leaves_unit(value, value);
            }
        }
        !is_outside
    }
}

kernel! {
    fn learn(_simd, extremes: &mut Extremes, row: &[f64]) {
        widen_each(&mut extremes.lows, &mut extremes.highs, row);
    }
}

kernel! {
    fn learn_block(_simd, extremes: &mut Extremes, block: Block<'_>) {
        let width = block.width();
        let learned = || {
            let rows = block.features().chunks_exact(width).enumerate();
            rows.filter(|&(at, _)| block.weight(at) > 0.0).map(|(_, row)| row)
        };
        if width < LANES {
            for row in learned() {
                widen_each(&mut extremes.lows, &mut extremes.highs, row);
            }
            return;
        }
        // A few columns at a time stay in registers. The last group may overlap the one before.
        for start in (0..width).step_by(LANES).map(|start| start.min(width - LANES)) {
            let columns = start..start + LANES;
            let (mut lows, mut highs) = ([0.0; LANES], [0.0; LANES]);
            lows.copy_from_slice(&extremes.lows[columns.clone()]);
            highs.copy_from_slice(&extremes.highs[columns.clone()]);
            for row in learned() {
                widen_each(&mut lows, &mut highs, &row[start..][..LANES]);
            }
            extremes.lows[columns.clone()].copy_from_slice(&lows);
            extremes.highs[columns].copy_from_slice(&highs);
        }
    }
}

kernel! {
    fn scale(_simd, extremes: &Extremes, row: &[f64], scaled: &mut [f64]) {
        scale_row(extremes, row, scaled);
    }
}

kernel! {
    fn scale_and_learn_block(_simd, extremes: &mut Extremes, block: Block<'_>, scaled: &mut [f64]) {
        for (row, scaled) in block.rows().zip(scaled.chunks_exact_mut(block.width())) {
            scale_row(extremes, row.features, scaled);
            if row.weight > 0.0 {
                widen_each(&mut extremes.lows, &mut extremes.highs, row.features);
            }
        }
    }
}

//! Learning a row: a weighted Welford update of one class's means and variances, and the new
//! normalising constant of its densities.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use super::class::{Class, FIELDS, MAX, MEAN, MIN, POINT_PRECISION, PRECISION, precision_of};
use super::row::Blocks;
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{Padded, Reals, for_lanes, greater, lesser};
use crate::kernel::math::LogProduct;

kernel! {
    pub(super) fn learn(simd, class: &mut Class, row: &[f64], weight: f64, prior: f64) {
        learn_any::<S, true>(simd, class, row, weight, prior);
    }
}

kernel! {
    /// Learns a row, but skips what only a vote needs: the precisions and the normalising constant.
    pub(super) fn accumulate(simd, class: &mut Class, row: &[f64], weight: f64) {
        learn_any::<S, false>(simd, class, row, weight, 1.0);
    }
}

#[inline(always)]
fn learn_any<S: Simd, const VOTES: bool>(
    simd: S,
    class: &mut Class,
    values: &[f64],
    weight: f64,
    prior: f64,
) {
    Blocks::with(
        simd,
        values,
        #[inline(always)]
        |row| {
            if class.has_own_weights() || row.has_missing() {
                learn_with_missing(class, values, weight, prior);
            } else {
                learn_complete::<S, VOTES>(class, row, weight, prior);
            }
        },
    );
}

/// Learns a row with no missing value, in a class that has never seen one.
#[inline(always)]
pub(super) fn learn_complete<S: Simd, const VOTES: bool>(
    class: &mut Class,
    row: Blocks<'_, S>,
    weight: f64,
    prior: f64,
) {
    let simd = row.last.simd;
    class.weight += weight;
    let (share, freedom) = (weight / class.weight, class.weight - 1.0);
    let step = WelfordStep {
        weight,
        share: f64x8::splat(simd, share),
        freedom: f64x8::splat(simd, freedom),
    };
    let mut scale = LogProduct::of_square(simd, prior);
    let (blocks, last) = class.blocks_mut(row.body.len());
    for (x, block) in row.body.iter().zip(blocks) {
        scale.multiply_wide(step.apply_to_block::<S, VOTES>(f64x8::load_array_ref(simd, x), block));
    }
    if let Some(second_last) = row.second_last {
        let x = f64x4::load_array_ref(simd, second_last).combine(row.last);
        scale.multiply_wide(step.apply_to_block::<S, VOTES>(x, last));
    } else {
        let step =
            WelfordStep { weight, share: step.share.split().0, freedom: step.freedom.split().0 };
        scale.multiply(step.apply_to_block::<S, VOTES>(row.last, last));
    }
    if VOTES {
        class.log_scale = 0.5 * scale.ln();
    }
}

kernel! {
    fn learn_with_missing(simd, class: &mut Class, row: &[f64], weight: f64, prior: f64) {
        learn_each_weight(class, Padded::new(simd, row, 0.0), weight, prior);
    }
}

#[inline(always)]
fn learn_each_weight<S: Simd>(class: &mut Class, row: Padded<'_, S>, weight: f64, prior: f64) {
    let simd = row.last.simd;
    if !class.has_own_weights() {
        class.keep_own_weights();
    }
    class.weight += weight;
    let (zero, nan) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, f64::NAN));
    let mut scale = LogProduct::of_square(simd, prior);
    for_lanes!(simd, (at, x) in row => {
        let mut old = [zero; FIELDS];
        for (field, lanes) in old.iter_mut().enumerate() {
            *lanes = class.quad(field, at).load(simd);
        }
        let (missing, seen) = (x.is_nan(), class.own_weights()[at].load(simd));
        let total = seen + missing.select(zero, f64x4::splat(simd, weight));
        old[MEAN] = seen.simd_gt(0.0).select(old[MEAN], zero);
        // A missing value is replaced by the mean, with a share of 0. That can change only the
        // minimum and the maximum, which are restored below.
        let share = missing.select(zero, f64x4::splat(simd, weight) / total);
        let step = WelfordStep { weight, share, freedom: total - 1.0 };
        let (mut new, constant) = step.apply(missing.select(old[MEAN], x), old);
        new[MIN] = missing.select(old[MIN], new[MIN]);
        new[MAX] = missing.select(old[MAX], new[MAX]);
        new[MEAN] = total.simd_gt(0.0).select(new[MEAN], nan);
        for (field, lanes) in new.into_iter().enumerate() {
            class.quad_mut(field, at).store(lanes);
        }
        class.own_weights_mut()[at].store(total);
        scale.multiply(constant);
    });
    class.log_scale = 0.5 * scale.ln();
}

/// The coefficients of one update. The row's `weight` is the fraction `share` of the new total
/// weight. The degrees of `freedom` are that total less 1.
struct WelfordStep<V> {
    weight: f64,
    share: V,
    freedom: V,
}

impl<V> WelfordStep<V> {
    /// Returns the updated fields, and the square of each new density's normalising constant.
    #[inline(always)]
    fn apply<S: Simd>(&self, x: V, [mean, _, squares, min, max]: [V; FIELDS]) -> ([V; FIELDS], V)
    where
        V: Reals<S>,
    {
        let before = x - mean;
        let mean = before.mul_add_precise(self.share, mean);
        let squares = (before * self.weight).mul_add_precise(x - mean, squares);
        let (precision, is_spread) = precision_of(squares, self.freedom);
        let constant = is_spread.select(precision * (1.0 / TAU), V::splat(x.token(), 1.0));
        let precision = is_spread.select(precision, V::splat(x.token(), POINT_PRECISION));
        ([mean, precision, squares, lesser(x, min), greater(x, max)], constant)
    }

    #[inline(always)]
    fn apply_to_block<S: Simd, const VOTES: bool>(&self, x: V, block: &mut [f64]) -> V
    where
        V: Reals<S>,
    {
        let (block, mut fields) = (&mut block[..FIELDS * V::LEN], [x; FIELDS]);
        for (field, lanes) in fields.iter_mut().enumerate() {
            *lanes = V::from_slice(x.token(), &block[field * V::LEN..][..V::LEN]);
        }
        let (fields, constant) = self.apply(x, fields);
        for (field, lanes) in fields.iter().enumerate() {
            if VOTES || field != PRECISION {
                lanes.store_slice(&mut block[field * V::LEN..][..V::LEN]);
            }
        }
        constant
    }
}

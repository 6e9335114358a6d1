//! Running sums in the order of a short column's values, found without sorting it.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::dispatch::kernel;
use super::lanes::WIDE;

/// The number of vectors that are summed side by side, so that no sum waits for another.
const GROUP: usize = 4;
/// The slices of [`sums_at_or_below`] are padded to a multiple of this.
pub(crate) const RANK_BATCH: usize = GROUP * WIDE;

kernel! {
    /// Writes for each of the `values` the sum of the `weights` of those that are at or below it.
    /// NaN is neither. Comparing all pairs beats a sort for up to a few hundred values.
    pub(crate) fn sums_at_or_below(simd, values: &[f64], weights: &[f64], sums: &mut [f64]) {
        let batches = values.as_chunks::<WIDE>().0.as_chunks::<GROUP>().0;
        let outs = sums.as_chunks_mut::<WIDE>().0.as_chunks_mut::<GROUP>().0;
        for (batch, out) in batches.iter().zip(outs) {
            let mut limits = [f64x8::splat(simd, 0.0); GROUP];
            for (limit, lanes) in limits.iter_mut().zip(batch) {
                *limit = f64x8::load_array_ref(simd, lanes);
            }
            let mut sums = [f64x8::splat(simd, 0.0); GROUP];
            for (&value, &weight) in values.iter().zip(weights) {
                for (sum, limit) in sums.iter_mut().zip(limits) {
                    *sum = limit.simd_ge(value).select(*sum + weight, *sum);
                }
            }
            for (sum, out) in sums.into_iter().zip(out) {
                sum.store_array(out);
            }
        }
    }
}

//! A quick estimate of the information gain of every numeric threshold in a leaf.
//!
//! Nearly every split attempt ends with no split. These estimates have a known error bound, so they
//! can prove that outcome at a small part of the exact cost. Whatever they leave open is computed
//! exactly. That is why they may use single precision, and may differ between CPUs.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x4, f64x8};

use super::class::{Class, FIELDS, MAX, MEAN, MIN, POINT_PRECISION, SQUARES, precision_of};
use super::classes::Gaussians;
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{LANES, WIDE, greater, lesser};
use crate::kernel::with_scratch;

/// The largest error in the estimated share of a class that takes a branch.
const TAIL_ERROR: f64 = 5.2e-5;
/// A class whose mean is this many standard deviations from a threshold lies wholly on one side, to
/// within [`TAIL_ERROR`].
const FAR: f64 = 5.0;
/// A minimax polynomial for z in [0, 5], whose eighth power approximates the normal tail Φ(-z).
const TAIL_ROOT: [f32; 5] = [0.916_993_56, -0.091_158_97, -0.033_162_72, 9.110_067e-4, 8.587_84e-4];
/// A minimax polynomial in z², whose eighth power approximates the binary entropy of Φ(z) in bits.
const ENTROPY_ROOT: [f32; 4] = [0.999_997_5, -0.057_384_994, 1.493_526_3e-3, -1.892_537e-5];
/// A minimax polynomial that approximates log2(1 + x) for x in [0, 1].
const LOG2: [f32; 6] = [1.252e-5, 1.441_684, -0.707_988, 0.413_616_03, -0.192_178_5, 0.044_866_413];

/// Bounds the rounding error in a sum of one share for each class.
fn summing_error(classes: usize) -> f64 {
    classes as f64 * f64::from(f32::EPSILON) / 2.0
}

/// Bounds the difference, in bits, between an estimate and the true information gain.
///
/// A branch's share is off by e ≤ `TAIL_ERROR` + r, where r is the summing error. That moves the
/// entropy of the shares by at most the binary entropy of e, which is under 15.7 e. The polynomials
/// for the classes' entropy and for the logarithms add 3e-5 each. Their two sums are at most 1 and
/// 32, so rounding them adds 33 r.
pub(crate) fn gain_error_bound(classes: usize) -> f64 {
    9e-4 + 49.0 * summing_error(classes)
}

/// Returns one of `points` thresholds that are evenly spaced between `low` and `high`. The index
/// `point` counts from 0.
pub(crate) fn threshold(low: f64, high: f64, point: usize, points: usize) -> f64 {
    (high - low) / (points + 1) as f64 * (point + 1) as f64 + low
}

/// The estimated information gain of each threshold. It is -∞ if the threshold is outside the
/// feature's range or leaves a branch too small, and NaN if the branch's size is too close to the
/// limit to tell.
pub(crate) struct GainEstimates<'a> {
    /// For each block of eight features, this holds a row of gains for each threshold, and then a
    /// row with the best gains.
    merits: &'a mut [[f32; WIDE]],
    rows: usize,
}

impl GainEstimates<'_> {
    pub(crate) fn at(&self, feature: usize, point: usize) -> f64 {
        self.merits[feature / WIDE * self.rows + point][feature % WIDE].into()
    }

    /// Returns the feature's best estimate, or NaN if any of its estimates is NaN.
    pub(crate) fn best(&self, feature: usize) -> f64 {
        self.at(feature, self.rows - 1)
    }
}

impl Gaussians {
    /// Calls `work` with the estimates for `points` thresholds in each feature. `entropy` is the
    /// entropy of the leaf's class counts, and a branch needs more than `min_share` of the weight.
    pub(crate) fn estimate_gains<R>(
        &self,
        entropy: f64,
        min_share: f64,
        points: usize,
        work: impl FnOnce(&GainEstimates<'_>) -> R,
    ) -> R {
        let blocks = self.seen.first().map_or(0, |class| class.stride().div_ceil(2));
        let (pairs, rows) = (points.div_ceil(2), points.next_multiple_of(2) + 1);
        let candidates_len = pairs * size_of::<Candidates>() / size_of::<f64>();
        with_scratch(candidates_len + blocks * rows * WIDE / 2, |scratch| {
            let (candidates, merits) = scratch.split_at_mut(candidates_len);
            let (candidates, merits) = (cast_slice_mut(candidates), cast_slice_mut(merits));
            estimate_gains(&self.seen, entropy, min_share, points, candidates, merits);
            work(&GainEstimates { merits, rows })
        })
    }
}

/// Two thresholds in each of eight features, with sums over the classes so far.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Candidates {
    thresholds: [[f64; WIDE]; 2],
    /// The share of the weight that goes left.
    left: [f32; 2 * WIDE],
    /// The entropy of the branch that a row takes, given its class.
    bits: [f32; 2 * WIDE],
}

kernel! {
    fn estimate_gains(
        simd,
        classes: &[Class],
        entropy: f64,
        min_share: f64,
        points: usize,
        candidates: &mut [Candidates],
        merits: &mut [[f32; WIDE]],
    ) {
        let share_error = (TAIL_ERROR + summing_error(classes.len())) as f32;
        let never = f32x16::splat(simd, f32::NEG_INFINITY);
        let unsure = f32x16::splat(simd, f32::NAN);
        for (block, merits) in merits.chunks_exact_mut(2 * candidates.len() + 1).enumerate() {
            let (low, high, total) = range_and_weight(simd, classes, block);
            if !low.simd_lt(high).any_true() {
                // These features are constant, so no threshold lies inside their ranges.
                merits.fill([f32::NEG_INFINITY; WIDE]);
                continue;
            }
            set_thresholds(low, high, points, candidates);
            // The class entropy within the branches is H(class) + H(branch | class) - H(branch).
            // `base` becomes the leaf's entropy less H(class).
            let (unit, mut base) = (total.recip(), f32x16::splat(simd, entropy as f32));
            for class in classes {
                let (fields, weight) = load(simd, class, block);
                let share = (weight * unit).narrow(weight * unit);
                add_class(fields, weight - 1.0, share, candidates);
                base += x_log_x(share);
            }
            let (mut best, mut is_unsure) = (never, never.is_nan());
            for (pair, out) in candidates.iter().zip(merits.as_chunks_mut::<2>().0) {
                let share = f32x16::load_array_ref(simd, &pair.left);
                let (rest, bits) = (-share + 1.0, f32x16::load_array_ref(simd, &pair.bits));
                let gain = base - x_log_x(share) - x_log_x(rest) - bits;
                let margin = lesser(share, rest) - min_share as f32;
                let first = is_inside(f64x8::load_array_ref(simd, &pair.thresholds[0]), low, high);
                let second = is_inside(f64x8::load_array_ref(simd, &pair.thresholds[1]), low, high);
                let allowed = first.narrow(second) & margin.simd_gt(-share_error);
                let merit = allowed.select(margin.simd_gt(share_error).select(gain, unsure), never);
                merit.store_slice(out.as_flattened_mut());
                (best, is_unsure) = (greater(merit, best), is_unsure | merit.is_nan());
            }
            let (first, second) = is_unsure.select(unsure, best).split();
            let best = first.is_nan().select(first, greater(first, second));
            best.store_array(&mut merits[2 * candidates.len()]);
        }
    }
}

#[inline(always)]
fn is_inside<S: Simd>(x: f64x8<S>, low: f64x8<S>, high: f64x8<S>) -> fearless_simd::mask64x8<S> {
    x.simd_gt(low) & x.simd_lt(high)
}

/// Loads a block's fields and weights. A last block of only four features is repeated to fill the
/// vectors.
#[inline(always)]
fn load<S: Simd>(simd: S, class: &Class, block: usize) -> ([f64x8<S>; FIELDS], f64x8<S>) {
    let (values, is_wide) = (class.blocks(block).1, 2 * block + 1 < class.stride());
    let mut fields = [f64x8::splat(simd, 0.0); FIELDS];
    if is_wide {
        for (lanes, values) in fields.iter_mut().zip(values[..FIELDS * WIDE].as_chunks().0) {
            *lanes = f64x8::load_array_ref(simd, values);
        }
    } else {
        for (lanes, values) in fields.iter_mut().zip(values[..FIELDS * LANES].as_chunks().0) {
            let half = f64x4::load_array_ref(simd, values);
            *lanes = half.combine(half);
        }
    }
    let weight = match class.own_weights() {
        [] => f64x8::splat(simd, class.weight),
        own => own[2 * block].load(simd).combine(own[2 * block + usize::from(is_wide)].load(simd)),
    };
    (fields, weight)
}

/// Returns each feature's minimum, maximum and total weight over all classes.
#[inline(always)]
fn range_and_weight<S: Simd>(
    simd: S,
    classes: &[Class],
    block: usize,
) -> (f64x8<S>, f64x8<S>, f64x8<S>) {
    let mut low = f64x8::splat(simd, f64::INFINITY);
    let (mut high, mut total) = (-low, f64x8::splat(simd, 0.0));
    for class in classes {
        let (fields, weight) = load(simd, class, block);
        (low, high, total) = (lesser(low, fields[MIN]), greater(high, fields[MAX]), total + weight);
    }
    (low, high, total)
}

/// Sets the thresholds as [`threshold`] does, and clears the sums.
#[inline(always)]
fn set_thresholds<S: Simd>(
    low: f64x8<S>,
    high: f64x8<S>,
    points: usize,
    candidates: &mut [Candidates],
) {
    let (step, mut steps) = ((high - low) / (points + 1) as f64, 1.0);
    for pair in &mut *candidates {
        let thresholds = [(step * steps + low).to_array(), (step * (steps + 1.0) + low).to_array()];
        *pair = Candidates { thresholds, left: [0.0; 2 * WIDE], bits: [0.0; 2 * WIDE] };
        steps += 2.0;
    }
    if points % 2 == 1 {
        candidates[points / 2].thresholds[1] = high.to_array();
    }
}

/// Adds one class's part to each candidate's sums. `weight` is the class's share of the total.
#[inline(always)]
fn add_class<S: Simd>(
    fields: [f64x8<S>; FIELDS],
    freedom: f64x8<S>,
    weight: f32x16<S>,
    candidates: &mut [Candidates],
) {
    // The precisions are recomputed, because a node that no longer votes does not keep them up to
    // date.
    let (simd, (precision, is_spread)) = (weight.simd, precision_of(fields[SQUARES], freedom));
    let far = f64x8::splat(simd, FAR);
    // With no variance the rule is reversed: the class goes left if the threshold is at or below
    // its mean.
    let slope = is_spread.select(precision.sqrt(), f64x8::splat(simd, -POINT_PRECISION));
    let shift = is_spread.select(f64x8::splat(simd, 0.0), far);
    for Candidates { thresholds, left, bits } in candidates {
        // Differences and comparisons keep double precision, since a class's variance may be tiny.
        let mut z = [far; 2];
        for (z, threshold) in z.iter_mut().zip(&*thresholds) {
            let threshold = f64x8::load_array_ref(simd, threshold);
            let inside = (threshold - fields[MEAN]).mul_add(slope, shift);
            let reached = threshold.simd_ge(fields[MAX]).select(far, inside);
            *z = threshold.simd_lt(fields[MIN]).select(-far, reached);
        }
        let z = z[0].narrow(z[1]);
        let (tail, entropy) = tail_and_entropy(z);
        let share = z.simd_gt(0.0).select(-tail + 1.0, tail);
        weight.mul_add(share, f32x16::load_array_ref(simd, left)).store_array(left);
        weight.mul_add(entropy, f32x16::load_array_ref(simd, bits)).store_array(bits);
    }
}

/// Approximates the normal tail Φ(-|z|), and the binary entropy of that probability.
#[inline(always)]
fn tail_and_entropy<S: Simd>(z: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let distance = lesser(z.abs(), FAR as f32);
    let tail = eighth_power(polynomial(distance, TAIL_ROOT));
    (tail, eighth_power(polynomial(distance * distance, ENTROPY_ROOT)))
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, terms: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(x.simd, terms[N - 1]);
    for &term in terms[..N - 1].iter().rev() {
        sum = sum.mul_add(x, term);
    }
    sum
}

#[inline(always)]
fn eighth_power<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let square = x * x;
    let fourth = square * square;
    fourth * fourth
}

/// Approximates x log2 x, which is 0 at 0.
#[inline(always)]
fn x_log_x<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    // Putting a whole number n into the low bits of the float 2^23 gives the float 2^23 + n.
    const SHIFT: f32 = (1 << MANTISSA_BITS) as f32;
    let bits = greater(x, f32::MIN_POSITIVE).to_bits();
    let exponent = f32x16::from_bits((bits >> MANTISSA_BITS) | SHIFT.to_bits()) - (SHIFT + 127.0);
    let mantissa = f32x16::from_bits((bits & ((1 << MANTISSA_BITS) - 1)) | 1.0_f32.to_bits());
    x * (exponent + polynomial(mantissa - 1.0, LOG2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::with_each_instruction_set;

    kernel! {
        fn fits(simd, z: f32, share: f32) -> [f32; 3] {
            let (tail, entropy) = tail_and_entropy(f32x16::splat(simd, z));
            [tail[0], entropy[0], x_log_x(f32x16::splat(simd, share))[0]]
        }
    }

    #[test]
    fn the_fitted_polynomials_keep_their_stated_errors() {
        with_each_instruction_set(|| {
            for step in 1..=80_000 {
                let (z, share) = (f64::from(step) / 10_000.0, f64::from(step) / 80_000.0);
                let found = fits(z as f32, share as f32).map(f64::from);
                let tail = 0.5 * libm::erfc(z / std::f64::consts::SQRT_2);
                let entropy = -tail * tail.log2() - (1.0 - tail) * (1.0 - tail).log2();
                assert!((found[0] - tail).abs() < TAIL_ERROR, "{z}");
                assert!((found[1] - entropy).abs() < 3e-5, "{z}");
                assert!((found[2] / share - share.log2()).abs() < 1.5e-5, "{share}");
            }
        });
    }
}

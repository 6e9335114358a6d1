//! Naive Bayes' scores from the numeric features: the logarithm of each class's count times its
//! densities at a row.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use super::class::{BLOCK, Class, MEAN, POINT_PRECISION, PRECISION};
use super::row::Blocks;
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{LANES, Padded, WIDE, for_lanes, sum_each};
use crate::kernel::math::LogProduct;

/// At or beyond this squared distance, in standard deviations, the density counts as 0.
const IMPOSSIBLE_DISTANCE: f64 = 1e50;

/// Writes the logarithm of each class's count, which is the score when no feature is numeric.
pub(super) fn priors(seen: &[Class], counts: &[f64], scores: &mut [f64]) {
    let mut seen = seen.iter().peekable();
    for (label, (&count, score)) in counts.iter().zip(scores).enumerate() {
        let class = seen.next_if(|class| class.label() == label);
        *score = class.map_or_else(|| libm::log(count), |class| class.log_scale);
    }
}

kernel! {
    pub(super) fn complete(simd, seen: &[Class], row: &[f64], scores: &mut [f64]) -> bool {
        Blocks::with(simd, row, #[inline(always)] |row| score_all(seen, row, scores))
    }
}

/// Writes every class's score. Returns false if the scores are unusable, because the row has a
/// missing value or a class has never seen some feature.
#[inline(always)]
pub(super) fn score_all<S: Simd>(seen: &[Class], row: Blocks<'_, S>, scores: &mut [f64]) -> bool {
    if seen.len() < scores.len() {
        scores.fill(f64::NEG_INFINITY);
    }
    let (groups, rest) = seen.as_chunks();
    let mut total = match rest {
        [a] => score_group([a], row, scores),
        [a, b] => score_group([a, b], row, scores),
        [a, b, c] => score_group([a, b, c], row, scores),
        _ => f64x4::splat(row.last.simd, 0.0),
    };
    for [a, b, c, d] in groups {
        total += score_group([a, b, c, d], row, scores);
    }
    !total.is_nan().any_true()
}

/// Returns one class's score, or NaN if a missing value makes it unusable.
#[inline(always)]
pub(super) fn score_one<S: Simd>(class: &Class, row: Blocks<'_, S>) -> f64 {
    let distance = distances([class], row);
    let score = log_joint(f64x4::splat(distance.simd, class.log_scale), distance)[0];
    if distance[0].is_nan() { f64::NAN } else { score }
}

/// Writes the scores of up to four classes, and returns their squared distances from the row.
#[inline(always)]
fn score_group<S: Simd, const N: usize>(
    classes: [&Class; N],
    row: Blocks<'_, S>,
    scores: &mut [f64],
) -> f64x4<S> {
    let mut log_scales = [0.0; LANES];
    for lane in 0..N {
        log_scales[lane] = classes[lane].log_scale;
    }
    let distances = distances(classes, row);
    let joints = log_joint(f64x4::load_array(distances.simd, log_scales), distances).to_array();
    for lane in 0..N {
        scores[classes[lane].label()] = joints[lane];
    }
    distances
}

/// Returns the squared distances of up to four classes from the row, in standard deviations. The
/// classes go together so that they share the row's loads and hide each other's latency.
#[inline(always)]
fn distances<S: Simd, const N: usize>(classes: [&Class; N], row: Blocks<'_, S>) -> f64x4<S> {
    let simd = row.last.simd;
    let mut parts: [(&[[f64; BLOCK]], &[f64]); N] = [(&[], &[]); N];
    for lane in 0..N {
        parts[lane] = classes[lane].blocks(row.body.len());
    }
    let mut sums = [f64x4::splat(simd, 0.0); LANES];
    if const { S::f64s::LEN == WIDE && N.is_multiple_of(2) } {
        let mut pairs = [f64x8::splat(simd, 0.0); LANES / 2];
        for (at, x) in row.body.iter().enumerate() {
            let x = f64x8::load_array_ref(simd, x);
            for pair in 0..N / 2 {
                add_two_blocks(
                    &mut pairs[pair],
                    x,
                    [&parts[2 * pair].0[at], &parts[2 * pair + 1].0[at]],
                );
            }
        }
        ((sums[0], sums[1]), (sums[2], sums[3])) = (pairs[0].split(), pairs[1].split());
    } else {
        for (at, x) in row.body.iter().enumerate() {
            let x = [f64x4::from_slice(simd, &x[..LANES]), f64x4::from_slice(simd, &x[LANES..])];
            for lane in 0..N {
                add_block(&mut sums[lane], x, &parts[lane].0[at]);
            }
        }
    }
    if let Some(second_last) = row.second_last {
        let x = [f64x4::load_array_ref(simd, second_last), row.last];
        for lane in 0..N {
            add_block(&mut sums[lane], x, parts[lane].1);
        }
    } else {
        for lane in 0..N {
            add_block(&mut sums[lane], [row.last], parts[lane].1);
        }
    }
    sum_each(sums)
}

#[inline(always)]
fn add_block<S: Simd, const N: usize>(sum: &mut f64x4<S>, x: [f64x4<S>; N], block: &[f64]) {
    const { assert!(N * LANES <= WIDE) };
    let quads = block[..2 * N * LANES].as_chunks().0;
    for at in 0..N {
        let offset = x[at] - f64x4::load_array_ref(sum.simd, &quads[MEAN * N + at]);
        let precision = f64x4::load_array_ref(sum.simd, &quads[PRECISION * N + at]);
        *sum = (offset * precision).mul_add_precise(offset, *sum);
    }
}

/// Does [`add_block`] for two classes, whose sums share a vector.
#[inline(always)]
fn add_two_blocks<S: Simd>(sums: &mut f64x8<S>, x: f64x8<S>, [a, b]: [&[f64; BLOCK]; 2]) {
    let (simd, a, b) = (x.simd, a.as_chunks().0, b.as_chunks().0);
    let offset_a = x - f64x8::load_array_ref(simd, &a[MEAN]);
    let offset_b = x - f64x8::load_array_ref(simd, &b[MEAN]);
    let scaled_a = (offset_a * f64x8::load_array_ref(simd, &a[PRECISION])).split();
    let scaled_b = (offset_b * f64x8::load_array_ref(simd, &b[PRECISION])).split();
    let (offset_a, offset_b) = (offset_a.split(), offset_b.split());
    *sums = scaled_a.0.combine(scaled_b.0).mul_add_precise(offset_a.0.combine(offset_b.0), *sums);
    *sums = scaled_a.1.combine(scaled_b.1).mul_add_precise(offset_a.1.combine(offset_b.1), *sums);
}

#[inline(always)]
fn log_joint<S: Simd>(log_scale: f64x4<S>, distance: f64x4<S>) -> f64x4<S> {
    let never = f64x4::splat(distance.simd, f64::NEG_INFINITY);
    distance.simd_lt(IMPOSSIBLE_DISTANCE).select(distance.mul_add_precise(-0.5, log_scale), never)
}

kernel! {
    pub(super) fn with_missing(
        simd,
        seen: &[Class],
        counts: &[f64],
        row: &[f64],
        scores: &mut [f64],
    ) {
        let is_blank = row.iter().all(|value| value.is_nan());
        for (score, &count) in scores.iter_mut().zip(counts) {
            *score = if is_blank { libm::log(count) } else { f64::NEG_INFINITY };
        }
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        let row = Padded::new(simd, row, f64::NAN);
        for class in seen {
            let (mut sum, mut scale) = (zero, LogProduct::of_square(simd, counts[class.label()]));
            for_lanes!(simd, (at, x) in row => {
                let precision = class.quad(PRECISION, at).load(simd);
                let offset = x.is_nan().select(zero, x - class.quad(MEAN, at).load(simd));
                sum = (offset * precision).mul_add_precise(offset, sum);
                let spread = precision.simd_lt(POINT_PRECISION) & !x.is_nan();
                scale.multiply(spread.select(precision * (1.0 / TAU), one));
            });
            let distance = f64x4::splat(simd, sum.reduce_sum());
            scores[class.label()] = log_joint(f64x4::splat(simd, 0.5 * scale.ln()), distance)[0];
        }
    }
}

//! Naive Bayes' scores from the numeric features: the logarithm of each class's count times its
//! densities at a row.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use super::class::{BLOCK, Class, MEAN, POINT_PRECISION, PRECISION};
use super::row::{Blocks, Shape};
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{LANES, Padded, Reals, fold_wide, for_lanes, sum_each};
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
        Blocks::with(simd, row, #[inline(always)] |row| score_all(seen, row, None, scores))
    }
}

kernel! {
    pub(super) fn complete_one(simd, class: &Class, row: &[f64]) -> f64 {
        score_one(class, Shape::of(simd, row.len()).cut(row))
    }
}

/// The blocks of a row that a vote has to read, when the others are all zeros.
#[derive(Clone, Copy)]
pub(super) struct Sparsity<'a> {
    pub nonzero_blocks: &'a [u64],
    /// Each seen class's squared distance from the row within the other blocks.
    pub distances: &'a [[f64; LANES]],
}

/// Writes every class's score. Returns false if the scores are unusable, because the row has a
/// missing value or a class has never seen some feature.
#[inline(always)]
pub(super) fn score_all<S: Simd>(
    seen: &[Class],
    row: Blocks<'_, S>,
    sparsity: Option<Sparsity<'_>>,
    scores: &mut [f64],
) -> bool {
    if seen.len() < scores.len() {
        scores.fill(f64::NEG_INFINITY);
    }
    let (groups, rest) = seen.as_chunks();
    let last = (sparsity, groups.len());
    let mut total = match rest {
        [a] => score_group([a], row, last, scores),
        [a, b] => score_group([a, b], row, last, scores),
        [a, b, c] => score_group([a, b, c], row, last, scores),
        _ => f64x4::splat(row.last.simd, 0.0),
    };
    for (group, [a, b, c, d]) in groups.iter().enumerate() {
        total += score_group([a, b, c, d], row, (sparsity, group), scores);
    }
    !total.is_nan().any_true()
}

/// Returns one class's score, or NaN if a missing value makes it unusable.
#[inline(always)]
pub(super) fn score_one<S: Simd>(class: &Class, row: Blocks<'_, S>) -> f64 {
    let distance = distances([class], row, None);
    let score = log_joint(f64x4::splat(distance.simd, class.log_scale), distance)[0];
    if distance[0].is_nan() { f64::NAN } else { score }
}

/// Writes the scores of up to four classes, and returns their squared distances from the row.
#[inline(always)]
fn score_group<S: Simd, const N: usize>(
    classes: [&Class; N],
    row: Blocks<'_, S>,
    (sparsity, group): (Option<Sparsity<'_>>, usize),
    scores: &mut [f64],
) -> f64x4<S> {
    let mut log_scales = [0.0; LANES];
    for lane in 0..N {
        log_scales[lane] = classes[lane].log_scale;
    }
    let mut distances = distances(classes, row, sparsity.map(|it| it.nonzero_blocks));
    if let Some(sparsity) = sparsity {
        distances += f64x4::load_array_ref(distances.simd, &sparsity.distances[group]);
    }
    let joints = log_joint(f64x4::load_array(distances.simd, log_scales), distances).to_array();
    for lane in 0..N {
        scores[classes[lane].label()] = joints[lane];
    }
    distances
}

/// Returns the squared distances of up to four classes from the row, in standard deviations. The
/// classes go together so that they share the row's loads and hide each other's latency. If blocks
/// are `listed`, only those and the last one count.
#[inline(always)]
fn distances<S: Simd, const N: usize>(
    classes: [&Class; N],
    row: Blocks<'_, S>,
    listed: Option<&[u64]>,
) -> f64x4<S> {
    let simd = row.last.simd;
    let mut parts: [(&[[f64; BLOCK]], &[f64]); N] = [(&[], &[]); N];
    for lane in 0..N {
        parts[lane] = classes[lane].blocks(row.body.len());
    }
    let mut wide = [f64x8::splat(simd, 0.0); N];
    for step in 0..listed.map_or(row.body.len(), <[_]>::len) {
        let at = listed.map_or(step, |listed| listed[step] as usize);
        let x = f64x8::load_array_ref(simd, &row.body[at]);
        for lane in 0..N {
            add_block(&mut wide[lane], x, &parts[lane].0[at]);
        }
    }
    let mut sums = [f64x4::splat(simd, 0.0); LANES];
    if let Some(second_last) = row.second_last {
        let x = f64x4::load_array_ref(simd, second_last).combine(row.last);
        for lane in 0..N {
            add_block(&mut wide[lane], x, parts[lane].1);
            sums[lane] = fold_wide(wide[lane]);
        }
    } else {
        for lane in 0..N {
            sums[lane] = fold_wide(wide[lane]);
            add_block(&mut sums[lane], row.last, parts[lane].1);
        }
    }
    sum_each(sums)
}

#[inline(always)]
fn add_block<S: Simd, V: Reals<S>>(sum: &mut V, x: V, block: &[f64]) {
    let block = &block[..2 * V::LEN];
    let offset = x - V::from_slice(x.token(), &block[MEAN * V::LEN..][..V::LEN]);
    let precision = V::from_slice(x.token(), &block[PRECISION * V::LEN..][..V::LEN]);
    *sum = (offset * precision).mul_add_precise(offset, *sum);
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

//! Where one class keeps its numbers.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use crate::kernel::lanes::{LANES, Quad, Reals, WIDE};

/// The inverse variance that stands for a variance of 0. It is finite, so that a value at the mean
/// is at distance 0 and not NaN, while any other is impossibly far.
pub(super) const POINT_PRECISION: f64 = 1e300;

/// The inverse variance, and whether it counts; where it does not, the class is a point.
#[inline(always)]
pub(super) fn precision_of<S: Simd, V: Reals<S>>(squares: V, freedom: V) -> (V, V::Mask) {
    let precision = freedom / squares;
    // NaN, from 0/0, fails both tests.
    (precision, precision.simd_gt(1.0 / POINT_PRECISION) & precision.simd_lt(POINT_PRECISION))
}

/// The fields of a block, in order. A vote reads only the first two.
pub(super) const MEAN: usize = 0;
/// The inverse variance.
pub(super) const PRECISION: usize = 1;
/// The sum of the squared deviations.
pub(super) const SQUARES: usize = 2;
pub(super) const MIN: usize = 3;
pub(super) const MAX: usize = 4;
pub(super) const FIELDS: usize = 5;
pub(super) const BLOCK: usize = FIELDS * WIDE;

/// The features come in blocks of eight, field after field, and the last block may be of four.
/// Once the class has met a missing value, each feature's own weight follows the blocks. A feature
/// that it has never seen has NaN as its mean.
#[derive(Clone, Debug)]
pub(super) struct Class {
    quads: Box<[Quad]>,
    /// The number of quads that hold one row.
    stride: u32,
    label: u32,
    pub weight: f64,
    /// ln(prior count × the densities' constant factors).
    pub log_scale: f64,
}

/// One feature of one class.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gaussian {
    pub weight: f64,
    pub mean: f64,
    pub variance: f64,
    pub min: f64,
    pub max: f64,
}

impl Class {
    /// Statistics of `width` features, which may be none.
    pub(super) fn new(label: usize, width: usize) -> Self {
        let stride = width.div_ceil(LANES);
        let blank = [0.0, 0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY].map(|x| Quad([x; LANES]));
        let mut quads = Vec::with_capacity(FIELDS * stride);
        for _ in 0..stride / 2 {
            quads.extend(blank.map(|quad| [quad; 2]).as_flattened());
        }
        if stride % 2 == 1 {
            quads.extend(blank);
        }
        Self {
            quads: quads.into(),
            stride: stride as u32,
            label: label as u32,
            weight: 0.0,
            log_scale: 0.0,
        }
    }

    #[inline(always)]
    pub(super) fn label(&self) -> usize {
        self.label as usize
    }

    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        self.stride as usize
    }

    /// The first so many blocks, and all that follows them.
    #[inline(always)]
    pub(super) fn blocks(&self, count: usize) -> (&[[f64; BLOCK]], &[f64]) {
        let (blocks, rest) = cast_slice(&self.quads).split_at(count * BLOCK);
        (&blocks.as_chunks().0[..count], rest)
    }

    #[inline(always)]
    pub(super) fn blocks_mut(&mut self, count: usize) -> (&mut [[f64; BLOCK]], &mut [f64]) {
        let (blocks, rest) = cast_slice_mut(&mut self.quads).split_at_mut(count * BLOCK);
        (&mut blocks.as_chunks_mut().0[..count], rest)
    }

    /// One field of the features from `LANES * index` on.
    #[inline(always)]
    pub(super) fn quad(&self, field: usize, index: usize) -> &Quad {
        &self.quads[self.position(field, index)]
    }

    #[inline(always)]
    pub(super) fn quad_mut(&mut self, field: usize, index: usize) -> &mut Quad {
        &mut self.quads[self.position(field, index)]
    }

    #[inline(always)]
    fn position(&self, field: usize, index: usize) -> usize {
        let first = index / 2 * 2;
        first * FIELDS + field * (self.stride() - first).min(2) + index % 2
    }

    #[inline(always)]
    pub(super) fn has_own_weights(&self) -> bool {
        self.quads.len() > FIELDS * self.stride()
    }

    /// Empty until [`keep_own_weights`](Self::keep_own_weights).
    #[inline(always)]
    pub(super) fn own_weights(&self) -> &[Quad] {
        &self.quads[FIELDS * self.stride()..]
    }

    #[inline(always)]
    pub(super) fn own_weights_mut(&mut self) -> &mut [Quad] {
        let start = FIELDS * self.stride();
        &mut self.quads[start..]
    }

    #[cold]
    pub(super) fn keep_own_weights(&mut self) {
        let weights = std::iter::repeat_n(Quad([self.weight; LANES]), self.stride());
        self.quads = self.quads.iter().copied().chain(weights).collect();
    }

    /// `None` until the class has seen a value of the feature.
    pub(super) fn feature(&self, feature: usize) -> Option<Gaussian> {
        let (index, lane) = (feature / LANES, feature % LANES);
        let weight = self.own_weights().get(index).map_or(self.weight, |own| own.0[lane]);
        let [mean, squares, min, max] =
            [MEAN, SQUARES, MIN, MAX].map(|field| self.quad(field, index).0[lane]);
        let variance = if weight > 1.0 { squares / (weight - 1.0) } else { 0.0 };
        (weight > 0.0).then_some(Gaussian { weight, mean, variance, min, max })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.quads)
    }
}

/// A label's place among the classes `seen`, of so many `classes` in all.
#[inline(always)]
pub(super) fn place_of(seen: &[Class], classes: usize, label: usize) -> Option<usize> {
    if seen.len() == classes {
        return Some(label);
    }
    seen.binary_search_by_key(&label, Class::label).ok()
}

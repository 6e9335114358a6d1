//! The memory layout of one class's normal distributions.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use crate::kernel::lanes::{LANES, Quad, Reals, WIDE};

/// The precision, or inverse variance, that stands for a variance of 0. It is finite, so that a
/// value at the mean is at distance 0 and not NaN, while any other value is impossibly far.
pub(super) const POINT_PRECISION: f64 = 1e300;

/// Divides the degrees of `freedom` by the sum of `squares` to get the precision. The mask marks
/// the lanes where that is usable. In the others, the class is treated as a single point.
#[inline(always)]
pub(super) fn precision_of<S: Simd, V: Reals<S>>(squares: V, freedom: V) -> (V, V::Mask) {
    let precision = freedom / squares;
    // A NaN from 0/0 fails both comparisons.
    (precision, precision.simd_gt(1.0 / POINT_PRECISION) & precision.simd_lt(POINT_PRECISION))
}

/// The position of the mean among a block's fields. A vote reads only the mean and the precision,
/// so they come first.
pub(super) const MEAN: usize = 0;
/// The position of the inverse variance.
pub(super) const PRECISION: usize = 1;
/// The position of the sum of squared deviations from the mean.
pub(super) const SQUARES: usize = 2;
pub(super) const MIN: usize = 3;
pub(super) const MAX: usize = 4;
pub(super) const FIELDS: usize = 5;
/// The number of values in a block: every field of eight features.
pub(super) const BLOCK: usize = FIELDS * WIDE;

/// One class's statistics in every numeric feature.
///
/// The features are stored in blocks of eight, and the last block may have four. A block holds its
/// features' means, then their precisions, and so on for each field. Once the class has seen a
/// missing value, the features' weights can differ, so a weight for each follows the blocks. A
/// feature that the class has never seen has NaN as its mean.
#[derive(Clone, Debug)]
pub(super) struct Class {
    quads: Box<[Quad]>,
    /// The number of quads that hold one row.
    stride: u32,
    label: u32,
    pub weight: f64,
    /// The logarithm of the class's count times the normalising constants of its densities.
    pub log_scale: f64,
}

/// The statistics of one feature within one class.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gaussian {
    pub weight: f64,
    pub mean: f64,
    pub variance: f64,
    pub min: f64,
    pub max: f64,
}

impl Class {
    /// Creates empty statistics for `width` features. `width` may be 0.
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

    /// Returns the first `count` blocks, and all the values after them.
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

    /// Returns one field of the four features that start at `LANES * index`.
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

    /// Returns each feature's weight. The slice is empty until
    /// [`keep_own_weights`](Self::keep_own_weights) is called.
    #[inline(always)]
    pub(super) fn own_weights(&self) -> &[Quad] {
        &self.quads[FIELDS * self.stride()..]
    }

    #[inline(always)]
    pub(super) fn own_weights_mut(&mut self) -> &mut [Quad] {
        let start = FIELDS * self.stride();
        &mut self.quads[start..]
    }

    /// Starts to keep a weight for each feature, which a missing value makes necessary.
    #[cold]
    pub(super) fn keep_own_weights(&mut self) {
        let weights = std::iter::repeat_n(Quad([self.weight; LANES]), self.stride());
        self.quads = self.quads.iter().copied().chain(weights).collect();
    }

    /// Returns a feature's statistics, or `None` if the class has seen no value of it.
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

/// Returns a label's index among the classes `seen` so far. `classes` is the number of classes in
/// the stream.
#[inline(always)]
pub(super) fn place_of(seen: &[Class], classes: usize, label: usize) -> Option<usize> {
    if seen.len() == classes {
        return Some(label);
    }
    seen.binary_search_by_key(&label, Class::label).ok()
}

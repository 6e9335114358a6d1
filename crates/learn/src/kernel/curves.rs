//! The curves of `spline_mlp`: a piecewise linear function from each numeric input to each hidden
//! unit.
//!
//! A curve has a learned value at each knot. An input activates the two knots around it, each in
//! proportion to its nearness.

use bytemuck::{Zeroable, cast_slice_mut};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::lanes::{GROUP, Group, move_groups};

/// The activation of a knot by an input that lies exactly on it. A knot sees few of the rows, so
/// this is above 1, which speeds up its learning by the square of this factor.
const HEIGHT: f32 = 1.5;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Curves {
    /// The positions of the inputs that have curves. These inputs must be standardised.
    inputs: Vec<usize>,
    knots: usize,
    /// The knots' values, ordered by group of units, then by input, then by knot.
    values: Vec<Group>,
}

/// Where a row's inputs lie on their curves.
pub(super) struct Knots<'a> {
    /// The index of the knot below each input.
    below: &'a mut [u32],
    /// The activation of the knot above each input.
    above: &'a mut [f32],
}

impl<'a> Knots<'a> {
    /// Returns the length of the memory that [`new`](Self::new) needs.
    pub(super) fn len_for(curves: &Curves) -> usize {
        2 * curves.inputs.len().next_multiple_of(GROUP)
    }

    #[inline(always)]
    pub(super) fn new(memory: &'a mut [f32]) -> Self {
        let (below, above) = memory.split_at_mut(memory.len() / 2);
        Self { below: cast_slice_mut(below), above }
    }
}

impl Curves {
    /// Creates curves that are 0 everywhere.
    pub(crate) fn new(inputs: Vec<usize>, knots: usize, units: usize) -> Self {
        let values = vec![Group::zeroed(); units.div_ceil(GROUP) * inputs.len() * knots];
        Self { inputs, knots, values }
    }

    /// Moves each knot this share of the way to that of the other curves.
    pub(crate) fn move_towards(&mut self, other: &Self, share: f64) {
        move_groups(&mut self.values, &other.values, share as f32);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.inputs) + size_of_val(&*self.values)
    }

    #[inline(always)]
    pub(super) fn locate(&self, inputs: &[f32], knots: &mut Knots<'_>) {
        // Adding 1.5 × 2^23 leaves a small number's nearest whole number in the float's low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let last = (self.knots - 1) as f32;
        let outputs = knots.below.as_chunks_mut::<GROUP>().0.iter_mut();
        let outputs = outputs.zip(knots.above.as_chunks_mut::<GROUP>().0);
        for (batch, (below, above)) in self.inputs.chunks(GROUP).zip(outputs) {
            let scores: [f32; GROUP] =
                std::array::from_fn(|lane| batch.get(lane).map_or(0.0, |&at| inputs[at]));
            for ((below, above), score) in below.iter_mut().zip(above).zip(scores) {
                // This squashing function is close to the normal distribution function, and needs
                // only a square root.
                let place = (0.5 + 0.5 * score / (2.0 + score * score).sqrt()) * last;
                let rounded = (place - 0.5).max(0.0).min(last - 1.0) + ROUNDER;
                *below = rounded.to_bits() - ROUNDER.to_bits();
                *above = HEIGHT * (place - (rounded - ROUNDER));
            }
        }
    }

    /// Returns the sum of the curves' values for each unit of a group.
    #[inline(always)]
    pub(super) fn values_at<S: Simd>(&self, simd: S, group: usize, knots: &Knots<'_>) -> f32x16<S> {
        let len = self.inputs.len() * self.knots;
        let curves = self.values[group * len..][..len].chunks_exact(self.knots);
        let mut sums = [f32x16::splat(simd, 0.0); 2];
        for ((curve, &below), &above) in curves.zip(&*knots.below).zip(&*knots.above) {
            let pair = &curve[below as usize..][..2];
            sums[0] = pair[0].load(simd).mul_add_precise(HEIGHT - above, sums[0]);
            sums[1] = pair[1].load(simd).mul_add_precise(above, sums[1]);
        }
        sums[0] + sums[1]
    }

    /// Multiplies the two knots around each input by `keep`, and adds each unit's step times the
    /// knot's activation.
    #[inline(always)]
    pub(super) fn descend<S: Simd>(
        &mut self,
        group: usize,
        knots: &Knots<'_>,
        steps: f32x16<S>,
        keep: f32,
    ) {
        let len = self.inputs.len() * self.knots;
        let curves = self.values[group * len..][..len].chunks_exact_mut(self.knots);
        for ((curve, &below), &above) in curves.zip(&*knots.below).zip(&*knots.above) {
            let pair = &mut curve[below as usize..][..2];
            for (knot, share) in pair.iter_mut().zip([HEIGHT - above, above]) {
                knot.store(steps.mul_add_precise(share, knot.load(steps.simd) * keep));
            }
        }
    }
}

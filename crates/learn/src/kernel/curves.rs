//! The curves of `spline_mlp`: a piecewise linear function from each numeric input to each hidden
//! unit.
//!
//! A curve has a learned value at each knot. An input activates the two knots around it, each in
//! proportion to its nearness.
//!
//! The values are single precision, which halves the work. No sum runs across lanes, so the
//! compiler may vectorise these loops at any width.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::dispatch::kernel;

/// The number of units whose sums stay in registers together.
const GROUP: usize = 16;
/// The number of inputs whose knots are looked up together.
const BATCH: usize = 16;
/// The activation of a knot by an input that lies exactly on it. A knot sees few of the rows, so
/// this is above 1, which speeds up its learning by the square of this factor.
const HEIGHT: f32 = 1.5;

#[derive(Clone, Copy, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C, align(64))]
struct Group([f32; GROUP]);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Curves {
    /// The positions of the inputs that have curves. These inputs must be standardised.
    inputs: Vec<usize>,
    knots: usize,
    /// The knots' values, ordered by group of units, then by input, then by knot.
    values: Vec<Group>,
}

/// For each input of a batch, the index of the knot below it and the activation of the knot above
/// it.
struct KnotPositions {
    knots: [i32; BATCH],
    above: [f32; BATCH],
}

impl Curves {
    /// Creates curves that are 0 everywhere.
    pub(crate) fn new(inputs: Vec<usize>, knots: usize, units: usize) -> Self {
        let values = vec![Group::zeroed(); units.div_ceil(GROUP) * inputs.len() * knots];
        Self { inputs, knots, values }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.inputs) + size_of_val(&*self.values)
    }
}

#[inline(always)]
fn locate(batch: &[usize], knots: usize, inputs: &[f64]) -> KnotPositions {
    let mut positions = KnotPositions { knots: [0; BATCH], above: [0.0; BATCH] };
    positions.above.iter_mut().zip(batch).for_each(|(score, &at)| *score = inputs[at] as f32);
    // Adding 1.5 × 2^23 to a small number leaves the nearest whole number in the float's low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let last = (knots - 1) as f32;
    for (knot, above) in positions.knots.iter_mut().zip(&mut positions.above) {
        // This squashing function is close to the normal distribution function, and needs only a
        // square root.
        let place = (0.5 + 0.5 * *above / (2.0 + *above * *above).sqrt()) * last;
        let rounded = (place - 0.5).max(0.0).min(last - 1.0) + ROUNDER;
        *knot = (rounded.to_bits() - ROUNDER.to_bits()) as i32;
        *above = HEIGHT * (place - (rounded - ROUNDER));
    }
    positions
}

kernel! {
    /// Adds the curves' values at `inputs` to the units' sums.
    pub(crate) fn add_curves(_simd, curves: &Curves, inputs: &[f64], sums: &mut [f64]) {
        let Curves { knots, values, .. } = curves;
        for (first, batch) in (0..).step_by(BATCH).zip(curves.inputs.chunks(BATCH)) {
            let positions = locate(batch, *knots, inputs);
            for (group, sums) in sums.chunks_mut(GROUP).enumerate() {
                let mut own = [0.0; GROUP];
                for at in 0..batch.len() {
                    let start = (group * curves.inputs.len() + first + at) * knots;
                    let (pair, above) = (&values[start + positions.knots[at] as usize..][..2], positions.above[at]);
                    for (unit, sum) in own.iter_mut().enumerate() {
                        *sum += (HEIGHT - above) * pair[0].0[unit] + above * pair[1].0[unit];
                    }
                }
                sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += f64::from(own));
            }
        }
    }
}

kernel! {
    /// Multiplies the two knots around each input by `keep`, and adds each unit's step times the
    /// knot's activation.
    pub(crate) fn move_curves(_simd, curves: &mut Curves, inputs: &[f64], steps: &[f64], keep: f32) {
        let Curves { knots, values, inputs: curved } = curves;
        for (first, batch) in (0..).step_by(BATCH).zip(curved.chunks(BATCH)) {
            let positions = locate(batch, *knots, inputs);
            for (group, steps) in steps.chunks(GROUP).enumerate() {
                let mut own = [0.0; GROUP];
                own.iter_mut().zip(steps).for_each(|(own, &step)| *own = without_underflow(step));
                for at in 0..batch.len() {
                    let start = (group * curved.len() + first + at) * *knots;
                    let pair = &mut values[start + positions.knots[at] as usize..][..2];
                    for (knot, share) in pair.iter_mut().zip([HEIGHT - positions.above[at], positions.above[at]]) {
                        knot.0 = std::array::from_fn(|unit| keep * knot.0[unit] + share * own[unit]);
                    }
                }
            }
        }
    }
}

/// Flushes a tiny step to 0. A well-fitted row's steps would be subnormal in single precision, and
/// arithmetic on subnormal numbers is slow.
#[inline(always)]
fn without_underflow(step: f64) -> f32 {
    (if step.abs() < 1e-20 { 0.0 } else { step }) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn every_shape_agrees_with_a_dense_layer_on_tent_features() {
        let mut rng = Rng::new(1);
        for (width, units, knots) in [(0, 3, 2), (1, 1, 2), (16, 16, 12), (35, 21, 5)] {
            let mut curves = Curves::new((1..=width).collect(), knots, units);
            let mut dense = vec![vec![0.0; width * knots]; units];
            for _ in 0..20 {
                let inputs = Vec::from_iter((0..=width).map(|_| rng.normal().powi(5)));
                let tents = Vec::from_iter(inputs[1..].iter().flat_map(|score| {
                    let place =
                        (1.0 + score / score.hypot(2_f64.sqrt())) / 2.0 * (knots - 1) as f64;
                    (0..knots).map(move |knot| 1.5 * (1.0 - (place - knot as f64).abs()).max(0.0))
                }));
                let (mut sums, steps) =
                    (vec![1.0; units], Vec::from_iter((0..units).map(|_| rng.normal())));
                add_curves(&curves, &inputs, &mut sums);
                move_curves(&mut curves, &inputs, &steps, 1.0);
                for ((weights, sum), step) in dense.iter_mut().zip(sums).zip(steps) {
                    let dot: f64 =
                        weights.iter().zip(&tents).map(|(weight, tent)| weight * tent).sum();
                    assert!((sum - 1.0 - dot).abs() < 1e-3, "{sum} and {dot}");
                    for (weight, tent) in weights.iter_mut().zip(&tents) {
                        *weight += step * tent;
                    }
                }
            }
        }
    }
}

//! The weights of a network with one hidden layer, and its passes over a row.
//!
//! The numbers are single precision. That halves the work, and its rounding is far below the noise
//! of a gradient step. The hidden units are the lanes of every vector.

use bytemuck::{Zeroable, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x4};
use serde::{Deserialize, Serialize};

use super::curves::{Curves, Knots};
use super::dispatch::kernel;
use super::lanes::{
    GROUP, Group, LANES, flushed, greater, lesser, load_last, move_groups, store_last, sum_each,
};
use super::math::tanh;
use super::{Matrix, with_scratch};

/// The cap on a rectified unit's output. Without one, too high a learning rate would make the
/// output overflow.
const MAX_ACTIVATION: f32 = 6.0;
/// The limit on a step, which keeps a row of enormous weight from overflowing the sums.
const MAX_STEP: f64 = 1e6;

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "(Matrix, Matrix)", into = "(Matrix, Matrix)")]
pub(crate) struct Network {
    /// The weights into the hidden units, ordered by group of units and then by input.
    hidden: Vec<Group>,
    hidden_biases: Vec<Group>,
    /// The weights into the outputs, ordered by output and then by group of units.
    output: Vec<Group>,
    output_biases: Vec<f64>,
    /// The number of inputs, padded with zeros to a multiple of [`LANES`].
    width: usize,
    units: usize,
}

/// One row's way through a network, which the backward pass retraces.
pub(crate) struct Pass<'a> {
    is_tanh: bool,
    inputs: &'a mut [f32],
    activations: &'a mut [[f32; GROUP]],
    knots: Knots<'a>,
}

/// The numbers of values that the parts of a [`Pass`] hold.
#[derive(Clone, Copy)]
pub(crate) struct PassShape {
    is_tanh: bool,
    inputs: usize,
    activations: usize,
    knots: usize,
}

impl PassShape {
    /// Lends `work` the memory for a pass.
    #[inline]
    pub(crate) fn with_pass<R>(self, work: impl FnOnce(&mut Pass<'_>) -> R) -> R {
        let Self { is_tanh, inputs, activations, knots } = self;
        with_scratch((activations + knots + inputs) / 2, |scratch| {
            let (activations, rest) = cast_slice_mut::<f64, f32>(scratch).split_at_mut(activations);
            let (knots, inputs) = rest.split_at_mut(knots);
            let activations = activations.as_chunks_mut().0;
            work(&mut Pass { is_tanh, inputs, activations, knots: Knots::new(knots) })
        })
    }
}

impl Network {
    /// The hidden units are rectified unless `is_tanh`.
    #[inline]
    pub(crate) fn pass_shape(&self, curves: Option<&Curves>, is_tanh: bool) -> PassShape {
        let activations = self.hidden_biases.len() * GROUP;
        let knots = curves.map_or(0, Knots::len_for);
        PassShape { is_tanh, inputs: self.width, activations, knots }
    }

    /// Writes the outputs' scores.
    #[inline]
    pub(crate) fn forward(
        &self,
        curves: Option<&Curves>,
        inputs: &[f64],
        pass: &mut Pass<'_>,
        scores: &mut [f64],
    ) {
        forward(self, curves, inputs, pass, scores);
    }

    /// Multiplies the weights by `keep`, and takes the gradient step that follows from the outputs'
    /// `steps`.
    #[inline]
    pub(crate) fn backward(
        &mut self,
        curves: Option<&mut Curves>,
        pass: &Pass<'_>,
        steps: &[f64],
        keep: f64,
    ) {
        backward(self, curves, pass, steps, keep);
    }

    /// Moves each weight this share of the way to the other network's.
    pub(crate) fn move_towards(&mut self, other: &Self, share: f64) {
        move_groups(&mut self.hidden, &other.hidden, share as f32);
        move_groups(&mut self.hidden_biases, &other.hidden_biases, share as f32);
        move_groups(&mut self.output, &other.output, share as f32);
        for (own, other) in self.output_biases.iter_mut().zip(&other.output_biases) {
            *own += share * (other - *own);
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let groups = self.hidden.len() + self.hidden_biases.len() + self.output.len();
        groups * size_of::<Group>() + size_of_val(&*self.output_biases)
    }
}

kernel! {
    fn forward(
        simd,
        network: &Network,
        curves: Option<&Curves>,
        inputs: &[f64],
        pass: &mut Pass<'_>,
        scores: &mut [f64],
    ) {
        let Pass { is_tanh, inputs: narrowed, activations, knots } = pass;
        let width = network.width;
        narrowed[width - LANES..].fill(0.0);
        for (narrowed, &input) in narrowed.iter_mut().zip(inputs) {
            *narrowed = input as f32;
        }
        if let Some(curves) = curves {
            curves.locate(narrowed, knots);
        }
        for (group, activation) in activations.iter_mut().enumerate() {
            // Four sums run side by side, so that none waits for the one before.
            let mut sums = [f32x16::splat(simd, 0.0); LANES];
            sums[0] = network.hidden_biases[group].load(simd);
            let weights = network.hidden[group * width..][..width].as_chunks::<LANES>().0;
            for (weights, inputs) in weights.iter().zip(narrowed.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    sums[lane] = weights[lane].load(simd).mul_add_precise(inputs[lane], sums[lane]);
                }
            }
            let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            if let Some(curves) = curves {
                sum += curves.values_at(simd, group, knots);
            }
            activate(sum, *is_tanh).store_array(activation);
        }
        let groups = activations.len();
        for (first, scores) in (0..).step_by(LANES).zip(scores.chunks_mut(LANES)) {
            let mut sums = [f64x4::splat(simd, 0.0); LANES];
            for (lane, sum) in sums.iter_mut().enumerate() {
                if lane < scores.len() {
                    let weights = &network.output[(first + lane) * groups..][..groups];
                    *sum = dot(simd, weights, activations);
                }
            }
            let biases = load_last(simd, &network.output_biases[first..], 0.0);
            store_last(sum_each(sums) + biases, scores);
        }
    }
}

#[inline(always)]
fn activate<S: Simd>(sum: f32x16<S>, is_tanh: bool) -> f32x16<S> {
    if is_tanh {
        let (low, high) = sum.widen();
        tanh(low).narrow(tanh(high))
    } else {
        lesser(greater(sum, 0.0), MAX_ACTIVATION)
    }
}

/// Returns a dot product in four parts.
#[inline(always)]
fn dot<S: Simd>(simd: S, weights: &[Group], activations: &[[f32; GROUP]]) -> f64x4<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (weights, activations) in weights.iter().zip(activations) {
        sum = weights.load(simd).mul_add_precise(f32x16::load_array_ref(simd, activations), sum);
    }
    let (low, high) = sum.split();
    let (low, high) = (low + high).widen();
    low + high
}

kernel! {
    fn backward(
        simd,
        network: &mut Network,
        curves: Option<&mut Curves>,
        pass: &Pass<'_>,
        steps: &[f64],
        keep: f64,
    ) {
        let mut curves = curves;
        let (width, groups) = (network.width, pass.activations.len());
        let (zero, decay) = (f32x16::splat(simd, 0.0), (1.0 - keep) as f32);
        for (group, activations) in pass.activations.iter().enumerate() {
            let activations = f32x16::load_array_ref(simd, activations);
            let mut sum = zero;
            for (output, &step) in steps.iter().enumerate() {
                let weights = &mut network.output[output * groups + group];
                let step = flushed(f32x16::splat(simd, step.clamp(-MAX_STEP, MAX_STEP) as f32));
                let old = weights.load(simd);
                sum = old.mul_add_precise(step, sum);
                weights.store(activations.mul_add_precise(step, decayed(old, decay)));
            }
            let steps = flushed(if pass.is_tanh {
                sum * (-activations).mul_add_precise(activations, 1.0)
            } else {
                (activations.simd_gt(0.0) & activations.simd_lt(MAX_ACTIVATION)).select(sum, zero)
            });
            let biases = &mut network.hidden_biases[group];
            biases.store(biases.load(simd) + steps);
            let into_group = &mut network.hidden[group * width..][..width];
            for (weights, &input) in into_group.iter_mut().zip(&*pass.inputs) {
                weights.store(steps.mul_add_precise(input, decayed(weights.load(simd), decay)));
            }
            if let Some(curves) = &mut curves {
                curves.descend(group, &pass.knots, steps, keep as f32);
            }
        }
        for (bias, step) in network.output_biases.iter_mut().zip(steps) {
            *bias += step;
        }
    }
}

#[inline(always)]
fn decayed<S: Simd>(weights: f32x16<S>, decay: f32) -> f32x16<S> {
    if decay == 0.0 { weights } else { flushed(weights.mul_add_precise(-decay, weights)) }
}

/// The matrices are the hidden layer and the output layer.
impl From<(Matrix, Matrix)> for Network {
    fn from((hidden, output): (Matrix, Matrix)) -> Self {
        let (units, width) = (hidden.units(), hidden.padded_inputs());
        let groups = units.div_ceil(GROUP);
        let mut network = Self {
            hidden: vec![Group::zeroed(); groups * width],
            hidden_biases: vec![Group::zeroed(); groups],
            output: vec![Group::zeroed(); output.units() * groups],
            output_biases: (0..output.units()).map(|class| output.bias(class)).collect(),
            width,
            units,
        };
        for unit in 0..units {
            let (group, lane) = (unit / GROUP, unit % GROUP);
            network.hidden_biases[group].0[lane] = hidden.bias(unit) as f32;
            for (input, &weight) in hidden.weights(unit).iter().enumerate() {
                network.hidden[group * width + input].0[lane] = weight as f32;
            }
            for class in 0..output.units() {
                network.output[class * groups + group].0[lane] = output.weights(class)[unit] as f32;
            }
        }
        network
    }
}

impl From<Network> for (Matrix, Matrix) {
    fn from(network: Network) -> Self {
        let Network { hidden, hidden_biases, output, output_biases, units, .. } = &network;
        let (width, groups) = (network.width, hidden_biases.len());
        let mut into_units = (0..*units).flat_map(|unit| {
            let weights = hidden[unit / GROUP * width..][..width].iter();
            weights.chain([&hidden_biases[unit / GROUP]]).map(move |group| group.0[unit % GROUP])
        });
        let mut into_outputs =
            output.chunks(groups).zip(output_biases).flat_map(|(weights, &bias)| {
                weights.iter().flat_map(|group| group.0).take(*units).map(f64::from).chain([bias])
            });
        (
            Matrix::new(*units, width, || into_units.next().map_or(0.0, f64::from)),
            Matrix::new(output_biases.len(), *units, || into_outputs.next().unwrap_or(0.0)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    /// The same network in double precision, with a dense layer on the knots' tent functions.
    struct Plain {
        /// Each unit's weights for the inputs, the bias and the tents.
        hidden: Vec<Vec<f64>>,
        /// Each output's weights for the units and the bias.
        output: Vec<Vec<f64>>,
    }

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    impl Plain {
        fn step(&mut self, features: &[f64], is_tanh: bool, steps: &[f64]) -> Vec<f64> {
            let activate = |sum: f64| if is_tanh { sum.tanh() } else { sum.clamp(0.0, 6.0) };
            let units = self.hidden.iter().map(|weights| activate(dot(weights, features)));
            let units = Vec::from_iter(units.chain([1.0]));
            let scores = self.output.iter().map(|weights| dot(weights, &units)).collect();
            for ((at, weights), &unit) in self.hidden.iter_mut().enumerate().zip(&units) {
                let slope =
                    if is_tanh { 1.0 - unit * unit } else { (0.0 < unit && unit < 6.0).into() };
                let back = Vec::from_iter(self.output.iter().map(|weights| weights[at]));
                let step = slope * dot(&back, steps);
                weights.iter_mut().zip(features).for_each(|(weight, x)| *weight += step * x);
            }
            for (weights, step) in self.output.iter_mut().zip(steps) {
                weights.iter_mut().zip(&units).for_each(|(weight, x)| *weight += step * x);
            }
            scores
        }
    }

    #[test]
    fn every_shape_agrees_with_plain_backpropagation() {
        let mut rng = Rng::new(1);
        let shapes = [(1, 0, 3, 2, 1), (2, 1, 1, 2, 2), (17, 16, 16, 12, 4), (36, 35, 21, 5, 7)];
        for (is_tanh, (width, curved, units, knots, outputs)) in
            shapes.into_iter().flat_map(|shape| [(false, shape), (true, shape)])
        {
            let mut layer = |units, inputs| Matrix::new(units, inputs, || 0.3 * rng.normal());
            let (hidden, output) = (layer(units, width), layer(outputs, units));
            let rows = |matrix: &Matrix, inputs: usize, tents: usize| {
                let row = |at| {
                    [&matrix.weights(at)[..inputs], &[matrix.bias(at)], &vec![0.0; tents]].concat()
                };
                (0..matrix.units()).map(row).collect()
            };
            let mut plain = Plain {
                hidden: rows(&hidden, width, curved * knots),
                output: rows(&output, units, 0),
            };
            let mut network = Network::from((hidden, output));
            let mut curves = Curves::new((1..=curved).collect(), knots, units);
            for _ in 0..20 {
                let inputs = Vec::from_iter((0..width).map(|_| rng.normal().powi(3)));
                let tents = inputs[1..].iter().flat_map(|score| {
                    let place =
                        (1.0 + score / score.hypot(2_f64.sqrt())) / 2.0 * (knots - 1) as f64;
                    (0..knots).map(move |knot| 1.5 * (1.0 - (place - knot as f64).abs()).max(0.0))
                });
                let features = Vec::from_iter(inputs.iter().copied().chain([1.0]).chain(tents));
                let steps = Vec::from_iter((0..outputs).map(|_| 0.02 * rng.normal()));
                let mut scores = vec![0.0; outputs];
                network.pass_shape(Some(&curves), is_tanh).with_pass(|pass| {
                    network.forward(Some(&curves), &inputs, pass, &mut scores);
                    network.backward(Some(&mut curves), pass, &steps, 1.0);
                });
                for (found, expected) in scores.iter().zip(plain.step(&features, is_tanh, &steps)) {
                    assert!((found - expected).abs() < 1e-4, "{found} and {expected}");
                }
                network = <(Matrix, Matrix)>::from(network).into();
            }
        }
    }
}

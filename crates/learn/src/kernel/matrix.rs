//! A layer of linear units: a row of weights and a bias for each.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::dispatch::kernel;
use super::lanes::{LANES, Padded, Quad, Reals, WIDE, store_last, sum_each};
use super::math::sigmoid;
use super::with_scratch;

/// With this many units and inputs, it pays to look for inputs that are 0 and to skip them.
const SPARSE_UNITS: usize = 8;
const SPARSE_INPUTS: usize = 64;

/// A loss that is computed for each unit independently.
#[derive(Clone, Copy)]
pub(crate) enum Loss {
    Hinge,
    Log,
    /// The squared error of the output's sigmoid. The sigmoid is then reported as the output.
    Squared,
}

impl Loss {
    /// Returns the outputs to report, and each unit's gradient step. The target is 1 for the lane
    /// numbered `target`, if there is such a lane, and 0 for the others.
    #[inline(always)]
    fn steps<S: Simd, V: Reals<S>>(self, output: V, target: f64, rate: f64) -> (V, V) {
        let (zero, one) = (V::splat(output.token(), 0.0), V::splat(output.token(), 1.0));
        let wanted =
            V::from_fn(output.token(), |lane| lane as f64).simd_eq(target).select(one, zero);
        match self {
            Self::Hinge => {
                let sign = wanted * 2.0 - one;
                (output, sign * (sign * output).simd_lt(one).select(one, zero) * rate)
            }
            Self::Log => (output, (wanted - sigmoid(output)) * rate),
            Self::Squared => {
                let output = sigmoid(output);
                (output, (wanted - output) * rate * output * (one - output))
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Matrix {
    /// The weights of one unit after another. Each unit's are padded with zeros to whole vectors.
    weights: Vec<Quad>,
    biases: Vec<f64>,
}

impl Matrix {
    /// Draws the starting values unit by unit: the weights, then the bias.
    pub(crate) fn new(units: usize, inputs: usize, mut draw: impl FnMut() -> f64) -> Self {
        let stride = inputs.div_ceil(LANES);
        let mut weights = vec![Quad::default(); units * stride];
        let draw_unit = |unit: &mut [Quad]| {
            for input in 0..inputs {
                unit[input / LANES].0[input % LANES] = draw();
            }
            draw()
        };
        let biases = weights.chunks_exact_mut(stride).map(draw_unit).collect();
        Self { weights, biases }
    }

    pub(crate) fn units(&self) -> usize {
        self.biases.len()
    }

    /// Returns the number of inputs, rounded up to whole vectors.
    pub(super) fn padded_inputs(&self) -> usize {
        self.weights.len() / self.units() * LANES
    }

    pub(super) fn weights(&self, unit: usize) -> &[f64] {
        &cast_slice(&self.weights)[unit * self.padded_inputs()..][..self.padded_inputs()]
    }

    pub(super) fn bias(&self, unit: usize) -> f64 {
        self.biases[unit]
    }

    /// Computes `outputs = weights × inputs + biases`.
    #[inline]
    pub(crate) fn apply(&self, inputs: &[f64], outputs: &mut [f64]) {
        apply(self, inputs, outputs);
    }

    /// Multiplies the weights by `keep`, and then adds each unit's step times the inputs. The step
    /// is also added to the unit's bias.
    #[inline]
    pub(crate) fn update(&mut self, inputs: &[f64], steps: &[f64], keep: f64) {
        update(self, inputs, steps, keep);
    }

    /// Does [`apply`](Self::apply) and then a gradient step of size `rate` with
    /// [`update`](Self::update), in one pass. `goal` is the loss, and the index of the unit whose
    /// target is 1. The target of every other unit is 0.
    #[inline(always)]
    pub(crate) fn descend(
        &mut self,
        inputs: &[f64],
        outputs: &mut [f64],
        goal: (Loss, usize),
        rate: f64,
        keep: f64,
    ) {
        if self.units() >= SPARSE_UNITS && inputs.len() >= SPARSE_INPUTS && keep == 1.0 {
            return with_scratch(inputs.len() / LANES, |list| {
                descend_sparse(self, inputs, cast_slice_mut(list), outputs, goal, rate);
            });
        }
        descend(self, inputs, outputs, goal, rate, keep);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.weights) + size_of_val(&*self.biases)
    }
}

/// A row's inputs. If some vectors are `listed`, all the others but the last are 0.
#[derive(Clone, Copy)]
struct Inputs<'a, S: Simd> {
    padded: Padded<'a, S>,
    listed: Option<&'a [u64]>,
}

impl<'a, S: Simd> Inputs<'a, S> {
    #[inline(always)]
    fn all(simd: S, values: &'a [f64]) -> Self {
        Self { padded: Padded::new(simd, values, 0.0), listed: None }
    }

    /// Lists the vectors that are not 0 in `list`, which has room for all.
    #[inline(always)]
    fn nonzero(simd: S, values: &'a [f64], list: &'a mut [u64]) -> Self {
        let (padded, mut len) = (Padded::new(simd, values, 0.0), 0);
        for (at, lanes) in (0..).zip(padded.body) {
            list[len] = at;
            len += usize::from(!f64x4::load_array_ref(simd, lanes).simd_eq(0.0).all_true());
        }
        Self { padded, listed: Some(&list[..len]) }
    }

    /// Calls `visit` with the index and the values of each vector that may not be 0.
    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(usize, f64x4<S>)) {
        let Padded { body, last } = self.padded;
        for step in 0..self.listed.map_or(body.len(), <[_]>::len) {
            let at = self.listed.map_or(step, |listed| listed[step] as usize);
            visit(at, f64x4::load_array_ref(last.simd, &body[at]));
        }
        visit(body.len(), last);
    }
}

kernel! {
    fn apply(simd, matrix: &Matrix, inputs: &[f64], outputs: &mut [f64]) {
        let inputs = Inputs::all(simd, inputs);
        for (group, outputs) in outputs.chunks_mut(LANES).enumerate() {
            store_last(apply_group(matrix, group * LANES, inputs), outputs);
        }
    }
}

/// Returns the outputs of up to four units. They go together so that they share the inputs' loads
/// and hide each other's latency.
#[inline(always)]
fn apply_group<S: Simd>(matrix: &Matrix, first: usize, inputs: Inputs<'_, S>) -> f64x4<S> {
    match matrix.units() - first {
        1 => apply_units::<S, 1>(matrix, first, inputs),
        2 => apply_units::<S, 2>(matrix, first, inputs),
        3 => apply_units::<S, 3>(matrix, first, inputs),
        _ => apply_units::<S, 4>(matrix, first, inputs),
    }
}

#[inline(always)]
fn apply_units<S: Simd, const N: usize>(
    matrix: &Matrix,
    first: usize,
    inputs: Inputs<'_, S>,
) -> f64x4<S> {
    let (simd, stride) = (inputs.padded.last.simd, inputs.padded.vectors());
    let mut units: [&[Quad]; N] = [&[]; N];
    for (offset, unit) in units.iter_mut().enumerate() {
        *unit = &matrix.weights[(first + offset) * stride..][..stride];
    }
    let mut sums = [f64x4::splat(simd, 0.0); LANES];
    inputs.for_each(
        #[inline(always)]
        |at, x| {
            for (sum, unit) in sums.iter_mut().zip(units) {
                *sum = unit[at].load(simd).mul_add_precise(x, *sum);
            }
        },
    );
    sum_each(sums) + Padded::new(simd, &matrix.biases[first..first + N], 0.0).last
}

kernel! {
    fn update(simd, matrix: &mut Matrix, inputs: &[f64], steps: &[f64], keep: f64) {
        let inputs = Inputs::all(simd, inputs);
        for (group, steps) in steps.chunks(LANES).enumerate() {
            update_group(matrix, group * LANES, inputs, Padded::new(simd, steps, 0.0).last, keep);
        }
    }
}

#[inline(always)]
fn update_group<S: Simd>(
    matrix: &mut Matrix,
    first: usize,
    inputs: Inputs<'_, S>,
    steps: f64x4<S>,
    keep: f64,
) {
    match matrix.units() - first {
        1 => update_units::<S, 1>(matrix, first, inputs, steps, keep),
        2 => update_units::<S, 2>(matrix, first, inputs, steps, keep),
        3 => update_units::<S, 3>(matrix, first, inputs, steps, keep),
        _ => update_units::<S, 4>(matrix, first, inputs, steps, keep),
    }
}

#[inline(always)]
fn update_units<S: Simd, const N: usize>(
    matrix: &mut Matrix,
    first: usize,
    inputs: Inputs<'_, S>,
    steps: f64x4<S>,
    keep: f64,
) {
    let (simd, stride) = (steps.simd, inputs.padded.vectors());
    let biases = &mut matrix.biases[first..first + N];
    store_last(Padded::new(simd, biases, 0.0).last + steps, biases);
    let mut rest = &mut matrix.weights[first * stride..];
    let mut units = [(); N].map(|()| rest.split_off_mut(..stride).expect("a row for each unit"));
    inputs.for_each(
        #[inline(always)]
        |at, x| {
            for (unit, step) in units.iter_mut().zip(steps.to_array()) {
                let kept = unit[at].load(simd) * keep;
                unit[at].store(x.mul_add_precise(step, kept));
            }
        },
    );
}

kernel! {
    fn descend(
        simd,
        matrix: &mut Matrix,
        inputs: &[f64],
        outputs: &mut [f64],
        goal: (Loss, usize),
        rate: f64,
        keep: f64,
    ) {
        descend_groups(matrix, Inputs::all(simd, inputs), outputs, goal, rate, keep);
    }
}

kernel! {
    fn descend_sparse(
        simd,
        matrix: &mut Matrix,
        inputs: &[f64],
        list: &mut [u64],
        outputs: &mut [f64],
        goal: (Loss, usize),
        rate: f64,
    ) {
        descend_groups(matrix, Inputs::nonzero(simd, inputs, list), outputs, goal, rate, 1.0);
    }
}

#[inline(always)]
fn descend_groups<S: Simd>(
    matrix: &mut Matrix,
    inputs: Inputs<'_, S>,
    outputs: &mut [f64],
    goal: (Loss, usize),
    rate: f64,
    keep: f64,
) {
    for (first, outputs) in (0..).step_by(WIDE).zip(outputs.chunks_mut(WIDE)) {
        let (loss, target) = (goal.0, (goal.1 as i64 - first as i64) as f64);
        let low = apply_group(matrix, first, inputs);
        if outputs.len() <= LANES {
            let (output, steps) = loss.steps(low, target, rate);
            store_last(output, outputs);
            update_group(matrix, first, inputs, steps, keep);
            continue;
        }
        // A step mostly waits for its sigmoids, so those of eight units are computed together.
        let high = apply_group(matrix, first + LANES, inputs);
        let (output, steps) = loss.steps(low.combine(high), target, rate);
        output.split().0.store_slice(&mut outputs[..LANES]);
        store_last(output.split().1, &mut outputs[LANES..]);
        update_group(matrix, first, inputs, steps.split().0, keep);
        update_group(matrix, first + LANES, inputs, steps.split().1, keep);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipping_zeros_changes_no_bit() {
        let mut rng = crate::random::Rng::new(1);
        for (units, width) in [(8, 64), (13, 67), (24, 168)] {
            let mut sparse = Matrix::new(units, width, || 0.1 * rng.normal());
            let mut dense = sparse.clone();
            let (mut found, mut expected) = (vec![0.0; units], vec![0.0; units]);
            for _ in 0..50 {
                let inputs = (0..width).map(|_| if rng.chance(0.1) { rng.uniform() } else { 0.0 });
                let (inputs, goal) = (Vec::from_iter(inputs), (Loss::Squared, rng.below(units)));
                sparse.descend(&inputs, &mut found, goal, 0.5, 1.0);
                descend(&mut dense, &inputs, &mut expected, goal, 0.5, 1.0);
                assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn every_shape_agrees_with_plain_loops() {
        for (units, width) in (1..10).flat_map(|units| (1..10).map(move |width| (units, width))) {
            let mut next = (0..).map(f64::from);
            let mut matrix = Matrix::new(units, width, || next.next().unwrap());
            let inputs: Vec<f64> = (0..width).map(|input| input as f64 - 2.0).collect();
            let steps: Vec<f64> = (0..units).map(|unit| 3.0 - unit as f64).collect();
            matrix.update(&inputs, &steps, 0.5);
            let start = |unit: usize, input: usize| (unit * (width + 1) + input) as f64;
            let weight = |unit, input| 0.5 * start(unit, input) + steps[unit] * inputs[input];

            let mut forward = vec![0.0; units];
            matrix.apply(&inputs, &mut forward);
            for (unit, found) in forward.into_iter().enumerate() {
                let dot: f64 = (0..width).map(|input| weight(unit, input) * inputs[input]).sum();
                assert_eq!(found, dot + start(unit, width) + steps[unit]);
            }
        }
    }
}

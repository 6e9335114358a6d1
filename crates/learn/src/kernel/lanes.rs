//! Helpers that treat slices as SIMD vectors, and the few operations that need care to give the
//! same bits on every CPU.

use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x2, f64x4, f64x8};
use serde::{Deserialize, Serialize};

use super::dispatch::kernel;

/// The number of lanes in most sums. It fixes the order of the additions, so changing it would
/// change results.
pub(crate) const LANES: usize = 4;
/// The number of lanes in naive Bayes' sums, and in element-wise work.
pub(super) const WIDE: usize = 8;

/// A vector of four or eight numbers.
pub(super) trait Reals<S: Simd>: SimdFloat<S, Element = f64> {}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Reals<S> for V {}

/// Returns `a` where it is less than `b`, and `b` elsewhere. That is x86's minimum; Arm's differs
/// on NaN and on signed zeros.
#[inline(always)]
pub(super) fn lesser<S: Simd, V: SimdFloat<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// Returns `a` where it is greater than `b`, and `b` elsewhere. Like [`lesser`], it follows x86's
/// rule on every CPU.
#[inline(always)]
pub(super) fn greater<S: Simd, V: SimdFloat<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// Four values in memory, aligned so that loading them never straddles two cache lines.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Quad(pub [f64; LANES]);

impl Quad {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f64x4<S> {
        f64x4::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, vector: f64x4<S>) {
        vector.store_array(&mut self.0);
    }
}

/// The number of hidden units that one vector of single precision holds.
pub(super) const GROUP: usize = 16;

/// A value for each hidden unit of a group, in one cache line.
#[derive(Clone, Copy, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Group(pub [f32; GROUP]);

impl Group {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// Turns the values that are close to the slow subnormal numbers into 0.
#[inline(always)]
pub(super) fn flushed<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    const NEGLIGIBLE: f32 = 1e-20;
    values.abs().simd_lt(NEGLIGIBLE).select(f32x16::splat(values.simd, 0.0), values)
}

kernel! {
    /// Moves each value this share of the way to its target.
    pub(super) fn move_groups(simd, groups: &mut [Group], targets: &[Group], share: f32) {
        for (group, target) in groups.iter_mut().zip(targets) {
            let own = group.load(simd);
            group.store(flushed((target.load(simd) - own).mul_add_precise(share, own)));
        }
    }
}

/// A slice seen as whole vectors, followed by a last vector of one to four values and padding. The
/// last vector is kept apart even when it is full, so that loops need no special case.
#[derive(Clone, Copy)]
pub(super) struct Padded<'a, S: Simd> {
    pub body: &'a [[f64; LANES]],
    pub last: f64x4<S>,
}

impl<'a, S: Simd> Padded<'a, S> {
    /// Splits `values` into vectors. The slice must not be empty.
    #[inline(always)]
    pub(super) fn new(simd: S, values: &'a [f64], padding: f64) -> Self {
        let (body, last) = values.split_at((values.len() - 1) / LANES * LANES);
        Self { body: body.as_chunks().0, last: load_last(simd, last, padding) }
    }

    #[inline(always)]
    pub(super) fn vectors(&self) -> usize {
        self.body.len() + 1
    }
}

/// Runs a block of code on each vector of a [`Padded`], with its index. This is a macro because a
/// closure would not inherit the kernel's instruction set.
macro_rules! for_lanes {
    ($simd:ident, ($index:ident, $vector:ident) in $padded:expr => $body:block) => {{
        let padded = $padded;
        for ($index, lanes) in padded.body.iter().enumerate() {
            let $vector = fearless_simd::f64x4::load_array_ref($simd, lanes);
            $body
        }
        let ($index, $vector) = (padded.body.len(), padded.last);
        $body
    }};
}
pub(super) use for_lanes;

/// Replaces each vector of a slice by the value of a block of code. The slice must not be empty.
macro_rules! map_lanes {
    ($simd:ident, $vector:ident in $values:ident, $padding:expr => $body:block) => {{
        let last = $crate::kernel::lanes::Padded::new($simd, $values, $padding).last;
        let (body, rest) = $values.split_at_mut(($values.len() - 1) / LANES * LANES);
        for lanes in body.as_chunks_mut::<LANES>().0 {
            let $vector = fearless_simd::f64x4::load_array_ref($simd, lanes);
            let mapped: fearless_simd::f64x4<_> = $body;
            mapped.store_array(lanes);
        }
        let $vector = last;
        $crate::kernel::lanes::store_last($body, rest);
    }};
}
pub(super) use map_lanes;

/// Loads one to four values, and fills the other lanes with `padding`.
#[inline(always)]
pub(super) fn load_last<S: Simd>(simd: S, values: &[f64], padding: f64) -> f64x4<S> {
    let lanes = match *values {
        [a, b, c, d, ..] => return f64x4::load_array(simd, [a, b, c, d]),
        [a, b, c] => [a, b, c, padding],
        [a, b] => [a, b, padding, padding],
        _ => [values[0], padding, padding, padding],
    };
    f64x4::load_array(simd, lanes)
}

/// Writes as many lanes as fit, with no call to `memcpy`.
#[inline(always)]
pub(super) fn store_last<S: Simd>(vector: f64x4<S>, out: &mut [f64]) {
    let lanes = vector.to_array();
    match out.len() {
        1 => out.copy_from_slice(&lanes[..1]),
        2 => out.copy_from_slice(&lanes[..2]),
        3 => out.copy_from_slice(&lanes[..3]),
        _ => out.copy_from_slice(&lanes),
    }
}

/// Adds up the lanes of each of four vectors, and returns the four sums as one vector.
#[inline(always)]
pub(super) fn sum_each<S: Simd>(vectors: [f64x4<S>; LANES]) -> f64x4<S> {
    reduce_each(vectors, Add::add, Add::add)
}

/// Multiplies the lanes of each of four vectors, and returns the four products as one vector.
#[inline(always)]
pub(super) fn multiply_each<S: Simd>(vectors: [f64x4<S>; LANES]) -> f64x4<S> {
    reduce_each(vectors, Mul::mul, Mul::mul)
}

#[inline(always)]
fn reduce_each<S: Simd>(
    [a, b, c, d]: [f64x4<S>; LANES],
    halves: impl Fn(f64x2<S>, f64x2<S>) -> f64x2<S>,
    wholes: impl Fn(f64x4<S>, f64x4<S>) -> f64x4<S>,
) -> f64x4<S> {
    // Folding the halves first leaves only shuffles within a half, which are the cheap ones.
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let ac = halves(a.0, a.1).combine(halves(c.0, c.1));
    let (simd, bd) = (ac.simd, halves(b.0, b.1).combine(halves(d.0, d.1)));
    let (ac, bd) = (ac.to_array(), bd.to_array());
    let even = f64x4::load_array(simd, [ac[0], bd[0], ac[2], bd[2]]);
    wholes(even, f64x4::load_array(simd, [ac[1], bd[1], ac[3], bd[3]]))
}

/// Adds the upper four lanes to the lower four.
#[inline(always)]
pub(super) fn fold_wide<S: Simd>(vector: f64x8<S>) -> f64x4<S> {
    let (low, high) = vector.split();
    low + high
}

kernel! {
    /// Tells whether a row has a missing value. The row must not be empty.
    pub(crate) fn has_missing(simd, row: &[f64]) -> bool {
        let row = Padded::new(simd, row, 0.0);
        let mut missing = row.last.is_nan();
        for lanes in row.body {
            missing |= f64x4::load_array_ref(simd, lanes).is_nan();
        }
        missing.any_true()
    }
}

kernel! {
    /// Computes `sums += scale * values`.
    pub(crate) fn add_scaled(_simd, sums: &mut [f64], scale: f64, values: &[f64]) {
        for (sum, value) in sums.iter_mut().zip(values) {
            *sum += scale * value;
        }
    }
}

kernel! {
    /// Copies some columns of a row, and fills `out` up to whole vectors with zeros. It stores
    /// whole vectors, which the next kernel can load without waiting for them to reach the cache.
    pub(crate) fn gather(simd, row: &[f64], columns: &[u32], out: &mut [f64]) {
        gather_with(simd, row, columns, out);
    }
}

#[inline(always)]
pub(super) fn gather_with<S: Simd>(simd: S, row: &[f64], columns: &[u32], out: &mut [f64]) {
    let ((columns, last), out) = (columns.as_chunks(), out.as_chunks_mut().0);
    let value = |column: u32| row[column as usize];
    for (&[a, b, c, d], out) in columns.iter().zip(&mut *out) {
        f64x4::load_array(simd, [value(a), value(b), value(c), value(d)]).store_array(out);
    }
    if let Some(out) = out.get_mut(columns.len()) {
        let padded = |lane: usize| last.get(lane).map_or(0.0, |&column| value(column));
        f64x4::load_array(simd, [padded(0), padded(1), padded(2), 0.0]).store_array(out);
    }
}

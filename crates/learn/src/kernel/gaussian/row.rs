//! A row's values, cut into blocks of eight to match the layout of a class's statistics.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use crate::kernel::lanes::{LANES, WIDE, load_last};

/// A row as whole blocks, followed by a last block of one or two vectors that is padded with zeros.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a, S: Simd> {
    pub body: &'a [[f64; WIDE]],
    pub second_last: Option<&'a [f64; LANES]>,
    pub last: f64x4<S>,
}

impl<'a, S: Simd> Blocks<'a, S> {
    #[inline(always)]
    pub(super) fn has_missing(self) -> bool {
        let simd = self.last.simd;
        let second_last = self.second_last.map_or(self.last, |x| f64x4::load_array_ref(simd, x));
        let mut missing = second_last.combine(self.last).is_nan();
        for lanes in self.body {
            missing |= f64x8::load_array_ref(simd, lanes).is_nan();
        }
        missing.any_true()
    }

    /// Cuts a row, which must not be empty, and calls `work` on it. Narrow rows get specialised
    /// code, as in [`Shape::with`].
    #[inline(always)]
    pub(super) fn with<R>(simd: S, row: &'a [f64], work: impl FnOnce(Self) -> R) -> R {
        Shape::with(
            simd,
            row.len(),
            #[inline(always)]
            |shape| work(shape.cut(row)),
        )
    }
}

/// Where rows of one width are cut into blocks.
#[derive(Clone, Copy)]
pub(super) struct Shape<S> {
    pub simd: S,
    /// The number of vectors before the last.
    body: usize,
}

impl<S: Simd> Shape<S> {
    #[inline(always)]
    pub(super) fn of(simd: S, width: usize) -> Self {
        Self { simd, body: (width - 1) / LANES }
    }

    /// Calls `work` with the shape for `width`. A narrow row spends more time on loops and bounds
    /// checks than on arithmetic, so `work` is compiled separately for each narrow shape.
    #[inline(always)]
    pub(super) fn with<R>(simd: S, width: usize, work: impl FnOnce(Self) -> R) -> R {
        let Self { body, .. } = Self::of(simd, width);
        // The portable kernels get a single copy, because their emulated multiply-add takes a lot
        // of code.
        if const { S::f64s::LEN < LANES } {
            return work(Self { simd, body });
        }
        match body {
            0 => work(Self { simd, body: 0 }),
            1 => work(Self { simd, body: 1 }),
            2 => work(Self { simd, body: 2 }),
            3 => work(Self { simd, body: 3 }),
            _ => work(Self { simd, body }),
        }
    }

    #[inline(always)]
    pub(super) fn cut(self, row: &[f64]) -> Blocks<'_, S> {
        let (body, last) = row.split_at(self.body * LANES);
        let (body, rest) = body.as_chunks();
        Blocks { body, second_last: rest.first_chunk(), last: load_last(self.simd, last, 0.0) }
    }
}

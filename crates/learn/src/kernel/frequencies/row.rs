//! A row's nominal values, looked up once for all the classes.

use bytemuck::cast_slice_mut;
use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::LANES;
use crate::kernel::with_scratch;

/// A nominal feature: its position in a row, and its number of `values`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct NominalColumn {
    pub feature: u32,
    pub values: u32,
    /// The number of values in the nominal columns before this one.
    pub offset: u32,
}

/// A row's nominal values, padded to whole vectors with missing values.
#[derive(Clone, Copy)]
pub(crate) struct NominalRow<'a> {
    /// Each value's index among the values of all the nominal columns.
    pub(super) places: &'a [[u32; LANES]],
    /// One more than each value's number in its own column, or 0 if the value is missing.
    pub(super) spans: &'a [[f64; LANES]],
}

impl NominalRow<'_> {
    /// Looks up a row's nominal values and calls `work` with them. Anything that is not one of a
    /// column's declared values counts as missing.
    #[inline(never)]
    pub(crate) fn with<R>(
        columns: &[NominalColumn],
        row: &[f64],
        work: impl FnOnce(NominalRow<'_>) -> R,
    ) -> R {
        let len = columns.len().next_multiple_of(LANES);
        with_scratch(len + len / 2, |scratch| {
            let (spans, places) = scratch.split_at_mut(len);
            let (places, spans) = (cast_slice_mut(places), cast_slice_mut(spans));
            read_row(columns, row, places, spans);
            work(NominalRow { places, spans })
        })
    }

    /// Returns the index of each column that has a value, with the value's place.
    pub(super) fn present(self) -> impl Iterator<Item = (usize, u32)> {
        let columns = self.places.as_flattened().iter().zip(self.spans.as_flattened()).enumerate();
        columns.filter(|(_, (_, span))| **span > 0.0).map(|(column, (&place, _))| (column, place))
    }
}

kernel! {
    fn read_row(
        simd,
        columns: &[NominalColumn],
        row: &[f64],
        places: &mut [[u32; LANES]],
        spans: &mut [[f64; LANES]],
    ) {
        /// Adding 2^52 to a whole number leaves that number in the float's low bits.
        const SHIFT: f64 = (1_u64 << 52) as f64;
        let (whole, rest) = columns.as_chunks::<LANES>();
        let mut last = [NominalColumn { feature: 0, values: 0, offset: 0 }; LANES];
        last.iter_mut().zip(rest).for_each(|(padded, column)| *padded = *column);
        for (at, (places, spans)) in places.iter_mut().zip(spans).enumerate() {
            let [a, b, c, d] = whole.get(at).unwrap_or(&last);
            let cell = |column: &NominalColumn| row[column.feature as usize];
            let value = f64x4::load_array(simd, [cell(a), cell(b), cell(c), cell(d)]);
            let limit = f64x4::load_array(simd, [a, b, c, d].map(|column| column.values.into()));
            let zero = f64x4::splat(simd, 0.0);
            let is_known = value.simd_ge(zero) & value.simd_lt(limit);
            let value = is_known.select(value.floor(), zero);
            is_known.select(value + 1.0, zero).store_array(spans);
            let numbers = (value + SHIFT).to_bits().to_array();
            for (lane, column) in [a, b, c, d].into_iter().enumerate() {
                places[lane] = column.offset + numbers[lane] as u32;
            }
        }
    }
}

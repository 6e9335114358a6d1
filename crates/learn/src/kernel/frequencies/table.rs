//! One class's counts of nominal values. With many categories the table is sparse, and holds only
//! the values that the class has seen.

use bytemuck::{cast_slice, cast_slice_mut};

use super::row::NominalColumn;
use crate::kernel::lanes::LANES;
use crate::kernel::prefetch;

/// A table starts sparse if it has more than this many values per column.
const DENSE_VALUES: usize = 16;
/// The rule of [`DENSE_VALUES`] counts this many extra columns, so that a small table is always
/// dense.
const SPARE_COLUMNS: usize = 4;
/// A sparse table becomes dense once it has seen more than one in this many of the values.
const SPARSE_SHARE: usize = 16;

/// Two numbers for each of four columns: the weight of the rows that had a value, and one more than
/// the highest value.
pub(super) type Header = [[f64; LANES]; 2];

#[derive(Clone, Debug)]
pub(super) struct Table {
    /// The headers, and then any dense counts.
    numbers: Box<[f64]>,
    headers: u32,
    /// The number of values in all columns, plus a spare place for a missing value to point at.
    places: u32,
    /// Each place that has a count, with that count, in ascending order. It is empty in a dense
    /// table.
    sparse: Vec<(u32, f64)>,
}

pub(super) enum Counts<'a> {
    Dense(&'a [f64]),
    Sparse(&'a [(u32, f64)]),
}

impl Table {
    pub(super) fn new(columns: &[NominalColumn]) -> Self {
        let values = columns.last().map_or(0, |last| last.offset + last.values) as usize;
        Self::of_kind(columns, values > DENSE_VALUES * (columns.len() + SPARE_COLUMNS))
    }

    pub(super) fn of_kind(columns: &[NominalColumn], is_sparse: bool) -> Self {
        let places = columns.last().map_or(0, |last| last.offset + last.values) + 1;
        let headers = columns.len().div_ceil(LANES);
        let len = headers * 2 * LANES + if is_sparse { 0 } else { places as usize };
        Self { numbers: vec![0.0; len].into(), headers: headers as u32, places, sparse: Vec::new() }
    }

    #[inline(always)]
    fn headers_len(&self) -> usize {
        self.headers as usize * 2 * LANES
    }

    #[inline(always)]
    pub(super) fn headers(&self) -> &[Header] {
        cast_slice(&self.numbers[..self.headers_len()])
    }

    /// Returns the weight of the rows with a value in the column, and one more than the highest
    /// value.
    #[inline]
    pub(super) fn header(&self, column: usize) -> (f64, f64) {
        self.headers()[column / LANES].map(|lanes| lanes[column % LANES]).into()
    }

    /// Returns the headers and the dense counts. A sparse table's dense counts are empty.
    #[inline(always)]
    pub(super) fn parts_mut(&mut self) -> (&mut [Header], &mut [f64]) {
        let (headers, counts) = self.numbers.split_at_mut(self.headers_len());
        (cast_slice_mut(headers), counts)
    }

    #[inline(always)]
    pub(super) fn counts(&self) -> Counts<'_> {
        match &self.numbers[self.headers_len()..] {
            [] => Counts::Sparse(&self.sparse),
            counts => Counts::Dense(counts),
        }
    }

    #[inline(always)]
    pub(super) fn dense(&self) -> Option<&[f64]> {
        if let Counts::Dense(counts) = self.counts() { Some(counts) } else { None }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch(&self.numbers);
    }

    pub(super) fn count(&self, place: u32) -> f64 {
        match self.counts() {
            Counts::Dense(counts) => counts[place as usize],
            Counts::Sparse(counts) => {
                counts.binary_search_by_key(&place, |entry| entry.0).map_or(0.0, |at| counts[at].1)
            }
        }
    }

    /// Calls `visit(value, count)` in ascending order of value. Counts of 0 may be left out.
    #[inline]
    pub(super) fn for_each_count(&self, column: NominalColumn, mut visit: impl FnMut(usize, f64)) {
        let (start, end) = (column.offset, column.offset + column.values);
        match self.counts() {
            Counts::Dense(counts) => (counts[start as usize..end as usize].iter().enumerate())
                .for_each(|(value, &count)| visit(value, count)),
            Counts::Sparse(counts) => counts[counts.partition_point(|entry| entry.0 < start)..]
                .iter()
                .take_while(|entry| entry.0 < end)
                .for_each(|&(place, count)| visit((place - start) as usize, count)),
        }
    }

    /// Adds to one count of a table that was sparse when the row began. The table may become dense
    /// partway through the row.
    pub(super) fn add_sparse(&mut self, place: u32, weight: f64) {
        if let Some(count) = self.parts_mut().1.get_mut(place as usize) {
            *count += weight;
            return;
        }
        match self.sparse.binary_search_by_key(&place, |entry| entry.0) {
            Ok(at) => self.sparse[at].1 += weight,
            Err(at) => self.sparse.insert(at, (place, weight)),
        }
        if self.sparse.len() * SPARSE_SHARE > self.places as usize {
            let mut numbers = self.numbers.to_vec();
            numbers.resize(self.headers_len() + self.places as usize, 0.0);
            for (place, count) in std::mem::take(&mut self.sparse) {
                numbers[self.headers_len() + place as usize] = count;
            }
            self.numbers = numbers.into();
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.numbers) + size_of_val(&*self.sparse)
    }
}

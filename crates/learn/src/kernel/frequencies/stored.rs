//! The form in which checkpoints and pickled models hold the frequencies.
//!
//! A dense table is, for each column, its two header numbers and then its counts. A sparse one is
//! `SPARSE`, each column's header, and then each place with its count.

use super::classes::Frequencies;
use super::row::NominalColumn;
use super::table::{Counts, Table};
use crate::kernel::lanes::LANES;

/// The first number of a sparse table. A dense table cannot begin with it, since no total is
/// negative.
const SPARSE: f64 = -1.0;

pub(crate) type StoredFrequencies = Vec<Option<Vec<f64>>>;

impl Frequencies {
    pub(crate) fn stored(&self, columns: &[NominalColumn]) -> StoredFrequencies {
        self.0.iter().map(|table| table.as_ref().map(|table| store(table, columns))).collect()
    }

    /// Rebuilds the frequencies, or returns `None` if the stored numbers do not fit the columns.
    pub(crate) fn restored(stored: StoredFrequencies, columns: &[NominalColumn]) -> Option<Self> {
        let table = |numbers: Option<Vec<f64>>| match numbers {
            Some(numbers) => restore(&numbers, columns).map(Some),
            None => Some(None),
        };
        stored.into_iter().map(table).collect::<Option<_>>().map(Self)
    }
}

fn store(table: &Table, columns: &[NominalColumn]) -> Vec<f64> {
    let header = |index| <[f64; 2]>::from(table.header(index));
    match table.counts() {
        Counts::Dense(counts) => {
            let column = |(index, column): (usize, &NominalColumn)| {
                let counts = &counts[column.offset as usize..][..column.values as usize];
                header(index).into_iter().chain(counts.iter().copied())
            };
            columns.iter().enumerate().flat_map(column).collect()
        }
        Counts::Sparse(counts) => {
            let counts = counts.iter().flat_map(|&(place, count)| [place.into(), count]);
            [SPARSE].into_iter().chain((0..columns.len()).flat_map(header)).chain(counts).collect()
        }
    }
}

fn restore(mut numbers: &[f64], columns: &[NominalColumn]) -> Option<Table> {
    let is_sparse = numbers.first() == Some(&SPARSE);
    numbers = &numbers[usize::from(is_sparse)..];
    let mut table = Table::of_kind(columns, is_sparse);
    let (headers, counts) = table.parts_mut();
    for (index, column) in columns.iter().enumerate() {
        for (lanes, &number) in headers[index / LANES].iter_mut().zip(numbers.split_off(..2)?) {
            lanes[index % LANES] = number;
        }
        if !is_sparse {
            let start = column.offset as usize;
            let len = column.values as usize;
            counts.get_mut(start..start + len)?.copy_from_slice(numbers.split_off(..len)?);
        }
    }
    let (entries, []) = numbers.as_chunks() else { return None };
    for &[place, count] in entries {
        table.add_sparse(place as u32, count);
    }
    Some(table)
}

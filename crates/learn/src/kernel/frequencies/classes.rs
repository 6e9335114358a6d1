//! The frequency tables of all classes. They learn a row, and give its likelihood under each class.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::row::{NominalColumn, NominalRow};
use super::table::{Counts, Table};
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::greater;

/// A product of frequencies that falls below this is moved into a sum of logarithms, so that it
/// cannot underflow.
const LEAST_PRODUCT: f64 = 1e-200;

/// A table of counts for each class. A class takes no memory until its first row.
#[derive(Clone, Debug)]
pub(crate) struct Frequencies(pub(super) Box<[Option<Table>]>);

impl Frequencies {
    pub(crate) fn new(columns: &[NominalColumn], classes: usize) -> Self {
        Self(vec![None; if columns.is_empty() { 0 } else { classes }].into())
    }

    pub(crate) fn learn(
        &mut self,
        columns: &[NominalColumn],
        row: NominalRow<'_>,
        label: usize,
        weight: f64,
    ) {
        let table = self.0[label].get_or_insert_with(|| Table::new(columns));
        learn(table, row, weight);
        if let Counts::Sparse(_) = table.counts() {
            row.present().for_each(|(_, place)| table.add_sparse(place, weight));
        }
    }

    /// Adds the row's log likelihood to each class's score. The likelihood is the product of the
    /// row's smoothed frequencies, and `scores` starts at the class `first`.
    #[inline]
    pub(crate) fn add_log_likelihoods(
        &self,
        row: NominalRow<'_>,
        first: usize,
        scores: &mut [f64],
    ) {
        add_log_likelihoods(&self.0[first..], row, scores);
    }

    /// Returns `(class, weight, span)` for each class that has learned a row. The weight is the
    /// class's total in the column, and the span is one more than its highest value there.
    pub(crate) fn totals(&self, column: usize) -> impl Iterator<Item = (usize, f64, usize)> {
        self.tables().map(move |(class, table)| {
            let (total, span) = table.header(column);
            (class, total, span as usize)
        })
    }

    /// Calls `visit(class, value, count)` class by class. Counts of 0 may be left out.
    #[inline]
    pub(crate) fn for_each_count(
        &self,
        column: NominalColumn,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        for (class, table) in self.tables() {
            table.for_each_count(column, |value, count| visit(class, value, count));
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.0) + self.tables().map(|(_, table)| table.heap_bytes()).sum::<usize>()
    }

    fn tables(&self) -> impl Iterator<Item = (usize, &Table)> {
        self.0.iter().enumerate().filter_map(|(class, table)| Some((class, table.as_ref()?)))
    }
}

kernel! {
    /// Updates a table's headers, and its counts if they are dense. The caller updates sparse
    /// counts.
    fn learn(simd, table: &mut Table, row: NominalRow<'_>, weight: f64) {
        let (headers, counts) = table.parts_mut();
        let (weight, zero) = (f64x4::splat(simd, weight), f64x4::splat(simd, 0.0));
        let values = row.spans.iter().zip(row.places);
        for ([totals, highest], (spans, places)) in headers.iter_mut().zip(values) {
            let span = f64x4::load_array_ref(simd, spans);
            let gain = span.simd_gt(0.0).select(weight, zero);
            (f64x4::load_array_ref(simd, totals) + gain).store_array(totals);
            greater(f64x4::load_array_ref(simd, highest), span).store_array(highest);
            if !counts.is_empty() {
                for (&place, gain) in places.iter().zip(gain.to_array()) {
                    counts[place as usize] += gain;
                }
            }
        }
    }
}

kernel! {
    fn add_log_likelihoods(
        simd,
        tables: &[Option<Table>],
        row: NominalRow<'_>,
        scores: &mut [f64],
    ) {
        for (table, score) in tables.iter().zip(scores) {
            *score += match table {
                _ if *score == f64::NEG_INFINITY => continue,
                Some(table) => match product(simd, table, row) {
                    // No factor is above 1 unless a column is empty, so no partial product has
                    // underflowed.
                    product @ LEAST_PRODUCT..=1.0 => libm::log(product),
                    _ => log_likelihood(table, row),
                },
                None if row.present().next().is_none() => 0.0,
                None => f64::NEG_INFINITY,
            };
        }
    }
}

/// Multiplies the row's smoothed frequencies, in the columns' order. The result is NaN if the
/// counts are sparse.
#[inline(always)]
fn product<S: Simd>(simd: S, table: &Table, row: NominalRow<'_>) -> f64 {
    let Counts::Dense(counts) = table.counts() else { return f64::NAN };
    let mut product = 1.0;
    for (([totals, highest], spans), places) in
        table.headers().iter().zip(row.spans).zip(row.places)
    {
        let count = |lane: usize| counts[places[lane] as usize];
        let count = f64x4::load_array(simd, [count(0), count(1), count(2), count(3)]);
        let whole = f64x4::load_array_ref(simd, totals) + f64x4::load_array_ref(simd, highest);
        let is_present = f64x4::load_array_ref(simd, spans).simd_gt(0.0);
        let [a, b, c, d] =
            is_present.select((count + 1.0) / whole, f64x4::splat(simd, 1.0)).to_array();
        product = product * a * b * c * d;
    }
    product
}

/// Computes a log likelihood the slow way, which also handles sparse counts and tiny products.
fn log_likelihood(table: &Table, row: NominalRow<'_>) -> f64 {
    let (mut product, mut logarithm) = (1.0, 0.0);
    for (column, place) in row.present() {
        let (total, highest) = table.header(column);
        if highest == 0.0 {
            return f64::NEG_INFINITY;
        }
        product *= (table.count(place) + 1.0) / (total + highest);
        if product < LEAST_PRODUCT {
            (product, logarithm) = (1.0, logarithm + libm::log(product));
        }
    }
    logarithm + libm::log(product)
}

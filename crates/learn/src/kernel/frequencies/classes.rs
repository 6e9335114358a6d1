//! The frequency tables of all classes. They learn a row, and give its likelihood under each class.

use std::f64::consts::LOG2_E;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::row::{NominalColumn, NominalRow};
use super::table::{Counts, Table};
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{LANES, greater, load_last, multiply_each};
use crate::kernel::math::ln;
use crate::kernel::{prefetch, with_scratch};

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

    /// Calls `work` with two numbers for each place: the weight of the rows with that value, and
    /// that weight times the entropy of their classes in bits. It does nothing for sparse counts.
    pub(crate) fn with_entropies<R>(&self, work: impl FnOnce(&[f64], &[f64]) -> R) -> Option<R> {
        let len = self.tables().next()?.1.dense()?.len().next_multiple_of(LANES);
        with_scratch(2 * len, |scratch| {
            scratch.fill(0.0);
            let (weights, bits) = scratch.split_at_mut(len);
            for (_, table) in self.tables() {
                add_counts(table.dense()?, weights, bits);
            }
            add_totals(weights, bits);
            Some(work(weights, bits))
        })
    }

    /// Starts to load the list of tables into the CPU's cache.
    #[inline]
    pub(crate) fn prefetch_list(&self) {
        prefetch(&self.0);
    }

    /// Starts to load the tables into the CPU's cache.
    #[inline]
    pub(crate) fn prefetch_tables(&self) {
        self.tables().for_each(|(_, table)| table.prefetch());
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
        // Four classes share each logarithm.
        for (tables, scores) in tables.chunks(LANES).zip(scores.chunks_mut(LANES)) {
            let mut products = [f64x4::splat(simd, f64::NAN); LANES];
            for (lane, product) in products.iter_mut().enumerate() {
                if let (Some(Some(table)), Some(_)) = (tables.get(lane), scores.get(lane)) {
                    *product = partial_products(simd, table, row);
                }
            }
            let products = multiply_each(products);
            // No factor is above 1 unless a column is empty, so no partial product has underflowed.
            let is_usable = products.simd_ge(LEAST_PRODUCT) & products.simd_le(1.0);
            let logarithms = is_usable.select(ln(products), f64x4::splat(simd, f64::NAN)).to_array();
            for ((table, score), logarithm) in tables.iter().zip(scores).zip(logarithms) {
                *score += match table {
                    _ if !logarithm.is_nan() => logarithm,
                    _ if *score == f64::NEG_INFINITY => continue,
                    Some(table) => log_likelihood(table, row),
                    None if row.present().next().is_none() => 0.0,
                    None => f64::NEG_INFINITY,
                };
            }
        }
    }
}

/// Multiplies the row's smoothed frequencies, with every fourth column in one lane. The result is
/// NaN if the counts are sparse.
#[inline(always)]
fn partial_products<S: Simd>(simd: S, table: &Table, row: NominalRow<'_>) -> f64x4<S> {
    let Some(counts) = table.dense() else { return f64x4::splat(simd, f64::NAN) };
    let mut products = f64x4::splat(simd, 1.0);
    for (([totals, highest], spans), places) in
        table.headers().iter().zip(row.spans).zip(row.places)
    {
        let count = |lane: usize| counts[places[lane] as usize];
        let count = f64x4::load_array(simd, [count(0), count(1), count(2), count(3)]);
        let whole = f64x4::load_array_ref(simd, totals) + f64x4::load_array_ref(simd, highest);
        let is_present = f64x4::load_array_ref(simd, spans).simd_gt(0.0);
        products *= is_present.select((count + 1.0) / whole, f64x4::splat(simd, 1.0));
    }
    products
}

kernel! {
    /// Adds each count to `weights`, and takes the count times its base-2 logarithm from `bits`.
    fn add_counts(simd, counts: &[f64], weights: &mut [f64], bits: &mut [f64]) {
        let sums = weights.as_chunks_mut::<LANES>().0.iter_mut().zip(bits.as_chunks_mut().0);
        for (counts, (weights, bits)) in counts.chunks(LANES).zip(sums) {
            let count = load_last(simd, counts, 0.0);
            (f64x4::load_array_ref(simd, weights) + count).store_array(weights);
            (f64x4::load_array_ref(simd, bits) - x_log_x(count)).store_array(bits);
        }
    }
}

kernel! {
    fn add_totals(simd, weights: &[f64], bits: &mut [f64]) {
        for (weights, bits) in weights.as_chunks().0.iter().zip(bits.as_chunks_mut().0) {
            let weight = f64x4::load_array_ref(simd, weights);
            (f64x4::load_array_ref(simd, bits) + x_log_x(weight)).store_array(bits);
        }
    }
}

#[inline(always)]
fn x_log_x<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    x * LOG2_E * ln(greater(x, f64::MIN_POSITIVE))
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

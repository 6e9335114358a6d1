//! The encoded rows that a reader or a generator makes, before they are shuffled and scaled.

use std::collections::BTreeMap;

use super::fingerprint::Fingerprint;
use super::metadata::{ColumnMetadata, Form, LeftOut};
use super::read::Choice;
use super::spill::Array;
use super::times::Times;
use crate::parallel;
use crate::random::Rng;

#[derive(Debug)]
pub(super) struct Table {
    /// The feature values in row-major order.
    pub values: Array<f64>,
    pub labels: Array<u32>,
    pub columns: Vec<ColumnMetadata>,
    pub target: String,
    pub classes: Vec<String>,
    pub info: TableInfo,
}

/// What is known of a table besides its contents.
#[derive(Debug, Default)]
pub(super) struct TableInfo {
    pub form: Form,
    /// The checksum of the source's bytes, if all of them were read.
    pub sha256: Option<String>,
    /// The hash of the values, if it was taken while they were made.
    pub fingerprint: Option<Fingerprint>,
    pub left_out: Vec<LeftOut>,
    pub unlabelled_rows: usize,
    /// For each unlabelled row, the number of labelled rows before it.
    pub unlabelled_after: Option<Array<u64>>,
    pub times: Option<Times>,
    pub change_points: Vec<usize>,
    /// The length in rows of each gradual change, keyed by its change point.
    pub change_widths: BTreeMap<usize, usize>,
    pub target_choice: Choice,
    pub warnings: Vec<String>,
    /// The questions that the user must settle before a run.
    pub doubts: Vec<String>,
}

impl Table {
    /// Fills in each column's range and number of missing values.
    pub(super) fn summarise_columns(&mut self) {
        let width = self.columns.len();
        let parts = parallel::map(self.values.chunks(task_values(width)), |rows| {
            ColumnRanges::of(rows, width)
        });
        for (at, column) in self.columns.iter_mut().enumerate() {
            column.missing = parts.iter().map(|part| part.missing[at]).sum();
            let min = parts.iter().map(|part| part.min[at]).fold(f64::INFINITY, lower);
            let max = parts.iter().map(|part| part.max[at]).fold(f64::NEG_INFINITY, higher);
            if column.is_numeric() && min <= max {
                column.min = Some(min);
                column.max = Some(max);
            }
        }
    }

    /// Counts each column's missing values again, and leaves its range as it was read.
    pub(super) fn recount_missing(&mut self) {
        let missing = ColumnRanges::of(&self.values, self.columns.len()).missing;
        for (column, missing) in self.columns.iter_mut().zip(missing) {
            column.missing = missing;
        }
    }

    /// Keeps only the first so many rows.
    pub(super) fn truncate(&mut self, rows: usize) {
        self.values.truncate(rows * self.columns.len());
        self.labels.truncate(rows);
        for times in self.info.times.iter_mut().flat_map(Times::arrays_mut) {
            times.truncate(rows);
        }
    }

    pub(super) fn column(&self, at: usize) -> impl Iterator<Item = f64> + Clone {
        self.values[at..].iter().step_by(self.columns.len()).copied()
    }

    pub(super) fn class_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for &label in self.labels.iter() {
            counts[label as usize] += 1;
        }
        counts
    }

    /// Shuffles the rows in place, since they may not fit in memory twice.
    pub(super) fn shuffle(&mut self, seed: u64) {
        let values = &mut *self.values;
        let labels = &mut *self.labels;
        let width = self.columns.len();
        for (other, last) in shuffling_swaps(labels.len(), seed) {
            let (head, tail) = values.split_at_mut(last * width);
            head[other * width..][..width].swap_with_slice(&mut tail[..width]);
            labels.swap(other, last);
        }
        self.info.change_points.clear();
    }
}

/// The swaps of a Fisher-Yates shuffle, each with the earlier row first.
pub(super) fn shuffling_swaps(rows: usize, seed: u64) -> impl Iterator<Item = (usize, usize)> {
    let mut rng = Rng::new(seed);
    let swaps = (1..rows).rev().map(move |last| (rng.below(last + 1), last));
    swaps.filter(|(other, last)| other != last)
}

/// The number of values that one parallel task takes, which is a whole number of rows.
fn task_values(width: usize) -> usize {
    (1_usize << 18).div_ceil(width).max(1024) * width
}

/// Each column's range and missing count over some rows. Separate arrays let the loop vectorise.
struct ColumnRanges {
    min: Vec<f64>,
    max: Vec<f64>,
    missing: Vec<usize>,
}

impl ColumnRanges {
    fn of(rows: &[f64], width: usize) -> Self {
        let mut min = vec![f64::INFINITY; width];
        let mut max = vec![f64::NEG_INFINITY; width];
        let mut missing = vec![0; width];
        for row in rows.chunks_exact(width) {
            for (((&value, min), max), missing) in
                row.iter().zip(&mut min).zip(&mut max).zip(&mut missing)
            {
                (*min, *max) = (lower(*min, value), higher(*max, value));
                *missing += usize::from(value.is_nan());
            }
        }
        Self { min, max, missing }
    }
}

/// The smaller value. Unlike `f64::min`, this chooses between 0 and -0 alike on every CPU.
fn lower(known: f64, value: f64) -> f64 {
    if value < known { value } else { known }
}

fn higher(known: f64, value: f64) -> f64 {
    if value > known { value } else { known }
}

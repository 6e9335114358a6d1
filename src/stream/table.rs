//! The numbered rows that a reader or a generator makes, before they are shuffled and scaled.

use super::facts::{ColumnFacts, Form, LeftOut};
use super::spool::Array;
use crate::random::Rng;

#[derive(Debug)]
pub(super) struct Table {
    /// Row after row, a value for each of `columns`.
    pub values: Array<f64>,
    pub labels: Array<u32>,
    pub columns: Vec<ColumnFacts>,
    pub target: String,
    pub classes: Vec<String>,
    pub notes: Notes,
}

/// What is known of a table besides its contents.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub form: Form,
    /// Of the source's bytes, where all of them were seen.
    pub sha256: Option<String>,
    pub left_out: Vec<LeftOut>,
    pub unlabelled_rows: usize,
    pub change_points: Vec<usize>,
    pub warnings: Vec<String>,
}

impl Table {
    /// Fills in each column's range and number of gaps.
    pub(super) fn survey(&mut self) {
        let mut seen = vec![(f64::INFINITY, f64::NEG_INFINITY, 0); self.columns.len()];
        for row in self.values.chunks_exact(self.columns.len()) {
            for (&value, (min, max, gaps)) in row.iter().zip(&mut seen) {
                *min = if value < *min { value } else { *min };
                *max = if value > *max { value } else { *max };
                *gaps += usize::from(value.is_nan());
            }
        }
        for (column, (min, max, gaps)) in self.columns.iter_mut().zip(seen) {
            column.missing = gaps;
            if column.is_numeric() && min <= max {
                (column.min, column.max) = (Some(min), Some(max));
            }
        }
    }

    pub(super) fn class_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.labels.iter().for_each(|&label| counts[label as usize] += 1);
        counts
    }

    /// Fisher-Yates in place, since the rows may not fit in memory twice.
    pub(super) fn shuffle(&mut self, seed: u64) {
        let (mut rng, width) = (Rng::new(seed), self.columns.len());
        let (values, labels) = (&mut *self.values, &mut *self.labels);
        for last in (1..labels.len()).rev() {
            let other = rng.below(last + 1);
            if other != last {
                let (head, tail) = values.split_at_mut(last * width);
                head[other * width..][..width].swap_with_slice(&mut tail[..width]);
                labels.swap(other, last);
            }
        }
        self.notes.change_points.clear();
    }
}

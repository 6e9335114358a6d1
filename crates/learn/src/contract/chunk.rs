//! The calls of a learner that takes a whole chunk at a time, as a Python method may.

use std::ops::Range;

use crate::Row;

/// Under `chunk`, these calls take the place of a learner's calls for single rows.
pub trait ChunkLearner {
    /// Whether the learner predicts a chunk in one call. If not, it only learns one so.
    fn predicts_chunks(&self) -> bool;

    /// Sees a row as it arrives, before its chunk is predicted.
    fn observe_in_chunk(&mut self, row: usize, features: &[f64]);

    /// Predicts these rows of the stream, whose features and probabilities follow one another.
    fn predict_chunk(&mut self, rows: Range<usize>, features: &[f64], probabilities: &mut [f64]);

    /// Learns the one or more rows whose labels have arrived, and which have these numbers.
    fn learn_chunk(&mut self, numbers: &[usize], rows: &[Row<'_>]);
}

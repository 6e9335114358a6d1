//! Late and missing labels, as blocks.
//!
//! The order of predictions and labels is known in advance. So each row goes into a block with
//! weight 0 and without its label, to be predicted only, and is followed by the row whose label
//! arrives then. An ensemble can so take one member at a time, as it does when no label is late.

use std::ops::Range;

use super::{Learner, Signal, listen};
use crate::Block;

/// The most feature values and probabilities that are laid out at once.
const MAX_VALUES: usize = 1 << 21;

/// Buffers that last from one block to the next.
#[derive(Default)]
pub struct Interleaver {
    features: Vec<f64>,
    labels: Vec<u32>,
    weights: Vec<f64>,
    probabilities: Vec<f64>,
}

impl Interleaver {
    /// Predicts some `rows` of a stream, and after each learns the row that `arrival` names. Any
    /// `signals` gain one for each of the rows.
    pub fn step(
        &mut self,
        learner: &mut dyn Learner,
        (stream, rows): (Block<'_>, Range<usize>),
        arrival: impl Fn(usize) -> Option<usize>,
        probabilities: &mut [f64],
        mut signals: Option<&mut Vec<Signal>>,
    ) {
        let classes = probabilities.len() / rows.len();
        let piece = (MAX_VALUES / (2 * (stream.width() + classes))).max(1);
        for (first, out) in rows.step_by(piece).zip(probabilities.chunks_mut(piece * classes)) {
            let places = self.lay_out(stream, first..first + out.len() / classes, &arrival);
            let Self { features, labels, weights, probabilities } = self;
            probabilities.resize(labels.len() * classes, 0.0);
            let block = Block::new(features, stream.width(), labels).with_weights(weights);
            let mut step = |block: Block<'_>| learner.step_block(block, probabilities);
            if let Some(signals) = &mut signals {
                let heard = listen(block, step);
                signals.extend(places.iter().map(|places| heard[places.end - 1]));
            } else {
                step(block);
            }
            for (places, out) in places.iter().zip(out.chunks_exact_mut(classes)) {
                out.copy_from_slice(&probabilities[places.start * classes..][..classes]);
            }
        }
    }

    /// Returns each row's places in the block: its own, and that of any arrival.
    fn lay_out(
        &mut self,
        stream: Block<'_>,
        rows: Range<usize>,
        arrival: impl Fn(usize) -> Option<usize>,
    ) -> Vec<Range<usize>> {
        let Self { features, labels, weights, .. } = self;
        features.clear();
        labels.clear();
        weights.clear();
        let add = |row: usize| {
            let start = labels.len();
            let unlabelled = (stream.row(row).features, 0, 0.0);
            let late = arrival(row).map(|late| stream.row(late));
            let late = late.map(|late| (late.features, late.label as u32, late.weight));
            for (values, label, weight) in [unlabelled].into_iter().chain(late) {
                features.extend_from_slice(values);
                labels.push(label);
                weights.push(weight);
            }
            start..labels.len()
        };
        rows.map(add).collect()
    }
}

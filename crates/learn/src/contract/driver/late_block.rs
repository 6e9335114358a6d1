//! Late labels as a block, which has one row for each prediction and one for each label.

use super::answers::Answers;
use crate::{Block, Learner, RowEvent};

/// The most feature values and probabilities that are copied into one block.
const MAX_VALUES: usize = 1 << 21;

/// The buffers of a block. A row that is only predicted has weight 0 and no label.
#[derive(Clone, Default)]
pub(super) struct LateBlock {
    features: Vec<f64>,
    labels: Vec<u32>,
    weights: Vec<f64>,
    is_prediction: Vec<bool>,
    answers: Answers,
}

impl LateBlock {
    /// Plays the events, and appends each predicted row's answer.
    pub(super) fn run(
        &mut self,
        learner: &mut dyn Learner,
        classes: usize,
        events: &[RowEvent],
        rows: Block<'_>,
        position: impl Fn(usize) -> usize,
        answers: &mut Answers,
    ) {
        for piece in events.chunks(MAX_VALUES.div_ceil(rows.width() + classes)) {
            self.fill(piece, rows, &position);
            if self.labels.is_empty() {
                continue;
            }
            self.answers.probabilities.clear();
            self.answers.signals = answers.blank().signals;
            let block = Block::new(&self.features, rows.width(), &self.labels);
            self.answers.add_block(block.with_weights(&self.weights), classes, |block, out| {
                learner.step_block(block, out)
            });
            self.append_predictions(classes, answers);
        }
    }

    fn fill(&mut self, events: &[RowEvent], rows: Block<'_>, position: impl Fn(usize) -> usize) {
        let Self { features, labels, weights, is_prediction, .. } = self;
        features.clear();
        labels.clear();
        weights.clear();
        is_prediction.clear();
        for &event in events {
            let (RowEvent::Arrival(number) | RowEvent::Label(number)) = event else { continue };
            let row = rows.row(position(number));
            let is_labelled = event.labelled_row().is_some();
            features.extend_from_slice(row.features);
            labels.push(if is_labelled { row.label as u32 } else { 0 });
            weights.push(if is_labelled { row.weight } else { 0.0 });
            is_prediction.push(!is_labelled);
        }
    }

    /// Appends the answers for the predicted rows. A label's alarm counts for the row before it.
    fn append_predictions(&self, classes: usize, answers: &mut Answers) {
        let Self { is_prediction, answers: all, .. } = self;
        for (vote, &is_prediction) in all.probabilities.chunks(classes).zip(is_prediction) {
            if is_prediction {
                answers.probabilities.extend_from_slice(vote);
            }
        }
        if let (Some(signals), Some(heard)) = (&mut answers.signals, &all.signals) {
            for (&signal, &is_prediction) in heard.iter().zip(is_prediction) {
                match signals.last_mut() {
                    Some(last) if !is_prediction => *last = signal.max(*last),
                    _ => signals.push(signal),
                }
            }
        }
    }
}

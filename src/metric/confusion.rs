//! The confusion matrix.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ClassCounts, Predictions};
use crate::outcome::ConfusionCell;

/// The confusion matrix of a running job. Its mistakes are stored sparsely, since with thousands of
/// classes nearly all cells are empty.
#[derive(Serialize, Deserialize)]
pub(crate) struct Confusion {
    correct: Vec<u64>,
    mistakes: BTreeMap<(u32, u32), u64>,
}

impl Confusion {
    pub(crate) fn new(classes: usize) -> Self {
        Self { correct: vec![0; classes], mistakes: BTreeMap::new() }
    }

    pub(crate) fn add(&mut self, block: Predictions<'_>) {
        for (&label, &class) in block.labels.iter().zip(block.classes) {
            if label == class {
                self.correct[label as usize] += 1;
            } else {
                *self.mistakes.entry((label, class)).or_default() += 1;
            }
        }
    }

    /// The cells that are not empty, by label and then by prediction.
    pub(crate) fn cells(mut self) -> Vec<ConfusionCell> {
        let diagonal = (0..).zip(self.correct).filter(|&(_, rows)| rows > 0);
        self.mistakes.extend(diagonal.map(|(class, rows)| ((class, class), rows)));
        let cell = |((label, predicted), rows): ((u32, u32), u64)| ConfusionCell {
            label: label as usize,
            predicted: predicted as usize,
            rows,
        };
        self.mistakes.into_iter().map(cell).collect()
    }
}

/// Each class's counts, from the margins and the diagonal of a confusion matrix.
pub(crate) fn class_counts(cells: &[ConfusionCell], classes: usize) -> Vec<ClassCounts> {
    let mut counts = vec![ClassCounts::default(); classes];
    for &ConfusionCell { label, predicted, rows } in cells {
        counts[label].labels += rows;
        counts[predicted].predictions += rows;
        counts[label].correct += if label == predicted { rows } else { 0 };
    }
    counts
}

//! What a learner answers, row after row.

use crate::contract::alarm::listen;
use crate::{Block, Signal};

/// What a learner answered for consecutive rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers {
    /// The probabilities of one row after another.
    pub probabilities: Vec<f64>,
    /// The strongest alarm from each row's arrival until the next row's. It is `None` unless the
    /// caller wants alarms and the learner has a detector.
    pub signals: Option<Vec<Signal>>,
}

impl Answers {
    /// Removes every row's answer.
    pub fn clear(&mut self) {
        self.probabilities.clear();
        if let Some(signals) = &mut self.signals {
            signals.clear();
        }
    }

    /// Returns empty answers that collect alarms if these do.
    pub(crate) fn blank(&self) -> Self {
        Self { probabilities: Vec::new(), signals: self.signals.as_ref().map(|_| Vec::new()) }
    }

    /// Makes room for the probabilities of so many more rows. Returns that room, and the signals.
    pub(crate) fn grow(
        &mut self,
        rows: usize,
        classes: usize,
    ) -> (&mut [f64], Option<&mut Vec<Signal>>) {
        let filled = self.probabilities.len();
        self.probabilities.resize(filled + rows * classes, 0.0);
        (&mut self.probabilities[filled..], self.signals.as_mut())
    }

    /// Appends the answers that a learner's `step_block` gives for a block.
    pub(super) fn add_block(
        &mut self,
        block: Block<'_>,
        classes: usize,
        step_block: impl FnOnce(Block<'_>, &mut [f64]),
    ) {
        let (out, signals) = self.grow(block.len(), classes);
        match signals {
            Some(signals) => signals.extend(listen(block, |block| step_block(block, out))),
            None => step_block(block, out),
        }
    }
}

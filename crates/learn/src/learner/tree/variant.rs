//! The few methods in which the kinds of Hoeffding tree differ. [`TreeLearner`] builds the whole
//! [`Learner`] contract from them.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::contract::{Vote, vote_on_rows};
use crate::kernel::with_scratch;
use crate::{Block, Learner, Row, Signal, StateReader, StateWriter};

pub(crate) trait Variant:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    fn classes(&self) -> usize;

    fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote;

    /// Votes on a row of positive weight and learns it, in one pass.
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote;

    /// Votes on a row of any weight and learns it. The caller finishes the [`Vote`].
    #[inline]
    fn step_unfinished(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        if row.weight > 0.0 { self.advance(row, scores) } else { self.vote(row.features, scores) }
    }

    /// Does [`Learner::step_and_recheck`].
    fn step_and_recheck(&mut self, row: Row<'_>, scores: &mut [f64]) -> (Vote, bool) {
        let vote = self.step_unfinished(row, scores);
        let vote_again = |new: &mut [f64]| self.vote(row.features, new).misses(new, row.label);
        (vote, with_scratch(scores.len(), vote_again))
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        step_in_order(self, block, probabilities);
    }

    fn bytes(&self) -> usize;

    #[inline]
    fn take_alarm(&mut self) -> Option<Signal> {
        None
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(self)
    }

    /// Reads back the tree that `save` wrote. `self` is a new tree of the same spec.
    fn restored(&self, state: &mut StateReader<'_>) -> io::Result<Self> {
        state.take()
    }
}

/// Makes a [`Learner`] of a [`Variant`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "V: Variant")]
pub(crate) struct TreeLearner<V>(pub(super) V);

/// Steps through a block one row at a time, and notes each row's alarm.
pub(super) fn step_in_order(tree: &mut impl Variant, block: Block<'_>, probabilities: &mut [f64]) {
    vote_on_rows(tree.classes(), probabilities, |at, scores| {
        let vote = tree.step_unfinished(block.row(at), scores);
        block.note_alarm(at, || tree.take_alarm());
        vote
    });
}

impl<V: Variant> Learner for TreeLearner<V> {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.0.vote(features, probabilities).finish(probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            let row = Row { features, label, weight };
            with_scratch(self.0.classes(), |scores| _ = self.0.advance(row, scores));
        }
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        self.0
            .step_unfinished(Row { features, label, weight }, probabilities)
            .finish(probabilities);
    }

    fn step_and_recheck(&mut self, row: Row<'_>, scores: &mut [f64]) -> (Vote, bool) {
        self.0.step_and_recheck(row, scores)
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let probabilities = &mut probabilities[..block.len() * self.0.classes()];
        // For a single row, setting up the fast path would cost more than it saves.
        if block.len() == 1 {
            return step_in_order(&mut self.0, block, probabilities);
        }
        self.0.step_block(block, probabilities);
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.0.take_alarm()
    }

    fn model_bytes(&self) -> usize {
        self.0.bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.0.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.0 = self.0.restored(state)?;
        Ok(())
    }
}

//! Learners that are built around one other learner, their base.
//!
//! A [`Wrapper`] says only what it adds, and [`Wrapped`] passes every call on to the base.

use std::io;

use super::{
    Answers, ChunkLearner, Learner, Query, RowEvent, Schedule, ScheduleLearner, Signal,
    StateReader, StateWriter, Trace, step_rows,
};
use crate::kernel::with_scratch;
use crate::{Block, Row};

/// What a wrapper adds to its base. Each default adds nothing.
pub(crate) trait Wrapper: Clone + Send + Sync + 'static {
    /// Whether a block or a chunk can go to the base whole. That holds for a wrapper that changes
    /// no input and does nothing after learning.
    const PASSES_BLOCKS: bool = false;

    /// Whether the wrapper needs only the labels, and changes only the votes. The base then takes
    /// a whole block or schedule at its own pace, and the wrapper goes through it afterwards.
    const ONLY_CHANGES_VOTES: bool = false;

    /// Calls `work` with the features from which the base predicts a row.
    #[inline]
    fn with_input(&self, features: &[f64], work: impl FnOnce(&[f64])) {
        work(features);
    }

    /// Calls `work` with the features from which the base learns a row.
    #[inline]
    fn with_labelled_input(&self, features: &[f64], work: impl FnOnce(&[f64])) {
        self.with_input(features, work);
    }

    /// Sees the base's probabilities, and may change them. They are those of one row, or with
    /// [`PASSES_BLOCKS`](Self::PASSES_BLOCKS) of several.
    fn after_vote(&self, _probabilities: &mut [f64]) {}

    /// Sees a row that has arrived, once the base has predicted it.
    fn after_arrival(&mut self, _features: &[f64]) {}

    /// Sees a row of positive weight, once the base has learned it. If the wrapper has a
    /// [`vote_size`](Self::vote_size), `vote` is what the base predicted just before that.
    fn after_learning(&mut self, _base: &mut Box<dyn Learner>, _row: Row<'_>, _vote: &[f64]) {}

    /// Returns the number of classes, if the wrapper needs the base's vote on every row learned.
    fn vote_size(&self) -> Option<usize> {
        None
    }

    /// Answers whether the wrapper wants a row's label. The base is not asked.
    fn query(&mut self, _query: Query<'_>) -> Option<bool> {
        None
    }

    /// Hears of an event before the base does.
    fn announce(&mut self, _event: RowEvent) {}

    /// Whether the wrapper itself needs to hear of arrivals, whatever its base needs.
    fn uses_arrivals(&self) -> bool {
        false
    }

    /// Visits the learners that the wrapper holds besides its base.
    fn visit_others(&mut self, _visit: &mut dyn FnMut(&mut dyn Learner)) {}

    /// Takes the alarm of the wrapper's own detector.
    fn take_alarm(&mut self) -> Option<Signal> {
        None
    }

    /// Returns the memory that the wrapper adds to its base's.
    fn added_bytes(&self) -> usize {
        0
    }

    /// Saves the wrapper and its base.
    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        base.save(state)
    }

    /// Reads what [`save`](Self::save) wrote.
    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        base.restore(state)
    }
}

/// A base learner inside a wrapper.
#[derive(Clone)]
pub(crate) struct Wrapped<W> {
    pub base: Box<dyn Learner>,
    pub wrapper: W,
}

impl<W: Wrapper> Wrapped<W> {
    #[inline]
    fn after_learning(&mut self, row: Row<'_>, vote: &[f64]) {
        if row.weight > 0.0 {
            self.wrapper.after_learning(&mut self.base, row, vote);
        }
    }
}

impl<W: Wrapper> ScheduleLearner for Wrapped<W> {
    fn play(&mut self, schedule: Schedule<'_>, answers: &mut Answers) {
        let filled = answers.probabilities.len();
        self.base.as_schedule_learner().expect("the base plays schedules").play(schedule, answers);
        let votes = answers.probabilities[filled..].chunks_mut(schedule.classes);
        for (events, vote) in RowEvent::by_row(schedule.events).zip(votes) {
            self.wrapper.after_vote(vote);
            for number in events.iter().filter_map(|event| event.labelled_row()) {
                self.after_learning(schedule.row(number), &[]);
            }
        }
    }
}

impl<W: Wrapper> Learner for Wrapped<W> {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.wrapper.with_input(features, |input| self.base.predict(input, probabilities));
        self.wrapper.after_vote(probabilities);
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        let Self { base, wrapper } = self;
        wrapper.with_input(features, |input| base.predict_on_arrival(input, probabilities));
        wrapper.after_vote(probabilities);
        wrapper.after_arrival(features);
    }

    fn query(&mut self, query: Query<'_>) -> Option<bool> {
        self.wrapper.query(query)
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if let Some(classes) = self.wrapper.vote_size() {
            return with_scratch(classes, |vote| self.step(features, label, weight, vote));
        }
        let Self { base, wrapper } = self;
        wrapper.with_labelled_input(features, |input| base.learn(input, label, weight));
        self.after_learning(Row { features, label, weight }, &[]);
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, vote: &mut [f64]) {
        let Self { base, wrapper } = self;
        wrapper.with_labelled_input(features, |input| base.step(input, label, weight, vote));
        wrapper.after_vote(vote);
        self.after_learning(Row { features, label, weight }, vote);
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        if W::PASSES_BLOCKS {
            self.base.step_block(block, probabilities);
            self.wrapper.after_vote(probabilities);
        } else if W::ONLY_CHANGES_VOTES {
            self.base.step_block(block, probabilities);
            let classes = probabilities.len() / block.len().max(1);
            for (row, vote) in block.rows().zip(probabilities.chunks_mut(classes.max(1))) {
                self.wrapper.after_vote(vote);
                self.after_learning(row, &[]);
            }
        } else {
            step_rows(self, block, probabilities);
        }
    }

    fn announce(&mut self, event: RowEvent) {
        self.wrapper.announce(event);
        self.visit_members(&mut |member| member.announce(event));
    }

    fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        visit(&mut *self.base);
        self.wrapper.visit_others(visit);
    }

    fn uses_arrivals(&mut self) -> bool {
        self.wrapper.uses_arrivals() || self.base.uses_arrivals()
    }

    fn as_chunk_learner(&mut self) -> Option<&mut dyn ChunkLearner> {
        self.base.as_chunk_learner().filter(|_| W::PASSES_BLOCKS)
    }

    fn as_schedule_learner(&mut self) -> Option<&mut dyn ScheduleLearner> {
        let plays = W::ONLY_CHANGES_VOTES && self.base.as_schedule_learner().is_some();
        if plays { Some(self) } else { None }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.wrapper.take_alarm().max(self.base.take_alarm())
    }

    fn model_bytes(&self) -> usize {
        self.wrapper.added_bytes() + self.base.model_bytes()
    }

    fn traces(&self) -> Vec<Trace> {
        self.base.traces()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.wrapper.save(&*self.base, state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.wrapper.restore(&mut *self.base, state)
    }
}

//! The driver, which chooses the calls that suit a learner and makes them.

use std::io;
use std::ops::DerefMut;

use super::answers::Answers;
use super::budget::{Grants, LabelBudget};
use super::late_block::LateBlock;
use super::schedule::Schedule;
use crate::{Block, Learner, RowEvent, StateReader, StateWriter};

/// Which calls suit a learner. [`Registry::driver`](crate::Registry::driver) chooses them.
#[derive(Clone, Copy)]
pub(crate) struct Calls {
    /// Whether labels that come at once go to `step_block`.
    pub blocks_at_once: bool,
    /// Whether late labels go to `step_block`. Such a learner cannot ask for labels.
    pub blocks_when_late: bool,
    /// Whether the learner or any member of it needs `announce` and `predict_on_arrival`.
    pub arrivals: bool,
}

/// Takes one learner through a schedule, a part at a time.
#[derive(Clone)]
pub struct Driver<L = Box<dyn Learner>> {
    /// The learner, for the calls that are no part of a schedule.
    pub learner: L,
    classes: usize,
    calls: Calls,
    has_detector: bool,
    budget: Option<LabelBudget>,
    late_block: LateBlock,
}

impl Driver {
    pub(crate) fn new(mut learner: Box<dyn Learner>, classes: usize, calls: Calls) -> Self {
        let has_detector = learner.take_alarm().is_some();
        Self { has_detector, ..Self::lent(learner, classes, calls) }
    }
}

impl Schedule<'_> {
    /// Announces each event to a learner and makes its call, and appends the answers.
    pub(crate) fn play(self, learner: &mut dyn Learner, answers: &mut Answers) {
        let calls = Calls { blocks_at_once: false, blocks_when_late: false, arrivals: true };
        let mut driver = Driver::lent(learner, self.classes, calls);
        driver.run_as_calls(self.events, self.rows, self.position, answers);
    }
}

impl<L: DerefMut<Target = dyn Learner>> Driver<L> {
    /// Drives a learner that may be under way, and so leaves its alarm untouched.
    fn lent(learner: L, classes: usize, calls: Calls) -> Self {
        let late_block = LateBlock::default();
        Self { learner, classes, calls, has_detector: false, budget: None, late_block }
    }

    /// Makes a separate call for each prediction and each label. Python members need that: they
    /// may share state, so an ensemble must have voted before any of them gets the label.
    #[must_use]
    pub fn without_blocks(self) -> Self {
        let calls = Calls { blocks_at_once: false, blocks_when_late: false, ..self.calls };
        Self { calls, ..self }
    }

    /// Gives the learner only the labels that the budget grants, if there is one.
    #[must_use]
    pub fn with_budget(self, budget: Option<LabelBudget>) -> Self {
        Self { budget, ..self }
    }

    /// Returns what the budget has granted since the last call, if there is one.
    pub fn take_grants(&mut self) -> Option<Grants> {
        self.budget.as_mut().map(LabelBudget::take_grants)
    }

    /// Saves the learner and any budget.
    pub fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.learner.save(state)?;
        state.put(&self.budget)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.learner.restore(state)?;
        self.budget = state.take()?;
        Ok(())
    }

    /// Returns an empty [`Answers`] that collects the learner's alarms, if it has a detector.
    pub fn answers_with_alarms(&self) -> Answers {
        Answers { probabilities: Vec::new(), signals: self.has_detector.then(Vec::new) }
    }

    /// Plays the next `events` of a schedule, and appends each predicted row's answer.
    ///
    /// The events begin with a prediction, and either all or none of them are
    /// [`AtOnce`](RowEvent::AtOnce). `position` finds a row's number among `rows`, where the
    /// predicted rows are consecutive.
    pub fn run(
        &mut self,
        events: &[RowEvent],
        rows: Block<'_>,
        position: impl Fn(usize) -> usize + Sync,
        answers: &mut Answers,
    ) {
        let Self { learner, classes, calls, budget, late_block, .. } = self;
        match events.first() {
            Some(&RowEvent::AtOnce(first)) if calls.blocks_at_once => {
                let block = rows.slice(position(first)..position(first) + events.len());
                answers.add_block(block, *classes, |block, out| learner.step_block(block, out));
            }
            _ if calls.blocks_when_late => {
                let events = budget.as_mut().map_or(events, |budget| budget.at_random(events));
                late_block.run(&mut **learner, *classes, events, rows, position, answers);
            }
            _ => match learner.as_schedule_learner().filter(|_| calls.blocks_at_once) {
                Some(learner) => {
                    let events = budget.as_mut().map_or(events, |budget| budget.at_random(events));
                    let schedule =
                        Schedule { events, rows, position: &position, classes: *classes };
                    learner.play(schedule, answers);
                }
                None => self.run_as_calls(events, rows, position, answers),
            },
        }
    }

    /// Plays the events of one whole chunk as [`run`](Self::run) does, but with the learner's own
    /// calls for a chunk if it has those.
    pub fn run_chunk(
        &mut self,
        events: &[RowEvent],
        rows: Block<'_>,
        position: impl Fn(usize) -> usize + Sync,
        answers: &mut Answers,
    ) {
        let first_label = events.iter().position(|event| event.labelled_row().is_some());
        let (arrivals, labels) = events.split_at(first_label.unwrap_or(events.len()));
        match self.learner.as_chunk_learner().map(|learner| learner.predicts_chunks()) {
            None => return self.run(events, rows, position, answers),
            Some(true) => self.predict_chunk(arrivals, rows, &position, answers),
            Some(false) => self.run_as_calls(arrivals, rows, &position, answers),
        }
        let arrived = labels.iter().filter(|&&event| self.admits(event));
        let numbers = Vec::from_iter(arrived.filter_map(|event| event.labelled_row()));
        let labelled = Vec::from_iter(numbers.iter().map(|&number| rows.row(position(number))));
        if let Some(learner) = self.learner.as_chunk_learner().filter(|_| !labelled.is_empty()) {
            learner.learn_chunk(&numbers, &labelled);
        }
        if let Some(last) = answers.signals.as_mut().and_then(|signals| signals.last_mut()) {
            *last = self.learner.take_alarm().unwrap_or_default().max(*last);
        }
    }

    /// Learns rows whose predictions nobody wants.
    pub fn learn(&mut self, rows: Block<'_>) {
        if self.calls.blocks_when_late && rows.len() > 1 {
            Answers::default()
                .add_block(rows, self.classes, |block, out| self.learner.step_block(block, out));
        } else {
            for row in rows.rows() {
                self.learner.learn(row.features, row.label, row.weight);
            }
        }
    }

    fn run_as_calls(
        &mut self,
        events: &[RowEvent],
        rows: Block<'_>,
        position: impl Fn(usize) -> usize,
        answers: &mut Answers,
    ) {
        let predicted = events.iter().filter(|event| event.predicted_row().is_some()).count();
        let (probabilities, mut signals) = answers.grow(predicted, self.classes);
        let votes = probabilities.chunks_exact_mut(self.classes);
        for (events, vote) in RowEvent::by_row(events).zip(votes) {
            for &event in events {
                if !self.admits(event) {
                    continue;
                }
                self.announce(event);
                if let Some(number) = event.predicted_row() {
                    let features = rows.row(position(number)).features;
                    if self.calls.arrivals {
                        self.learner.predict_on_arrival(features, vote);
                    } else {
                        self.learner.predict(features, vote);
                    }
                    self.ask(number, features, vote);
                }
                if let Some(number) = event.labelled_row() {
                    let row = rows.row(position(number));
                    self.learner.learn(row.features, row.label, row.weight);
                }
            }
            if let Some(signals) = &mut signals {
                signals.push(self.learner.take_alarm().unwrap_or_default());
            }
        }
        self.announce(RowEvent::Unnumbered);
    }

    /// Shows the learner each row of a chunk, has it predict them all, and then asks about each.
    fn predict_chunk(
        &mut self,
        arrivals: &[RowEvent],
        rows: Block<'_>,
        position: impl Fn(usize) -> usize,
        answers: &mut Answers,
    ) {
        let mut numbers = arrivals.iter().filter_map(|event| event.predicted_row());
        let Some(first) = numbers.next() else { return };
        let chunk = rows.slice(position(first)..position(first) + 1 + numbers.count());
        let (probabilities, mut signals) = answers.grow(chunk.len(), self.classes);
        for (number, row) in (first..).zip(chunk.rows()) {
            let Some(learner) = self.learner.as_chunk_learner() else { return };
            learner.observe_in_chunk(number, row.features);
            if let Some(signals) = &mut signals {
                signals.push(self.learner.take_alarm().unwrap_or_default());
            }
        }
        if let Some(learner) = self.learner.as_chunk_learner() {
            learner.predict_chunk(first..first + chunk.len(), chunk.features(), probabilities);
        }
        for &event in arrivals {
            if let (true, RowEvent::Arrival(number)) = (self.admits(event), event) {
                let vote = &probabilities[(number - first) * self.classes..][..self.classes];
                self.ask(number, chunk.row(number - first).features, vote);
            }
        }
    }

    #[inline]
    fn announce(&mut self, event: RowEvent) {
        if self.calls.arrivals {
            self.learner.announce(event);
        }
    }

    #[inline]
    fn admits(&mut self, event: RowEvent) -> bool {
        self.budget.as_mut().is_none_or(|budget| budget.admits(event))
    }

    /// Under a budget, asks whether the learner wants the label of the row that it has predicted.
    #[inline]
    fn ask(&mut self, row: usize, features: &[f64], vote: &[f64]) {
        if let Some(budget) = &mut self.budget
            && !budget.decide(row, features, vote, |query| self.learner.query(query))
        {
            self.announce(RowEvent::NoLabel(row));
        }
    }
}

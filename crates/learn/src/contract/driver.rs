//! The one test-then-train loop, which turns a schedule of events into calls to a learner.
//!
//! It has three ways to the same bits. Rows whose labels come at once go to the learner as one
//! block. Late labels can go in a block too, in which a row that is only predicted has weight 0 and
//! no label; an ensemble then takes one member at a time. Otherwise each event is one call.

use super::alarm::listen;
use super::{Learner, RowEvent, Signal};
use crate::Block;

/// The most feature values and probabilities that are copied into one block of late labels.
const MAX_VALUES: usize = 1 << 21;

/// Which calls suit a learner. [`Registry::driver`](crate::Registry::driver) chooses them.
#[derive(Clone, Copy)]
pub(crate) struct Calls {
    /// Whether labels that come at once go to `step_block`.
    pub blocks_at_once: bool,
    /// Whether late labels go to `step_block`.
    pub blocks_when_late: bool,
    /// Whether the learner or any member of it needs `announce` and `predict_on_arrival`.
    pub arrivals: bool,
}

/// Takes one learner through a schedule, a part at a time.
#[derive(Clone)]
pub struct Driver {
    /// The learner, for the calls that are no part of a schedule.
    pub learner: Box<dyn Learner>,
    classes: usize,
    calls: Calls,
    has_detector: bool,
    late_block: LateBlock,
}

/// What a learner answered for consecutive rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers {
    /// The probabilities of one row after another.
    pub probabilities: Vec<f64>,
    /// The strongest alarm from each row's arrival until the next row's. It is `None` unless the
    /// caller wants alarms and the learner has a detector.
    pub signals: Option<Vec<Signal>>,
}

/// The buffers of a block of late labels, which has one row for each prediction and each label.
#[derive(Clone, Default)]
struct LateBlock {
    features: Vec<f64>,
    labels: Vec<u32>,
    weights: Vec<f64>,
    answers: Answers,
}

impl Answers {
    /// Removes every row's answer.
    pub fn clear(&mut self) {
        self.probabilities.clear();
        if let Some(signals) = &mut self.signals {
            signals.clear();
        }
    }

    /// Makes room for the probabilities of so many more rows. Returns that room, and the signals.
    fn grow(&mut self, rows: usize, classes: usize) -> (&mut [f64], Option<&mut Vec<Signal>>) {
        let filled = self.probabilities.len();
        self.probabilities.resize(filled + rows * classes, 0.0);
        (&mut self.probabilities[filled..], self.signals.as_mut())
    }

    /// Steps a learner through a block, and appends its answers.
    fn add_block(&mut self, learner: &mut dyn Learner, block: Block<'_>, classes: usize) {
        let (out, signals) = self.grow(block.len(), classes);
        match signals {
            Some(signals) => signals.extend(listen(block, |block| learner.step_block(block, out))),
            None => learner.step_block(block, out),
        }
    }
}

impl Driver {
    pub(crate) fn new(mut learner: Box<dyn Learner>, classes: usize, calls: Calls) -> Self {
        let has_detector = learner.take_alarm().is_some();
        Self { learner, classes, calls, has_detector, late_block: LateBlock::default() }
    }

    /// Makes a separate call for each prediction and each label. Python members need that: they
    /// may share state, so an ensemble must have voted before any of them gets the label.
    #[must_use]
    pub fn without_blocks(self) -> Self {
        let calls = Calls { blocks_at_once: false, blocks_when_late: false, ..self.calls };
        Self { calls, ..self }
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
        position: impl Fn(usize) -> usize,
        answers: &mut Answers,
    ) {
        match events.first() {
            Some(&RowEvent::AtOnce(first)) if self.calls.blocks_at_once => {
                let block = rows.slice(position(first)..position(first) + events.len());
                answers.add_block(&mut *self.learner, block, self.classes);
            }
            _ if self.calls.blocks_when_late => {
                let most = MAX_VALUES.div_ceil(rows.width() + self.classes);
                for piece in events.chunks(most) {
                    self.run_as_block(piece, rows, &position, answers);
                }
            }
            _ => self.run_as_calls(events, rows, position, answers),
        }
    }

    /// Learns rows whose predictions nobody wants.
    pub fn learn(&mut self, rows: Block<'_>) {
        if self.calls.blocks_when_late && rows.len() > 1 {
            Answers::default().add_block(&mut *self.learner, rows, self.classes);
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
        let learner = &mut *self.learner;
        let uses_arrivals = self.calls.arrivals;
        let predicted = events.iter().filter(|event| event.predicted_row().is_some()).count();
        let (probabilities, mut signals) = answers.grow(predicted, self.classes);
        let votes = probabilities.chunks_exact_mut(self.classes);
        for (events, vote) in RowEvent::by_row(events).zip(votes) {
            for &event in events {
                if uses_arrivals {
                    learner.announce(event);
                }
                if let Some(number) = event.predicted_row() {
                    let features = rows.row(position(number)).features;
                    if uses_arrivals {
                        learner.predict_on_arrival(features, vote);
                    } else {
                        learner.predict(features, vote);
                    }
                }
                if let Some(number) = event.labelled_row() {
                    let row = rows.row(position(number));
                    learner.learn(row.features, row.label, row.weight);
                }
            }
            if let Some(signals) = &mut signals {
                signals.push(learner.take_alarm().unwrap_or_default());
            }
        }
        if uses_arrivals {
            learner.announce(RowEvent::Unnumbered);
        }
    }

    fn run_as_block(
        &mut self,
        events: &[RowEvent],
        rows: Block<'_>,
        position: impl Fn(usize) -> usize,
        answers: &mut Answers,
    ) {
        let LateBlock { features, labels, weights, answers: all } = &mut self.late_block;
        features.clear();
        labels.clear();
        weights.clear();
        let mut is_prediction = Vec::with_capacity(events.len());
        for &event in events {
            let (RowEvent::Arrival(number) | RowEvent::Label(number)) = event else { continue };
            let row = rows.row(position(number));
            let is_labelled = event.labelled_row().is_some();
            features.extend_from_slice(row.features);
            labels.push(if is_labelled { row.label as u32 } else { 0 });
            weights.push(if is_labelled { row.weight } else { 0.0 });
            is_prediction.push(!is_labelled);
        }
        if labels.is_empty() {
            return;
        }
        all.probabilities.clear();
        all.signals = answers.signals.as_ref().map(|_| Vec::new());
        let block = Block::new(features, rows.width(), labels).with_weights(weights);
        all.add_block(&mut *self.learner, block, self.classes);

        for (vote, &is_prediction) in all.probabilities.chunks(self.classes).zip(&is_prediction) {
            if is_prediction {
                answers.probabilities.extend_from_slice(vote);
            }
        }
        if let (Some(signals), Some(heard)) = (&mut answers.signals, &all.signals) {
            for (&signal, &is_prediction) in heard.iter().zip(&is_prediction) {
                match signals.last_mut() {
                    Some(last) if !is_prediction => *last = signal.max(*last),
                    _ => signals.push(signal),
                }
            }
        }
    }
}

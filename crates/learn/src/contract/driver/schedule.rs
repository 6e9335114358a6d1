//! A part of a schedule with late labels, which an ensemble can play for one member at a time.

use super::{Answers, Calls, Driver};
use crate::{Block, Learner, Row, RowEvent};

/// A learner that takes late labels faster than with a call for each event. It cannot ask for
/// labels.
pub trait ScheduleLearner {
    /// Appends the answers that [`Schedule::play`] would.
    fn play(&mut self, schedule: Schedule<'_>, answers: &mut Answers);
}

/// Events that begin with an arrival, and their rows.
#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    pub(crate) events: &'a [RowEvent],
    pub(super) rows: Block<'a>,
    /// Finds a row's number among `rows`.
    pub(super) position: &'a (dyn Fn(usize) -> usize + Sync),
    pub(super) classes: usize,
}

impl<'a> Schedule<'a> {
    pub(crate) fn row(&self, number: usize) -> Row<'a> {
        self.rows.row((self.position)(number))
    }

    /// Removes the first so many events, and returns them.
    pub(crate) fn split_off(&mut self, len: usize) -> Self {
        let events;
        (events, self.events) = self.events.split_at(len);
        Self { events, ..*self }
    }

    /// Announces each event to a learner and makes its call, and appends the answers.
    pub(crate) fn play(self, learner: &mut dyn Learner, answers: &mut Answers) {
        let calls = Calls { blocks_at_once: false, blocks_when_late: false, arrivals: true };
        Driver::lent(learner, self.classes, calls).run(
            self.events,
            self.rows,
            self.position,
            answers,
        );
    }
}

//! A part of a schedule with late labels, which an ensemble can play for one member at a time.

use super::answers::Answers;
use crate::{Block, Row, RowEvent};

/// A learner that takes late labels faster than with a call for each event. It cannot ask for
/// labels.
pub trait ScheduleLearner {
    /// Appends the answers that a call for each event would give.
    fn play(&mut self, schedule: Schedule<'_>, answers: &mut Answers);
}

/// Events that begin with an arrival, and their rows.
#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    pub(crate) events: &'a [RowEvent],
    pub(super) rows: Block<'a>,
    /// Finds a row's number among `rows`.
    pub(super) position: &'a (dyn Fn(usize) -> usize + Sync),
    pub(crate) classes: usize,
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
}

//! Turns the row numbers that a part is given into the events that a run would announce.

use std::collections::BTreeSet;

use smile_bench::{Learner, RowEvent};

use super::is_same_row;

/// The most rows that wait for their labels. A method is not told that a label will never come, so
/// the oldest row is given up.
const MAX_PENDING: usize = 100_000;

/// Which rows a learner has had. A row arrives when it is predicted after all rows of lower numbers.
#[derive(Clone, Default)]
pub(super) struct Numbering {
    /// The lowest number of a row that can still arrive.
    pub next: usize,
    pub pending: BTreeSet<usize>,
    /// The event that was announced last. It stands until a call is for another, since a learner
    /// gives up what it kept for a row at the announcement after that row's label.
    event: RowEvent,
    /// The features and the vote of the latest arrival.
    features: Vec<f64>,
    vote: Vec<f64>,
}

impl Numbering {
    #[inline]
    pub(super) fn is_at_row(&self) -> bool {
        self.event != RowEvent::Unnumbered
    }

    /// Tells the learner that the calls that follow have no row.
    #[inline]
    pub(super) fn leave_row(&mut self, learner: &mut dyn Learner) {
        self.announce(learner, RowEvent::Unnumbered);
    }

    /// Predicts a row that arrives, or else one whose label has come.
    pub(super) fn predict(
        &mut self,
        learner: &mut dyn Learner,
        row: usize,
        features: &[f64],
        vote: &mut [f64],
    ) {
        if row >= self.next {
            self.arrive(learner, row, features, vote);
        } else if self.event != RowEvent::Arrival(row) {
            self.reveal(learner, row);
            learner.predict(features, vote);
        } else if is_same_row(&self.features, features) {
            vote.copy_from_slice(&self.vote);
        } else {
            learner.predict(features, vote);
        }
    }

    /// Predicts rows in order. Those that have arrived before can still be learned afterwards.
    pub(super) fn predict_all<'a>(
        &mut self,
        learner: &mut Box<dyn Learner>,
        rows: impl Iterator<Item = (usize, &'a [f64], &'a mut [f64])>,
    ) {
        // What a learner kept for a row serves only one label, so a copy predicts the earlier rows.
        let mut copy: Option<(Self, Box<dyn Learner>)> = None;
        for (row, features, vote) in rows {
            if row >= self.next || !learner.uses_arrivals() {
                self.predict(&mut **learner, row, features, vote);
                copy = None;
            } else {
                let (numbering, twin) = copy.get_or_insert_with(|| (self.clone(), learner.clone()));
                numbering.predict(&mut **twin, row, features, vote);
            }
        }
    }

    fn arrive(&mut self, learner: &mut dyn Learner, row: usize, x: &[f64], vote: &mut [f64]) {
        if self.pending.len() >= MAX_PENDING
            && let Some(oldest) = self.pending.pop_first()
        {
            self.announce(learner, RowEvent::NoLabel(oldest));
        }
        self.announce(learner, RowEvent::Arrival(row));
        learner.predict_on_arrival(x, vote);
        self.next = row + 1;
        self.pending.insert(row);
        x.clone_into(&mut self.features);
        (*vote).clone_into(&mut self.vote);
    }

    /// Tells the learner that the calls that follow are for this row's label.
    pub(super) fn reveal(&mut self, learner: &mut dyn Learner, row: usize) {
        self.pending.remove(&row);
        self.announce(learner, RowEvent::Label(row));
    }

    #[inline]
    fn announce(&mut self, learner: &mut dyn Learner, event: RowEvent) {
        if self.event != event {
            self.event = event;
            learner.announce(event);
        }
    }
}

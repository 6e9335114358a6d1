//! What a learner notes when a row arrives, and needs again when the row's label arrives.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::RowEvent;

/// A note for each row whose label is pending.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct PendingRows {
    /// Each note with its row's number, in the rising order in which rows arrive.
    notes: VecDeque<(usize, Vec<f64>)>,
    /// The event that was announced last.
    #[serde(skip)]
    pub event: RowEvent,
    /// The note for the row whose label is being learned.
    #[serde(skip)]
    pub current: Option<Vec<f64>>,
}

impl PendingRows {
    /// Takes out the note of a row that is no longer pending.
    pub(super) fn announce(&mut self, event: RowEvent) {
        self.event = event;
        self.current = None;
        match event {
            RowEvent::Label(row) => self.current = self.remove(row),
            RowEvent::NoLabel(row) => drop(self.remove(row)),
            _ => {}
        }
    }

    fn remove(&mut self, row: usize) -> Option<Vec<f64>> {
        // Most labels are for the oldest pending row, which needs no search.
        let removed = if self.notes.front()?.0 == row {
            self.notes.pop_front()
        } else {
            let at = self.notes.binary_search_by_key(&row, |(number, _)| *number).ok()?;
            self.notes.remove(at)
        };
        removed.map(|(_, note)| note)
    }

    /// Keeps a note for the row that is arriving. A row that was not announced gets none, since
    /// its label could not find it.
    pub(super) fn keep(&mut self, note: Vec<f64>) {
        match self.event {
            RowEvent::Arrival(row) => self.notes.push_back((row, note)),
            RowEvent::AtOnce(_) => self.current = Some(note),
            _ => {}
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let Some((_, note)) = self.notes.front() else { return 0 };
        self.notes.len() * (size_of::<(usize, Vec<f64>)>() + size_of_val(&**note))
    }
}

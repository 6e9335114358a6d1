//! The schedule of events that a protocol gives: when each row and each label arrives.
//!
//! It follows from the protocol, the seed and the stream's times alone. So it reveals no label, and
//! a job that resumes works it out again instead of saving it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use smile_learn::internal::RandomLabels;

use crate::RowEvent;
use crate::outcome::Lateness;
use crate::protocol::Protocol;
use crate::stream::{Dataset, NEVER};

pub(super) struct Schedule<'a> {
    protocol: Protocol,
    labelled: RandomLabels,
    clock: Clock<'a>,
    /// The rows of the whole stream, whose last chunk may be short.
    length: usize,
    /// The first row whose events have not been made.
    next: usize,
    pending: PendingLabels,
    /// The rows whose labels have arrived, and are held back until the end of the chunk.
    held: Vec<usize>,
    /// The events that have been made and not yet played.
    events: Vec<RowEvent>,
}

/// What decides when a label is due: the rows' numbers, or their times in nanoseconds.
#[derive(Clone, Copy)]
enum Clock<'a> {
    Rows { delay: i128 },
    Delayed { times: &'a [i128], delay: i128 },
    LabelTimes { times: &'a [i128], label_times: &'a [i128] },
}

impl<'a> Clock<'a> {
    fn new(protocol: Protocol, dataset: &'a Dataset) -> Self {
        let delay = (protocol.delay_seconds * 1e9).round() as i128;
        match (dataset.times().filter(|_| protocol.is_timed()), dataset.label_times()) {
            (None, _) => Self::Rows { delay: protocol.delay.into() },
            (Some(times), None) => Self::Delayed { times, delay },
            (Some(times), Some(label_times)) => Self::LabelTimes { times, label_times },
        }
    }

    /// Returns when a row's label is due, if it ever is.
    #[inline]
    fn due(self, row: usize) -> Option<i128> {
        match self {
            Self::Rows { delay } => Some(row as i128 + delay),
            Self::Delayed { times, delay } => Some(times[row] + delay),
            Self::LabelTimes { label_times, .. } => {
                Some(label_times[row]).filter(|&it| it != NEVER)
            }
        }
    }

    /// Returns the time just before the row after this one. A timed stream ends with its last row.
    #[inline]
    fn after(self, row: usize) -> Option<i128> {
        match self {
            Self::Rows { .. } => Some(row as i128),
            Self::Delayed { times, .. } | Self::LabelTimes { times, .. } => {
                times.get(row + 1).copied()
            }
        }
    }
}

/// The labels that are on their way, each as the time when it is due and its row.
#[derive(Default)]
struct PendingLabels {
    /// Under a fixed delay every label is here, where it costs far less than in a heap.
    in_order: VecDeque<(i128, usize)>,
    overtaking: BinaryHeap<Reverse<(i128, usize)>>,
}

impl PendingLabels {
    #[inline]
    fn push(&mut self, label: (i128, usize)) {
        match self.in_order.back() {
            Some(last) if label < *last => self.overtaking.push(Reverse(label)),
            _ => self.in_order.push_back(label),
        }
    }

    /// Takes out the earliest label if it is due, and returns its row.
    #[inline]
    fn pop(&mut self, now: i128) -> Option<usize> {
        // A label in the heap is earlier than the last in the queue, so the queue empties last.
        let first = *self.in_order.front()?;
        let label = match self.overtaking.peek() {
            Some(&Reverse(label)) if label < first => {
                (label.0 <= now).then(|| self.overtaking.pop())??.0
            }
            _ => (first.0 <= now).then(|| self.in_order.pop_front())??,
        };
        Some(label.1)
    }
}

impl<'a> Schedule<'a> {
    pub(super) fn new(protocol: Protocol, seed: u64, dataset: &'a Dataset) -> Self {
        Self::with_clock(protocol, seed, Clock::new(protocol, dataset), dataset.rows())
    }

    fn with_clock(protocol: Protocol, seed: u64, clock: Clock<'a>, length: usize) -> Self {
        Self {
            protocol,
            labelled: RandomLabels::new(protocol.labelled, seed),
            clock,
            length,
            next: 0,
            pending: PendingLabels::default(),
            held: Vec::new(),
            events: Vec::new(),
        }
    }

    /// Returns the events from the arrival of the first of `rows` until just before the arrival of
    /// the row after the last. No later call may begin with an earlier row.
    pub(super) fn events(&mut self, rows: Range<usize>) -> &[RowEvent] {
        if self.protocol.is_immediate() {
            self.events.clear();
            self.events.extend(rows.map(RowEvent::AtOnce));
            return &self.events;
        }
        while self.next < rows.start {
            self.events.clear();
            self.add_row();
        }
        self.events.drain(..self.position(rows.start));
        while self.next < rows.end {
            self.add_row();
        }
        &self.events[..self.position(rows.end)]
    }

    /// Returns how many of the events that have been made come before a row's arrival.
    fn position(&self, row: usize) -> usize {
        let find = || self.events.iter().position(|&event| event == RowEvent::Arrival(row));
        (row < self.next).then(find).flatten().unwrap_or(self.events.len())
    }

    fn add_row(&mut self) {
        let row = self.next;
        self.next += 1;
        self.events.push(RowEvent::Arrival(row));
        match self.clock.due(row).filter(|_| self.labelled.contains(row)) {
            Some(due) => self.pending.push((due, row)),
            None => self.events.push(RowEvent::NoLabel(row)),
        }
        if let Some(now) = self.clock.after(row) {
            self.held.extend(std::iter::from_fn(|| self.pending.pop(now)));
        }
        let chunk = self.protocol.chunk;
        if chunk == 1 || (self.next as u64).is_multiple_of(chunk) || self.next == self.length {
            self.events.extend(self.held.drain(..).map(RowEvent::Label));
        }
    }

    /// Returns by how many rows the labels are late at the least, and on average. A wait for the
    /// end of a chunk does not count.
    pub(super) fn lateness(mut self) -> Lateness {
        self.protocol.chunk = 1;
        let (mut least, mut sum, mut count) = (u64::MAX, 0, 0);
        for row in 0..self.length {
            for earlier in self.events(row..row + 1).iter().filter_map(|event| event.labelled_row())
            {
                let rows = (row - earlier) as u64;
                (least, sum, count) = (least.min(rows), sum + u128::from(rows), count + 1);
            }
        }
        Lateness { least, mean: sum.checked_div(count).map_or(least, |mean| mean as u64) }
    }
}

#[cfg(test)]
mod tests;

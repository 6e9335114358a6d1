//! The label budget, which decides on a learner's requests and withholds every other label.
//!
//! A schedule offers every row's label, so it does not depend on the learner. The budget then drops
//! the events of the labels that were not granted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::random::derive_seed;
use crate::{Query, RowEvent};

/// A random share of a stream's rows. Every method with one seed gets the same rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RandomLabels {
    share: f64,
    seed: u64,
}

impl RandomLabels {
    /// Picks this share of the rows by a run's seed.
    pub fn new(share: f64, seed: u64) -> Self {
        // No ensemble has a member at this position, so no learner shares these random numbers.
        Self { share, seed: derive_seed(seed, u64::MAX - 1) }
    }

    /// The draw depends only on the seed and the row's number, so it reveals no label.
    #[inline]
    pub fn contains(self, row: usize) -> bool {
        let draw = || (derive_seed(self.seed, row as u64) >> 11) as f64 / (1_u64 << 53) as f64;
        self.share >= 1.0 || draw() < self.share
    }
}

/// Grants a learner at most a share of the labels of the rows so far, rounded up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabelBudget {
    /// The requests of a learner that cannot ask.
    random: RandomLabels,
    /// The first row about which the learner is asked.
    asks_from: usize,
    spent: u64,
    /// The rows whose labels were granted and have not arrived yet.
    pending: BTreeSet<usize>,
    #[serde(skip)]
    recent: Grants,
}

/// What a budget made of a part of a schedule.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grants {
    /// The events that the learner got.
    pub events: Vec<RowEvent>,
    /// The number of labels that it was granted, which may arrive later or never.
    pub labels: u64,
}

impl LabelBudget {
    /// Before the row `asks_from`, every learner gets the labels of one that cannot ask.
    pub fn new(share: f64, seed: u64, asks_from: usize) -> Self {
        let random = RandomLabels::new(share, seed);
        Self { random, asks_from, spent: 0, pending: BTreeSet::new(), recent: Grants::default() }
    }

    /// Returns what was granted since the last call.
    pub fn take_grants(&mut self) -> Grants {
        std::mem::take(&mut self.recent)
    }

    /// Returns the part of `events` that a learner gets if it cannot ask.
    pub fn at_random(&mut self, events: &[RowEvent]) -> &[RowEvent] {
        let earlier = self.recent.events.len();
        for &event in events {
            match event {
                RowEvent::Arrival(row) => _ = self.decide(row, &[], &[], |_| None),
                _ => _ = self.admits(event),
            }
        }
        &self.recent.events[earlier..]
    }

    /// Asks about a row that has just been predicted, and returns whether its label is granted.
    pub(super) fn decide(
        &mut self,
        row: usize,
        features: &[f64],
        probabilities: &[f64],
        ask: impl FnOnce(Query<'_>) -> Option<bool>,
    ) -> bool {
        let budget = self.random.share;
        // A quotient is exact where a product is not: 3 / 30 is 0.1, but 0.1 × 30 is above 3.
        let is_affordable = self.spent as f64 / ((row + 1) as f64) < budget;
        let query = Query { row, features, probabilities, budget, is_affordable };
        let request = if row >= self.asks_from { ask(query) } else { None };
        let is_granted = is_affordable && request.unwrap_or_else(|| self.random.contains(row));
        self.recent.events.push(RowEvent::Arrival(row));
        if is_granted {
            self.spent += 1;
            self.recent.labels += 1;
            self.pending.insert(row);
        } else {
            self.recent.events.push(RowEvent::NoLabel(row));
        }
        is_granted
    }

    /// Returns whether the learner gets an event. It gets a label only if that was granted.
    pub(super) fn admits(&mut self, event: RowEvent) -> bool {
        let (RowEvent::Label(row) | RowEvent::NoLabel(row)) = event else { return true };
        let was_granted = self.pending.remove(&row);
        self.recent.events.extend(was_granted.then_some(event));
        was_granted
    }
}

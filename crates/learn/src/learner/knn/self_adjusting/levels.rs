//! The lengths that the short-term memory of `sam_knn` may be cut to, and how well each predicts.
//!
//! Level 0 is the whole memory, and each further level is the newest half of the one before.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::short_term::ShortTerm;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Levels {
    records: Vec<Record>,
    k: usize,
    least_rows: usize,
}

/// Says for each row of a level, after the first `k`, whether the level's earlier rows predict it.
/// An entry is not revised when the level's start moves on, so a record is an estimate.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    start: usize,
    entries: VecDeque<bool>,
    right: usize,
}

impl Record {
    fn update(&mut self, start: usize, k: usize, memory: &ShortTerm) {
        if start != self.start {
            self.start = start;
            self.right -= usize::from(self.entries.pop_front() == Some(true));
        }
        for place in start + k + self.entries.len()..memory.len() {
            let is_right = memory.is_right(start, place);
            self.entries.push_back(is_right);
            self.right += usize::from(is_right);
        }
    }

    fn recompute(&mut self, k: usize, memory: &ShortTerm) {
        self.entries.clear();
        self.right = 0;
        self.update(self.start, k, memory);
    }

    fn is_more_accurate_than(&self, other: &Self) -> bool {
        self.right * other.entries.len() > other.right * self.entries.len()
    }
}

impl Levels {
    pub(super) fn new(k: usize, least_rows: usize) -> Self {
        Self { records: Vec::new(), k, least_rows }
    }

    pub(super) fn forget(&mut self) {
        self.records.clear();
    }

    /// Takes in the memory's newest row. Returns how many of the oldest rows the caller has to cut
    /// off, so that the most accurate level is left.
    pub(super) fn best_cut(&mut self, memory: &ShortTerm) -> usize {
        if memory.len() < 2 * self.least_rows {
            return 0;
        }
        let levels = (memory.len() / self.least_rows).ilog2() as usize + 1;
        self.records.resize_with(levels, Record::default);
        for (level, record) in self.records.iter_mut().enumerate() {
            record.update(memory.len() - (memory.len() >> level), self.k, memory);
        }
        let mut best = 0;
        for level in 1..levels {
            if self.records[level].is_more_accurate_than(&self.records[0]) {
                self.records[level].recompute(self.k, memory);
                if self.records[level].is_more_accurate_than(&self.records[best]) {
                    best = level;
                }
            }
        }
        let cut = self.records[best].start;
        self.records.drain(..best);
        self.records.iter_mut().for_each(|record| record.start -= cut);
        cut
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.records.iter().map(|record| size_of::<Record>() + record.entries.len()).sum()
    }
}

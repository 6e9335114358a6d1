//! How many rows a learner gets at a time. No result depends on it.

use std::ops::Range;
use std::time::Duration;

const FIRST_ROWS: usize = 125;
/// A learner that needs less than this for a row fits in the CPU's cache, and its blocks stop at
/// [`QUICK_ROWS`]. A larger one is loaded into the cache anew for each block, so long blocks pay.
const QUICK_TIME: Duration = Duration::from_micros(1);
const QUICK_ROWS: usize = 4000;
const MAX_ROWS: usize = 32_000;
const MAX_PROBABILITIES: usize = 1 << 20;
const TIME: Range<Duration> = Duration::from_millis(400)..Duration::from_secs(1);

/// The size doubles from block to block up to a maximum, unless the learner is so slow that it
/// would keep a signal or a limit waiting.
pub struct BlockSize {
    rows: usize,
    classes: usize,
}

impl BlockSize {
    /// Starts at the smallest size, for a stream with so many classes.
    pub fn new(classes: usize) -> Self {
        Self { rows: FIRST_ROWS, classes }
    }

    /// Returns the block that begins at `row`, in a stream of this `length`.
    pub fn block(&self, row: usize, length: usize) -> Range<usize> {
        row..length.min((row / self.rows + 1) * self.rows)
    }

    /// Takes note of how long the last block took, and of the CPU time that it used on all threads.
    pub fn adapt(&mut self, took: Duration, cpu: Duration) {
        let doubled = self.rows * 2;
        let most = if cpu < QUICK_TIME * self.rows as u32 { QUICK_ROWS } else { MAX_ROWS };
        if took < TIME.start && doubled <= most && doubled * self.classes <= MAX_PROBABILITIES {
            self.rows = doubled;
        } else if took > TIME.end {
            self.rows = self.rows.div_ceil(2);
        }
    }
}

//! [ADWIN](super::adwin) specialised for errors, which are 0 or 1.
//!
//! An adaptive tree has a detector at every split, and a forest has two for each tree, so they must
//! be cheap. Here a bucket is only a count of errors, and the variance follows from the mean. The
//! answers are those of the general ADWIN, in a fraction of the time and memory.

use serde::{Deserialize, Serialize};

use super::adwin::{BUCKETS_TO_MERGE, CLOCK, has_cut};
use crate::Window;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ErrorAdwin {
    pub(super) window: Window,
    /// The errors since the last search for a cut, one bit each, with the oldest in the lowest bit.
    /// Nothing reads the buckets between searches, so these are stored all at once.
    recent: u32,
    recent_len: u32,
    /// Level `i` holds buckets of 2^i rows.
    levels: Vec<Level>,
    delta: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Level {
    /// The number of errors in each bucket, oldest first.
    errors: [u32; BUCKETS_TO_MERGE - 1],
    len: usize,
}

fn bucket(depth: usize, errors: u32) -> Window {
    Window { rows: (1_i64 << depth) as f64, sum: errors.into() }
}

impl ErrorAdwin {
    pub(super) fn new(delta: f64) -> Self {
        Self { window: Window::default(), recent: 0, recent_len: 0, levels: Vec::new(), delta }
    }

    #[inline]
    pub(super) fn error_rose(&mut self, wrong: bool) -> bool {
        let before = self.window;
        self.window.push(wrong.into());
        self.recent |= u32::from(wrong) << self.recent_len;
        self.recent_len += 1;
        self.recent_len == CLOCK && self.shrink() && self.window.mean() >= before.mean()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.levels)
    }

    /// Drops old buckets while there is a cut, and tells whether there was one.
    fn shrink(&mut self) -> bool {
        self.store_recent();
        let rows = self.window.rows;
        while self.has_cut() {
            self.drop_oldest();
        }
        self.window.rows < rows
    }

    /// Moves the recent errors into the buckets, with the same result as inserting them one at a
    /// time.
    fn store_recent(&mut self) {
        let mut arriving: [u32; CLOCK as usize] = std::array::from_fn(|bit| self.recent >> bit & 1);
        let mut arrivals = arriving.len();
        (self.recent, self.recent_len) = (0, 0);
        for depth in 0.. {
            if depth == self.levels.len() {
                self.levels.push(Level::default());
            }
            let level = &mut self.levels[depth];
            let mut queue = [0; CLOCK as usize + BUCKETS_TO_MERGE];
            queue[..BUCKETS_TO_MERGE - 1].copy_from_slice(&level.errors);
            queue[level.len..][..CLOCK as usize].copy_from_slice(&arriving);
            let len = level.len + arrivals;
            arrivals = len.saturating_sub(BUCKETS_TO_MERGE - 2) / 2;
            for (merged, [older, newer]) in
                arriving.iter_mut().zip(&queue.as_chunks().0[..arrivals])
            {
                *merged = older + newer;
            }
            level.len = len - 2 * arrivals;
            level.errors.copy_from_slice(&queue[2 * arrivals..][..BUCKETS_TO_MERGE - 1]);
            if arrivals == 0 {
                break;
            }
        }
    }

    fn has_cut(&self) -> bool {
        let buckets = self.levels.iter().enumerate().rev().flat_map(|(depth, level)| {
            level.errors[..level.len].iter().map(move |&errors| bucket(depth, errors))
        });
        let rate = self.window.mean();
        has_cut(self.window, rate * (1.0 - rate), self.delta, buckets)
    }

    fn drop_oldest(&mut self) {
        let depth = self.levels.len() - 1;
        let level = &mut self.levels[depth];
        self.window = self.window.without(bucket(depth, level.errors[0]));
        level.errors.rotate_left(1);
        level.len -= 1;
        if level.len == 0 {
            self.levels.pop();
        }
    }
}

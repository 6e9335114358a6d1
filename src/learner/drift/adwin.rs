//! ADWIN (Bifet and Gavaldà, 2007): a window that sheds its past while two parts of it differ.
//!
//! The inputs are 0 or 1, so a bucket is only a count of errors and the variance follows from the
//! mean.

use serde::{Deserialize, Serialize};

use super::Window;
use crate::Param;
use crate::spec::Signature;

/// A level that reaches this many buckets merges its two oldest into the next.
const FULL: usize = 6;
/// Inputs from one search for a cut to the next.
const CLOCK: u32 = 32;
/// Either side of a cut must hold more rows than this.
const MIN_SIDE: i64 = 6;

pub(super) fn signature() -> Signature {
    let params =
        vec![Param::fraction("delta", 0.002, "The confidence; smaller raises fewer alarms.")];
    Signature::new("adwin", "An adaptive window (Bifet and Gavaldà, 2007).", params)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adwin {
    pub(super) window: Window,
    /// Inputs since the last search, oldest in the lowest bit. Nothing reads the buckets between
    /// searches, so they are filled in one go.
    recent: u32,
    recent_len: u32,
    /// Level `i` holds buckets of 2^i rows.
    levels: Vec<Level>,
    delta: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Level {
    /// Oldest first.
    errors: [u32; FULL - 1],
    len: usize,
}

impl Adwin {
    pub(super) fn new(delta: f64) -> Self {
        Self { window: Window::default(), recent: 0, recent_len: 0, levels: Vec::new(), delta }
    }

    #[inline]
    pub(super) fn error_rose(&mut self, wrong: bool) -> bool {
        let before = self.window;
        self.window.push(wrong);
        self.recent |= u32::from(wrong) << self.recent_len;
        self.recent_len += 1;
        self.recent_len == CLOCK && self.shrink() && self.window.error_rate() >= before.error_rate()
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

    /// The same buckets as inserting one input at a time would give.
    fn store_recent(&mut self) {
        let mut arriving: [u32; CLOCK as usize] = std::array::from_fn(|bit| self.recent >> bit & 1);
        let mut arrivals = arriving.len();
        (self.recent, self.recent_len) = (0, 0);
        for depth in 0.. {
            if depth == self.levels.len() {
                self.levels.push(Level::default());
            }
            let level = &mut self.levels[depth];
            let mut queue = [0; CLOCK as usize + FULL];
            queue[..FULL - 1].copy_from_slice(&level.errors);
            queue[level.len..][..CLOCK as usize].copy_from_slice(&arriving);
            let len = level.len + arrivals;
            arrivals = len.saturating_sub(FULL - 2) / 2;
            for (merged, [older, newer]) in
                arriving.iter_mut().zip(&queue.as_chunks().0[..arrivals])
            {
                *merged = older + newer;
            }
            level.len = len - 2 * arrivals;
            level.errors.copy_from_slice(&queue[2 * arrivals..][..FULL - 1]);
            if arrivals == 0 {
                break;
            }
        }
    }

    fn has_cut(&self) -> bool {
        let Window { rows, errors } = self.window;
        if rows <= 2 * MIN_SIDE + 1 || errors == 0 || errors == rows {
            return false;
        }
        let mean = self.window.error_rate();
        let confidence = libm::log(2.0 * libm::log(rows as f64) / self.delta);
        let spread = 2.0 * mean * (1.0 - mean) * confidence;
        // m is at least 1/n0 + 1/n1 = n/(n0 n1), which rules out most cuts with no division.
        let least = spread * rows as f64;
        let mut old = Window::default();
        for (depth, level) in self.levels.iter().enumerate().rev() {
            for &bucket in &level.errors[..level.len] {
                old = Window {
                    rows: old.rows + (1 << depth),
                    errors: old.errors + i64::from(bucket),
                };
                let new = Window { rows: rows - old.rows, errors: errors - old.errors };
                let gap = (old.errors * rows - errors * old.rows) as f64;
                if gap * gap < least * (old.rows * new.rows) as f64
                    || old.rows.min(new.rows) <= MIN_SIDE
                {
                    continue;
                }
                let m = 1.0 / (old.rows - 4) as f64 + 1.0 / (new.rows - 4) as f64;
                let bound = (m * spread).sqrt() + 2.0 / 3.0 * confidence * m;
                if (old.error_rate() - new.error_rate()).abs() > bound {
                    return true;
                }
            }
        }
        false
    }

    fn drop_oldest(&mut self) {
        let depth = self.levels.len() - 1;
        let level = &mut self.levels[depth];
        self.window.rows -= 1 << depth;
        self.window.errors -= i64::from(level.errors[0]);
        level.errors.rotate_left(1);
        level.len -= 1;
        if level.len == 0 {
            self.levels.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    /// The algorithm as published, on a plain list of (rows, errors) buckets, oldest first.
    fn plain_step(buckets: &mut Vec<(f64, f64)>, wrong: bool, search: bool) {
        buckets.push((1.0, f64::from(wrong)));
        while let Some(at) = buckets.windows(FULL).position(|run| run[0].0 == run[FULL - 1].0) {
            let newer = buckets.remove(at + 1);
            buckets[at] = (2.0 * newer.0, buckets[at].1 + newer.1);
        }
        let sum = |part: &[(f64, f64)]| part.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let is_cut = |buckets: &[(f64, f64)], at: usize| {
            let ((n0, e0), (n1, e1)) = (sum(&buckets[..at]), sum(&buckets[at..]));
            let (mean, m) = ((e0 + e1) / (n0 + n1), 1.0 / (n0 - 4.0) + 1.0 / (n1 - 4.0));
            let d = (2.0 * (n0 + n1).ln() / 0.002).ln();
            let bound = (2.0 * m * mean * (1.0 - mean) * d).sqrt() + 2.0 / 3.0 * d * m;
            n0 > 6.0 && n1 > 6.0 && (e0 / n0 - e1 / n1).abs() > bound
        };
        while search && (1..buckets.len()).any(|at| is_cut(buckets, at)) {
            buckets.remove(0);
        }
    }

    #[test]
    fn the_window_is_that_of_the_plain_algorithm() {
        let (mut adwin, mut buckets, mut rng) = (Adwin::new(0.002), Vec::new(), Rng::new(1));
        for row in 1..=20_000 {
            let wrong = rng.chance([0.1, 0.3, 0.0, 0.9, 0.7][row / 1500 % 5]);
            adwin.error_rose(wrong);
            plain_step(&mut buckets, wrong, row % 32 == 0);
            assert_eq!(
                adwin.window.rows as f64,
                buckets.iter().map(|bucket| bucket.0).sum::<f64>()
            );
            assert_eq!(
                adwin.window.errors as f64,
                buckets.iter().map(|bucket| bucket.1).sum::<f64>()
            );
        }
        assert!(adwin.window.rows < 3000);
    }
}

//! ADWIN, the adaptive window (Bifet and Gavaldà, 2007).
//!
//! It keeps a window of recent values, which grows while their mean is stable. Every 32 values it
//! looks for a cut: a point where the means of the older and the newer part differ by more than
//! chance allows. It drops the oldest values until no cut is left, and reports a drift unless that
//! has lowered the mean. The window is stored as buckets whose sizes are powers of two, so its
//! memory grows only with the logarithm of its length.
//!
//! The bound assumes values of about unit size.

use serde::{Deserialize, Serialize};

use crate::contract::save_with_serde;
use crate::{Detector, Method, Param, Signal, Spec, Window};

/// When this many buckets have the same size, the two oldest of them merge.
pub(super) const BUCKETS_TO_MERGE: usize = 6;
/// The number of values from one search for a cut to the next.
pub(super) const CLOCK: u32 = 32;
/// Each side of a cut must hold more rows than this.
const MIN_SIDE: f64 = 6.0;

pub(crate) fn method() -> Method {
    let delta = Param::fraction("delta", 0.002, "The confidence; smaller raises fewer alarms.");
    Method::detector("adwin", "An adaptive window (Bifet and Gavaldà, 2007).", Adwin::new)
        .params([delta])
}

#[derive(Clone, Serialize, Deserialize)]
struct Adwin {
    /// The oldest bucket comes first, so the sizes never increase.
    buckets: Vec<Bucket>,
    whole: Bucket,
    since_search: u32,
    delta: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Bucket {
    window: Window,
    /// The sum of x(1 - x) over the values. Per row, it is how far their variance falls short of
    /// the variance of zeros and ones with the same mean.
    shortfall: f64,
}

impl Bucket {
    fn joined(self, newer: Self) -> Self {
        Self {
            window: self.window.joined(newer.window),
            shortfall: self.shortfall + newer.shortfall,
        }
    }

    fn variance(self) -> f64 {
        let mean = self.window.mean();
        (mean * (1.0 - mean) - self.shortfall / self.window.rows).max(0.0)
    }
}

impl Adwin {
    fn new(spec: &Spec) -> Self {
        let delta = spec.real("delta");
        Self { buckets: Vec::new(), whole: Bucket::default(), since_search: 0, delta }
    }

    fn insert(&mut self, value: f64) {
        let bucket = Bucket { window: Window::new(1, value), shortfall: value * (1.0 - value) };
        self.whole = self.whole.joined(bucket);
        self.buckets.push(bucket);
        let mut newest = self.buckets.len() - 1;
        while let Some(oldest) = (newest + 1).checked_sub(BUCKETS_TO_MERGE)
            && self.buckets[oldest].window.rows == self.buckets[newest].window.rows
        {
            let second = self.buckets.remove(oldest + 1);
            self.buckets[oldest] = self.buckets[oldest].joined(second);
            newest = oldest;
        }
    }

    /// Drops old buckets while there is a cut, and tells whether there was one.
    fn shrink(&mut self) -> bool {
        let buckets = self.buckets.len();
        while has_cut(
            self.whole.window,
            self.whole.variance(),
            self.delta,
            self.buckets.iter().map(|bucket| bucket.window),
        ) {
            self.buckets.remove(0);
            // The total is summed afresh, because subtracting would keep the rounding errors of the
            // dropped values.
            self.whole = self.buckets.iter().copied().fold(Bucket::default(), Bucket::joined);
        }
        self.buckets.len() < buckets
    }
}

impl Detector for Adwin {
    fn update(&mut self, value: f64) -> Signal {
        let before = self.whole.window.mean();
        self.insert(value);
        self.since_search = (self.since_search + 1) % CLOCK;
        let rose = self.since_search == 0 && self.shrink() && self.whole.window.mean() >= before;
        if rose { Signal::Drift } else { Signal::Quiet }
    }

    fn window(&self) -> Option<Window> {
        Some(self.whole.window)
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.buckets)
    }

    save_with_serde!();
}

/// Tells whether, at some boundary between the `buckets`, the means of the older and the newer
/// values differ by more than chance allows. The buckets come oldest first.
#[inline]
pub(super) fn has_cut(
    whole: Window,
    variance: f64,
    delta: f64,
    mut buckets: impl Iterator<Item = Window>,
) -> bool {
    if whole.rows <= 2.0 * MIN_SIDE + 1.0 || variance == 0.0 {
        return false;
    }
    let confidence = libm::log(2.0 * libm::log(whole.rows) / delta);
    let spread = 2.0 * variance * confidence;
    // With n0 and n1 rows on the two sides, the `m` below is at least 1/n0 + 1/n1 = n/(n0 n1). This
    // lower bound rules out most cuts with no division.
    let least = spread * whole.rows;
    let mut old = Window::default();
    buckets.any(|bucket| {
        old = old.joined(bucket);
        let new = whole.without(old);
        let difference = old.sum * whole.rows - whole.sum * old.rows;
        if difference * difference < least * (old.rows * new.rows)
            || old.rows.min(new.rows) <= MIN_SIDE
        {
            return false;
        }
        let m = 1.0 / (old.rows - 4.0) + 1.0 / (new.rows - 4.0);
        (old.mean() - new.mean()).abs() > (m * spread).sqrt() + 2.0 / 3.0 * confidence * m
    })
}

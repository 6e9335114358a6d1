//! How the alarms of a block's rows reach the harness, from members on any thread.

use std::sync::atomic::{AtomicU8, Ordering};

use super::Signal;
use crate::Block;

impl Block<'_> {
    /// Records the signal that `take` gives for the row just learned, if the block collects alarms.
    /// The strongest signal stays, so the members' order does not matter.
    #[inline]
    pub(crate) fn note_alarm(&self, row: usize, take: impl FnOnce() -> Option<Signal>) {
        if let Some(alarms) = self.alarms()
            && let Some(signal @ (Signal::Warning | Signal::Drift)) = take()
        {
            alarms[row].fetch_max(signal as u8, Ordering::Relaxed);
        }
    }
}

/// Calls `step` with the block, and returns the signal that was noted for each row.
pub(crate) fn listen(block: Block<'_>, step: impl FnOnce(Block<'_>)) -> Vec<Signal> {
    let alarms = Vec::from_iter((0..block.len()).map(|_| AtomicU8::new(Signal::Quiet as u8)));
    step(block.with_alarms(Some(&alarms)));
    let signals = [Signal::Quiet, Signal::Warning, Signal::Drift];
    alarms.into_iter().map(|noted| signals[usize::from(noted.into_inner())]).collect()
}

//! The part that most detectors share: they count the values since their last start, and start
//! again after a drift.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::contract::save_with_serde;
use crate::{Detector, Signal, Window};

/// A detector's statistical test. It lives from one restart to the next.
pub(super) trait DriftTest:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Takes the next value and returns the signal. `window` holds the values since the last
    /// restart, including this one.
    fn update(&mut self, value: f64, window: Window) -> Signal;

    /// Tells whether the values have fallen so far that the test should restart, with no alarm.
    fn has_fallen(&self, _window: Window) -> bool {
        false
    }

    fn heap_bytes(&self) -> usize {
        0
    }
}

/// Makes a [`Detector`] of a [`DriftTest`].
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "T: DriftTest")]
pub(super) struct Restarting<T> {
    /// The test as it was before its first value.
    initial: T,
    test: T,
    window: Window,
    /// A restart waits for the next value, so that an ensemble can still read the error rate that
    /// raised the alarm.
    must_restart: bool,
}

impl<T: DriftTest> Restarting<T> {
    pub(super) fn new(test: T) -> Self {
        Self { initial: test.clone(), test, window: Window::default(), must_restart: false }
    }
}

impl<T: DriftTest> Detector for Restarting<T> {
    fn update(&mut self, value: f64) -> Signal {
        if self.must_restart {
            self.test = self.initial.clone();
            self.window = Window::default();
        }
        self.window.push(value);
        let signal = self.test.update(value, self.window);
        self.must_restart = signal == Signal::Drift || self.test.has_fallen(self.window);
        signal
    }

    fn window(&self) -> Option<Window> {
        Some(self.window)
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.test.heap_bytes()
    }

    save_with_serde!();
}

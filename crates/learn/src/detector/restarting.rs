//! What most detectors share: they count the values since their start, and begin again after a
//! drift.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::contract::save_with_serde;
use crate::{Detector, Signal, Window};

/// A detector's test, from one start to the next.
pub(super) trait DriftTest:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// `window` has the values since the start, this one included.
    fn update(&mut self, value: f64, window: Window) -> Signal;

    /// Whether the values have fallen so far that the test starts afresh, with no alarm.
    fn has_fallen(&self, _window: Window) -> bool {
        false
    }

    fn heap_bytes(&self) -> usize {
        0
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "T: DriftTest")]
pub(super) struct Restarting<T> {
    initial: T,
    test: T,
    window: Window,
    /// The new start waits for the next value, so that an ensemble can still read the error rate
    /// that raised the alarm.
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

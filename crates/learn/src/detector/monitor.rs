//! The adapter through which the built-in methods run a detector on a learner's mistakes.

use std::io;

use super::error_adwin::ErrorAdwin;
use crate::{Detector, Setup, Signal, StateReader, StateWriter, Window};

/// A detector of a learner's mistakes. It cannot be serialised with serde, because it may hold a
/// user's detector. So its owner skips the field, and calls [`save`](Self::save) and
/// [`restored`](Self::restored) instead.
#[derive(Clone, Default)]
// An explicit tag is cheaper to test than one that the compiler packs into a field.
#[repr(u8)]
pub(crate) enum ErrorMonitor {
    #[default]
    None,
    /// ADWIN is the default nearly everywhere and runs on hot paths, so it is held inline.
    Adwin(ErrorAdwin),
    Other {
        detector: Box<dyn Detector>,
        since_drift: Window,
    },
}

impl ErrorMonitor {
    /// Builds a monitor with the detector that the method's parameter `name` specifies.
    pub(crate) fn new(setup: &Setup<'_>, name: &str) -> Self {
        let spec = setup.spec.nested(name);
        match (spec.name(), setup.factory.is_builtin_detector(spec)) {
            ("none", true) => Self::None,
            ("adwin", true) => Self::Adwin(ErrorAdwin::new(spec.real("delta"))),
            _ => Self::Other { detector: setup.detector(name), since_drift: Window::default() },
        }
    }

    pub(crate) fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    #[inline]
    pub(crate) fn update(&mut self, wrong: bool) -> Signal {
        match self {
            Self::None => Signal::Quiet,
            Self::Adwin(adwin) => Signal::of(adwin.error_rose(wrong), false),
            Self::Other { detector, since_drift } => {
                since_drift.push(wrong.into());
                let signal = detector.update(wrong.into());
                if signal == Signal::Drift {
                    *since_drift = Window::default();
                }
                signal
            }
        }
    }

    /// Takes one outcome, and tells whether the detector reports a drift.
    #[inline]
    pub(crate) fn error_rose(&mut self, wrong: bool) -> bool {
        self.update(wrong) == Signal::Drift
    }

    /// Implements [`Learner::take_alarm`](crate::Learner::take_alarm) for this monitor's owner. It
    /// returns the owner's `alarm` and resets it to quiet, or returns `None` if there is no
    /// detector.
    #[inline]
    pub(crate) fn take(&self, alarm: &mut Signal) -> Option<Signal> {
        (!self.is_none()).then(|| std::mem::take(alarm))
    }

    /// Returns the recent outcomes that the detector attributes to the present concept.
    #[inline]
    pub(crate) fn window(&self) -> Window {
        match self {
            Self::None => Window::default(),
            Self::Adwin(adwin) => adwin.window,
            Self::Other { detector, since_drift } => detector.window().unwrap_or(*since_drift),
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Adwin(adwin) => adwin.heap_bytes(),
            Self::Other { detector, .. } => detector.model_bytes(),
        }
    }

    pub(crate) fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Adwin(adwin) => state.put(adwin),
            Self::Other { detector, since_drift } => {
                state.put(since_drift)?;
                detector.save(state)
            }
        }
    }

    /// Returns a copy of this new monitor, with the state that a monitor of the same spec saved.
    pub(crate) fn restored(&self, state: &mut StateReader<'_>) -> io::Result<Self> {
        Ok(match self.clone() {
            Self::None => Self::None,
            Self::Adwin(_) => Self::Adwin(state.take()?),
            Self::Other { mut detector, .. } => {
                let since_drift = state.take()?;
                detector.restore(state)?;
                Self::Other { detector, since_drift }
            }
        })
    }
}

//! What every drift detector promises.

use std::io;

use dyn_clone::DynClone;
use serde::{Deserialize, Serialize};

use super::{StateReader, StateWriter};

/// A detector's answer to one value. A stronger signal is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Signal {
    /// Nothing has changed.
    #[default]
    Quiet,
    /// A change may have begun. Of the built-in methods, only `reset` acts on it.
    Warning,
    /// The values have changed.
    Drift,
}

impl Signal {
    #[inline]
    pub(crate) fn of(is_drift: bool, is_warning: bool) -> Self {
        match (is_drift, is_warning) {
            (true, _) => Self::Drift,
            (false, true) => Self::Warning,
            (false, false) => Self::Quiet,
        }
    }
}

/// Watches a series of numbers for a change. Derive `Clone`, and write [`update`](Self::update);
/// the rest is optional.
///
/// The built-in methods feed a detector 1 for a mistake and 0 for a right prediction.
///
/// ```
/// use smile_learn::{Detector, Method, Registry, Schema, Signal};
///
/// /// Reports three large values in a row.
/// #[derive(Clone)]
/// struct Streak(u32);
///
/// impl Detector for Streak {
///     fn update(&mut self, value: f64) -> Signal {
///         self.0 = if value > 0.5 { self.0 % 3 + 1 } else { 0 };
///         [Signal::Quiet, Signal::Quiet, Signal::Warning, Signal::Drift][self.0 as usize]
///     }
/// }
///
/// let mut registry = Registry::builtin();
/// registry.register(Method::detector("streak", "Three large values in a row.", |_| Streak(0)));
/// let mut streak = registry.detector("streak")?;
/// let signals = [0.9, 0.7, 0.8].map(|value| streak.update(value));
/// assert_eq!(signals, [Signal::Quiet, Signal::Warning, Signal::Drift]);
///
/// let tree = registry.learner("hat(detector=streak)", &Schema::numeric(4, 2), 1)?;
/// # Ok::<(), smile_learn::SpecError>(())
/// ```
pub trait Detector: DynClone + Send + Sync + 'static {
    /// Takes the next value, which is finite. After a drift, the detector starts afresh by itself.
    fn update(&mut self, value: f64) -> Signal;

    /// The latest values that the detector takes to be of the present concept. `None` stands for
    /// all those since its last drift.
    fn window(&self) -> Option<Window> {
        None
    }

    /// The memory that the detector holds. The default leaves out whatever is on the heap.
    fn model_bytes(&self) -> usize {
        size_of_val(self)
    }

    /// Writes the state for a checkpoint. The default is [`io::ErrorKind::Unsupported`], and then
    /// an interrupted job starts again from its first row.
    fn save(&self, _state: &mut StateWriter<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Reads what [`save`](Self::save) wrote, into a new detector of the same spec.
    fn restore(&mut self, _state: &mut StateReader<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

dyn_clone::clone_trait_object!(Detector);

/// The length and the mean of a run of values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub(crate) rows: f64,
    pub(crate) sum: f64,
}

impl Window {
    /// A window of `rows` values that add up to `sum`.
    pub fn new(rows: usize, sum: f64) -> Self {
        Self { rows: rows as f64, sum }
    }

    /// Adds a value.
    #[inline]
    pub fn push(&mut self, value: f64) {
        self.rows += 1.0;
        self.sum += value;
    }

    /// The number of values.
    pub fn rows(self) -> usize {
        self.rows as usize
    }

    /// The mean of the values, or 0 while the window is empty.
    #[inline]
    pub fn mean(self) -> f64 {
        self.sum / if self.rows > 0.0 { self.rows } else { 1.0 }
    }

    /// Returns what is left after an older part of the window is taken away.
    #[inline]
    pub(crate) fn without(self, older: Self) -> Self {
        Self { rows: self.rows - older.rows, sum: self.sum - older.sum }
    }

    #[inline]
    pub(crate) fn joined(self, newer: Self) -> Self {
        Self { rows: self.rows + newer.rows, sum: self.sum + newer.sum }
    }
}

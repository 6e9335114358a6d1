//! The one interface behind which a method's predictions are made, in this process or in another.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Protocol;
use crate::stream::Dataset;
use crate::{Block, Schema, Signal, Spec, StateReader, StateWriter, Trace, predicted_class};

/// A way to run methods.
pub(crate) trait Runner: Send + Sync {
    /// Whether its methods use this process's memory, and heed an interrupt.
    fn is_in_process(&self) -> bool {
        false
    }

    /// Refuses a protocol that the method cannot follow, in words that can follow its name.
    fn check(&self, _protocol: Protocol, _dataset: &str) -> Result<(), String> {
        Ok(())
    }

    /// A hash of any code outside this process on which the method's results depend.
    fn code_digest(&self, _spec: &Spec, _base: &Path) -> Result<Option<String>, String> {
        Ok(None)
    }

    /// The files and folders in that hash which a job reads only when it runs.
    fn inputs(&self, _spec: &Spec, _base: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the method is told the names of the classes and categories, on which its results
    /// may then depend.
    fn tells_labels(&self) -> bool {
        false
    }

    /// Refuses a stream that the method cannot learn, in words that can follow its name.
    fn check_schema(&self, _spec: &Spec, _schema: &Schema, _dataset: &str) -> Result<(), String> {
        Ok(())
    }

    /// What to know before the method's results are stored, in words that can follow its name.
    fn caution(&self, _spec: &Spec) -> Option<&'static str> {
        None
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, Halt>;
}

/// One method on one stream with one seed.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub spec: &'a Spec,
    pub dataset: &'a Dataset,
    /// How many of its rows the method gets, from the first.
    pub rows: usize,
    pub protocol: Protocol,
    pub seed: u64,
    /// The folder that the spec's paths start from.
    pub base: &'a Path,
    /// These two are checked after each batch. A predictor in another process heeds them meanwhile.
    pub time_limit: Option<Duration>,
    pub stop: &'a AtomicBool,
}

impl<'a> Task<'a> {
    pub(super) fn stream(&self) -> Block<'a> {
        self.dataset.block(0..self.rows)
    }
}

/// A task under way.
pub(crate) trait Predictor {
    /// Predicts one or more rows from `row` on, and learns the labels that arrive meanwhile.
    fn advance(&mut self, row: usize) -> Result<Batch<'_>, Halt>;

    fn model_bytes(&self) -> Option<u64> {
        None
    }

    fn traces(&self) -> Vec<Trace> {
        Vec::new()
    }

    fn save(&self, _state: &mut StateWriter<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn restore(&mut self, _state: &mut StateReader<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The predictions for consecutive rows, and what they cost.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub classes: &'a [u32],
    /// Row after row. `None` from a method that gives only classes.
    pub probabilities: Option<&'a [f64]>,
    /// For each row, that of the label that arrives then. `None` from a method with no detector.
    pub signals: Option<&'a [Signal]>,
    pub cpu: Duration,
    pub wall: Duration,
}

impl<'a> Batch<'a> {
    /// Of the rows from `first_row` on, with so many `classes`. `predictions` is its buffer.
    pub(super) fn of_probabilities(
        probabilities: &'a [f64],
        classes: usize,
        first_row: usize,
        predictions: &'a mut Vec<u32>,
        (cpu, wall): (Duration, Duration),
    ) -> Result<Self, Halt> {
        // A pass with no early exit is vectorised, and nearly always the only one.
        if !probabilities.iter().fold(true, |finite, value| finite & value.is_finite()) {
            let at = probabilities.iter().take_while(|value| value.is_finite()).count();
            let (value, row) = (probabilities[at], first_row + at / classes + 1);
            return Err(Halt::Failed(format!(
                "the learner gave the probability {value} for row {row}; probabilities must be \
                 finite, and all zero for no vote"
            )));
        }
        predictions.clear();
        predictions
            .extend(probabilities.chunks_exact(classes).map(|row| predicted_class(row) as u32));
        Ok(Self {
            classes: predictions,
            probabilities: Some(probabilities),
            signals: None,
            cpu,
            wall,
        })
    }

    /// Some of its rows, counted from its first.
    pub(super) fn slice(self, rows: Range<usize>) -> Self {
        let width = self.probabilities.map_or(0, |all| all.len() / self.classes.len());
        let probabilities =
            self.probabilities.map(|all| &all[rows.start * width..rows.end * width]);
        let signals = self.signals.map(|all| &all[rows.clone()]);
        Self { classes: &self.classes[rows], probabilities, signals, ..self }
    }
}

/// Why a task has no result.
#[derive(Clone, Debug)]
pub(crate) enum Halt {
    Failed(String),
    /// The process has no more. That is the task's own fault only if no other shared it.
    OutOfMemory {
        reason: String,
        was_alone: bool,
    },
    /// By [`Task::stop`], with a checkpoint at this row if one could be saved.
    Stopped {
        saved_at: Option<usize>,
    },
}

//! The one interface behind which a method's predictions are made, in this process or in another.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use smile_learn::internal::{Answers, Grants, LabelBudget};

use super::ReadLog;
use super::schedule::Schedule;
use crate::protocol::Protocol;
use crate::stream::Dataset;
use crate::{
    Block, RowEvent, Schema, Signal, Spec, StateReader, StateWriter, Trace, predicted_class,
};

/// A way to run methods.
pub(crate) trait Runner: Send + Sync {
    /// Whether its methods use this process's memory, and can be interrupted.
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

    /// The hash that an earlier results format gave to the same code, if that was another.
    fn former_code_digest(&self, _spec: &Spec) -> Option<String> {
        None
    }

    /// The files and folders in the code digest that a job reads only when it runs.
    fn inputs(&self, _spec: &Spec, _base: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The folders in which the method's code may look for files beside it.
    fn code_folders(&self, _spec: &Spec) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the method is told the names of the classes and categories, on which its results
    /// may then depend.
    fn tells_labels(&self) -> bool {
        false
    }

    /// Whether the method is also told the types that the source gives to its values.
    fn tells_types(&self, _spec: &Spec) -> bool {
        false
    }

    /// Refuses a stream that the method cannot learn, in words that can follow its name.
    fn check_schema(&self, _spec: &Spec, _schema: &Schema, _dataset: &str) -> Result<(), String> {
        Ok(())
    }

    /// A warning to give before the method's results are stored, in words that can follow its name.
    fn caution(&self, _spec: &Spec) -> Option<&'static str> {
        None
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError>;
}

/// One method on one stream with one seed.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub spec: &'a Spec,
    pub dataset: &'a Dataset,
    /// How many of the dataset's rows the method gets, from the first.
    pub rows: usize,
    pub protocol: Protocol,
    pub seed: u64,
    /// The first row about which the method is asked under a label budget. Until then it gets the
    /// labels of a method that cannot ask.
    pub asks_from: usize,
    /// The folder that the spec's paths start from.
    pub base: &'a Path,
    /// The time limit and the stop flag are checked after each batch. A predictor in another
    /// process also checks them while it waits.
    pub time_limit: Option<Duration>,
    pub stop: &'a AtomicBool,
    /// A predictor in another process reports that process's memory here.
    pub memory: &'a dyn MemoryLimits,
    /// Takes what the method reads, if its result is stored.
    pub read_log: Option<&'a ReadLog<'a>>,
    /// Whether the trained model will be asked for.
    pub keeps_model: bool,
    /// Whether a Python method runs on this thread, and not in a worker process.
    pub is_debugged: bool,
}

impl<'a> Task<'a> {
    pub(super) fn stream(&self) -> Block<'a> {
        self.dataset.block(0..self.rows)
    }

    pub(super) fn schedule(&self) -> Schedule<'a> {
        Schedule::new(self.protocol, self.seed, self.dataset)
    }

    pub(super) fn budget(&self) -> Option<LabelBudget> {
        Some(LabelBudget::new(self.protocol.label_budget?, self.seed, self.asks_from))
    }

    /// Tells for each of the task's rows whether its label arrives before any row beyond them, for
    /// a method that is not asked.
    pub(crate) fn arrived_labels(&self) -> Vec<bool> {
        let (mut schedule, mut budget) = (self.schedule(), self.budget());
        let offered = schedule.events(0..self.rows);
        let events = budget.as_mut().map_or(offered, |budget| budget.at_random(offered));
        let mut has_arrived = vec![false; self.rows];
        for row in events.iter().filter_map(|event| event.labelled_row()) {
            has_arrived[row] = true;
        }
        has_arrived
    }
}

/// Holds a job's processes to the run's limits.
pub(crate) trait MemoryLimits {
    /// Takes a new measurement. An error means that the job has to end.
    fn check(&self, memory: ChildMemory) -> Result<(), TaskError>;
}

/// One measurement of a job's worker or program, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct ChildMemory {
    /// What the job's processes hold. A page that several processes share is split among them.
    pub held: u64,
    /// What the run's fork servers hold, which belongs to no job.
    pub servers: u64,
    /// If the model has no size of its own, what the processes have gained since it was begun.
    pub unsized_model: Option<u64>,
}

pub(crate) type Score<'a> = dyn FnMut(Batch<'_>) -> Result<(), TaskError> + 'a;

/// A task under way.
pub(crate) trait Predictor {
    /// Predicts one or more rows from `row` on, and learns the labels that arrive meanwhile. The
    /// predictions go to `score`, a batch at a time.
    fn advance(&mut self, row: usize, score: &mut Score<'_>) -> Result<(), TaskError>;

    fn model_bytes(&self) -> Option<u64> {
        None
    }

    fn traces(&self) -> Vec<Trace> {
        Vec::new()
    }

    /// Gives the trained model after the last row, if the task keeps it.
    fn take_model(&mut self) -> io::Result<ModelState> {
        Err(io::Error::other("a program's model ends with the program"))
    }

    fn save(&self, _state: &mut StateWriter<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn restore(&mut self, _state: &mut StateReader<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// A trained model as bytes.
pub(crate) enum ModelState {
    /// What a Rust learner saves.
    Learner(Vec<u8>),
    /// What a worker makes of a method that is, or holds, a Python one.
    Pickle(Vec<u8>),
}

/// The predictions for consecutive rows, and what they cost.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub classes: &'a [u32],
    /// The probabilities of one row after another, unless the method gives only classes.
    pub probabilities: Option<&'a [f64]>,
    /// The alarm from the labels that arrive after each row, if the method has a detector.
    pub signals: Option<&'a [Signal]>,
    /// The events that the method was given. `None` means that every label came at once.
    pub events: Option<&'a [RowEvent]>,
    /// How many labels the method was granted, if it has a budget.
    pub granted: Option<u64>,
    pub cpu: Duration,
    pub wall: Duration,
}

/// The buffers behind the batches of a method that gives probabilities.
#[derive(Default)]
pub(super) struct BatchBuffers {
    pub answers: Answers,
    pub grants: Option<Grants>,
    predictions: Vec<u32>,
}

impl BatchBuffers {
    /// Checks the answers to the `events` from `first_row` on, and returns them as a batch.
    pub(super) fn batch<'a>(
        &'a mut self,
        task: &Task<'_>,
        first_row: usize,
        events: &'a [RowEvent],
        cpu: Duration,
        wall: Duration,
    ) -> Result<Batch<'a>, TaskError> {
        let Self { answers: Answers { probabilities, signals }, grants, predictions } = self;
        let events = grants.as_ref().map_or(events, |grants| &grants.events);
        let classes = task.dataset.schema().classes();
        // A pass with no early exit is vectorised, and nearly always the only one.
        if !probabilities.iter().fold(true, |finite, value| finite & value.is_finite()) {
            let at = probabilities.iter().take_while(|value| value.is_finite()).count();
            let (value, row) = (probabilities[at], first_row + at / classes + 1);
            return Err(TaskError::Failed(format!(
                "the learner gave the probability {value} for row {row}; probabilities must be \
                 finite, and all zero for no vote"
            )));
        }
        predictions.clear();
        predictions
            .extend(probabilities.chunks_exact(classes).map(|row| predicted_class(row) as u32));
        Ok(Batch {
            classes: predictions,
            probabilities: Some(probabilities),
            signals: signals.as_deref(),
            events: (!task.protocol.is_immediate()).then_some(events),
            granted: grants.as_ref().map(|grants| grants.labels),
            cpu,
            wall,
        })
    }
}

impl Batch<'_> {
    /// Returns the predictions for some rows, counted from the batch's first. The events, the
    /// grants and the times remain those of the whole batch.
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
pub(crate) enum TaskError {
    Failed(String),
    /// The process ran out of memory. That is the task's fault only if no other task was running.
    OutOfMemory {
        reason: String,
        was_alone: bool,
    },
    /// [`Task::stop`] ended the task, which has a checkpoint at this row if one could be saved.
    Stopped {
        saved_at: Option<usize>,
    },
}

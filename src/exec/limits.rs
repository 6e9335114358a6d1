//! An evaluation that is held to the limits on time and memory, both during and between its
//! batches.

use std::time::{Duration, Instant};

use smile_learn::interrupt::Abandoned;

use super::watchdog::{Cause, Watch, Watchdog};
use crate::config::Limits;
use crate::eval::{ChildMemory, KeptPredictions, Prequential, TaskError};
use crate::outcome::Outcome;
use crate::units::{show_bytes, show_seconds};

/// A batch may pass the time limit by this much before it is interrupted, as it may be about to
/// end.
const OVERTIME: Duration = Duration::from_millis(300);
const MEASURE_EVERY: Duration = Duration::from_millis(200);

pub(super) struct LimitedEvaluation<'a> {
    pub evaluation: Prequential<'a>,
    /// This field is dropped after the evaluation, so that the watch outlasts the model.
    pub guard: LimitGuard<'a>,
}

/// Watches one job's time and memory.
pub(super) struct LimitGuard<'a> {
    time_limit: Option<Duration>,
    model_limit: Option<u64>,
    /// The job's registration with the watchdog.
    watch: Watch<'a>,
    /// Whether the watchdog can interrupt the method. One in another process keeps its own time.
    is_in_process: bool,
    /// The bytes that the process may use.
    usable: f64,
    /// The largest size that the model has had.
    most_bytes: u64,
    /// When the model's size is next measured.
    measure_at: Instant,
}

impl LimitedEvaluation<'_> {
    /// Evaluates one more batch, and returns whether any rows are left.
    pub(super) fn advance(&mut self) -> Result<bool, TaskError> {
        let done = self.guard.during(self.evaluation.wall_time(), || self.evaluation.advance());
        done.map_err(|abandoned| {
            self.measure();
            self.guard.explain(abandoned, self.evaluation.rows())
        })??;
        let Self { evaluation, guard } = self;
        let row = evaluation.rows();
        if guard.time_limit.is_some_and(|limit| evaluation.wall_time() > limit) {
            return Err(guard.timed_out(row));
        }
        let is_passed = |&limit: &u64| evaluation.model_bytes().is_some_and(|bytes| bytes > limit);
        if let Some(limit) = guard.model_limit.filter(is_passed) {
            let limit = show_bytes(limit as f64);
            let reason = format!("its model passed the size limit of {limit} at row {row}");
            return Err(TaskError::Failed(reason));
        }
        Ok(!evaluation.is_finished())
    }

    /// Does [`measure`](Self::measure) now and then. Counting a large model's bytes takes a while,
    /// so that gets at most a fiftieth of the time.
    pub(super) fn measure_if_due(&mut self) -> Option<u64> {
        let began = Some(Instant::now()).filter(|&now| now >= self.guard.measure_at)?;
        let bytes = self.measure();
        self.guard.measure_at = began + MEASURE_EVERY.max(50 * began.elapsed());
        bytes
    }

    /// Records the model's size, and returns it.
    fn measure(&mut self) -> Option<u64> {
        let bytes = self.evaluation.model_bytes()?;
        self.guard.most_bytes = self.guard.most_bytes.max(bytes);
        self.guard.watch.set_bytes(bytes);
        Some(bytes)
    }

    /// Ends the evaluation. The limits still hold, as a learner may process a last chunk for its
    /// traces.
    pub(super) fn finish(self) -> Result<(Outcome, Option<KeptPredictions>), TaskError> {
        let Self { evaluation, guard } = self;
        let rows = evaluation.rows();
        let done = guard.during(evaluation.wall_time(), || evaluation.finish());
        done.map_err(|abandoned| guard.explain(abandoned, rows))?
    }
}

impl<'a> LimitGuard<'a> {
    pub(super) fn new(limits: Limits, watch: Watch<'a>, is_in_process: bool, usable: f64) -> Self {
        let time_limit = limits.time_limit.map(Duration::from);
        let model_limit = limits.model_limit.map(|bytes| bytes.0);
        let measure_at = Instant::now() + MEASURE_EVERY;
        Self { time_limit, model_limit, watch, is_in_process, usable, most_bytes: 0, measure_at }
    }

    /// Runs `work` so that the watchdog can interrupt it. The job has already `spent` so much of
    /// its time limit.
    fn during<T>(&self, spent: Duration, work: impl FnOnce() -> T) -> Result<T, Abandoned> {
        if !self.is_in_process {
            return Ok(work());
        }
        let watch = &self.watch;
        let left = self.time_limit.map(|limit| limit.saturating_sub(spent));
        watch.set_deadline(left.and_then(|left| (Instant::now() + OVERTIME).checked_add(left)));
        let done = watch.interrupt.scope(work);
        watch.set_deadline(None);
        done
    }

    fn explain(&self, abandoned: Abandoned, rows: usize) -> TaskError {
        match (abandoned, self.watch.cause()) {
            (Abandoned::Breach(how), _) => TaskError::Failed(format!(
                "{how} for row {} or soon after; probabilities must be finite, and all zero for \
                 no vote",
                rows + 1
            )),
            (_, Some(Cause::TimedOut)) => self.timed_out(rows),
            (_, Some(Cause::OutOfMemory { was_alone })) => {
                TaskError::OutOfMemory { reason: self.out_of_memory(rows), was_alone }
            }
            (_, Some(Cause::Stopped) | None) => TaskError::Stopped { saved_at: None },
        }
    }

    fn timed_out(&self, row: usize) -> TaskError {
        let limit = show_seconds(self.time_limit.unwrap_or_default().as_secs_f64());
        TaskError::Failed(format!("it passed the time limit of {limit} at row {row}"))
    }

    fn out_of_memory(&self, row: usize) -> String {
        let [model, usable] = [self.most_bytes as f64, self.usable].map(show_bytes);
        format!(
            "it ran out of memory after row {row}: its model had passed {model}, and this process \
             may use {usable} in all; make the model smaller, or give the process more memory"
        )
    }
}

/// Holds the worker or the program of the running job at position `job` to the limits on memory.
pub(super) fn check_children(
    memory: ChildMemory,
    limits: Limits,
    watchdog: &Watchdog,
    job: usize,
) -> Result<(), TaskError> {
    if let Some(Cause::OutOfMemory { was_alone }) = watchdog.note_children(job, memory) {
        let [held, usable] = [memory.held as f64, watchdog.usable].map(show_bytes);
        let reason = format!(
            "it ran out of memory: its processes had passed {held}, and the run may use {usable} \
             in all; make the model smaller, or give the run more memory"
        );
        return Err(TaskError::OutOfMemory { reason, was_alone });
    }
    match (memory.unsized_model, limits.model_limit) {
        (Some(bytes), Some(limit)) if bytes > limit.0 => {
            let [bytes, limit] = [bytes, limit.0].map(|bytes| show_bytes(bytes as f64));
            Err(TaskError::Failed(format!(
                "it passed the size limit of {limit}: a program, or a model that does not pickle, \
                 is measured by the memory that its processes took, which is {bytes}; raise \
                 `model_limit`, or give a Python class `model_bytes()`"
            )))
        }
        _ => Ok(()),
    }
}

//! One job's connection to its worker, and how long it waits for each answer.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::message::Request;
use super::process::{NoAnswer, WorkerProcess};
use crate::eval::child_memory::MemoryMeter;
use crate::eval::{Task, TaskError};
use crate::units::show_seconds;

/// With no time limit to go by, a worker that is silent for this long has hung.
const STALL: Duration = Duration::from_secs(600);
/// Imports and checkpoints are not the method's time, so a short limit does not cut them off.
const UPKEEP: Duration = Duration::from_secs(60);
/// How long to wait past the time limit, for an answer that may be on its way.
const OVERTIME: Duration = Duration::from_secs(1);
/// How long a worker has, once the run is told to stop, for its last rows and its checkpoint.
const GRACE: Duration = Duration::from_millis(1200);

pub(super) struct Connection<'a> {
    /// After a fault, the worker is gone and every request gets that fault.
    worker: Result<WorkerProcess, TaskError>,
    pub meter: MemoryMeter<'a>,
    time_limit: Option<Duration>,
    stop: &'a AtomicBool,
    stopping_since: Option<Instant>,
}

impl<'a> Connection<'a> {
    pub(super) fn new(worker: WorkerProcess, meter: MemoryMeter<'a>, task: &Task<'a>) -> Self {
        let Task { time_limit, stop, .. } = *task;
        Self { worker: Ok(worker), meter, time_limit, stop, stopping_since: None }
    }

    pub(super) fn scratch_file(&self, name: &str) -> Result<PathBuf, TaskError> {
        self.worker.as_ref().map(|worker| worker.scratch_file(name)).map_err(TaskError::clone)
    }

    /// Sends a request that counts against the time limit, of which `spent` is already used.
    pub(super) fn ask_for_work<T: DeserializeOwned>(
        &mut self,
        request: Request,
        spent: Duration,
    ) -> Result<T, TaskError> {
        let left = self.time_limit.map(|limit| limit.saturating_sub(spent) + OVERTIME);
        self.ask(request, left.unwrap_or(STALL))
    }

    /// Sends a request that is not the method's own work, such as an import or a checkpoint.
    pub(super) fn ask_for_upkeep<T: DeserializeOwned>(
        &mut self,
        request: Request,
    ) -> Result<T, TaskError> {
        self.ask(request, self.time_limit.map_or(STALL, |limit| limit.max(UPKEEP)))
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        request: Request,
        patience: Duration,
    ) -> Result<T, TaskError> {
        let worker = self.worker.as_mut().map_err(|error| error.clone())?;
        let began = Instant::now();
        let mut memory = Ok(());
        let answer = worker.ask(request, || {
            memory = self.meter.poll();
            if memory.is_err() {
                return true;
            }
            if self.stop.load(Ordering::Relaxed) {
                return self.stopping_since.get_or_insert_with(Instant::now).elapsed() > GRACE;
            }
            began.elapsed() > patience
        });
        let error = match (answer, memory.and_then(|()| self.meter.poll())) {
            (_, Err(error)) => error,
            (Ok(answer), _) => return Ok(answer),
            // The signal that stops the run may also have ended a child that the method needs.
            _ if self.stop.load(Ordering::Relaxed) => TaskError::Stopped { saved_at: None },
            (Err(NoAnswer::Failed(reason)), _) => TaskError::Failed(reason),
            (Err(NoAnswer::Abandoned), _) => {
                TaskError::Failed(hung(self.time_limit) + &worker.stack())
            }
        };
        self.worker = Err(error.clone());
        Err(error)
    }
}

fn hung(time_limit: Option<Duration>) -> String {
    let shown = |time: Duration| show_seconds(time.as_secs_f64());
    match time_limit {
        Some(limit) => {
            format!("it passed the time limit of {} in a call that had not returned", shown(limit))
        }
        None => format!(
            "one call had not returned after {}; set a `time_limit` if it needs longer",
            shown(STALL)
        ),
    }
}

//! One job's connection to its worker, and how long it waits for each answer.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::local::LocalConnection;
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

/// How a job reaches the session that holds its Python code.
pub(super) enum Connection<'a> {
    Process(ProcessConnection<'a>),
    Local(LocalConnection),
}

impl<'a> Connection<'a> {
    /// Returns the path of a file that is removed with the worker.
    pub(super) fn scratch_file(&self, name: &str) -> Result<PathBuf, TaskError> {
        match self {
            Self::Process(ProcessConnection { worker, .. }) => {
                worker.as_ref().map(|worker| worker.scratch_file(name)).map_err(TaskError::clone)
            }
            Self::Local(local) => Ok(local.scratch_file(name)),
        }
    }

    /// Sends a request that counts against the time limit, of which `spent` is already used.
    pub(super) fn ask_for_work<T: DeserializeOwned>(
        &mut self,
        request: Request,
        spent: Duration,
    ) -> Result<T, TaskError> {
        self.ask(request, |limit| limit.saturating_sub(spent) + OVERTIME)
    }

    /// Sends a request that is not the method's own work, such as an import or a checkpoint.
    pub(super) fn ask_for_upkeep<T: DeserializeOwned>(
        &mut self,
        request: Request,
    ) -> Result<T, TaskError> {
        self.ask(request, |limit| limit.max(UPKEEP))
    }

    /// `patience` gives the time to wait under a time limit.
    fn ask<T: DeserializeOwned>(
        &mut self,
        request: Request,
        patience: impl FnOnce(Duration) -> Duration,
    ) -> Result<T, TaskError> {
        match self {
            Self::Process(process) => {
                process.ask(request, process.time_limit.map_or(STALL, patience))
            }
            Self::Local(local) => local.ask(request).map_err(TaskError::Failed),
        }
    }

    /// The meter of the worker's memory, if the worker has a process of its own.
    pub(super) fn meter(&mut self) -> Option<&mut MemoryMeter<'a>> {
        match self {
            Self::Process(process) => Some(&mut process.meter),
            Self::Local(_) => None,
        }
    }
}

pub(super) struct ProcessConnection<'a> {
    /// After a fault, the worker is gone and every request gets that fault.
    worker: Result<WorkerProcess, TaskError>,
    meter: MemoryMeter<'a>,
    time_limit: Option<Duration>,
    stop: &'a AtomicBool,
    stopping_since: Option<Instant>,
}

impl<'a> ProcessConnection<'a> {
    pub(super) fn new(worker: WorkerProcess, meter: MemoryMeter<'a>, task: &Task<'a>) -> Self {
        let Task { time_limit, stop, .. } = *task;
        Self { worker: Ok(worker), meter, time_limit, stop, stopping_since: None }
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

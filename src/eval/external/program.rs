//! One run of a program over one stream.

use std::fs::File;
use std::io;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::error::{ExternalError, Fault};
use super::stderr::Stderr;
use super::{exchange, process};
use crate::eval::child_memory::MemoryMeter;
use crate::eval::runner::{Batch, Predictor, Score};
use crate::eval::{Task, TaskError};

/// The program that an `external` spec names. It gives the whole stream as one batch.
pub(super) struct Program<'a> {
    task: Task<'a>,
    command: Vec<&'a str>,
    timeout: Option<Duration>,
    predictions: Vec<u32>,
    /// Set if the program was ended for its memory.
    memory_fault: Option<TaskError>,
}

impl Predictor for Program<'_> {
    fn advance(&mut self, _row: usize, score: &mut Score<'_>) -> Result<(), TaskError> {
        let finished = self.run();
        self.memory_fault.take().map_or(Ok(()), Err)?;
        let finished = finished.map_err(|error| TaskError::Failed(error.to_string()))?;
        let process::Exit { cpu, wall, .. } =
            finished.ok_or(TaskError::Stopped { saved_at: None })?;
        score(Batch {
            classes: &self.predictions,
            probabilities: None,
            signals: None,
            events: None,
            granted: None,
            cpu,
            wall,
        })
    }
}

impl<'a> Program<'a> {
    pub(super) fn new(task: Task<'a>) -> Self {
        let seconds = task.spec.real("timeout");
        let own_limit = (seconds > 0.0).then(|| Duration::from_secs_f64(seconds));
        let timeout = own_limit.into_iter().chain(task.time_limit).min();
        let command = task.spec.texts("command");
        Self { task, command, timeout, predictions: Vec::new(), memory_fault: None }
    }

    /// Runs the program and reads its predictions. `None` means that it was told to stop.
    fn run(&mut self) -> Result<Option<process::Exit>, ExternalError> {
        let Task { seed, stop, .. } = self.task;
        let scratch = tempfile::Builder::new().prefix("smile-external-").tempdir()?;
        let [input, output] =
            ["stream.parquet", "predictions.txt"].map(|name| scratch.path().join(name));
        exchange::write_stream(self.task, File::create(&input)?)?;
        let (mut command, (stderr, pipe)) = (self.command()?, Stderr::pipe()?);
        command.args([&input, &output]).arg(seed.to_string()).stderr(pipe);

        let overdue = |elapsed: Duration| self.timeout.filter(|&limit| elapsed > limit);
        let check_output = || exchange::check_size(self.task, &output);
        let mut meter = None;
        let must_end = |id, elapsed| {
            let meter = meter.get_or_insert_with(|| MemoryMeter::new(self.task.memory, id, 0));
            meter.is_model_unsized = true;
            self.memory_fault = meter.poll().err();
            stop.load(Ordering::Relaxed)
                || self.memory_fault.is_some()
                || overdue(elapsed).is_some()
                || check_output().is_err()
        };
        let exit = process::run(command, scratch.path(), must_end)
            .map_err(|cause| ExternalError::Start { program: self.command[0].to_owned(), cause })?;
        let predictions = match overdue(exit.wall).map(Fault::TimedOut).or(check_output().err()) {
            Some(fault) => Err(fault),
            None if exit.status.success() => exchange::read_predictions(self.task, &output),
            None if stop.load(Ordering::Relaxed) => return Ok(None),
            None => Err(Fault::Crashed(exit.status)),
        };
        let failed = |fault| ExternalError::Failed { fault, stderr: stderr.last_lines() };
        self.predictions = predictions.map_err(failed)?;
        Ok(Some(exit))
    }

    fn command(&self) -> io::Result<Command> {
        // A bare name is looked up in PATH. A path starts from the base on every system.
        let program = self.command[0];
        let mut command = if program.contains(std::path::is_separator) {
            Command::new(std::path::absolute(self.task.base.join(program))?)
        } else {
            Command::new(program)
        };
        command.args(&self.command[1..]).current_dir(self.task.base);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        Ok(command)
    }
}

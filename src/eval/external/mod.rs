//! The `external` method: any program that reads a stream and writes a prediction for each row.

mod digest;
mod exchange;
mod process;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::score::Scorer;
use super::{Evaluation, Protocol};
use crate::Spec;
use crate::stream::Dataset;

/// A program has one thread of the budget, and these keep the usual libraries to it.
const THREAD_VARIABLES: [&str; 7] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
];
const TAIL_BYTES: u64 = 4000;
const TAIL_LINES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExternalError {
    #[error("cannot read {}, on which the program depends: {cause}", path.display())]
    Dependency { path: PathBuf, cause: io::Error },
    #[error(
        "cannot write the program's files to the temporary folder: {0}; free space or set TMPDIR"
    )]
    Scratch(#[from] io::Error),
    #[error(
        "cannot start `{program}`: {cause}; `command` lists the program and each argument apart"
    )]
    Start { program: String, cause: io::Error },
    #[error("{fault}{}", after_fault(stderr))]
    Failed { fault: Fault, stderr: String },
    #[error("the run was interrupted")]
    Stopped,
}

/// What a program did wrong.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the program failed ({0})")]
    Crashed(ExitStatus),
    #[error("the program timed out, at its limit of {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error(
        "the program's predictions cannot be read ({0}); write them to its second-last argument"
    )]
    Unreadable(#[from] io::Error),
    #[error(
        "line {line} of the program's predictions is `{text}`, not a class number from 0 to {last}"
    )]
    Malformed { line: usize, text: String, last: usize },
    #[error(
        "the program wrote {found} predictions for {rows} rows; write one for each, the first too"
    )]
    Miscounted { found: usize, rows: usize },
}

fn after_fault(stderr: &str) -> String {
    if stderr.is_empty() { String::new() } else { format!("; its standard error ends:\n{stderr}") }
}

/// The program that an `external` spec names.
pub(crate) struct Program<'a> {
    command: Vec<&'a str>,
    depends: Vec<&'a str>,
    /// Where it runs, and where its paths start from.
    base: &'a Path,
    timeout: Option<Duration>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(spec: &'a Spec, base: &'a Path) -> Self {
        let seconds = spec.real("timeout");
        let timeout = (seconds > 0.0).then(|| Duration::from_secs_f64(seconds));
        Self { command: spec.texts("command"), depends: spec.texts("depends"), base, timeout }
    }

    /// With one more limit on its time.
    pub(crate) fn within(self, limit: Option<Duration>) -> Self {
        Self { timeout: self.timeout.into_iter().chain(limit).min(), ..self }
    }

    /// Runs the program on the stream, and returns its scores and its predictions.
    pub(crate) fn evaluate(
        &self,
        dataset: &Dataset,
        protocol: Protocol,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<(Evaluation, Vec<u32>), ExternalError> {
        let scratch = tempfile::Builder::new().prefix("smile-external-").tempdir()?;
        let [input, output, log] = ["stream.parquet", "predictions.txt", "stderr.txt"]
            .map(|name| scratch.path().join(name));
        exchange::write_stream(dataset, File::create(&input)?)?;
        let mut command = self.command()?;
        command.args([&input, &output]).arg(seed.to_string()).stderr(File::create(&log)?);

        let overdue = |elapsed: Duration| self.timeout.filter(|&limit| elapsed > limit);
        let must_end = |elapsed| stop.load(Ordering::Relaxed) || overdue(elapsed).is_some();
        let exit = process::run(&mut command, scratch.path(), must_end)
            .map_err(|cause| ExternalError::Start { program: self.command[0].to_owned(), cause })?;
        let predictions = match overdue(exit.wall) {
            Some(limit) => Err(Fault::TimedOut(limit)),
            None if exit.status.success() => exchange::read_predictions(dataset, &output),
            None if stop.load(Ordering::Relaxed) => return Err(ExternalError::Stopped),
            None => Err(Fault::Crashed(exit.status)),
        };
        let failed =
            |fault| ExternalError::Failed { fault, stderr: tail(&log).unwrap_or_default() };
        let predictions = predictions.map_err(failed)?;

        let mut scorer = Scorer::new(dataset.schema().classes(), protocol, seed);
        scorer.extend(dataset.block(0..dataset.rows()).labels(), &predictions);
        let evaluation = Evaluation {
            scores: scorer.scores(),
            cpu_seconds: exit.cpu.as_secs_f64(),
            wall_seconds: exit.wall.as_secs_f64(),
            model_bytes: None,
            generations: Vec::new(),
            gene_names: Vec::new(),
        };
        Ok((evaluation, predictions))
    }

    fn command(&self) -> io::Result<Command> {
        // A bare name is looked up in PATH. A path starts from the base on every system.
        let program = self.command[0];
        let mut command = if program.contains(std::path::is_separator) {
            Command::new(std::path::absolute(self.base.join(program))?)
        } else {
            Command::new(program)
        };
        command.args(&self.command[1..]).current_dir(self.base);
        command.envs(THREAD_VARIABLES.map(|variable| (variable, "1")));
        command.stdin(Stdio::null()).stdout(Stdio::null());
        Ok(command)
    }
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.trim_end().lines().collect();
    Ok(lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n"))
}

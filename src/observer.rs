//! How a run reports its progress, and how it is cancelled.

use std::fmt;
use std::sync::Arc;

use crate::report::Report;
use crate::store::PredictionTable;

/// Follows a [`run`](crate::run()). It is called only on the thread that started the run.
///
/// `()` ignores everything, warnings too, and a closure that takes an [`Event`] never cancels.
///
/// ```
/// use smile_bench::{Event, Experiment, Registry};
///
/// let experiment = Experiment::new("Two").dataset("sea(rows=500)").method("nb").method("ht");
/// let mut finished = Vec::new();
/// smile_bench::run(&experiment, &Registry::builtin(), &mut |event: Event<'_>| match event {
///     Event::Warning(text) => eprintln!("{text}"),
///     Event::JobFinished { job, .. } => finished.push(job.to_string()),
///     _ => {}
/// })?;
/// finished.sort();
/// assert_eq!(finished, ["ht on sea", "nb on sea"]);
/// # Ok::<(), smile_bench::Error>(())
/// ```
pub trait Observer {
    /// Takes each event as it happens.
    fn notify(&mut self, _event: Event<'_>) {}

    /// Whether to stop. It is asked between the steps of a run, and at least twenty times a second
    /// while jobs run. Once it says yes, no job starts, the running ones save their state, and the
    /// run ends in an error of the kind [`Cancelled`](crate::ErrorKind::Cancelled).
    fn cancels(&mut self) -> bool {
        false
    }
}

impl Observer for () {}

impl<F: FnMut(Event<'_>)> Observer for F {
    fn notify(&mut self, event: Event<'_>) {
        self(event);
    }
}

/// What happens in a run, in about this order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know, though the run goes on.
    Warning(&'a str),
    /// The catalogue stream of this name is about to be downloaded.
    DownloadStarted(&'a str),
    /// More of the download has come.
    #[non_exhaustive]
    DownloadAdvanced {
        /// The bytes so far.
        bytes: u64,
        /// The bytes in all.
        total: u64,
    },
    /// The download has succeeded or failed.
    DownloadEnded,
    /// Everything has been checked, and the jobs are about to start.
    Planned(Workload<'a>),
    /// A job has started. A job that is interrupted to free memory starts again later.
    #[non_exhaustive]
    JobStarted {
        /// The job.
        job: JobInfo<'a>,
        /// The row at which it starts, which is past 0 if it goes on from a checkpoint.
        row: usize,
    },
    /// A running job has predicted more rows. This comes a few times a second.
    #[non_exhaustive]
    JobAdvanced {
        /// The job.
        job: JobInfo<'a>,
        /// How many rows have been predicted.
        row: usize,
    },
    /// A job has its result, which is stored if there is a folder.
    #[non_exhaustive]
    JobFinished {
        /// The job.
        job: JobInfo<'a>,
        /// The job's accuracy and time.
        result: JobResult<'a>,
    },
    /// A job has failed. The others go on.
    #[non_exhaustive]
    JobFailed {
        /// The job.
        job: JobInfo<'a>,
        /// Why it failed.
        reason: &'a str,
    },
    /// A job has stopped because the run was cancelled.
    #[non_exhaustive]
    JobStopped {
        /// The job.
        job: JobInfo<'a>,
        /// The row of its checkpoint, if it could save one.
        saved_at: Option<usize>,
    },
    /// No job runs any more.
    JobsEnded,
    /// The methods have been ranked, and the report is about to be written to the folder.
    Ranked(Summary<'a>),
}

/// The jobs of a run, or of its shard.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Workload<'a> {
    /// The experiment's name.
    pub name: &'a str,
    /// The jobs that the folder already holds.
    pub stored: usize,
    /// The jobs to compute.
    pub pending: usize,
    /// The sum of the pending jobs' [costs](JobInfo::cost).
    pub cost: f64,
    /// The number of threads that the jobs share.
    pub threads: usize,
}

/// One result to compute. It prints as `ob on sea, seed 2`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JobInfo<'a> {
    /// The job's position among the pending jobs.
    pub index: usize,
    /// The dataset's name.
    pub dataset: &'a str,
    /// The method's name.
    pub method: &'a str,
    /// The seed, or `None` when the one result stands for every seed.
    pub seed: Option<u64>,
    /// The stream's length.
    pub rows: usize,
    /// A rough estimate of the job's CPU time, which is meant only for comparing jobs.
    pub cost: f64,
}

impl fmt::Display for JobInfo<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} on {}", self.method, self.dataset)?;
        match self.seed {
            Some(seed) => write!(out, ", seed {seed}"),
            None => Ok(()),
        }
    }
}

/// The main figures of a finished job.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JobResult<'a> {
    /// The accuracy, as a fraction.
    pub accuracy: f64,
    /// Elapsed time in predicting and learning.
    pub wall_seconds: f64,
    /// The job's predictions, if the run keeps them and has no folder for them.
    pub(crate) predictions: Option<&'a Arc<PredictionTable>>,
}

/// The main tables of a report.
#[derive(Clone, Copy)]
pub struct Summary<'a>(pub(crate) &'a Report<'a>);

impl Summary<'_> {
    /// The tables and the findings of the tests, for a terminal that is `width` columns wide.
    pub fn text(&self, width: usize) -> String {
        self.0.summary(width)
    }
}

impl fmt::Debug for Summary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Summary").finish_non_exhaustive()
    }
}

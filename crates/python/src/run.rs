//! A run on a thread of its own, so that Python's stays free for signals and for showing progress.
//!
//! A debug run stays on Python's thread, since debuggers and profilers follow only that one.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam_channel::Receiver;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use smile_bench::{Error, ErrorKind, Event, Job, Observer};

use crate::experiment::Experiment;
use crate::failure::{exception, on_this_thread};
use crate::results::Results;
use crate::runtime;

/// Hashing and pickling a method recurse on this thread.
const STACK_BYTES: usize = 16 << 20;
const READING: &str = "Reading the data";

type Ending = PyResult<Result<smile_bench::Results, Error>>;

#[pyclass(frozen)]
pub(crate) struct Run {
    shared: Shared,
    ending: Receiver<Ending>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    status: Status,
    /// Each running job's name and share done, and its estimated cost.
    running: BTreeMap<usize, ((String, f64), f64)>,
    cost: f64,
    cost_done: f64,
    is_cancelled: bool,
}

#[derive(Clone, Default, IntoPyObject)]
struct Status {
    /// The warnings since the last status.
    warnings: Vec<String>,
    /// What goes on before and after the jobs.
    stage: Option<String>,
    stored: usize,
    pending: usize,
    finished: usize,
    failed: usize,
    share: f64,
    running: Vec<(String, f64)>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn end(&mut self, job: Job<'_>) {
        self.running.remove(&job.index);
        self.cost_done += job.cost;
    }
}

impl Observer for Shared {
    fn notify(&mut self, event: Event<'_>) {
        let state = &mut *self.lock();
        match event {
            Event::Warning(text) => state.status.warnings.push(text.to_owned()),
            Event::DownloadStarted(name) => state.status.stage = Some(format!("Fetching {name}")),
            Event::DownloadEnded => state.status.stage = Some(READING.to_owned()),
            Event::Planned(workload) => {
                (state.status.stage, state.cost) = (None, workload.cost);
                (state.status.stored, state.status.pending) = (workload.stored, workload.pending);
            }
            Event::JobStarted { job, row, .. } | Event::JobAdvanced { job, row, .. } => {
                let progress = (job.to_string(), row as f64 / job.rows as f64);
                state.running.insert(job.index, (progress, job.cost));
            }
            Event::JobFinished { job, .. } => {
                state.status.finished += 1;
                state.end(job);
            }
            Event::JobFailed { job, reason, .. } => {
                state.status.failed += 1;
                state.status.warnings.push(format!("{job} failed: {reason}"));
                state.end(job);
            }
            Event::JobsEnded => state.status.stage = Some("Making the report".to_owned()),
            _ => {}
        }
    }

    fn cancels(&mut self) -> bool {
        self.lock().is_cancelled
    }
}

#[pymethods]
impl Run {
    #[new]
    fn start(
        py: Python<'_>,
        experiment: &Experiment,
        definitions: Vec<Bound<'_, PyAny>>,
        debug: bool,
    ) -> PyResult<Self> {
        let experiment = experiment.0.clone().debug(debug);
        let registry = runtime::registry(py, definitions, experiment.metric_names())?;
        let (shared, (end, ending)) = (Shared::default(), crossbeam_channel::bounded(1));
        shared.lock().status.stage = Some(READING.to_owned());
        let mut observer = shared.clone();
        let work = move || {
            // Outside the run's own pool, nothing may start the global one.
            let ran = on_this_thread(|| smile_bench::run(&experiment, &registry, &mut observer));
            // Dropping the registry ends its workers before anyone hears that the run is over.
            drop(registry);
            let _ = end.send(ran);
        };
        if debug {
            py.detach(work);
        } else {
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
        }
        Ok(Self { shared, ending })
    }

    /// Whether the run has ended, within so many seconds.
    fn wait(&self, py: Python<'_>, seconds: f64) -> bool {
        py.detach(|| {
            let mut ready = crossbeam_channel::Select::new();
            ready.recv(&self.ending);
            ready.ready_timeout(Duration::from_secs_f64(seconds)).is_ok()
        })
    }

    fn status(&self) -> Status {
        let state = &mut *self.shared.lock();
        let begun: f64 = state.running.values().map(|((_, share), cost)| share * cost).sum();
        Status {
            warnings: std::mem::take(&mut state.status.warnings),
            share: (state.cost_done + begun) / state.cost.max(f64::MIN_POSITIVE),
            running: state.running.values().map(|(progress, _)| progress.clone()).collect(),
            ..state.status.clone()
        }
    }

    fn cancel(&self) {
        self.shared.lock().is_cancelled = true;
    }

    /// The results of a run that has ended. A cancelled one gives what it finished, if it has no
    /// folder.
    fn results(&self) -> PyResult<Option<Results>> {
        let ending = self.ending.try_recv().map_err(|_| PyRuntimeError::new_err("no run ended"))?;
        match ending? {
            Ok(results) => Ok(Some(results.into())),
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                Ok(error.finished().cloned().map(Results::from))
            }
            Err(error) => Err(exception(error)),
        }
    }
}

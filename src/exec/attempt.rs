//! One attempt at one job, with its tuning, its checkpoints and its errors.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::crashes::CrashGuard;
use super::limits::{self, LimitGuard, LimitedEvaluation};
use super::tuning;
use super::watchdog::Watchdog;
use crate::config::Limits;
use crate::eval::{
    ChildMemory, Keep, KeptPredictions, MemoryLimits, Prequential, Read, ReadLog, Scoring, Stamps,
    Task, TaskError, checkpoint_layout,
};
use crate::outcome::{Outcome, Trial};
use crate::plan::{Job, VERSION};
use crate::planner::Grid;
use crate::protocol::Protocol;
use crate::store::{Checkpoint, Folder, JobRecord, PredictionTable, model_file};
use crate::stream::Dataset;
use crate::{Registry, Spec, StateReader, StateWriter, panics};

const REPORT_EVERY: Duration = Duration::from_millis(200);
/// Python metrics are scored after the last row. A job that lasts this long tries them early too,
/// so that a mistake in one does not waste the whole job.
const TRY_METRICS_AFTER: Duration = Duration::from_secs(5);
const CHECKPOINT_EVERY: Duration = Duration::from_secs(300);

/// What an attempt sends to the thread that stores results and notifies the observer.
pub(super) enum Message {
    Started {
        row: usize,
    },
    Advanced {
        row: usize,
    },
    Warning(String),
    /// The job succeeded or failed.
    Ended {
        record: Box<JobRecord>,
        /// The job's predictions, if they are kept and there is no folder to write them to.
        predictions: Option<Arc<PredictionTable>>,
    },
    Stopped {
        saved_at: Option<usize>,
    },
    /// The job was interrupted to free memory, and will run again.
    Deferred,
}

pub(super) struct Attempt<'a> {
    pub grid: &'a Grid<'a>,
    pub job: &'a Job,
    /// The job's position among the jobs that run.
    pub index: usize,
    pub folder: Option<&'a Folder>,
    /// Whether the job may wait at a breakpoint. It then has no time limit and no checkpoint, and an
    /// exception ends the whole run.
    pub is_debugged: bool,
    pub crash_guard: Option<CrashGuard>,
    /// What the job has read, which is followed only if its result is stored.
    pub read_log: Option<ReadLog<'a>>,
    pub watchdog: &'a Watchdog,
    /// Once this is set, the job saves its state and stops.
    pub stop: &'a AtomicBool,
    pub send: &'a dyn Fn(Message),
    /// Receives the job's size now and then, for the memory budget.
    pub report_size: &'a dyn Fn(u64),
}

/// A running job, with the trials of its tuning.
struct RunningJob<'a> {
    trials: Vec<Trial>,
    limited: LimitedEvaluation<'a>,
}

impl RunningJob<'_> {
    fn rows(&self) -> usize {
        self.limited.evaluation.rows()
    }
}

impl MemoryLimits for Attempt<'_> {
    fn check(&self, memory: ChildMemory) -> Result<(), TaskError> {
        self.note_bytes(memory.held);
        limits::check_children(memory, self.limits(), self.watchdog, self.index)
    }
}

impl Attempt<'_> {
    /// Runs the job and returns its last message.
    pub(super) fn run(self) -> Message {
        let measured =
            if self.is_debugged { Ok(self.measure()) } else { panics::catch(|| self.measure()) };
        let (outcome, predictions) = match measured {
            Ok(Ok((outcome, predictions))) => (Ok(outcome), predictions),
            Ok(Err(TaskError::OutOfMemory { was_alone: false, .. })) => return Message::Deferred,
            Ok(Err(TaskError::Failed(reason) | TaskError::OutOfMemory { reason, .. })) => {
                (Err(reason), None)
            }
            Ok(Err(TaskError::Stopped { saved_at })) => return Message::Stopped { saved_at },
            Err(panic) => {
                // The saved state may be the cause, so the next attempt starts without it.
                if let Some(checkpoint) = self.checkpoint() {
                    checkpoint.remove();
                }
                (Err(format!("the method panicked: {panic}")), None)
            }
        };
        let dataset = &self.grid.plan.datasets[self.job.dataset];
        let record = JobRecord {
            id: self.job.stored_as,
            key: self.grid.key(self.job),
            dataset: dataset.name.clone(),
            data_sha256: dataset.sha256_for(self.job.seed).to_owned(),
            version: VERSION.to_owned(),
            outcome,
            reads: self.reads(),
        };
        Message::Ended { record: Box::new(record), predictions }
    }

    /// Returns the outcome, and any predictions that were not written to a folder.
    fn measure(&self) -> Result<(Outcome, Option<Arc<PredictionTable>>), TaskError> {
        let stream = self.grid.stream_of(self.job);
        let dataset = self.grid.streams.acquire(stream).map_err(TaskError::Failed)?;
        let evaluated = self.evaluate(&dataset);
        if let Err(TaskError::OutOfMemory { was_alone: false, .. }) = evaluated {
            self.grid.streams.give_back(stream, Arc::clone(&dataset));
        }
        let (mut outcome, kept) = evaluated?;
        let warm_up = self.protocol().warm_up as usize;
        let table = kept.map(|kept| PredictionTable { dataset, warm_up, kept });
        let Some(folder) = self.folder else { return Ok((outcome, table.map(Arc::new))) };
        let attached = folder.attach(self.job.stored_as, &mut outcome, table.as_ref());
        attached.map(|()| (outcome, None)).map_err(|error| TaskError::Failed(error.to_string()))
    }

    fn evaluate(&self, dataset: &Dataset) -> Result<(Outcome, Option<KeptPredictions>), TaskError> {
        let inputs =
            self.grid.methods[self.job.method].inputs.check().map_err(TaskError::Failed)?;
        let resumed = self.resumed(dataset);
        (self.send)(Message::Started { row: resumed.as_ref().map_or(0, RunningJob::rows) });
        let mut job = match resumed {
            Some(job) => job,
            None => self.untrained(dataset, self.tune(dataset)?)?,
        };
        let every = self.limits().checkpoint_every.map_or(CHECKPOINT_EVERY, Duration::from);
        let (mut reported, mut saved) = (Instant::now(), Instant::now());
        let mut has_tried_metrics = false;
        while job.limited.advance()? {
            if self.should_stop() {
                return Err(TaskError::Stopped { saved_at: self.save(&job, &inputs)? });
            }
            if reported.elapsed() >= REPORT_EVERY {
                (self.send)(Message::Advanced { row: job.rows() });
                reported = Instant::now();
            }
            self.note_size(&mut job.limited);
            if !has_tried_metrics && job.limited.evaluation.wall_time() >= TRY_METRICS_AFTER {
                has_tried_metrics = job.limited.evaluation.try_out_metrics()?;
            }
            if saved.elapsed() >= every {
                self.save(&job, &inputs)?;
                saved = Instant::now();
            }
        }
        let model = self.grid.plan.keep_models.then(|| self.take_model(&mut job, dataset));
        let (mut outcome, kept) = job.limited.finish()?;
        if let Some(alarms) = &mut outcome.alarms {
            alarms.observes = self.grid.registry.methods.observes(self.chosen(&job.trials));
        }
        self.check_untouched(&inputs)?;
        Ok((Outcome { trials: job.trials, model, is_debugged: self.is_debugged, ..outcome }, kept))
    }

    /// Returns the content of the model's file. A model that cannot be saved is only a warning.
    fn take_model(&self, job: &mut RunningJob<'_>, dataset: &Dataset) -> Vec<u8> {
        let state = job.limited.evaluation.take_model();
        if let Err(cause) = &state {
            let job = self.grid.describe(self.index, self.job);
            (self.send)(Message::Warning(format!("the model of {job} cannot be kept: {cause}")));
        }
        model_file::content(self.chosen(&job.trials), self.job.seed, dataset, &state)
    }

    /// A debugged job occupies Python's thread, so Ctrl-C has to raise its exception here.
    fn should_stop(&self) -> bool {
        if let Some(python) = self.grid.registry.python_runtime().filter(|_| self.is_debugged) {
            python.check_signals();
        }
        self.stop.load(Ordering::Relaxed)
    }

    fn note_size(&self, limited: &mut LimitedEvaluation<'_>) {
        if let Some(bytes) = limited.measure_if_due() {
            self.note_bytes(bytes);
        }
    }

    fn note_bytes(&self, bytes: u64) {
        (self.report_size)(bytes);
        if let Some(guard) = &self.crash_guard {
            guard.note_size(bytes);
        }
    }

    fn reads(&self) -> Vec<Read> {
        self.read_log.as_ref().map(ReadLog::reads).unwrap_or_default()
    }

    fn check_untouched(&self, inputs: &Stamps) -> Result<(), TaskError> {
        self.grid.methods[self.job.method].inputs.check_untouched(inputs).map_err(TaskError::Failed)
    }

    /// Tries each setting on a stream that ends with the warm-up, so that none sees a scored row.
    /// Only the labels that have arrived by then count.
    fn tune(&self, dataset: &Dataset) -> Result<Vec<Trial>, TaskError> {
        let Grid { plan, registry, methods, .. } = self.grid;
        let candidates = &methods[self.job.method].candidates;
        let tuned_by = plan.methods[self.job.method].tuned_by.as_ref();
        let Some(metric) = tuned_by.and_then(|name| registry.metric(name)) else {
            return Ok(Vec::new());
        };
        let whole = self.task(dataset, &candidates[0].spec);
        let protocol = Protocol { warm_up: 0, ..whole.protocol };
        let rows = whole.protocol.warm_up as usize;
        let warm_up = Task { rows, protocol, keeps_model: false, ..whole };
        let arrived = warm_up.arrived_labels();
        let metrics = std::slice::from_ref(metric);
        let scoring = Scoring { metrics, changes: &[], scorable: Some(&arrived), ..self.scoring() };
        tuning::tune(candidates, &metric.info, |spec| {
            let mut trial = self.start(Task { spec, ..warm_up }, scoring, None)?;
            while !self.should_stop() {
                if !trial.advance()? {
                    return trial.finish().map(|(outcome, _)| outcome);
                }
                self.note_size(&mut trial);
            }
            Err(TaskError::Stopped { saved_at: None })
        })
    }

    fn untrained<'a>(
        &'a self,
        dataset: &'a Dataset,
        trials: Vec<Trial>,
    ) -> Result<RunningJob<'a>, TaskError> {
        let task = self.task(dataset, self.chosen(&trials));
        Ok(RunningJob { trials, limited: self.start(task, self.scoring(), self.keep())? })
    }

    fn chosen(&self, trials: &[Trial]) -> &Spec {
        let chosen = trials.iter().position(|trial| trial.is_chosen).unwrap_or(0);
        &self.grid.methods[self.job.method].candidates[chosen].spec
    }

    fn start<'a>(
        &'a self,
        task: Task<'a>,
        scoring: Scoring<'a>,
        keep: Option<Keep>,
    ) -> Result<LimitedEvaluation<'a>, TaskError> {
        let runner = self.grid.registry.runner(task.spec);
        let watch = self.watchdog.watch(self.index);
        let limits = self.limits();
        let guard = LimitGuard::new(limits, watch, runner.is_in_process(), self.watchdog.usable);
        Ok(LimitedEvaluation { evaluation: Prequential::new(runner, task, scoring, keep)?, guard })
    }

    fn task<'a>(&'a self, dataset: &'a Dataset, spec: &'a Spec) -> Task<'a> {
        let is_tuned = self.grid.plan.methods[self.job.method].tuned_by.is_some();
        Task {
            spec,
            dataset,
            rows: dataset.rows(),
            protocol: self.protocol(),
            seed: self.job.seed,
            // If each trial chose its own labels, together they would spend more than the budget.
            asks_from: if is_tuned { self.protocol().warm_up as usize } else { 0 },
            base: self.grid.experiment.origin.base(),
            time_limit: self.limits().time_limit.map(Duration::from),
            stop: self.stop,
            memory: self,
            read_log: self.read_log.as_ref(),
            keeps_model: self.grid.plan.keep_models,
            is_debugged: self.is_debugged,
        }
    }

    fn limits(&self) -> Limits {
        let limits = self.grid.experiment.config.limits;
        Limits { time_limit: limits.time_limit.filter(|_| !self.is_debugged), ..limits }
    }

    fn protocol(&self) -> Protocol {
        self.grid.plan.datasets[self.job.dataset].protocol
    }

    fn scoring(&self) -> Scoring<'_> {
        let changes = &self.grid.plan.datasets[self.job.dataset].changes;
        let Registry { metrics, workers, .. } = self.grid.registry;
        Scoring { metrics, changes, scorable: None, workers: workers.as_deref() }
    }

    fn keep(&self) -> Option<Keep> {
        match self.folder {
            Some(_) => self.grid.plan.predictions.then_some(Keep::Probabilities),
            None => self.grid.experiment.options.keep,
        }
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        self.folder
            .filter(|_| !self.is_debugged)
            .map(|folder| folder.checkpoint(self.job.stored_as))
    }

    fn resumed<'a>(&'a self, dataset: &'a Dataset) -> Option<RunningJob<'a>> {
        let restore = |input: &mut dyn io::Read| {
            let mut state = StateReader::new(input);
            let reads: Vec<Read> = state.take()?;
            if let Some(input) = self.grid.methods[self.job.method].project.first_change(&reads) {
                return Err(io::Error::other(format!("{input} has changed")));
            }
            let job = self.untrained(dataset, state.take()?);
            // A job that cannot start says nothing about the checkpoint, which is kept. The job
            // then fails again without it.
            let mut job = job.map_err(|_| io::ErrorKind::Interrupted)?;
            job.limited.evaluation.restore(&mut state)?;
            if let Some(log) = &self.read_log {
                log.extend(reads);
            }
            Ok(job)
        };
        let loaded =
            self.checkpoint()?.load(&checkpoint_layout(self.scoring(), self.keep()), restore);
        loaded.unwrap_or_else(|warning| {
            (self.send)(Message::Warning(warning));
            None
        })
    }

    /// Saves a checkpoint, and returns its row. A checkpoint is only a cache, so a failure to write
    /// it is only a warning.
    fn save(&self, job: &RunningJob<'_>, inputs: &Stamps) -> Result<Option<usize>, TaskError> {
        let Some(checkpoint) = self.checkpoint() else { return Ok(None) };
        self.check_untouched(inputs)?;
        let saved = checkpoint.save(&checkpoint_layout(self.scoring(), self.keep()), |out| {
            let mut state = StateWriter::new(out);
            state.put(&self.reads())?;
            state.put(&job.trials).and_then(|()| job.limited.evaluation.save(&mut state))
        });
        let is_saved = saved.unwrap_or_else(|error| {
            (self.send)(Message::Warning(error.to_string()));
            false
        });
        if is_saved && let Some(guard) = &self.crash_guard {
            guard.note_checkpoint();
        }
        Ok(is_saved.then(|| job.rows()))
    }
}

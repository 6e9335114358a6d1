//! One try at one job, with its tuning, its checkpoints and whatever goes wrong in it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::killed::RunningMark;
use super::limits::{Limited, Limits};
use super::watchdog::Watchdog;
use super::{Plan, PlannedJob, tuning};
use crate::eval::{
    Evaluation, Keep, Prequential, Protocol, Scoring, Stamps, Task, TaskError, checkpoint_layout,
};
use crate::store::{
    Checkpoint, Folder, JobOutcome, JobRecord, Measurements, PredictionTable, Trial,
};
use crate::stream::Dataset;
use crate::{Spec, StateReader, StateWriter, panics};

const REPORT_EVERY: Duration = Duration::from_millis(200);
const CHECKPOINT_EVERY: Duration = Duration::from_secs(300);

/// What an attempt tells the thread that writes.
pub(super) enum Message {
    Started {
        row: usize,
    },
    Advanced {
        row: usize,
    },
    Warning(String),
    /// It succeeded or failed.
    Ended {
        record: Box<JobRecord>,
        /// Unless the folder has them.
        predictions: Option<Arc<PredictionTable>>,
    },
    Stopped {
        saved_at: Option<usize>,
    },
    /// It had to make room for others, and is to run again.
    Deferred,
}

pub(super) struct Attempt<'a> {
    pub plan: &'a Plan<'a>,
    pub job: &'a PlannedJob,
    /// Its position among the jobs that run.
    pub index: usize,
    pub folder: Option<&'a Folder>,
    pub mark: Option<RunningMark>,
    pub watchdog: &'a Watchdog,
    /// Once this is set, the job saves its state and stops.
    pub stop: &'a AtomicBool,
    pub tell: &'a dyn Fn(Message),
    /// Takes the model's size now and then, for the memory budget.
    pub weigh: &'a dyn Fn(u64),
}

/// A job under way, with the tuning that came before.
struct Underway<'a> {
    trials: Vec<Trial>,
    limited: Limited<'a>,
}

impl Underway<'_> {
    fn rows(&self) -> usize {
        self.limited.evaluation.rows()
    }
}

impl Attempt<'_> {
    /// Runs the job and returns its last message.
    pub(super) fn run(self) -> Message {
        let (outcome, predictions) = match panics::catch(|| self.measure()) {
            Ok(Ok((measured, predictions))) => (JobOutcome::Ok(Box::new(measured)), predictions),
            Ok(Err(TaskError::OutOfMemory { was_alone: false, .. })) => return Message::Deferred,
            Ok(Err(TaskError::Failed(reason) | TaskError::OutOfMemory { reason, .. })) => {
                (JobOutcome::Failed(reason), None)
            }
            Ok(Err(TaskError::Stopped { saved_at })) => return Message::Stopped { saved_at },
            Err(panic) => {
                // The saved state may be the cause, so the next try does without it.
                self.checkpoint().iter().for_each(Checkpoint::remove);
                (JobOutcome::Failed(format!("the method panicked: {panic}")), None)
            }
        };
        Message::Ended { record: Box::new(self.plan.record(self.job, outcome)), predictions }
    }

    fn measure(&self) -> Result<(Measurements, Option<Arc<PredictionTable>>), TaskError> {
        let stream = self.plan.stream_position(self.job);
        let dataset = self.plan.streams.acquire(stream).map_err(TaskError::Failed)?;
        let evaluated = self.evaluate(&dataset);
        if let Err(TaskError::OutOfMemory { was_alone: false, .. }) = evaluated {
            self.plan.streams.give_back(stream, Arc::clone(&dataset));
        }
        let (mut evaluation, trials) = evaluated?;
        let warm_up = self.protocol().warm_up as usize;
        let kept = evaluation.predictions.take();
        let table = kept.map(|kept| PredictionTable { dataset, warm_up, kept });
        let Some((table, folder)) = table.as_ref().zip(self.folder) else {
            return Ok((Measurements::new(evaluation, trials, false), table.map(Arc::new)));
        };
        let written = table.write_parquet(&folder.predictions_path(self.job.id));
        written.map_err(|error| TaskError::Failed(error.to_string()))?;
        Ok((Measurements::new(evaluation, trials, true), None))
    }

    fn evaluate(&self, dataset: &Dataset) -> Result<(Evaluation, Vec<Trial>), TaskError> {
        let inputs = self.plan.inputs(self.job).check().map_err(TaskError::Failed)?;
        let resumed = self.resumed(dataset);
        (self.tell)(Message::Started { row: resumed.as_ref().map_or(0, Underway::rows) });
        let mut job = resumed.map_or_else(|| self.untrained(dataset, self.tune(dataset)?), Ok)?;
        let every = self.plan.design.budget.checkpoint_every.unwrap_or(CHECKPOINT_EVERY);
        let (mut reported, mut saved) = (Instant::now(), Instant::now());
        while job.limited.advance()? {
            if self.stop.load(Ordering::Relaxed) {
                return Err(TaskError::Stopped { saved_at: self.save(&job, &inputs)? });
            }
            if reported.elapsed() >= REPORT_EVERY {
                (self.tell)(Message::Advanced { row: job.rows() });
                self.note_size(&mut job.limited);
                reported = Instant::now();
            }
            if saved.elapsed() >= every {
                self.save(&job, &inputs)?;
                saved = Instant::now();
            }
        }
        let evaluation = job.limited.finish()?;
        self.check_untouched(&inputs).map(|()| (evaluation, job.trials))
    }

    fn note_size(&self, limited: &mut Limited<'_>) {
        let Some(bytes) = limited.weigh() else { return };
        (self.weigh)(bytes);
        self.mark.iter().for_each(|mark| mark.note_size(bytes));
    }

    fn check_untouched(&self, inputs: &Stamps) -> Result<(), TaskError> {
        self.plan.inputs(self.job).check_untouched(inputs).map_err(TaskError::Failed)
    }

    /// Each setting gets a stream that ends with the warm-up, so none can see a scored row.
    fn tune(&self, dataset: &Dataset) -> Result<Vec<Trial>, TaskError> {
        let Plan { design, registry, .. } = self.plan;
        let candidates = &design.methods[self.job.method].candidates;
        let Some(metric) =
            registry.metric(design.leading_metric()).filter(|_| !candidates.is_empty())
        else {
            return Ok(Vec::new());
        };
        let scoring = Scoring { metrics: std::slice::from_ref(metric), changes: &[] };
        tuning::tune(candidates, &metric.info, |spec| {
            let whole = self.task(dataset, spec);
            let protocol = Protocol { warm_up: 0, ..whole.protocol };
            let task = Task { rows: whole.protocol.warm_up as usize, protocol, ..whole };
            let (mut trial, mut weighed) = (self.start(task, scoring, None)?, Instant::now());
            while !self.stop.load(Ordering::Relaxed) {
                if !trial.advance()? {
                    return trial.finish();
                } else if weighed.elapsed() >= REPORT_EVERY {
                    self.note_size(&mut trial);
                    weighed = Instant::now();
                }
            }
            Err(TaskError::Stopped { saved_at: None })
        })
    }

    fn untrained<'a>(
        &'a self,
        dataset: &'a Dataset,
        trials: Vec<Trial>,
    ) -> Result<Underway<'a>, TaskError> {
        let method = &self.plan.design.methods[self.job.method];
        let chosen = trials.iter().position(|trial| trial.is_chosen);
        let spec = chosen.map_or(&method.spec, |at| &method.candidates[at].1);
        let limited = self.start(self.task(dataset, spec), self.scoring(), self.keep())?;
        Ok(Underway { trials, limited })
    }

    fn start<'a>(
        &'a self,
        task: Task<'a>,
        scoring: Scoring<'a>,
        keep: Option<Keep>,
    ) -> Result<Limited<'a>, TaskError> {
        let runner = self.plan.registry.runner(task.spec);
        let watch = runner.is_in_process().then(|| self.watchdog.watch(self.index));
        let limits = Limits::new(&self.plan.design.budget, watch, self.watchdog.usable);
        Ok(Limited { evaluation: Prequential::new(runner, task, scoring, keep)?, limits })
    }

    fn task<'a>(&'a self, dataset: &'a Dataset, spec: &'a Spec) -> Task<'a> {
        Task {
            spec,
            dataset,
            rows: dataset.rows(),
            protocol: self.protocol(),
            seed: self.job.seed,
            base: self.plan.design.experiment.base(),
            time_limit: self.plan.design.budget.time_limit,
            stop: self.stop,
        }
    }

    fn protocol(&self) -> Protocol {
        self.plan.design.datasets[self.job.dataset].protocol
    }

    fn scoring(&self) -> Scoring<'_> {
        let changes = &self.plan.datasets[self.job.dataset].changes;
        Scoring { metrics: &self.plan.registry.metrics, changes }
    }

    fn keep(&self) -> Option<Keep> {
        match self.folder {
            Some(_) => self.plan.design.keeps_predictions.then_some(Keep::Probabilities),
            None => self.plan.design.experiment.options.keep,
        }
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        self.folder.map(|folder| folder.checkpoint(self.job.id))
    }

    fn resumed<'a>(&'a self, dataset: &'a Dataset) -> Option<Underway<'a>> {
        let restore = |input: &mut dyn io::Read| {
            let mut state = StateReader::new(input);
            let job = self.untrained(dataset, state.take()?);
            // That is no fault of the checkpoint's, and shows again when the job starts afresh.
            let mut job = job.map_err(|_| io::ErrorKind::Interrupted)?;
            job.limited.evaluation.restore(&mut state).map(|()| job)
        };
        let loaded =
            self.checkpoint()?.load(&checkpoint_layout(self.scoring(), self.keep()), restore);
        loaded.map_err(|warning| (self.tell)(Message::Warning(warning))).ok()?
    }

    /// Returns the row at which the state was saved. A checkpoint is only a cache, so the job goes
    /// on without one.
    fn save(&self, job: &Underway<'_>, inputs: &Stamps) -> Result<Option<usize>, TaskError> {
        let Some(checkpoint) = self.checkpoint() else { return Ok(None) };
        self.check_untouched(inputs)?;
        let saved = checkpoint.save(&checkpoint_layout(self.scoring(), self.keep()), |out| {
            let mut state = StateWriter::new(out);
            state.put(&job.trials).and_then(|()| job.limited.evaluation.save(&mut state))
        });
        let saved = saved.map_err(|error| (self.tell)(Message::Warning(error.to_string())));
        self.mark.iter().filter(|_| saved == Ok(true)).for_each(RunningMark::note_checkpoint);
        Ok((saved == Ok(true)).then(|| job.rows()))
    }
}

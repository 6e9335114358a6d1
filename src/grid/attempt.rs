//! One try at one job, with its checkpoints, its limits and whatever goes wrong in it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::units::{show_bytes, show_seconds};
use super::{Event, Job, Scheduler};
use crate::eval::external::{ExternalError, Program};
use crate::eval::{Evaluation, Prequential};
use crate::learner::EXTERNAL;
use crate::store::{Checkpoint, JobOutcome};

const REPORT_EVERY: Duration = Duration::from_millis(200);

pub(super) struct Attempt<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub job: &'a Job,
    pub tell: &'a dyn Fn(Event),
    /// Takes the model's size now and then, for the memory budget.
    pub weigh: &'a dyn Fn(u64),
}

/// Why a job has no result.
enum Unfinished {
    Failed(String),
    Stopped { saved_at: Option<usize> },
}

impl Attempt<'_> {
    /// Runs the job and returns its last event.
    pub(super) fn run(&self) -> Event {
        let mut predictions = Vec::new();
        let evaluate = || match self.job.method.spec.name() {
            EXTERNAL => self.run_program(&mut predictions),
            _ => self.run_learner(&mut predictions),
        };
        let outcome = match catch_unwind(AssertUnwindSafe(evaluate)) {
            Ok(Ok(evaluation)) => JobOutcome::Ok(evaluation),
            Ok(Err(Unfinished::Failed(reason))) => JobOutcome::Failed(reason),
            Ok(Err(Unfinished::Stopped { saved_at })) => return Event::Stopped { saved_at },
            Err(panic) => {
                // The saved state may be the cause, so the next try does without it.
                self.checkpoint().inspect(Checkpoint::remove);
                JobOutcome::Failed(format!("the method panicked: {}", panic_text(&*panic)))
            }
        };
        Event::Finished { record: Box::new(self.job.record(outcome)), predictions }
    }

    fn run_program(&self, predictions: &mut Vec<u32>) -> Result<Evaluation, Unfinished> {
        let Self { scheduler, job, .. } = self;
        (self.tell)(Event::Started { row: 0 });
        let program =
            Program::new(&job.method.spec, scheduler.base).within(scheduler.budget.time_limit);
        match program.evaluate(&job.dataset, job.recipe.protocol, job.seed, scheduler.stop) {
            Ok((evaluation, predicted)) => {
                *predictions = if scheduler.keep_predictions { predicted } else { Vec::new() };
                Ok(evaluation)
            }
            Err(ExternalError::Stopped) => Err(Unfinished::Stopped { saved_at: None }),
            Err(error) => Err(Unfinished::Failed(error.to_string())),
        }
    }

    fn run_learner(&self, predictions: &mut Vec<u32>) -> Result<Evaluation, Unfinished> {
        let mut evaluation = self.resumed().unwrap_or_else(|| self.untrained());
        (self.tell)(Event::Started { row: evaluation.rows() });
        let (mut reported, mut saved) = (Instant::now(), Instant::now());
        loop {
            let block =
                evaluation.advance().map_err(|error| Unfinished::Failed(error.to_string()))?;
            if self.scheduler.keep_predictions {
                predictions.extend(block);
            }
            self.check_limits(&evaluation).map_err(Unfinished::Failed)?;
            if evaluation.is_finished() {
                return Ok(evaluation.finish());
            }
            if self.scheduler.is_stopping() {
                return Err(Unfinished::Stopped { saved_at: self.save(&evaluation) });
            }
            if reported.elapsed() >= REPORT_EVERY {
                (self.tell)(Event::Advanced { row: evaluation.rows() });
                (self.weigh)(evaluation.model_bytes());
                reported = Instant::now();
            }
            if saved.elapsed() >= self.scheduler.budget.checkpoint_interval() {
                self.save(&evaluation);
                saved = Instant::now();
            }
        }
    }

    fn untrained(&self) -> Prequential<'_> {
        let Job { dataset, method, seed, recipe, .. } = self.job;
        let (schema, stream) = (dataset.schema(), dataset.block(0..dataset.rows()));
        let learner = self.scheduler.registry.build(&method.spec, schema, *seed);
        Prequential::new(learner, stream, schema.classes(), recipe.protocol, *seed)
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        self.scheduler.folder.map(|folder| folder.checkpoint(&self.job.id))
    }

    fn resumed(&self) -> Option<Prequential<'_>> {
        let loaded = self.checkpoint()?.load(|state| self.untrained().restored(state));
        loaded.map_err(|warning| (self.tell)(Event::Warning(warning))).ok()?
    }

    /// Returns the row at which the state was saved. A checkpoint is only a cache, so the job goes
    /// on without one.
    fn save(&self, evaluation: &Prequential<'_>) -> Option<usize> {
        let saved = self.checkpoint()?.save(|out| evaluation.save(out));
        let saved = saved.map_err(|error| (self.tell)(Event::Warning(error.to_string()))).ok()?;
        saved.then(|| evaluation.rows())
    }

    fn check_limits(&self, evaluation: &Prequential<'_>) -> Result<(), String> {
        let (budget, row) = (&self.scheduler.budget, evaluation.rows());
        if let Some(limit) = budget.time_limit.filter(|&limit| evaluation.wall_time() > limit) {
            let limit = show_seconds(limit.as_secs_f64());
            return Err(format!("it passed the time limit of {limit} at row {row}"));
        }
        if let Some(limit) = budget.model_limit.filter(|&limit| evaluation.model_bytes() > limit) {
            let limit = show_bytes(limit as f64);
            return Err(format!("its model passed the size limit of {limit} at row {row}"));
        }
        Ok(())
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let formatted = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref().copied().or_else(formatted).unwrap_or("no message")
}

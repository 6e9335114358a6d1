//! The evaluation of one method on one stream, a batch at a time.

use std::io;
use std::time::Duration;

use smile_learn::internal::STATE_FORMAT;

use super::kept::no_room;
use super::runner::Predictor;
use super::scoreboard::{SCOREBOARD_FORMAT, Scoreboard};
use super::worker::PythonScorer;
use super::{Keep, KeptPredictions, ModelState, Runner, Scoring, Task, TaskError, traces};
use crate::outcome::Outcome;
use crate::{StateReader, StateWriter};

/// Describes all that decides what [`Prequential::save`] writes, apart from the job's id.
pub(crate) fn checkpoint_layout(scoring: Scoring<'_>, keep: Option<Keep>) -> String {
    let keys: Vec<String> = scoring.metrics.iter().map(|metric| metric.info.key()).collect();
    let (keys, changes) = (keys.join(", "), scoring.changes.len());
    format!(
        "state {STATE_FORMAT}, tally {SCOREBOARD_FORMAT} of {keys}, {changes} changes, {keep:?}"
    )
}

/// An evaluation that can be stopped, saved and taken up again after any batch.
pub(crate) struct Prequential<'a> {
    predictor: Box<dyn Predictor + 'a>,
    scoreboard: Scoreboard<'a>,
    kept: Option<KeptPredictions>,
    python_scorer: Option<PythonScorer<'a>>,
    task: Task<'a>,
}

impl<'a> Prequential<'a> {
    pub(crate) fn new(
        runner: &'a dyn Runner,
        task: Task<'a>,
        scoring: Scoring<'a>,
        keep: Option<Keep>,
    ) -> Result<Self, TaskError> {
        let schema = task.dataset.schema();
        let scoreboard = Scoreboard::new(scoring, schema, task.stream().labels(), task.protocol);
        let kept = keep.map(|keep| KeptPredictions::new(keep, schema.classes()));
        let kept = kept.transpose().map_err(no_room)?;
        let Scoring { metrics, scorable, workers, .. } = scoring;
        let python_scorer = workers.and_then(|it| PythonScorer::new(it, metrics, scorable, task));
        let python_scorer = python_scorer.transpose().map_err(no_room)?;
        Ok(Self { predictor: runner.start(task)?, scoreboard, kept, python_scorer, task })
    }

    /// How many rows have been predicted.
    pub(crate) fn rows(&self) -> usize {
        self.scoreboard.rows()
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.rows() == self.task.rows
    }

    pub(crate) fn wall_time(&self) -> Duration {
        self.scoreboard.wall_time()
    }

    pub(crate) fn model_bytes(&self) -> Option<u64> {
        self.predictor.model_bytes()
    }

    pub(crate) fn take_model(&mut self) -> io::Result<ModelState> {
        self.predictor.take_model()
    }

    /// Predicts, learns and scores one or more batches.
    pub(crate) fn advance(&mut self) -> Result<(), TaskError> {
        let Self { predictor, scoreboard, kept, python_scorer, .. } = self;
        predictor.advance(scoreboard.rows(), &mut |batch| {
            let scored = scoreboard.add(batch).map_err(TaskError::Failed)?;
            let for_python = python_scorer.as_mut().map(|scorer| &mut scorer.kept);
            kept.iter_mut().chain(for_python).try_for_each(|kept| kept.add(scored)).map_err(no_room)
        })
    }

    /// Tries any Python metrics on the first window. Returns false if that has not ended yet.
    pub(crate) fn try_out_metrics(&self) -> Result<bool, TaskError> {
        self.python_scorer.as_ref().map_or(Ok(true), PythonScorer::try_out)
    }

    pub(crate) fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.scoreboard.save(state)?;
        self.predictor.save(state)?;
        let for_python = self.python_scorer.as_ref().map(|scorer| &scorer.kept);
        self.kept.iter().chain(for_python).try_for_each(|kept| kept.save(state))
    }

    /// Takes a new evaluation to where [`save`](Self::save) left the same one.
    pub(crate) fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.scoreboard.restore(state)?;
        self.predictor.restore(state)?;
        let for_python = self.python_scorer.as_mut().map(|scorer| &mut scorer.kept);
        self.kept.iter_mut().chain(for_python).try_for_each(|kept| kept.restore(state))
    }

    /// Returns the outcome, and the predictions if they were kept.
    pub(crate) fn finish(self) -> Result<(Outcome, Option<KeptPredictions>), TaskError> {
        let traces = self.predictor.traces();
        traces::check(&traces).map_err(TaskError::Failed)?;
        let model_bytes = self.model_bytes();
        let mut outcome = self.scoreboard.finish(model_bytes).map_err(TaskError::Failed)?;
        // The model frees its memory before the metrics take theirs.
        drop(self.predictor);
        add_times(&mut outcome, self.task);
        if let Some(scorer) = self.python_scorer {
            scorer.finish(&mut outcome)?;
        }
        Ok((Outcome { traces, ..outcome }, self.kept))
    }
}

/// Adds what the stream's times tell, if it has any.
fn add_times(outcome: &mut Outcome, task: Task<'_>) {
    let Some(times) = task.dataset.times() else { return };
    let last_rows = outcome.curve.iter().map(|point| task.protocol.warm_up + point.row - 1);
    outcome.times = last_rows.map(|row| times[row as usize] as f64 / 1e9).collect();
    if let Some(alarms) = outcome.alarms.as_mut().filter(|alarms| alarms.has_detector) {
        alarms.lateness = task.protocol.is_timed().then(|| task.schedule().lateness());
    }
}

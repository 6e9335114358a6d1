//! Scores a job's predictions by the metrics that are written in Python.
//!
//! The predictions wait in a file until the last row, and a worker of their own then scores them.
//! So a metric needs no state in a checkpoint, and shares no process with a method or another job.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::message::{MetricScores, Request, ScoreRequest};
use super::{PythonMetric, WorkerRunner};
use crate::Metric;
use crate::eval::kept::no_room;
use crate::eval::{Keep, KeptPredictions, Task, TaskError};
use crate::outcome::Outcome;
use crate::words::quote;

pub(in crate::eval) struct PythonScorer<'a> {
    workers: &'a WorkerRunner,
    metrics: Vec<&'a PythonMetric>,
    task: Task<'a>,
    /// Which rows may be scored. `None` stands for all, and only then is there a curve.
    scorable: Option<&'a [bool]>,
    /// The predictions for the rows after the warm-up.
    pub kept: KeptPredictions,
}

impl<'a> PythonScorer<'a> {
    /// Returns `None` if none of the `wanted` metrics is written in Python.
    pub(in crate::eval) fn new(
        workers: &'a WorkerRunner,
        wanted: &[Metric],
        scorable: Option<&'a [bool]>,
        task: Task<'a>,
    ) -> Option<io::Result<Self>> {
        let is_wanted =
            |one: &&PythonMetric| wanted.iter().any(|it| it.info.key() == one.metric.info.key());
        let metrics = Vec::from_iter(workers.metrics().iter().filter(is_wanted));
        let needs_probabilities =
            metrics.iter().map(|one| one.metric.info.needs_probabilities).max()?;
        let keep = if needs_probabilities { Keep::Probabilities } else { Keep::Classes };
        let kept = KeptPredictions::new(keep, task.dataset.schema().classes());
        Some(kept.map(|kept| Self { workers, metrics, task, scorable, kept }))
    }

    /// Scores the first window and drops the result. Returns false if that window has not ended.
    pub(in crate::eval) fn try_out(&self) -> Result<bool, TaskError> {
        let window = self.task.protocol.window as usize;
        if self.kept.rows < window {
            return Ok(false);
        }
        // The job's log stays with the method's worker.
        self.scores(Task { read_log: None, ..self.task }, window).map(|_| true)
    }

    /// Adds every metric's score and curve to the outcome.
    pub(in crate::eval) fn finish(self, outcome: &mut Outcome) -> Result<(), TaskError> {
        let scores = self.scores(self.task, self.kept.rows)?;
        for (PythonMetric { metric, .. }, (score, windows)) in self.metrics.into_iter().zip(scores)
        {
            outcome.scores.insert(metric.info.key(), score);
            outcome.windows.insert(metric.info.key(), windows);
        }
        Ok(())
    }

    /// Returns each metric's scores on so many of the kept rows.
    fn scores(&self, task: Task<'a>, rows: usize) -> Result<Vec<MetricScores>, TaskError> {
        let codes = Vec::from_iter(self.metrics.iter().map(|metric| metric.code.clone()));
        // One result may stand for every seed, so no score may depend on the job's.
        let loaded = self.workers.load(&codes, Task { seed: 0, ..task });
        let mut connection = loaded.map_err(|error| blame(&self.metrics, error))?;
        let file = connection.scratch_file("predictions.bin")?;
        self.write(&file, rows).map_err(no_room)?;
        let score = |&one: &&PythonMetric| {
            let request = Request::Score(ScoreRequest {
                metric: one.metric.info.name.clone(),
                file: file.clone().into(),
                width: 1 + self.kept.width,
                window: self.scorable.is_none().then_some(task.protocol.window),
            });
            connection.ask_for_upkeep(request).map_err(|error| blame(&[one], error))
        };
        self.metrics.iter().map(score).collect()
    }

    /// Writes the file of a [`ScoreRequest`], from so many of the kept rows.
    fn write(&self, path: &Path, rows: usize) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(path)?);
        let (labels, warm_up) = (self.task.stream().labels(), self.task.protocol.warm_up as usize);
        for piece in self.kept.pieces() {
            let (first, values) = piece?;
            for (row, values) in
                (warm_up + first..warm_up + rows).zip(values.chunks(self.kept.width))
            {
                if self.scorable.is_none_or(|scorable| scorable[row]) {
                    file.write_all(&f64::from(labels[row]).to_ne_bytes())?;
                    file.write_all(bytemuck::cast_slice(values))?;
                }
            }
        }
        file.flush()
    }
}

/// Keeps a metric's failure from being taken for the method's.
fn blame(metrics: &[&PythonMetric], error: TaskError) -> TaskError {
    let TaskError::Failed(reason) = error else { return error };
    let names = Vec::from_iter(metrics.iter().map(|one| quote(&one.metric.info.name)));
    TaskError::Failed(format!("the metric {} could not be scored: {reason}", names.join(" or ")))
}

//! An experiment's results as plain data: what a store holds, and all that a report reads.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::CoarseCurve;
use crate::Trace;
use crate::metric::{self, ClassCounts, MetricInfo};
use crate::outcome::{Alarms, CurvePoint, Outcome};
use crate::plan::{Implementation, JobId, Plan, PlannedDataset};

/// Everything known about an experiment, finished or not.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub(crate) plan: Plan,
    /// Every metric that the methods can be ranked by.
    pub(crate) metrics: Vec<MetricInfo>,
    /// The runs that have a result or have failed.
    pub(crate) runs: Vec<Run>,
    pub(crate) missing: Vec<MissingRun>,
    /// Warnings about stored jobs that are damaged or lack a metric.
    pub(crate) warnings: Vec<String>,
    /// Where the jobs are stored, if anywhere.
    pub(crate) folder: Option<PathBuf>,
}

/// One method on one dataset with one seed: a row of `runs.parquet`, with its curve and traces.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// A hash of all that decides the result.
    pub job_id: String,
    /// The dataset's name.
    pub dataset: String,
    /// The method's name.
    pub method: String,
    /// The method with every parameter, defaults and tuned ones included.
    pub spec: String,
    /// The seed.
    pub seed: u64,
    /// Whether the method draws no random numbers. Such a method runs once and is listed under
    /// every seed, and a report counts it once.
    pub deterministic: bool,
    /// Why the run failed, if it did. It then has no rows and no scores.
    pub error: Option<String>,
    /// How many rows were scored.
    pub rows: u64,
    /// How many of the scored rows were predicted right.
    pub correct: u64,
    /// The learning curve, with a point for each window.
    pub curve: Vec<CurvePoint>,
    /// What the learner reported beside its predictions.
    pub traces: Vec<Trace>,
    /// Each metric that the run measured, by name. `None` means that its score is undefined.
    pub(crate) scores: Vec<(Arc<str>, Option<f64>)>,
    /// The job's whole outcome, which is empty if the run failed.
    pub(crate) outcome: Arc<Outcome>,
    /// What stands in for the curves, if they were left in the folder to save memory.
    pub(crate) coarse_curve: Option<Arc<CoarseCurve>>,
    pub(crate) stored_as: JobId,
    pub(crate) implementation: Implementation,
    /// The version of the program that made the run.
    pub(crate) version: String,
}

impl Run {
    /// The value of a metric or a cost, by its column's name, such as `kappa` or `cpu_seconds`.
    /// It is `None` where the run failed or the metric is undefined or unknown.
    pub fn score(&self, metric: &str) -> Option<f64> {
        let (_, score) = self.scores.iter().find(|(name, _)| **name == *metric)?;
        score.filter(|_| self.error.is_none())
    }

    /// Whether the run finished, but was stored before this metric was measured.
    pub(crate) fn predates(&self, metric: &MetricInfo) -> bool {
        self.error.is_none() && self.scores.iter().all(|(name, _)| **name != metric.name)
    }

    /// The run's curves, as a figure draws them.
    pub(crate) fn drawn_curve(&self) -> Cow<'_, CoarseCurve> {
        match &self.coarse_curve {
            Some(curve) => Cow::Borrowed(curve),
            None => Cow::Owned(CoarseCurve::of(&self.outcome)),
        }
    }

    /// The run's alarms, if they were recorded and its method has a detector.
    pub(crate) fn alarms(&self) -> Option<&Alarms> {
        self.outcome.alarms.as_ref().filter(|alarms| alarms.has_detector)
    }

    pub(crate) fn has_confusion(&self) -> bool {
        !self.outcome.confusion.is_empty()
    }

    /// The counts of each of the dataset's classes. It is empty without a confusion matrix.
    pub(crate) fn class_counts(&self, dataset: &PlannedDataset) -> Vec<ClassCounts> {
        let classes = if self.has_confusion() { dataset.classes.len() } else { 0 };
        metric::class_counts(&self.outcome.confusion, classes)
    }
}

/// A run that the experiment asks for and that has no result yet, not even a failure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingRun {
    /// The position among the plan's datasets.
    pub dataset: usize,
    /// The position among the plan's methods.
    pub method: usize,
    pub seed: u64,
    pub absence: Absence,
}

/// Why a run is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Absence {
    #[default]
    NotRun,
    Damaged,
    Outdated,
}

impl Results {
    /// The experiment's name.
    pub fn name(&self) -> &str {
        &self.plan.name
    }

    /// Every run with a result or a failure, by dataset, method and seed in the experiment's order.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The dataset, method and seed of each run that is yet to be computed.
    pub fn missing_runs(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.missing.iter().map(|&MissingRun { dataset, method, seed, .. }| {
            (&*self.plan.datasets[dataset].name, &*self.plan.methods[method].name, seed)
        })
    }

    /// Whether no run has failed and none is missing.
    pub fn is_complete(&self) -> bool {
        self.missing.is_empty() && self.runs.iter().all(|run| run.error.is_none())
    }

    /// The experiment's datasets that were missing and could not be fetched, so that the run
    /// skipped them.
    pub fn left_out(&self) -> &[String] {
        &self.plan.left_out
    }

    /// The names of the metrics and costs.
    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        self.metrics.iter().map(|metric| &*metric.name)
    }

    /// What was wrong with the stored jobs.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Each run with its dataset.
    pub(super) fn runs_and_datasets(&self) -> Vec<(&Run, &PlannedDataset)> {
        let by_name = BTreeMap::from_iter(self.plan.datasets.iter().map(|one| (&one.name, one)));
        self.runs.iter().map(|run| (run, by_name[&run.dataset])).collect()
    }
}

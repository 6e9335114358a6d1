//! An experiment's results as plain data: what a store holds, and all that a report reads.

use std::path::PathBuf;
use std::sync::Arc;

use super::{DatasetInfo, JobId, MethodEntry, Published, ReportEntry, TableEntry, Trial};
use crate::Trace;
use crate::eval::{CurvePoint, Details, Protocol};
use crate::metric::{self, Alarms, ClassCounts, Drift, MetricInfo};

/// Everything known about an experiment, finished or not.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub(crate) name: String,
    /// In the experiment's order, as are the methods.
    pub(crate) datasets: Vec<DatasetInfo>,
    pub(crate) methods: Vec<MethodEntry>,
    pub(crate) seeds: Vec<u64>,
    /// All that can be ranked by.
    pub(crate) metrics: Vec<MetricInfo>,
    /// Failed runs included.
    pub(crate) runs: Vec<Run>,
    pub(crate) missing: Vec<MissingRun>,
    pub(crate) published: Vec<Published>,
    /// When empty, one table ranks all the methods.
    pub(crate) tables: Vec<TableEntry>,
    pub(crate) report: ReportEntry,
    pub(crate) left_out: Vec<String>,
    /// About stored jobs that are damaged or lack a metric.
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
    /// The method draws no random numbers, so it ran once and is listed under every seed. A report
    /// counts it once.
    pub deterministic: bool,
    /// Why the run failed, if it did. It then has no rows and no scores.
    pub error: Option<String>,
    /// How many rows were scored.
    pub rows: u64,
    /// How many of them were predicted right.
    pub correct: u64,
    /// A point for each window.
    pub curve: Vec<CurvePoint>,
    /// What the learner reported beside its predictions.
    pub traces: Vec<Trace>,
    /// By name, those that are defined.
    pub(crate) scores: Vec<(Arc<str>, f64)>,
    /// The metrics that came after the run was stored.
    pub(crate) unmeasured: Vec<Arc<str>>,
    pub(crate) details: Option<Arc<Details>>,
    pub(crate) drifts: Vec<Drift>,
    pub(crate) trials: Vec<Trial>,
    /// The job whose file has the run's predictions.
    pub(crate) predictions: Option<JobId>,
    pub(crate) protocol: Protocol,
    pub(crate) data_sha256: String,
    /// Of the program that made the run.
    pub(crate) version: String,
}

impl Run {
    /// The value of a metric or a cost, by its column's name, such as `kappa` or `cpu_seconds`.
    /// It is `None` where the run failed or the metric is undefined or unknown.
    pub fn score(&self, metric: &str) -> Option<f64> {
        let found = self.scores.iter().find(|(name, _)| **name == *metric);
        found.filter(|_| self.error.is_none()).map(|&(_, score)| score)
    }

    /// A score for each point of the curve, or none at all.
    pub(crate) fn windows(&self, metric: &MetricInfo) -> &[Option<f64>] {
        let found = self.details.as_ref().and_then(|details| details.windows.get(&metric.key()));
        found.map_or(&[], Vec::as_slice)
    }

    /// `None` for a method with no detector too.
    pub(crate) fn alarms(&self) -> Option<&Alarms> {
        self.details.as_ref()?.alarms.as_ref().filter(|alarms| alarms.has_detector)
    }

    /// For each of the dataset's classes, or for none.
    pub(crate) fn class_counts(&self, dataset: &DatasetInfo) -> Vec<ClassCounts> {
        let classes = dataset.metadata.classes.len();
        let counts = |details: &Details| metric::class_counts(&details.confusion, classes);
        self.details.as_deref().map(counts).unwrap_or_default()
    }
}

/// A run that the experiment asks for and that has no result yet, not even a failure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingRun {
    /// A position among the datasets, as `method` is among the methods.
    pub dataset: usize,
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
        &self.name
    }

    /// Every run with a result or a failure, by dataset, method and seed in the experiment's order.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The dataset, method and seed of each run that is yet to be computed.
    pub fn missing_runs(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.missing.iter().map(|&MissingRun { dataset, method, seed, .. }| {
            (&*self.datasets[dataset].name, &*self.methods[method].name, seed)
        })
    }

    /// Whether no run has failed and none is missing.
    pub fn is_complete(&self) -> bool {
        self.missing.is_empty() && self.runs.iter().all(|run| run.error.is_none())
    }

    /// The experiment's datasets that could not be had, and without which the run went on.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }

    /// The names of the metrics and costs.
    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        self.metrics.iter().map(|metric| &*metric.name)
    }

    /// What was wrong with the stored jobs.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

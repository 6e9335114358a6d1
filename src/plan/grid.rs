//! The plan as a whole.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Job, PlannedDataset, PlannedMethod};
use crate::checksum;
use crate::config::ReportConfig;
use crate::metric::{ACCURACY, MetricInfo};

/// The version of the results folder's layout and of its tables. `docs/results.md` describes it.
pub(crate) const FORMAT_VERSION: u32 = 2;

/// The program's version, as results record it.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// These fields are the manifest's keys, so one may be added only with a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub format_version: u32,
    /// The version of the program that made the plan.
    pub version: String,
    pub name: String,
    /// The experiment's file, if it has one on a disk.
    pub file: Option<FileStamp>,
    /// A hash of each grid that the folder had before this one.
    pub earlier_grids: BTreeSet<String>,
    pub seeds: Vec<u64>,
    pub datasets: Vec<PlannedDataset>,
    pub methods: Vec<PlannedMethod>,
    /// The user's own metrics.
    pub metrics: Vec<MetricInfo>,
    pub report: ReportConfig,
    /// Whether every run keeps its rows' probabilities.
    pub predictions: bool,
    /// Whether every run keeps its trained model.
    #[serde(default)]
    pub keep_models: bool,
    /// The experiment's datasets that could not be had.
    pub left_out: Vec<String>,
    /// A job for each dataset, method and seed, in that order.
    pub runs: Vec<Job>,
}

impl Plan {
    /// The metric that leads the report and decides any tuning.
    pub(crate) fn leading_metric(&self) -> &str {
        self.report.metrics.first().map_or(ACCURACY, String::as_str)
    }

    pub(crate) fn seeds_of<'a>(&'a self, method: &'a PlannedMethod) -> &'a [u64] {
        method.seeds.as_ref().unwrap_or(&self.seeds)
    }

    /// The first of the jobs that share each result, which is the one that computes it.
    pub(crate) fn distinct_jobs(&self) -> impl Iterator<Item = &Job> {
        let mut seen = BTreeSet::new();
        self.runs.iter().filter(move |job| seen.insert(job.stored_as))
    }

    /// A job in words, for a message.
    pub(crate) fn describe(&self, job: &Job) -> String {
        let (method, dataset) = (&self.methods[job.method].name, &self.datasets[job.dataset].name);
        format!("{method} on {dataset} with the seed {}", job.seed)
    }
}

/// Enough of an experiment's file to know it again. Its path and its text may be private.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileStamp {
    /// The path as the user gave it, made [portable].
    pub name: String,
    pub path_sha256: String,
    pub text_sha256: String,
    /// When the file was last written, in seconds since 1970.
    pub modified: f64,
}

impl FileStamp {
    pub(crate) fn new(path: &str, canonical_path: &str, text: &str, modified: f64) -> Self {
        Self {
            name: portable(path),
            path_sha256: checksum::of_bytes(canonical_path),
            text_sha256: checksum::of_bytes(text),
            modified,
        }
    }
}

/// A path as a manifest may hold it: a relative one whole, and of an absolute one the file's name.
pub(crate) fn portable(path: &str) -> String {
    match Path::new(path).file_name() {
        Some(name) if Path::new(path).has_root() => name.to_string_lossy().into_owned(),
        _ => path.to_owned(),
    }
}

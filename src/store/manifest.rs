//! `manifest.json`: the resolved experiment, which tells a folder's present grid from all the
//! jobs that it has ever stored. These types are the format, so a field may only be added, with a
//! default.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::format::{FORMAT_VERSION, MANIFEST};
use super::{JobId, StoreError, atomic};
use crate::eval::Protocol;
use crate::metric::{Change, MetricInfo};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    /// Of the program that planned the grid.
    pub version: String,
    pub name: String,
    /// The experiment file as it was written. It is empty for one that was built in code.
    pub experiment: String,
    #[serde(default)]
    pub file: Option<ExperimentFile>,
    /// A hash of each grid that the folder had before this one.
    #[serde(default)]
    pub earlier_grids: BTreeSet<String>,
    pub seeds: Vec<u64>,
    pub datasets: Vec<DatasetEntry>,
    pub methods: Vec<MethodEntry>,
    pub tables: Vec<TableEntry>,
    pub published: Vec<Published>,
    /// The user's own.
    #[serde(default)]
    pub metrics: Vec<MetricInfo>,
    #[serde(default)]
    pub report: ReportEntry,
    /// Whether every run keeps its rows' probabilities.
    #[serde(default)]
    pub predictions: bool,
    /// The experiment's datasets that could not be had.
    #[serde(default)]
    pub left_out: Vec<String>,
    pub runs: Vec<RunEntry>,
}

/// Where the experiment was read from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ExperimentFile {
    pub path: String,
    /// In seconds since 1970.
    pub modified: f64,
}

impl ExperimentFile {
    /// `None` for a pipe.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let modified = path.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
        Some(Self {
            path: path.canonicalize().ok()?.to_string_lossy().into_owned(),
            modified: modified.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs_f64(),
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DatasetEntry {
    pub name: String,
    pub sha256: String,
    pub rows: u64,
    pub classes: usize,
    pub change_points: Vec<u64>,
    /// For each change point, the rows that its change lasts.
    #[serde(default)]
    pub change_widths: Vec<u64>,
    /// The rows after a change in which an alarm is a hit, where the experiment says.
    #[serde(default)]
    pub alarm_window: Option<u64>,
    pub protocol: Protocol,
    /// A generator with only the parameters that the experiment gives it.
    #[serde(default)]
    pub generator: Option<String>,
    /// Where each seed has a stream of its own. `sha256` and the counts in `facts` are then the
    /// first one's.
    #[serde(default)]
    pub varied: Vec<VariedStream>,
    /// What `smile inspect --json` shows.
    #[serde(rename = "facts")]
    pub metadata: Box<RawValue>,
}

/// The stream of one seed, with all that it takes to make it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct VariedStream {
    pub seed: u64,
    pub source: String,
    pub shuffle: Option<u64>,
    pub sha256: String,
}

impl DatasetEntry {
    pub(crate) fn changes(&self) -> Vec<Change> {
        let widths = self.change_widths.iter().copied().chain(std::iter::repeat(0));
        self.change_points
            .iter()
            .zip(widths)
            .map(|(&point, width)| Change { point, width })
            .collect()
    }

    pub(super) fn sha256_for(&self, seed: u64) -> &str {
        self.varied
            .iter()
            .find(|stream| stream.seed == seed)
            .map_or(&self.sha256, |own| &own.sha256)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MethodEntry {
    /// Unique within the experiment.
    pub name: String,
    pub spec: String,
    /// The name that all the methods of a sweep share.
    pub family: Option<String>,
    /// In the same order across a family.
    pub swept: Vec<Swept>,
    /// The parameters that the warm-up chooses, each with its values as a spec spells them.
    #[serde(default)]
    pub tuned: Vec<(String, Vec<String>)>,
    /// The metric that decides among those.
    #[serde(default)]
    pub tuned_by: Option<String>,
    /// In place of the experiment's.
    #[serde(default)]
    pub seeds: Option<Vec<u64>>,
    /// The default name that the first release gave it, where that is another.
    #[serde(default)]
    pub alias: Option<String>,
}

/// The value that a sweep gave to one parameter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Swept {
    pub parameter: String,
    /// As a spec spells it.
    pub text: String,
    /// A number, a flag or else the text.
    pub value: serde_json::Value,
}

/// An accuracy from the literature, to show beside ours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Published {
    pub dataset: String,
    pub method: String,
    /// A fraction.
    pub accuracy: f64,
}

/// Methods and datasets that get a table of their own, and are ranked only among themselves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TableEntry {
    pub name: String,
    /// Names of methods or of sweep families, in the order of the table's columns. None means all.
    pub methods: Vec<String>,
    /// Likewise, in the order of its rows.
    #[serde(default)]
    pub datasets: Vec<String>,
}

/// What the experiment asks of its report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ReportEntry {
    /// The first one leads. None means the accuracy.
    pub metrics: Vec<String>,
    pub control: Option<String>,
    pub width: Width,
}

/// The room that tables and figures have in a two-column paper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Width {
    Column,
    #[default]
    Page,
}

impl Width {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        match &*text.to_lowercase() {
            "column" => Ok(Self::Column),
            "page" => Ok(Self::Page),
            _ => Err("column or page"),
        }
    }
}

/// One dataset, method and seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunEntry {
    /// A position among the manifest's datasets.
    pub dataset: usize,
    /// A position among its methods.
    pub method: usize,
    pub seed: u64,
    pub job_id: JobId,
    /// The id of the job's file. It is the `job_id`, unless one result stands for every seed.
    pub stored_as: JobId,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(MANIFEST);
        let bytes = fs::read(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                StoreError::NoResults(folder.to_owned())
            }
            _ => StoreError::read(&path, cause),
        })?;
        let damaged = |cause: String| StoreError::DamagedManifest { path: path.clone(), cause };

        #[derive(Deserialize)]
        struct Versions {
            format_version: u64,
            #[serde(default)]
            version: String,
        }
        let Versions { format_version: format, version } =
            serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
        if format > u64::from(FORMAT_VERSION) {
            return Err(StoreError::NewerFormat { folder: folder.to_owned(), format, version });
        }
        let manifest: Self =
            serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
        match manifest.runs.iter().position(|run| !manifest.holds(run)) {
            Some(at) => Err(damaged(format!("run {at} names no dataset or method"))),
            None => Ok(manifest),
        }
    }

    pub(super) fn describe(&self, run: &RunEntry) -> String {
        let (method, dataset) = (&self.methods[run.method].name, &self.datasets[run.dataset].name);
        format!("{method} on {dataset} with the seed {}", run.seed)
    }

    fn holds(&self, run: &RunEntry) -> bool {
        run.dataset < self.datasets.len() && run.method < self.methods.len()
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), StoreError> {
        atomic::write_with(&folder.join(MANIFEST), |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            out.write_all(b"\n")
        })
    }
}

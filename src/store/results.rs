//! An experiment's results as plain data: what a store holds, and all that a report reads.

use serde::{Deserialize, Serialize};

use crate::eval::CurvePoint;
use crate::learner::Generation;

/// Everything known about an experiment, finished or not.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Results {
    pub name: String,
    /// In the experiment's order, as are the methods.
    pub datasets: Vec<DatasetInfo>,
    pub methods: Vec<MethodInfo>,
    pub seeds: Vec<u64>,
    /// Failed runs included.
    pub runs: Vec<Run>,
    pub gaps: Vec<Gap>,
    pub published: Vec<Published>,
    /// When empty, one table ranks all the methods.
    pub tables: Vec<MethodSubset>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DatasetInfo {
    pub name: String,
    pub rows: u64,
    pub classes: usize,
    /// The rows at which the concept is known to change.
    pub change_points: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MethodInfo {
    /// Unique within the experiment.
    pub name: String,
    /// The canonical spec.
    pub spec: String,
    pub sweep: Option<SweepPoint>,
    /// The learner behind each gene of a genetic algorithm's mask, layer by layer.
    pub gene_names: Vec<Vec<String>>,
}

/// A method's place in the sweep that made it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SweepPoint {
    /// The name that all the methods of the sweep share.
    pub family: String,
    /// Each swept parameter with its value as a spec spells it, in the same order across a family.
    pub values: Vec<(String, String)>,
}

/// One method on one dataset with one seed: a row of `runs.parquet`, with its curves.
///
/// A score is `None` when the run failed or the score is undefined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub job_id: String,
    pub dataset: String,
    pub method: String,
    pub spec: String,
    pub seed: u64,
    /// The method draws no random numbers, so this run stands for every seed. A report counts it
    /// once, however many seeds it is listed under.
    pub deterministic: bool,
    /// Why the run failed. Its status is `ok` when there is none.
    pub error: Option<String>,
    pub rows: u64,
    pub correct: u64,
    pub accuracy: Option<f64>,
    pub kappa: Option<f64>,
    pub kappa_t: Option<f64>,
    pub kappa_m: Option<f64>,
    pub macro_f1: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub wall_seconds: Option<f64>,
    pub model_bytes: Option<u64>,
    pub data_sha256: String,
    /// Of the program that made the run.
    pub version: String,
    pub curve: Vec<CurvePoint>,
    pub generations: Vec<Generation>,
}

/// A run that the experiment asks for and that has no result yet, not even a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub dataset: String,
    pub method: String,
    pub seed: u64,
}

/// An accuracy from the literature, to show beside ours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Published {
    pub dataset: String,
    pub method: String,
    /// A fraction.
    pub accuracy: f64,
}

/// Methods that get a table of their own, and are ranked only against each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MethodSubset {
    pub name: String,
    /// Names of methods or of sweep families, in the order of the table's columns.
    pub methods: Vec<String>,
}

/// A column of `runs.parquet` by which methods can be ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum Metric {
    #[default]
    Accuracy,
    Kappa,
    KappaT,
    KappaM,
    MacroF1,
    CpuSeconds,
    WallSeconds,
    ModelBytes,
}

impl Metric {
    pub(crate) const ALL: [Self; 8] = [
        Self::Accuracy,
        Self::Kappa,
        Self::KappaT,
        Self::KappaM,
        Self::MacroF1,
        Self::CpuSeconds,
        Self::WallSeconds,
        Self::ModelBytes,
    ];

    /// The column's name.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Kappa => "kappa",
            Self::KappaT => "kappa_t",
            Self::KappaM => "kappa_m",
            Self::MacroF1 => "macro_f1",
            Self::CpuSeconds => "cpu_seconds",
            Self::WallSeconds => "wall_seconds",
            Self::ModelBytes => "model_bytes",
        }
    }

    /// True for the costs. The other metrics are fractions, of which more is better.
    pub(crate) fn lower_is_better(self) -> bool {
        matches!(self, Self::CpuSeconds | Self::WallSeconds | Self::ModelBytes)
    }

    /// The run's score, if it has a finite one.
    pub(crate) fn of(self, run: &Run) -> Option<f64> {
        let score = match self {
            Self::Accuracy => run.accuracy,
            Self::Kappa => run.kappa,
            Self::KappaT => run.kappa_t,
            Self::KappaM => run.kappa_m,
            Self::MacroF1 => run.macro_f1,
            Self::CpuSeconds => run.cpu_seconds,
            Self::WallSeconds => run.wall_seconds,
            Self::ModelBytes => run.model_bytes.map(|bytes| bytes as f64),
        };
        score.filter(|score| score.is_finite() && run.error.is_none())
    }
}

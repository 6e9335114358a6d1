//! What was understood of a source, as `smile inspect` shows it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Decimal, Injection, RowHashes, Scale, TimeColumns, TimeSpan};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Metadata {
    pub source: String,
    pub sha256: String,
    /// A generator has none, since its spec identifies it.
    #[serde(skip)]
    pub row_hashes: Option<RowHashes>,
    #[serde(flatten)]
    pub form: Form,
    pub rows: usize,
    pub features: usize,
    pub target: String,
    /// The labels, in the order of their class numbers.
    pub classes: Vec<String>,
    pub class_counts: Vec<usize>,
    /// How many cells of the features have no value.
    pub missing: usize,
    /// The features, with the ranges that they had before scaling and any injected drift.
    pub columns: Vec<ColumnMetadata>,
    pub left_out: Vec<LeftOut>,
    pub unlabelled_rows: usize,
    pub scale: Scale,
    pub limit: Option<usize>,
    pub shuffle: Option<u64>,
    #[serde(skip)]
    pub time: Option<TimeColumns>,
    /// The span of the rows' times, and then that of any labels' times.
    #[serde(rename = "times", skip_serializing_if = "Vec::is_empty")]
    pub time_spans: Vec<TimeSpan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inject: Option<Injection>,
    /// The numbers of rows after which the concept is known to change.
    pub change_points: Vec<usize>,
    /// The rows that each gradual change lasts, by its point.
    #[serde(skip)]
    pub change_widths: BTreeMap<usize, usize>,
    pub warnings: Vec<String>,
    /// The questions that the user must settle before a run.
    pub doubts: Vec<String>,
}

impl Metadata {
    /// Whether all numeric values lie in [0, 0.01). The linear learners take such values as they
    /// are, and learn slowly from them.
    pub(crate) fn has_only_tiny_values(&self) -> bool {
        let ends = || self.columns.iter().flat_map(|column| [column.min, column.max]).flatten();
        self.scale == Scale::None
            && ends().any(|end| end > 0.0)
            && ends().all(|end| (0.0..0.01).contains(&end))
    }
}

/// How the table was written down.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Form {
    /// The format is `csv`, `arff`, `libsvm`, `parquet`, `arrow` or `generator`.
    pub format: &'static str,
    /// The layers of compression, the outermost first.
    pub compression: Vec<&'static str>,
    pub encoding: Option<&'static str>,
    pub dialect: Option<DialectMetadata>,
    /// The type that the source gives to a column's values, by the column's name.
    #[serde(skip)]
    pub value_types: BTreeMap<String, ValueType>,
}

impl Form {
    /// Whether the format can mark a missing value without spelling it.
    pub(super) fn has_nulls(&self) -> bool {
        matches!(self.format, "parquet" | "arrow")
    }
}

/// What a column's values were in the source. Another library's model gets them as such.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum ValueType {
    Text,
    Flag,
    Integer,
    Real,
    /// The values are the numbers of a categorical column, as pandas has them.
    Categorical,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct DialectMetadata {
    pub separator: String,
    pub decimal: Decimal,
    pub header: bool,
    /// How many lines stand above the table.
    pub skipped_lines: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ColumnMetadata {
    pub name: String,
    /// The type is `numeric` or `nominal`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// The categories, in the order of their numbers. A numeric column has none.
    pub categories: Vec<String>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub missing: usize,
}

impl ColumnMetadata {
    /// A column whose values are yet to be summarised.
    pub(super) fn new(name: impl Into<String>, categories: Vec<String>) -> Self {
        let kind = if categories.is_empty() { "numeric" } else { "nominal" };
        Self { name: name.into(), kind, categories, min: None, max: None, missing: 0 }
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.categories.is_empty()
    }
}

/// A column that is neither a feature nor the target.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LeftOut {
    pub name: String,
    pub reason: &'static str,
}

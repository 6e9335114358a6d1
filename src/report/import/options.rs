//! The options for reading a table of scores, and the errors of doing so.

use serde::{Deserialize, Serialize};

use crate::setting::name;
use crate::stream::{DataError, DialectOptions};
use crate::words::{Value, Wording, quote};

/// How to read a table of scores.
///
/// Each field is both a flag and a keyword of Python, and its comment is the flag's help.
#[derive(Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct TableOptions {
    /// The scores are errors, times or other costs [default: by their name]
    #[arg(long)]
    pub lower_is_better: bool,

    /// The scores are accuracies or the like [default: by their name]
    #[arg(long, conflicts_with = "lower_is_better")]
    pub higher_is_better: bool,

    /// The column of scores, where there is a row for each run [default: accuracy, or the only one]
    #[arg(long, value_name = "COLUMN")]
    #[serde(deserialize_with = "name")]
    pub metric: Option<String>,

    /// The column of datasets in such a table [default: one named dataset, task or the like]
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "name")]
    pub dataset_column: Option<String>,

    /// The column of methods in such a table [default: one named method, model or the like]
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "name")]
    pub method_column: Option<String>,

    /// The rows are methods, and the columns are datasets
    #[arg(long)]
    pub transpose: bool,

    /// Leave out a method, a dataset or a column; give it once for each
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub ignore: Vec<String>,

    /// Take a column or a row as it stands, though it looks like a summary, a step or a copy; give
    /// it once for each
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub keep: Vec<String>,

    /// The name of a wide table's metric, which a pandas frame may have above its columns.
    #[arg(skip)]
    pub score_name: Option<String>,

    #[serde(flatten)]
    #[command(flatten, next_help_heading = "Reading the table")]
    pub dialect: DialectOptions,

    #[serde(skip)]
    #[arg(skip)]
    pub wording: Wording,
}

impl TableOptions {
    pub(in crate::report) fn keeps(&self, name: &str) -> bool {
        self.keep.iter().any(|kept| kept == name)
    }

    /// The setting that keeps this name, as the front end spells it.
    pub(super) fn keep_hint(&self, name: &str) -> String {
        if name.chars().all(|symbol| symbol.is_alphanumeric() || symbol == '_') {
            self.wording.set_to("keep", Value::Item(name))
        } else {
            format!("{} with {}", self.wording.setting("keep"), quote(name))
        }
    }
}

/// Why a table cannot be ranked. Each message names the place and gives a hint.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error(transparent)]
    Unreadable(#[from] DataError),
    #[error("{place}: {problem}")]
    Unusable { place: String, problem: String },
}

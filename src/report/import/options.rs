//! The options for reading a table of scores, and the errors of doing so.

use serde::{Deserialize, Serialize};

use crate::setting::name;
use crate::stream::{DataError, DialectOptions};
use crate::words::Wording;

/// How to read a table of scores.
///
/// Each field is both a flag and a keyword of Python, and its comment is the flag's help.
#[derive(Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct TableOptions {
    /// The scores are errors, times or other costs
    #[arg(long)]
    pub lower_is_better: bool,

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

    #[serde(flatten)]
    #[command(flatten, next_help_heading = "Reading the table")]
    pub dialect: DialectOptions,

    #[serde(skip)]
    #[arg(skip)]
    pub wording: Wording,
}

/// Why a table cannot be ranked. Each message names the place and gives a hint.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error(transparent)]
    Unreadable(#[from] DataError),
    #[error("{place}: {problem}")]
    Unusable { place: String, problem: String },
}

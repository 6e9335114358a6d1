//! The options for reading a table of scores, and the errors of doing so.

use crate::stream::{DataError, Reading};
use crate::words::Wording;

/// The user's choices of how to read a table of scores.
#[derive(Debug, Default)]
pub(crate) struct TableOptions {
    pub reading: Reading,
    /// The column of scores, in a table with a row for each run.
    pub metric: Option<String>,
    /// The column of datasets, in a table with a row for each run.
    pub dataset_column: Option<String>,
    /// The column of methods, in a table with a row for each run.
    pub method_column: Option<String>,
    pub lower_is_better: bool,
    /// The rows are methods and the columns datasets.
    pub transpose: bool,
    /// Methods, datasets and columns to leave out.
    pub ignore: Vec<String>,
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

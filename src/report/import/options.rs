//! What a user can say about a table, and why one cannot be ranked.

use crate::stream::{DataError, Reading};
use crate::words::Wording;

/// What a user can say about a table.
#[derive(Debug, Default)]
pub(crate) struct TableOptions {
    pub reading: Reading,
    /// The column of scores, in a table with a row for each run.
    pub metric: Option<String>,
    /// The columns of names there.
    pub dataset_column: Option<String>,
    pub method_column: Option<String>,
    pub lower_is_better: bool,
    /// The rows are methods and the columns datasets.
    pub transpose: bool,
    /// Methods, datasets and columns to leave out.
    pub ignore: Vec<String>,
    pub wording: Wording,
}

/// A table that cannot be ranked. Each message names the place and a hint.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error(transparent)]
    Unreadable(#[from] DataError),
    #[error("{place}: {problem}")]
    Unusable { place: String, problem: String },
}

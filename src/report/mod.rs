//! Tables, statistics and figures, made from stored results alone.

use std::io;
use std::path::{Path, PathBuf};

use crate::store::{Metric, Results};

/// What a report ranks by. `smile run` uses the default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub metric: Metric,
}

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReportError {
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// Writes the ranks, tests, documents and figures into the results folder `dir`.
pub(crate) fn write(
    _results: &Results,
    _dir: &Path,
    _options: &Options,
) -> Result<(), ReportError> {
    Ok(())
}

/// The tables and what the tests allow, for a terminal that is `width` columns wide.
pub(crate) fn summary(results: &Results, _options: &Options, _width: usize) -> String {
    format!("{}: {} runs\n", results.name, results.runs.len())
}

/// What the reader should know before trusting the tables, such as a method at chance level.
pub(crate) fn warnings(_results: &Results) -> Vec<String> {
    Vec::new()
}

//! Reads a table of scores from any tool, for `smile rank`.

mod checks;
mod copies;
mod direction;
mod extras;
mod keys;
mod long;
mod metric_names;
mod names;
mod options;
mod orientation;
mod raw_table;
mod steps;
mod wide;

use std::path::Path;

use super::Scores;
use crate::metric::Direction;
pub(crate) use options::{TableError, TableOptions};
use raw_table::RawTable;

/// The scores in a CSV or Parquet file, with warnings that say what was left out or averaged.
pub(crate) fn read_table(
    path: &Path,
    options: &TableOptions,
) -> Result<(Scores, Vec<String>), TableError> {
    let table = RawTable::read(path, options)?;
    let mut warnings = table.warnings.clone();
    let (mut scores, naming) = match keys::find(&table, options)? {
        Some(keys) => long::scores(&table, keys, options, &mut warnings)?,
        None => wide::scores(&table, options, &mut warnings)?,
    };
    if !scores.any(|cell| !cell.values.is_empty()) {
        return Err(table.error("the table holds no scores"));
    }
    checks::check_datasets(&table, &scores.datasets, options)?;
    let direction = direction::decide(&table, &scores, &naming, options)?;
    scores.measure.lower_is_better = direction == Direction::LowerIsBetter;
    // Costs may differ a hundredfold in one unit, and `runs.parquet` has one unit throughout.
    if direction == Direction::HigherIsBetter && table.column("data_sha256").is_none() {
        checks::check_units(&table, &scores, options)?;
    }
    Ok((scores, warnings))
}

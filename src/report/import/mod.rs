//! Reads a table of scores from any tool, for `smile rank`.

mod checks;
mod keys;
mod long;
mod options;
mod raw_table;
mod steps;
mod wide;

use std::path::Path;

use super::Scores;
pub(crate) use options::{TableError, TableOptions};
use raw_table::RawTable;

/// The scores in a CSV or Parquet file, with warnings about what may be a mistake in it.
pub(crate) fn read_table(
    path: &Path,
    options: &TableOptions,
) -> Result<(Scores, Vec<String>), TableError> {
    let table = RawTable::read(path, options)?;
    let mut warnings = table.warnings.clone();
    let mut scores = match keys::find(&table, options)? {
        Some(keys) => long::scores(&table, keys, options, &mut warnings)?,
        None => wide::scores(&table, options, &mut warnings)?,
    };
    scores.measure.lower_is_better |= options.lower_is_better;
    if !scores.any(|cell| !cell.values.is_empty()) {
        return Err(table.error("the table holds no scores"));
    }
    warnings.extend(mixed_units(&scores));
    Ok((scores, warnings))
}

/// Warns if one method's scores look like fractions and another's like percentages, which is common
/// in results gathered from several tools.
fn mixed_units(scores: &Scores) -> Option<String> {
    if scores.measure.lower_is_better {
        return None;
    }
    let all_within = |m: usize, range: std::ops::RangeInclusive<f64>| {
        let mut values = scores.cells.iter().flat_map(|row| &row[m].values).peekable();
        values.peek().is_some() && values.all(|value| range.contains(value))
    };
    let methods = || 0..scores.methods.len();
    let fraction = &scores.methods[methods().find(|&m| all_within(m, 0.05..=1.0))?];
    let percent = &scores.methods[methods().find(|&m| all_within(m, 10.0..=100.0))?];
    Some(format!(
        "`{fraction}` looks like fractions and `{percent}` like percentages; are they in one unit?"
    ))
}

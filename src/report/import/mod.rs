//! Reads anyone's table of scores.

mod checks;
mod keys;
mod long;
mod options;
mod sheet;
mod steps;
mod wide;

use std::path::Path;

use super::Scores;
pub(crate) use options::{TableError, TableOptions};
use sheet::Sheet;

/// The scores in a CSV or Parquet file, with warnings about what may be a mistake in it.
pub(crate) fn read_table(
    path: &Path,
    options: &TableOptions,
) -> Result<(Scores, Vec<String>), TableError> {
    let sheet = Sheet::read(path, options)?;
    let mut warnings = sheet.warnings.clone();
    let mut scores = match keys::find(&sheet, options)? {
        Some(keys) => long::scores(&sheet, keys, options, &mut warnings)?,
        None => wide::scores(&sheet, options, &mut warnings)?,
    };
    scores.measure.lower_is_better |= options.lower_is_better;
    if !scores.any(|cell| !cell.values.is_empty()) {
        return Err(sheet.error("the table holds no scores"));
    }
    warnings.extend(mixed_units(&scores));
    Ok((scores, warnings))
}

/// Results gathered from several tools often mix fractions with percentages.
fn mixed_units(scores: &Scores) -> Option<String> {
    let all_within = |m: usize, range: std::ops::RangeInclusive<f64>| {
        let mut values = scores.cells.iter().flat_map(|row| &row[m].values).peekable();
        values.peek().is_some() && values.all(|value| range.contains(value))
    };
    let methods = || (0..scores.methods.len()).filter(|_| !scores.measure.lower_is_better);
    let fraction = &scores.methods[methods().find(|&m| all_within(m, 0.05..=1.0))?];
    let percent = &scores.methods[methods().find(|&m| all_within(m, 10.0..=100.0))?];
    Some(format!(
        "`{fraction}` looks like fractions and `{percent}` like percentages; are they in one unit?"
    ))
}

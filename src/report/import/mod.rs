//! Reads anyone's table of scores, for `smile rank`.

mod long;
mod sheet;
mod wide;

use std::path::Path;

use super::Scores;
use crate::stream::{DataError, Reading};
use sheet::Sheet;

/// The Bayesian test takes about ten seconds on this many datasets × methods.
const MAX_CELLS: usize = 100_000;

/// What a user can say about a table.
#[derive(Debug, Default)]
pub(crate) struct TableOptions {
    pub reading: Reading,
    /// The column of scores, in a table with a row for each run.
    pub metric: Option<String>,
    pub lower_is_better: bool,
    /// The rows are methods and the columns datasets.
    pub transpose: bool,
    /// Methods and datasets to leave out.
    pub ignore: Vec<String>,
}

/// A table that cannot be ranked. Each message names the place and the cure.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error(transparent)]
    Unreadable(#[from] DataError),
    #[error("{place}: {problem}")]
    Unusable { place: String, problem: String },
}

/// The scores in a CSV or Parquet file, with warnings about what may be a mistake in it.
pub(crate) fn read_table(
    path: &Path,
    options: &TableOptions,
) -> Result<(Scores, Vec<String>), TableError> {
    let sheet = Sheet::read(path, &options.reading)?;
    let mut warnings = sheet.warnings.clone();
    let mut scores = match (sheet.column("dataset"), sheet.column("method")) {
        (Some(dataset), Some(method)) => {
            long::scores(&sheet, [dataset, method], options, &mut warnings)?
        }
        _ => wide::scores(&sheet, options, &mut warnings)?,
    };
    scores.measure.lower_is_better |= options.lower_is_better;
    if !scores.any(|cell| !cell.values.is_empty()) {
        return Err(sheet.error("the table holds no scores"));
    }
    warnings.extend(mixed_units(&scores));
    Ok((scores, warnings))
}

fn check_size(sheet: &Sheet, datasets: usize, methods: usize) -> Result<(), TableError> {
    if datasets.saturating_mul(methods) <= MAX_CELLS {
        return Ok(());
    }
    Err(sheet.error(format!(
        "{datasets} datasets × {methods} methods is past the limit of {MAX_CELLS} cells; is it a table of scores?"
    )))
}

/// A name given to `--ignore` that the table lacks is a typing mistake.
fn check_ignored<'a>(
    sheet: &Sheet,
    options: &TableOptions,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), TableError> {
    match options.ignore.iter().find(|name| !names.clone().any(|known| known == *name)) {
        Some(name) => {
            let cure =
                crate::spec::did_you_mean(name, std::collections::BTreeSet::from_iter(names));
            Err(sheet.error(format!("--ignore: there is no `{name}`; {cure}")))
        }
        None => Ok(()),
    }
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

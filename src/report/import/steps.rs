//! Tells the steps of a learning curve from repeated runs. A curve's mean is not its result.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{REPEAT_WORDS, STEPS, has_word};
use super::raw_table::{RawTable, Row};
use super::{TableError, TableOptions};
use crate::words::{is_among, quote};

/// Groups the rows by their cells in the `identity` columns, and returns the groups of two or more.
fn duplicates<'a>(rows: &[&'a Row], identity: &[usize]) -> Vec<Vec<&'a Row>> {
    let mut groups: BTreeMap<Vec<&str>, Vec<&Row>> = BTreeMap::new();
    for row in rows {
        groups.entry(identity.iter().map(|&at| &*row.cells[at]).collect()).or_default().push(row);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// Keeps each run's last step, and returns the column of steps if there is one.
///
/// `identity` is the columns of the dataset, of the method and of any repeats.
pub(super) fn keep_last(
    table: &RawTable,
    rows: &mut Vec<&Row>,
    identity: &[usize],
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<Option<usize>, TableError> {
    let duplicates = duplicates(rows, identity);
    let step = |row: &Row, column: usize| table.number(&row.cells[column]);
    let counts = |&column: &usize| {
        let varies =
            |run: &Vec<&Row>| run.iter().any(|row| step(row, column) != step(run[0], column));
        duplicates.iter().any(varies)
            && duplicates.iter().flatten().all(|row| step(row, column).is_some())
    };
    let mut candidates = STEPS.split(' ').filter_map(|name| table.column_like([name]));
    let Some(column) = candidates.find(counts) else { return Ok(None) };
    let mut earlier = BTreeSet::new();
    for run in &duplicates {
        let last = run.iter().filter_map(|row| step(row, column)).reduce(f64::max);
        earlier.extend(run.iter().filter(|row| step(row, column) != last).map(|row| row.number));
    }
    rows.retain(|row| !earlier.contains(&row.number));
    let name = quote(&table.header[column]);
    warnings.push(format!(
        "the rows are the steps of curves, so each run's last {name} is ranked; to average them, \
         give that column to {}",
        table.setting("ignore")
    ));
    let ends: BTreeMap<_, _> =
        rows.iter().map(|row| (&row.cells[identity[0]], step(row, column))).collect();
    let short = rows.iter().find(|row| ends[&row.cells[identity[0]]] != step(row, column));
    match short {
        Some(row) if !options.keeps(&table.header[column]) => Err(table.error(format!(
            "the runs on {} end at different values of {name}, so some may be unfinished; to rank \
             each at its own end, say {}",
            quote(&row.cells[identity[0]]),
            options.keep_hint(&table.header[column])
        ))),
        _ => Ok(Some(column)),
    }
}

/// Refuses to average over a column that runs through the same values for each method, unless
/// its name says that they are repeats. `score` is the column of scores.
pub(super) fn check_repeats(
    table: &RawTable,
    rows: &[&Row],
    identity: &[usize],
    score: usize,
) -> Result<(), TableError> {
    let values = |rows: &[&Row], column: usize| -> BTreeSet<String> {
        rows.iter().map(|row| row.cells[column].clone()).collect()
    };
    // mlr calls the folds of a resampling its iterations.
    let is_mlr = table.column_like(["learnerid"]).is_some();
    let names_repeats =
        |word: &str| is_among(word, REPEAT_WORDS) || is_mlr && word.starts_with("iter");
    let is_repeat = |&column: &usize| {
        let name = table.header[column].to_lowercase();
        let is_part = |text: &String| has_word(text, "train training test val valid validation");
        // `run_time` has a value for each row, and a `split` may be `train` or `test`.
        name.split(|symbol: char| !symbol.is_alphabetic()).any(names_repeats)
            && values(rows, column).len() * 2 <= rows.len()
            && !values(rows, column).iter().any(is_part)
    };
    let mut columns = (0..table.header.len()).filter(|&column| column != score);
    let duplicates = duplicates(
        rows,
        &columns.clone().filter(is_repeat).chain(identity.to_vec()).collect::<Vec<_>>(),
    );
    if duplicates.is_empty() {
        return Ok(());
    }
    let is_axis = |&column: &usize| {
        let runs: Vec<_> = duplicates.iter().map(|run| values(run, column)).collect();
        let is_shared = runs.iter().collect::<BTreeSet<_>>().len() * 2 <= runs.len();
        let tells_apart =
            runs.iter().zip(&duplicates).all(|(values, run)| values.len() == run.len());
        is_shared && tells_apart
    };
    match columns.find(is_axis) {
        Some(column) => Err(table.error(format!(
            "each method has a row for each {}; keep the rows of one value, name that column \
             `step` to rank the last, or give it to {} to average over it",
            quote(&table.header[column]),
            table.setting("ignore")
        ))),
        None => Ok(()),
    }
}

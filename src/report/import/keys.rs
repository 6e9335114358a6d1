//! The columns that name a run's dataset and method, in a table with a row for each run.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::sheet::Sheet;
use super::{TableError, TableOptions};
use crate::words::quote;

/// The likeliest first. Each may have `name` or `id` after it.
const DATASETS: [&str; 7] =
    ["dataset", "data", "stream", "datastream", "problem", "task", "benchmark"];
const METHODS: [&str; 12] = [
    "method",
    "algorithm",
    "model",
    "classifier",
    "learner",
    "estimator",
    "algo",
    "alg",
    "clf",
    "approach",
    "framework",
    "flow",
];

/// The columns of the dataset and of the method, or `None` for a wide table.
pub(super) fn find(
    sheet: &Sheet,
    options: &TableOptions,
) -> Result<Option<[usize; 2]>, TableError> {
    let keys = [
        ("dataset_column", &options.dataset_column, &DATASETS[..]),
        ("method_column", &options.method_column, &METHODS[..]),
    ];
    let is_asked = keys.iter().any(|(_, given, _)| given.is_some());
    let mut found = Vec::new();
    for (setting, given, usual) in keys {
        let column = given.as_ref().map_or_else(|| guess(sheet, usual), |name| sheet.column(name));
        let (setting, names) = (sheet.setting(setting), sheet.header.iter().map(String::as_str));
        match (column, given) {
            (Some(column), _) => found.push(column),
            (None, Some(name)) => {
                let hint = did_you_mean(name, names);
                return Err(
                    sheet.error(format!("{setting}: there is no column {}; {hint}", quote(name)))
                );
            }
            (None, None) if is_asked => {
                return Err(
                    sheet.error(format!("name the column of each {} with {setting}", usual[0]))
                );
            }
            (None, None) => return Ok(None),
        }
    }
    let keys = [found[0], found[1]];
    if keys[0] == keys[1] {
        let name = quote(&sheet.header[keys[0]]);
        return Err(sheet.error(format!("{name} cannot name both the datasets and the methods")));
    }
    // In a wide table, `task` may be a remark and `model` a method, but no row's name repeats.
    let repeats = |&column: &usize| {
        let names: BTreeSet<_> = sheet.rows.iter().map(|row| &row.cells[column]).collect();
        names.len() < sheet.rows.len()
    };
    let is_plain = [sheet.column("dataset"), sheet.column("method")] == keys.map(Some);
    Ok((is_asked || is_plain || keys.iter().all(repeats)).then_some(keys))
}

fn guess(sheet: &Sheet, usual: &[&str]) -> Option<usize> {
    let names =
        usual.iter().flat_map(|word| ["", "name", "s", "id"].map(|end| format!("{word}{end}")));
    sheet.column(usual[0]).or_else(|| sheet.column_like(names))
}

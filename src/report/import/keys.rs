//! The columns that name a run's dataset and method, in a table with a row for each run.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::names::{DATASETS, METHODS};
use super::raw_table::RawTable;
use super::{TableError, TableOptions};
use crate::words::quote;

/// The columns of the dataset and of the method, or `None` for a wide table.
pub(super) fn find(
    table: &RawTable,
    options: &TableOptions,
) -> Result<Option<[usize; 2]>, TableError> {
    let keys = [
        ("dataset_column", &options.dataset_column, &Vec::from_iter(DATASETS.split(' '))),
        ("method_column", &options.method_column, &Vec::from_iter(METHODS.split(' '))),
    ];
    let is_asked = keys.iter().any(|(_, given, _)| given.is_some());
    let mut found = Vec::new();
    for (setting, given, usual) in keys {
        let column = given.as_ref().map_or_else(|| guess(table, usual), |name| table.column(name));
        let setting = table.setting(setting);
        let names = table.header.iter().map(String::as_str);
        match (column, given) {
            (Some(column), _) => found.push(column),
            (None, Some(name)) => {
                let hint = did_you_mean(name, names);
                return Err(
                    table.error(format!("{setting}: there is no column {}; {hint}", quote(name)))
                );
            }
            (None, None) if is_asked => {
                return Err(
                    table.error(format!("name the column of each {} with {setting}", usual[0]))
                );
            }
            (None, None) => return Ok(None),
        }
    }
    let keys = [found[0], found[1]];
    if keys[0] == keys[1] {
        let name = quote(&table.header[keys[0]]);
        return Err(table.error(format!("{name} cannot name both the datasets and the methods")));
    }
    // A wide table may have a remark called `task` or a method called `model`, but there the values
    // do not repeat.
    let repeats = |&column: &usize| {
        let names: BTreeSet<_> = table.rows.iter().map(|row| &row.cells[column]).collect();
        names.len() < table.rows.len()
    };
    let is_plain = [table.column("dataset"), table.column("method")] == keys.map(Some);
    Ok((is_asked || is_plain || keys.iter().all(repeats)).then_some(keys))
}

/// Finds a column by one of its `usual` names, which `name`, `s` or `id` may follow.
fn guess(table: &RawTable, usual: &[&str]) -> Option<usize> {
    let names =
        usual.iter().flat_map(|word| ["", "name", "s", "id"].map(|end| format!("{word}{end}")));
    table.column(usual[0]).or_else(|| table.column_like(names))
}

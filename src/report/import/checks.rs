//! The checks that apply to both long and wide tables.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::raw_table::RawTable;
use super::{TableError, TableOptions};

/// The Bayesian test takes about ten seconds on this many datasets × methods.
const MAX_CELLS: usize = 100_000;

pub(super) fn check_size(
    table: &RawTable,
    datasets: usize,
    methods: usize,
) -> Result<(), TableError> {
    if datasets.saturating_mul(methods) <= MAX_CELLS {
        return Ok(());
    }
    Err(table.error(format!(
        "{datasets} datasets × {methods} methods is past the limit of {MAX_CELLS} cells; is it a table of scores?"
    )))
}

/// Refuses a name to ignore that is not in the table, since it must be a typing mistake.
pub(super) fn check_ignored<'a>(
    table: &RawTable,
    options: &TableOptions,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), TableError> {
    match options.ignore.iter().find(|name| !names.clone().any(|known| known == *name)) {
        Some(name) => {
            let hint = did_you_mean(name, BTreeSet::from_iter(names));
            let ignore = table.setting("ignore");
            Err(table.error(format!("{ignore}: there is no `{name}`; {hint}")))
        }
        None => Ok(()),
    }
}

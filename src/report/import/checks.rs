//! The checks that tables of either shape take.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::sheet::Sheet;
use super::{TableError, TableOptions};

/// The Bayesian test takes about ten seconds on this many datasets × methods.
const MAX_CELLS: usize = 100_000;

pub(super) fn check_size(sheet: &Sheet, datasets: usize, methods: usize) -> Result<(), TableError> {
    if datasets.saturating_mul(methods) <= MAX_CELLS {
        return Ok(());
    }
    Err(sheet.error(format!(
        "{datasets} datasets × {methods} methods is past the limit of {MAX_CELLS} cells; is it a table of scores?"
    )))
}

/// A name to ignore that the table lacks is a typing mistake.
pub(super) fn check_ignored<'a>(
    sheet: &Sheet,
    options: &TableOptions,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), TableError> {
    match options.ignore.iter().find(|name| !names.clone().any(|known| known == *name)) {
        Some(name) => {
            let hint = did_you_mean(name, BTreeSet::from_iter(names));
            let ignore = sheet.setting("ignore");
            Err(sheet.error(format!("{ignore}: there is no `{name}`; {hint}")))
        }
        None => Ok(()),
    }
}

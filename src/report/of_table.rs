//! From anyone's table of scores, or a results folder's, to its report.

use std::path::Path;

use super::import::read_table;
use super::{Options, ReportChoices, TableOptions, TableReport, dependent_datasets};
use crate::{Error, Results};

/// The report, and warnings about what may be a mistake in the table.
pub(crate) fn rank_table(
    path: &Path,
    table: &TableOptions,
    choices: ReportChoices,
) -> Result<(TableReport, Vec<String>), Error> {
    let file = if path.is_dir() { &path.join("runs.parquet") } else { path };
    let (scores, mut warnings) = read_table(file, table).map_err(Error::input)?;
    // A table alone cannot show where its datasets came from.
    if let Some(mut results) = path.is_dir().then(|| Results::load(path).ok()).flatten() {
        results.plan.report.tables.clear();
        results.plan.datasets.retain(|dataset| !table.ignore.contains(&dataset.name));
        warnings.extend(dependent_datasets(&results.plan));
    }
    let methods = scores.methods.iter().map(String::as_str);
    let options = Options::default().with(choices, methods, table.wording).map_err(Error::input)?;
    Ok((TableReport::new(scores, &options), warnings))
}

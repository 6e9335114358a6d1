//! From anyone's table of scores, or a results folder's, to its report.

use std::path::Path;

use super::import::read_table;
use super::scores::RunGrid;
use super::subset::Subset;
use super::{Options, ReportChoices, Scores, TableOptions, TableReport, captions, listed};
use crate::metric::MetricInfo;
use crate::{Error, Results};

pub(crate) fn rank_table(
    path: &Path,
    table: &TableOptions,
    choices: ReportChoices,
) -> Result<TableReport, Error> {
    let file = if path.is_dir() { &path.join("runs.parquet") } else { path };
    let (mut scores, mut warnings) = read_table(file, table).map_err(Error::input)?;
    if let Some(results) =
        results_folder(file).and_then(|folder| Results::load_bounded(folder).ok())
    {
        warnings.extend(complete_from(&results, file, &mut scores, table));
    }
    for (name, origin) in scores.datasets.iter().zip(&mut scores.origins) {
        if table.keeps(name) {
            *origin = format!("kept {name}");
        }
    }
    let methods = scores.methods.iter().map(String::as_str);
    let options = Options::default().with(choices, methods, table.wording).map_err(Error::input)?;
    Ok(TableReport::new(scores, warnings, &options))
}

/// The results folder that the file is in, if it is in one.
fn results_folder(file: &Path) -> Option<&Path> {
    let parent = file.parent().filter(|_| file != "-")?;
    if parent.ends_with("tables") { parent.parent() } else { Some(parent) }
}

/// Adds what a folder knows and its table does not: which datasets are copies, their listed
/// values, and the direction of the metric in the file's name. Returns the warnings about those
/// datasets.
fn complete_from(
    results: &Results,
    file: &Path,
    scores: &mut Scores,
    table: &TableOptions,
) -> Vec<String> {
    let plan = &results.plan;
    // A table of one listed value has the datasets' plain names.
    let position = |name: &String| {
        let whole = plan.datasets.iter().position(|dataset| dataset.name == *name);
        whole.or_else(|| plan.datasets.iter().position(|dataset| listed::family(dataset) == name))
    };
    let Some(datasets) = scores.datasets.iter().map(position).collect::<Option<Vec<usize>>>()
    else {
        return Vec::new();
    };
    let origins = plan.data_origins();
    scores.origins = datasets.iter().map(|&d| origins[d].clone()).collect();
    let values = |(&d, name): (&usize, &String)| match &plan.datasets[d] {
        dataset if dataset.name == *name => listed::values(dataset),
        _ => String::new(),
    };
    scores.listed = datasets.iter().zip(&scores.datasets).map(values).collect();
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_named = |metric: &&MetricInfo| name.split(['-', '.']).next() == Some(&metric.name);
    if let Some(metric) = results.metrics.iter().find(is_named)
        && !(table.higher_is_better || table.lower_is_better || table.metric.is_some())
    {
        scores.measure.lower_is_better = metric.lower_is_better();
    }
    captions::about_data(&RunGrid::new(results), &Subset { datasets, ..Subset::whole(0, 0) })
}

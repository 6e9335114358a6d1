//! The tables that break a run down by class, by change of concept, by alarm and by tuned setting.

use super::{ParquetTable, Results, Run};
use crate::eval::KEY_COLUMNS;
use crate::plan::PlannedDataset;

/// The columns that every table begins with.
pub(super) fn keys<'a>(runs: impl Iterator<Item = &'a Run> + Clone) -> ParquetTable {
    let [job_id, dataset, method, seed] = KEY_COLUMNS;
    ParquetTable::default()
        .column(job_id, runs.clone().map(|run| &run.job_id))
        .column(dataset, runs.clone().map(|run| &run.dataset))
        .column(method, runs.clone().map(|run| &run.method))
        .column(seed, runs.map(|run| run.seed))
}

/// Lists the `parts` of every run. Returns a table of key columns with a row for each part, and the
/// parts in the same order.
fn break_down<'a, I: IntoIterator>(
    results: &'a Results,
    parts: impl Fn(&'a Run, &'a PlannedDataset) -> I,
) -> (ParquetTable, Vec<I::Item>) {
    let of_run = |(run, dataset)| parts(run, dataset).into_iter().map(move |part| (run, part));
    let (runs, parts): (Vec<&Run>, Vec<I::Item>) =
        results.runs_and_datasets().into_iter().flat_map(of_run).unzip();
    (keys(runs.into_iter()), parts)
}

pub(super) fn confusion(results: &Results) -> ParquetTable {
    let (table, cells) = break_down(results, |run, dataset| {
        let names = &dataset.classes;
        let cells = run.outcome.confusion.iter();
        cells.map(|cell| (&names[cell.label], &names[cell.predicted], cell.rows))
    });
    table
        .column("label", cells.iter().map(|cell| cell.0))
        .column("predicted", cells.iter().map(|cell| cell.1))
        .column("rows", cells.iter().map(|cell| cell.2))
}

pub(super) fn classes(results: &Results) -> ParquetTable {
    let (table, classes) =
        break_down(results, |run, dataset| dataset.classes.iter().zip(run.class_counts(dataset)));
    table
        .column("label", classes.iter().map(|&(label, _)| label))
        .column("rows", classes.iter().map(|(_, class)| class.labels))
        .column("precision", classes.iter().map(|(_, class)| class.precision()))
        .column("recall", classes.iter().map(|(_, class)| class.recall()))
        .column("f1", classes.iter().map(|(_, class)| class.f1()))
}

pub(super) fn drifts(results: &Results) -> ParquetTable {
    let (table, drifts) = break_down(results, |run, dataset| {
        run.outcome.drifts_at(&dataset.changes).unwrap_or_default()
    });
    table
        .column("change_point", drifts.iter().map(|drift| drift.change_point))
        .column("drift_loss", drifts.iter().map(|drift| drift.loss))
        .column("recovery_rows", drifts.iter().map(|drift| drift.recovery_rows))
        .column("recovered", drifts.iter().map(|drift| drift.recovered))
}

pub(super) fn alarms(results: &Results) -> ParquetTable {
    let (table, alarms) = break_down(results, |run, _| {
        let mut all = Vec::new();
        if let Some(alarms) = run.alarms() {
            all.extend(alarms.warnings.iter().map(|&row| (row, "warning")));
            all.extend(alarms.drifts.iter().map(|&row| (row, "drift")));
        }
        all.sort_unstable();
        all
    });
    table
        .column("row", alarms.iter().map(|&(row, _)| row))
        .column("kind", alarms.iter().map(|&(_, kind)| kind))
}

pub(super) fn tuning(results: &Results) -> ParquetTable {
    let (table, trials) = break_down(results, |run, _| &run.outcome.trials);
    table
        .column("setting", trials.iter().map(|trial| &trial.setting))
        .column("metric", trials.iter().map(|trial| &trial.metric))
        .column("score", trials.iter().map(|trial| trial.score))
        .column("chosen", trials.iter().map(|trial| trial.is_chosen))
        .column("error", trials.iter().map(|trial| trial.error.as_ref()))
        .column("cpu_seconds", trials.iter().map(|trial| trial.cpu_seconds))
}

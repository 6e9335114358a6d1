//! The table of the curves. It is made in pieces, so that it never has to fit in memory.

use std::sync::Arc;
use std::{io, iter};

use super::breakdowns::keys;
use super::folder::Found;
use super::{Folder, ParquetTable, Results, Run};
use crate::outcome::Outcome;
use crate::plan::PlannedDataset;

/// A piece ends with the run that brings it to this many rows.
const PIECE_ROWS: u64 = 100_000;

/// A run with its dataset, and with an outcome that has its whole curves.
type WholeRun<'a> = (&'a Run, &'a PlannedDataset, Arc<Outcome>);

/// The table's pieces. There is at least one, so that an empty table has its columns too.
pub(super) fn pieces(results: &Results) -> impl Iterator<Item = io::Result<ParquetTable>> {
    let mut groups = vec![Vec::new()];
    let mut rows = 0;
    for (run, dataset) in results.runs_and_datasets() {
        if rows >= PIECE_ROWS {
            groups.push(Vec::new());
            rows = 0;
        }
        rows += dataset.curve_points();
        groups.last_mut().expect("there is a group").push((run, dataset));
    }
    groups.into_iter().map(|group| {
        let whole = |(run, dataset)| Ok((run, dataset, whole_outcome(results, run)?));
        let runs: Vec<WholeRun<'_>> = group.into_iter().map(whole).collect::<io::Result<_>>()?;
        Ok(piece(results, &runs))
    })
}

/// The run's outcome. It is read again if its curves were left in the folder.
fn whole_outcome(results: &Results, run: &Run) -> io::Result<Arc<Outcome>> {
    let Some(path) = results.folder.as_deref().filter(|_| run.coarse_curve.is_some()) else {
        return Ok(Arc::clone(&run.outcome));
    };
    let folder = Folder::at(path);
    let read = if run.outcome.is_debugged { Folder::provisional } else { Folder::result };
    if let Found::Record(record) | Found::Outdated(record) =
        read(&folder, run.stored_as).map_err(io::Error::other)?
        && let Ok(outcome) = record.outcome
        && outcome.correct == run.correct
    {
        return Ok(Arc::new(outcome));
    }
    Err(io::Error::other(format!(
        "the result of {} on {} is no longer in {}; run the experiment again",
        run.method,
        run.dataset,
        path.display()
    )))
}

fn piece(results: &Results, runs: &[WholeRun<'_>]) -> ParquetTable {
    let points = || runs.iter().flat_map(|(.., outcome)| &outcome.curve);
    let each_point = runs.iter().flat_map(|(run, _, one)| iter::repeat_n(*run, one.curve.len()));
    let mut table = keys(each_point)
        .column("row", points().map(|point| point.row))
        .column("accuracy", points().map(|point| point.accuracy))
        .column("window_accuracy", points().map(|point| point.window_accuracy));
    for metric in results.metrics.iter().filter(|metric| metric.is_windowed) {
        let scores = runs.iter().flat_map(|(.., outcome)| {
            let windows = outcome.windows.get(&metric.key()).into_iter().flatten().copied();
            windows.chain(iter::repeat(None)).take(outcome.curve.len())
        });
        let name = format!("window_{}", metric.name);
        if !table.has_column(&name) {
            table = table.column(&name, scores);
        }
    }
    let stream_rows = runs.iter().flat_map(|(_, dataset, outcome)| {
        outcome.curve.iter().map(|point| dataset.protocol.warm_up + point.row)
    });
    let times = runs.iter().flat_map(|(.., outcome)| {
        (0..outcome.curve.len()).map(|point| outcome.times.get(point).copied())
    });
    table.column("stream_row", stream_rows).column("time", times)
}

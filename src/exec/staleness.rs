//! Finds the stored results whose variables or files are no longer as their jobs read them.

use std::collections::{BTreeMap, BTreeSet};

use crate::Error;
use crate::eval::Read;
use crate::plan::Job;
use crate::planner::Grid;
use crate::store::Folder;
use crate::words::counted;

/// Whether a job has a stored result that may no longer hold.
pub(crate) fn is_stale(grid: &Grid<'_>, job: &Job, folder: &Folder) -> bool {
    grid.methods[job.method].project.first_change(&stored_reads(grid, job, folder)).is_some()
}

/// Marks the stale results as outdated, and returns whether there were any.
///
/// A shard judges only its `own` jobs. Any other run judges all that its tables will show, but
/// keeps a result that it will not compute again and that merely cannot be checked.
pub(crate) fn outdate_stale(
    grid: &Grid<'_>,
    own: &[Job],
    folder: &Folder,
    warn: &mut dyn FnMut(&str),
) -> Result<bool, Error> {
    let own = BTreeSet::from_iter(own.iter().map(|job| job.stored_as));
    let is_shard = grid.experiment.options.shard.is_some();
    let mut counts = BTreeMap::new();
    for job in grid.plan.distinct_jobs().filter(|job| !is_shard || own.contains(&job.stored_as)) {
        let mut reads = stored_reads(grid, job, folder);
        reads.retain(|read| read.digest.is_some() || own.contains(&job.stored_as));
        if let Some(input) = grid.methods[job.method].project.first_change(&reads) {
            folder.outdate(job.stored_as)?;
            *counts.entry((job.method, input.to_string())).or_default() += 1;
        }
    }
    for ((method, input), &count) in &counts {
        let (method, results) = (&grid.plan.methods[*method].name, counted(count, "stored result"));
        warn(&format!("{method} has {results} to compute again, since {input} may have changed"));
    }
    Ok(!counts.is_empty())
}

fn stored_reads(grid: &Grid<'_>, job: &Job, folder: &Folder) -> Vec<Read> {
    let mut specs = grid.methods[job.method].specs();
    let is_in_process = specs.all(|spec| grid.registry.runner(spec).is_in_process());
    let reads_nothing = is_in_process && grid.registry.python_metrics().is_empty();
    if reads_nothing { Vec::new() } else { folder.reads(job.stored_as) }
}

//! Which of a plan's jobs this process computes, and in which order.

use std::collections::HashSet;

use super::{memory, shard};
use crate::Error;
use crate::plan::{Job, JobId};
use crate::planner::Grid;

/// The jobs of this process's selection and shard, the most expensive first. The list does not
/// depend on what is already stored. A model too large to build on this machine is an error.
pub(crate) fn own_jobs(grid: &Grid<'_>) -> Result<Vec<Job>, Error> {
    let plan = &grid.plan;
    let is_selected =
        |job: &&Job| grid.selects(&plan.datasets[job.dataset].name, &plan.methods[job.method]);
    let selected: HashSet<JobId> =
        plan.runs.iter().filter(is_selected).map(|job| job.stored_as).collect();
    let mut jobs = Vec::from_iter(plan.distinct_jobs().copied());
    jobs.retain(|job| selected.contains(&job.stored_as));
    let cost = |job: &Job| grid.footprint(job).nanoseconds;
    jobs.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    if let Some(own) = grid.experiment.options.shard {
        shard::keep(&mut jobs, own.index, own.count, cost);
    }

    let usable = memory::usable_memory();
    if let Some(job) = jobs.iter().find(|job| grid.footprint(job).bytes > usable) {
        let place = format!(" on {}", plan.datasets[job.dataset].name);
        let reason = memory::too_large(grid.footprint(job).bytes, usable, &place);
        return Err(Error::input(format!("{} {reason}", plan.methods[job.method].name)));
    }
    Ok(jobs)
}

/// Sorts jobs by their group of streams, so that few streams are held at once.
pub(crate) fn group_by_stream(grid: &Grid<'_>, jobs: &mut [Job]) {
    let groups = grid.streams.groups(jobs.iter().map(|job| grid.stream_of(job)));
    jobs.sort_by_key(|job| groups[grid.stream_of(job)]);
}

//! `smile run --dry-run`.

use super::columns::aligned_lines;
use super::progress::Progress;
use super::{CommandResult, Failure, Status, print};
use crate::plan::Job;
use crate::store::{Folder, Needs};
use crate::words::counted;
use crate::{Experiment, Registry, exec};

/// Prints a line for each job, in the order in which they would start.
pub(super) fn list(experiment: &Experiment, folder: &Folder, registry: &Registry) -> CommandResult {
    let (grid, absent) = &crate::run::preview(experiment, registry, &mut Progress::default())
        .map_err(Failure::listing)?;
    let mut jobs = exec::own_jobs(grid)?;
    exec::group_by_stream(grid, &mut jobs);
    let needs = Needs::of(&grid.plan);
    let is_done = |job: &Job| {
        let former = grid.former_id(job).map(|stored_as| Job { stored_as, ..*job });
        let is_stored = [*job].iter().chain(&former).any(|job| folder.has_result(job, &needs));
        is_stored && !experiment.options.recompute && !exec::is_stale(grid, job, folder)
    };
    let done: Vec<bool> = jobs.iter().map(is_done).collect();

    let planned = jobs.iter().zip(&done).map(|(job, &is_done)| {
        let crate::Job { dataset, method, seed, .. } = grid.describe(0, job);
        (if is_done { "done" } else { "to run" }, dataset, method, seed, Some(job.stored_as))
    });
    let unplanned = absent.iter().flat_map(|dataset| {
        let methods = grid.plan.methods.iter().zip(&grid.methods);
        let selected = methods.filter(|(method, _)| grid.selects(&dataset.name, method));
        selected.flat_map(move |(method, code)| {
            let is_random = dataset.depends_on_seed() || code.is_random;
            let seeds =
                grid.plan.seeds_of(method).iter().take(if is_random { usize::MAX } else { 1 });
            let (dataset, method) = (&*dataset.name, &*method.name);
            seeds.map(move |&seed| ("needs data", dataset, method, is_random.then_some(seed), None))
        })
    });
    let all = planned.chain(unplanned);
    let rows = all.clone().map(|(state, dataset, method, seed, id)| {
        let seed = seed.map_or("all".to_owned(), |seed| seed.to_string());
        [
            state.into(),
            dataset.into(),
            method.into(),
            seed,
            id.map(String::from).unwrap_or_default(),
        ]
    });
    print::lines(aligned_lines(&["state", "dataset", "method", ">seed", "job"], rows))?;
    let all = counted(all.count(), "job");
    let done = done.iter().filter(|&&done| done).count();
    print::note(format_args!("{all}, {done} already done. Nothing was run."));
    Ok(Status::Done)
}

//! `smile run --dry-run`.

use super::columns::aligned;
use super::{Outcome, Status, print};
use crate::Registry;
use crate::grid::{Experiment, Job, NamedDataset};
use crate::words::counted;

/// Prints a line for each job, in the order in which they would start.
pub(super) fn list(
    jobs: &[Job],
    is_done: impl Fn(&Job) -> bool,
    absent: &[NamedDataset],
    experiment: &Experiment,
    registry: &Registry,
) -> Outcome {
    let line = |state: &str, dataset: &str, method: &str, seed: Option<u64>, id: &str| {
        let seed = seed.map_or("all".to_owned(), |seed| seed.to_string());
        [state, dataset, method, &seed, id].map(str::to_owned)
    };
    let mut lines = Vec::new();
    for job in jobs {
        let state = if is_done(job) { "done" } else { "to run" };
        lines.push(line(
            state,
            &job.dataset_name,
            &job.method.entry.name,
            job.recipe.seed,
            &job.id,
        ));
    }
    for named in absent {
        for method in &experiment.methods {
            let seeds = match named.depends_on_seed(method, registry) {
                true => experiment.seeds.iter().copied().map(Some).collect(),
                false => vec![None],
            };
            let job = |seed| line("needs data", &named.name, &method.entry.name, seed, "");
            lines.extend(seeds.into_iter().map(job));
        }
    }
    let (all, done) = (lines.len(), lines.iter().filter(|line| line[0] == "done").count());
    print::out(aligned(["state", "dataset", "method", ">seed", "job"], lines))?;
    print::note(format_args!("{}, {done} already done. Nothing was run.", counted(all, "job")));
    Ok(Status::Done)
}

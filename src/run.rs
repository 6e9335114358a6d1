//! The one way from an experiment to its results, which every front end takes.

use std::collections::BTreeSet;

use rayon::ThreadPool;

use crate::experiment::{Design, NamedDataset};
use crate::grid::{self, Plan, PlannedJob, Scheduler};
use crate::report::{self, Report};
use crate::store::{Bringer, Folder, Needs};
use crate::stream::DataCache;
use crate::words::counted;
use crate::{Error, Event, Experiment, Observer, Registry, Results, Summary, Workload};

/// Runs an experiment with the methods and metrics of `registry`.
///
/// Everything is checked before the first job starts. With a [folder](Experiment::out), only the
/// jobs that it lacks are computed, and it gets the tables and the report. The run has threads of
/// its own and prints nothing, so any number can go on side by side.
///
/// ```
/// use smile_bench::{Experiment, Registry};
///
/// let experiment = Experiment::new("Trees")
///     .dataset("sea(rows=5000)")
///     .dataset("led(rows=5000)")
///     .method("majority")
///     .method("ht");
/// let results = smile_bench::run(&experiment, &Registry::builtin(), &mut ())?;
/// let best = &results.ranks("accuracy")?[0];
/// assert_eq!((&*best.method, best.mean_rank), ("ht", 1.0));
/// # Ok::<(), smile_bench::Error>(())
/// ```
///
/// # Errors
///
/// If the experiment or its data cannot be used, the folder cannot be written, or the observer
/// cancels. A job that fails is no error: see [`Results::is_complete`].
pub fn run(
    experiment: &Experiment,
    registry: &Registry,
    observer: &mut dyn Observer,
) -> Result<Results, Error> {
    let options = &experiment.options;
    let pool = &grid::thread_pool(options.threads, options.wording)?;
    let folder = options.out.as_deref().map(Folder::at);
    let design = Design::new(experiment, registry)?;
    let mut plan = prepare(design, registry, folder.as_ref(), pool, observer)?;
    plan.keep_own_share()?;

    let mut jobs = match &folder {
        Some(folder) => pending_jobs(&plan, folder, pool, observer)?,
        None => plan.jobs.clone(),
    };
    plan.order(&mut jobs);
    let cut_off = folder.as_ref().map_or(0, |folder| grid::put_suspects_last(&mut jobs, folder));
    if cut_off > 0 && jobs.len() > 1 {
        observer.notify(Event::Warning(&format!(
            "an earlier run was killed, or still goes on, with {} unfinished; any others go first",
            counted(cut_off, "job")
        )));
    }
    observer.notify(Event::Planned(Workload {
        name: &plan.design.name,
        stored: plan.jobs.len() - jobs.len(),
        pending: jobs.len(),
        cost: jobs.iter().map(|job| job.nanoseconds).sum(),
        threads: pool.current_num_threads(),
    }));
    let ending =
        Scheduler { plan: &plan, jobs: &jobs, pool, folder: folder.as_ref() }.run(observer)?;
    observer.notify(Event::JobsEnded);
    let is_cancelled = ending.is_cancelled || observer.cancels();

    let unstored = || Results::new(&plan.manifest, &ending.records);
    match &folder {
        Some(folder) if is_cancelled && options.recompute => {
            refresh(&plan, folder, pool).and(Err(Error::cancelled(None)))
        }
        _ if is_cancelled => Err(Error::cancelled(folder.is_none().then(unstored))),
        Some(folder) => publish(&plan, folder, pool, observer),
        None => Ok(unstored()),
    }
}

/// Checks the folder, and fetches and checks the data.
pub(crate) fn prepare<'a>(
    mut design: Design<'a>,
    registry: &'a Registry,
    folder: Option<&Folder>,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<Plan<'a>, Error> {
    folder.map(Folder::check_usable).transpose()?;
    let cache = design.experiment.options.cache();
    grid::gather_data(&mut design, &cache, observer)?;
    plan(design, registry, cache, pool, observer)
}

fn plan<'a>(
    design: Design<'a>,
    registry: &'a Registry,
    cache: DataCache,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<Plan<'a>, Error> {
    let plan = Plan::new(design, registry, cache, pool, observer)?;
    grid::warnings(&plan).iter().for_each(|warning| observer.notify(Event::Warning(warning)));
    Ok(plan)
}

/// The plan that [`run`] would follow, and the datasets that it would first have to fetch. Nothing
/// is downloaded or written.
pub(crate) fn preview<'a>(
    experiment: &'a Experiment,
    registry: &'a Registry,
    observer: &mut dyn Observer,
) -> Result<(Plan<'a>, Vec<NamedDataset>), Error> {
    let (options, mut design) = (&experiment.options, Design::new(experiment, registry)?);
    options.out.as_deref().map(|out| Folder::at(out).check_format()).transpose()?;
    let (cache, pool) = (options.cache(), grid::thread_pool(options.threads, options.wording)?);
    let absent = grid::preview_data(&mut design, &cache, observer)?;
    let mut plan = plan(design, registry, cache, &pool, observer)?;
    plan.keep_own_share()?;
    Ok((plan, absent))
}

/// Makes the plan the folder's present grid, and returns the jobs that it has yet to get.
fn pending_jobs(
    plan: &Plan<'_>,
    folder: &Folder,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<Vec<PlannedJob>, Error> {
    let options = &plan.design.experiment.options;
    let mut warn = |text: &str| observer.notify(Event::Warning(text));
    let bringer = if options.shard.is_some() { Bringer::Shard } else { Bringer::Whole };
    folder.adopt(&plan.manifest, bringer, &mut warn)?;
    let (needs, mut pending, mut has_outdated) = (Needs::of(&plan.manifest), Vec::new(), false);
    for &job in &plan.jobs {
        if options.recompute {
            has_outdated |= folder.outdate(job.id)?;
        } else if folder.claim_result(job.id, job.dataset, &needs, &mut warn)? {
            continue;
        }
        pending.push(job);
    }
    if has_outdated {
        refresh(plan, folder, pool)?;
    }
    Ok(pending)
}

/// Writes any tables and report again, so that they show no outdated result.
fn refresh(plan: &Plan<'_>, folder: &Folder, pool: &ThreadPool) -> Result<(), Error> {
    if !folder.path().join("runs.parquet").exists() || folder.successor(&plan.manifest).is_some() {
        return Ok(());
    }
    let results = folder.gather(&plan.manifest, |_| true)?;
    results.write_tables(folder.path())?;
    let options = report::Options::of(&results);
    Ok(pool.install(|| Report::new(&results, &options).write(folder.path()))?)
}

/// Gathers the stored results and, unless they are one shard's, writes their tables and report.
fn publish(
    plan: &Plan<'_>,
    folder: &Folder,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<Results, Error> {
    let share = plan.design.experiment.options.shard.map(|_| plan.jobs.iter().map(|job| job.id));
    let share = share.map(BTreeSet::from_iter);
    let results =
        folder.gather(&plan.manifest, |id| share.as_ref().is_none_or(|ids| ids.contains(&id)))?;
    results.warnings.iter().for_each(|warning| observer.notify(Event::Warning(warning)));
    if share.is_some() {
        return Ok(results);
    }
    let successor = folder.successor(&plan.manifest);
    if successor.is_none() {
        results.write_tables(folder.path())?;
    }
    let options = report::Options::of(&results);
    let report = pool.install(|| Report::new(&results, &options));
    observer.notify(Event::Ranked(Summary(&report)));
    report.warnings().iter().for_each(|warning| observer.notify(Event::Warning(warning)));
    match successor {
        None => pool.install(|| report.write(folder.path()))?,
        Some(grid) => observer.notify(Event::Warning(&format!(
            "another run has meanwhile given {} a newer grid, {grid}, whose tables and report \
             stay; this run's jobs are stored, so run it again for its own",
            folder.path().display()
        ))),
    }
    Ok(results)
}

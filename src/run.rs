//! The one way from an experiment to its results, which every front end takes.

use std::collections::BTreeSet;

use rayon::ThreadPool;

use crate::config::Curves;
use crate::eval::worker::PythonRuntime;
use crate::exec::{self, Scheduler};
use crate::plan::{Job, Plan};
use crate::planner::{self, Grid, NamedDataset};
use crate::report::{self, Report};
use crate::store::{Folder, Needs, WriterRole};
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
    let python = registry.python_runtime().filter(|_| options.debug);
    let observer = &mut CheckingSignals { observer, python };
    let pool = &exec::thread_pool(options.threads, options.wording)?;
    let folder = options.out.as_deref().map(Folder::at);
    let mut grid = Grid::check(experiment, registry)?;
    // If every job is still to do, a spare thread can import Python's libraries during the reading.
    let is_new = folder.as_ref().is_none_or(|folder| !folder.path().exists());
    if let Some(workers) = &registry.workers
        && is_new
        && !options.debug
        && pool.current_num_threads() > 1
    {
        workers.warm_up(grid.methods.iter().flat_map(|method| method.specs()));
    }
    prepare(&mut grid, folder.as_ref(), pool, observer)?;
    let plan = &grid.plan;

    let own = exec::own_jobs(&grid)?;
    let mut jobs = match &folder {
        Some(folder) => pending_jobs(&grid, &own, folder, pool, observer)?,
        None => own.clone(),
    };
    exec::group_by_stream(&grid, &mut jobs);
    let scheduler = Scheduler::new(&grid, &jobs, pool, folder.as_ref());
    let crashed = scheduler.crashed_jobs();
    if crashed > 0 && jobs.len() > 1 {
        observer.notify(Event::Warning(&format!(
            "an earlier run was killed, or still goes on, with {} unfinished; any others go first",
            counted(crashed, "job")
        )));
    }
    observer.notify(Event::Planned(Workload {
        name: &plan.name,
        stored: own.len() - jobs.len(),
        pending: jobs.len(),
        cost: jobs.iter().map(|job| grid.footprint(job).nanoseconds).sum(),
        threads: pool.current_num_threads(),
    }));
    let completion = scheduler.run(observer)?;
    observer.notify(Event::JobsEnded);
    let is_cancelled = completion.is_cancelled || observer.cancels();

    let unstored = || Results::new(plan, completion.records);
    match &folder {
        Some(folder) if is_cancelled && options.recompute => {
            refresh(plan, folder, pool).and(Err(Error::cancelled(None)))
        }
        _ if is_cancelled => Err(Error::cancelled(folder.is_none().then(unstored))),
        Some(folder) => {
            publish(plan, options.shard.map(|_| &*own), folder, options.curves, pool, observer)
        }
        None => Ok(unstored()),
    }
}

/// Passes everything on to the observer. A debug run occupies the thread on which Python handles
/// signals, so this also lets Python raise its exception for Ctrl-C.
struct CheckingSignals<'a> {
    observer: &'a mut dyn Observer,
    python: Option<&'a dyn PythonRuntime>,
}

impl Observer for CheckingSignals<'_> {
    fn notify(&mut self, event: Event<'_>) {
        self.observer.notify(event);
    }

    fn cancels(&mut self) -> bool {
        if let Some(python) = self.python {
            python.check_signals();
        }
        self.observer.cancels()
    }
}

/// Checks the folder, fetches and checks the data, and so completes the grid's plan.
pub(crate) fn prepare(
    grid: &mut Grid<'_>,
    folder: Option<&Folder>,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    if let Some(folder) = folder {
        folder.check_usable()?;
    }
    planner::gather_data(grid, observer)?;
    plan_jobs(grid, pool, observer)
}

fn plan_jobs(
    grid: &mut Grid<'_>,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    grid.plan_jobs(pool, observer)?;
    for warning in planner::warnings(grid) {
        observer.notify(Event::Warning(&warning));
    }
    Ok(())
}

/// The grid that [`run`] would work through, and the datasets that it would first have to fetch.
/// Nothing is downloaded or written.
pub(crate) fn preview<'a>(
    experiment: &'a Experiment,
    registry: &'a Registry,
    observer: &mut dyn Observer,
) -> Result<(Grid<'a>, Vec<NamedDataset<'a>>), Error> {
    let options = &experiment.options;
    let mut grid = Grid::check(experiment, registry)?;
    if let Some(out) = &options.out {
        Folder::at(out).check_format()?;
    }
    let absent = planner::preview_data(&mut grid, observer)?;
    plan_jobs(&mut grid, &exec::thread_pool(options.threads, options.wording)?, observer)?;
    Ok((grid, absent))
}

/// Writes the grid's plan as the folder's manifest. Any result that is stored under a former id is
/// first copied to its present id, so that a kill in between loses none.
pub(crate) fn adopt(
    grid: &Grid<'_>,
    folder: &Folder,
    role: WriterRole,
    warn: &mut dyn FnMut(&str),
) -> Result<(), Error> {
    for job in grid.plan.distinct_jobs() {
        if let Some(former) = grid.former_id(job) {
            folder.copy_to_new_id(former, grid.key(job))?;
        }
    }
    Ok(folder.update_manifest(&grid.plan, role, warn)?)
}

/// Writes the grid's plan to the folder, and returns the `own` jobs that have no result there or
/// are to be debugged.
fn pending_jobs(
    grid: &Grid<'_>,
    own: &[Job],
    folder: &Folder,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<Vec<Job>, Error> {
    let options = &grid.experiment.options;
    let mut warn = |text: &str| observer.notify(Event::Warning(text));
    let role = if options.shard.is_some() { WriterRole::Shard } else { WriterRole::Whole };
    adopt(grid, folder, role, &mut warn)?;
    let needs = Needs::of(&grid.plan);
    let mut pending = Vec::new();
    let mut has_outdated = !options.recompute && exec::outdate_stale(grid, own, folder, &mut warn)?;
    for job in own {
        if options.recompute {
            has_outdated |= folder.outdate(job.stored_as)?;
        } else if !grid.is_debugged(job) && folder.claim_result(job, &needs, &mut warn)? {
            continue;
        }
        pending.push(*job);
    }
    if has_outdated {
        refresh(&grid.plan, folder, pool)?;
    }
    Ok(pending)
}

/// Rewrites the tables and the report, if the folder has them, so that they show no outdated
/// result.
fn refresh(plan: &Plan, folder: &Folder, pool: &ThreadPool) -> Result<(), Error> {
    if !folder.path().join("runs.parquet").exists() || folder.newer_plan(plan).is_some() {
        return Ok(());
    }
    pool.install(|| {
        let results = folder.gather(plan, |_| true, Curves::Bounded)?;
        results.write_tables(folder.path())?;
        let options = report::Options::of(&results);
        Ok(Report::new(&results, &options).write(folder.path())?)
    })
}

/// Gathers the stored results, and writes their tables and report. A `shard` gathers only its own
/// jobs, and writes nothing.
fn publish(
    plan: &Plan,
    shard: Option<&[Job]>,
    folder: &Folder,
    curves: Curves,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<Results, Error> {
    let share = shard.map(|jobs| BTreeSet::from_iter(jobs.iter().map(|job| job.stored_as)));
    let is_wanted = |id| share.as_ref().is_none_or(|ids| ids.contains(&id));
    let results = pool.install(|| folder.gather(plan, is_wanted, curves))?;
    for warning in &results.warnings {
        observer.notify(Event::Warning(warning));
    }
    if share.is_some() {
        return Ok(results);
    }
    let newer = folder.newer_plan(plan);
    if newer.is_none() {
        pool.install(|| results.write_tables(folder.path()))?;
    }
    let options = report::Options::of(&results);
    let report = pool.install(|| Report::new(&results, &options));
    observer.notify(Event::Ranked(Summary(&report)));
    for warning in report.warnings() {
        observer.notify(Event::Warning(&warning));
    }
    match newer {
        None => pool.install(|| report.write(folder.path()))?,
        Some(grid) => observer.notify(Event::Warning(&format!(
            "another run has meanwhile given {} a newer grid, {grid}, whose tables and report \
             stay; this run's jobs are stored, so run it again for its own",
            folder.path().display()
        ))),
    }
    Ok(results)
}

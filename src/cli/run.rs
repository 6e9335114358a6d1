//! `smile run`.

use std::time::{Duration, Instant};

use super::grid_options::{GridOptions, Threads, plan};
use super::progress::Progress;
use super::signals::Signals;
use super::{Context, Failure, Outcome, Status, dry_run, print, report};
use crate::grid::slurm::quoted;
use crate::grid::{Budget, Experiment, Job, Plan, Scheduler, Shard, units};
use crate::store::{Folder, Manifest};
use crate::words::counted;

const EXAMPLES: &str = "\
Examples:
  smile run grid.toml                     into results/grid; run it again to resume
  smile run grid.toml --dry-run           only list the jobs
  smile run grid.toml --time-limit 2h     fail any job that takes longer
  smile run grid.toml --shard 0/4         a quarter of the grid; `smile report` gathers the parts";

/// Run a grid of datasets, methods and seeds, and write its report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    grid: GridOptions,

    #[command(flatten)]
    threads: Threads,

    /// Run only share I of N, counted from 0, and write no report
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// List the jobs, and neither download, run nor write anything
    #[arg(long)]
    dry_run: bool,

    /// Compute every job again, and replace its stored result
    #[arg(long)]
    recompute: bool,

    /// Fail a job that takes longer, such as 30m or 2h
    #[arg(long, value_name = "TIME", value_parser = expected(units::duration))]
    time_limit: Option<Duration>,

    /// Fail a job whose model grows larger, such as 2GB
    #[arg(long, value_name = "SIZE", value_parser = expected(units::bytes))]
    model_limit: Option<u64>,

    /// Memory for the running models together [default: 80% of what the process may use]
    #[arg(long, value_name = "SIZE", value_parser = expected(units::bytes))]
    memory: Option<u64>,

    /// How often a running job saves its state [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = expected(units::duration))]
    checkpoint_every: Option<Duration>,
}

/// A flag's parser, from one whose error says what it expects.
pub(super) fn expected<T>(
    parse: fn(&str) -> Result<T, &'static str>,
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| parse(text).map_err(|expected| format!("expected {expected}"))
}

pub(super) fn run(args: &Args, context: &Context) -> Outcome {
    let signals = Signals::install()?;
    let registry = &context.registry;
    let mut experiment = Experiment::read(&args.grid.experiment, registry)?;
    let library = args.grid.download.library(context.data_dir.clone());
    let (folder, pool) = (args.grid.folder(&experiment), &args.threads.pool()?);
    if args.dry_run {
        folder.check_format()?;
        let absent = args.grid.preview_data(&mut experiment, &library)?;
        let jobs = args.share(plan(&experiment, registry, &library, pool)?.jobs)?;
        let is_done = |job: &Job| !args.recompute && folder.has_result(&job.id);
        return dry_run::list(&jobs, is_done, &absent, &experiment, registry);
    }

    folder.check_usable()?;
    args.grid.gather_data(&mut experiment, &library)?;
    let Plan { manifest, jobs, .. } = plan(&experiment, registry, &library, pool)?;
    let jobs = args.share(jobs)?;
    folder.adopt(&manifest, print::warning)?;
    let (total, jobs) = (jobs.len(), args.pending(jobs, &folder)?);
    args.announce(&experiment.name, total, jobs.len(), pool.current_num_threads());
    let status = signals.gently(|stop| {
        let (budget, base) = (args.budget().or(experiment.budget), experiment.base());
        let (folder, keep_predictions) = (Some(&folder), false);
        let scheduler = Scheduler { registry, pool, budget, folder, base, keep_predictions, stop };
        execute(&scheduler, &jobs)
    })?;
    drop(jobs);
    if status == Status::Interrupted {
        return Ok(status);
    }
    if args.shard.is_some() {
        let path = quoted(&folder.path().to_string_lossy());
        print::note(format_args!("Once every shard is done, `smile report {path}` gathers them."));
        return Ok(status);
    }
    let published = pool.install(|| publish(manifest, &folder));
    let whole = published.map_err(|failure| failure.with_status(Status::Incomplete))?;
    Ok(if status == Status::Done { whole } else { status })
}

impl Args {
    fn budget(&self) -> Budget {
        let Self { time_limit, model_limit, memory, checkpoint_every, .. } = *self;
        Budget { time_limit, model_limit, memory, checkpoint_every }
    }

    /// The jobs that fall to this process. They never depend on what is already done.
    fn share(&self, jobs: Vec<Job>) -> Result<Vec<Job>, Failure> {
        let jobs = match self.shard {
            Some(shard) => shard.select(jobs, |job| job.nanoseconds),
            None => jobs,
        };
        Job::check_memory(&jobs)?;
        Ok(jobs)
    }

    fn pending(&self, jobs: Vec<Job>, folder: &Folder) -> Result<Vec<Job>, Failure> {
        let mut pending = Vec::new();
        for job in jobs {
            if self.recompute {
                folder.checkpoint(&job.id).remove();
            } else if folder.claim_result(&job.id, print::warning)? {
                continue;
            }
            pending.push(job);
        }
        Ok(pending)
    }

    fn announce(&self, name: &str, total: usize, pending: usize, threads: usize) {
        print::note(format_args!(
            "{name}{}: {}, {} already done, {pending} to run on {}",
            self.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default(),
            counted(total, "job"),
            total - pending,
            counted(threads, "thread"),
        ));
    }
}

fn execute(scheduler: &Scheduler<'_>, jobs: &[Job]) -> Outcome {
    let (began, mut progress) = (Instant::now(), Progress::new(jobs, true));
    let ran = scheduler.run(jobs, |job, event| progress.observe(job, &event));
    let (succeeded, failed) = progress.end();
    ran.map_err(|error| Failure::new(error).with_status(Status::Incomplete))?;
    if scheduler.is_stopping() {
        let left = counted(jobs.len() - succeeded, "job");
        print::note(format_args!("Interrupted, with {left} left. Run the same command to go on."));
        return Ok(Status::Interrupted);
    }
    let (all, took) =
        (counted(jobs.len(), "job"), units::show_seconds(began.elapsed().as_secs_f64()));
    if failed > 0 {
        print::error(format_args!("{failed} of {all} failed, and the next run will try again"));
        return Ok(Status::Incomplete);
    }
    if succeeded > 0 {
        print::note(format_args!("Ran {all} in {took}."));
    }
    Ok(Status::Done)
}

fn publish(manifest: Manifest, folder: &Folder) -> Outcome {
    // Another run may have put its own grid here in the meantime.
    folder.adopt(&manifest, print::warning)?;
    let stored = folder.gather(manifest)?;
    stored.warnings.iter().for_each(print::warning);
    stored.write_tables(folder.path())?;
    report::publish(&stored.results, folder.path(), &Default::default())?;
    Ok(if stored.results.gaps.is_empty() { Status::Done } else { Status::Incomplete })
}

//! `smile run`.

use std::time::Instant;

use super::debug::DebugOption;
use super::grid_options::{GridOptions, ThreadsOption};
use super::progress::Progress;
use super::signals::Signals;
use super::slurm::quoted;
use super::{CommandResult, Context, Failure, Status, dry_run, print, report};
use crate::config::{Limits, RunOptions, Shard};
use crate::words::counted;
use crate::{ErrorKind, Event, Observer, Workload, units};

const EXAMPLES: &str = "\
Examples:
  smile run grid.toml                     into results/grid; run it again to resume
  smile run grid.toml --dry-run           only list the jobs
  smile run grid.toml --only arf          compute one method now, and the others later
  smile run grid.toml --time-limit 2h     fail any job that takes longer
  smile run grid.toml --shard 0/4         a quarter of the grid; `smile report` gathers the parts";

/// Run a grid of datasets, methods and seeds, and write its report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    grid: GridOptions,

    #[command(flatten)]
    threads: ThreadsOption,

    /// Run only share I of N, counted from 0, and write no report
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// List the jobs, and neither download, run nor write anything
    #[arg(long, conflicts_with = "is_on")]
    dry_run: bool,

    /// Compute every job again. A stored result counts as outdated until it is replaced
    #[arg(long)]
    recompute: bool,

    #[command(flatten)]
    debug: DebugOption,

    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(args: &Args, context: &Context) -> CommandResult {
    let Args { shard, recompute, .. } = *args;
    let signals = args.debug.signals()?;
    let (mut experiment, folder) = args.grid.read(context)?;
    let threads = args.threads.threads;
    let debug = args.debug.is_on;
    experiment.options = RunOptions { threads, shard, recompute, debug, ..experiment.options };
    experiment.config.limits = args.limits.or(experiment.config.limits);
    args.debug.check(&experiment.plugins(), context)?;
    let registry = context.registry_with(&experiment.plugins(), experiment.metric_names())?;
    if args.dry_run {
        return dry_run::list(&experiment, &folder, &registry);
    }

    let progress = args.debug.progress().logging();
    let mut terminal =
        Terminal { progress, signals, shard, recompute, began: None, printed: Ok(()) };
    let ran = crate::run(&experiment, &registry, &mut terminal);
    let results = match ran {
        Ok(results) => results,
        Err(error) if error.kind() == ErrorKind::Cancelled => return Ok(Status::Interrupted),
        Err(error) if terminal.began.is_none() => return Err(Failure::listing(error)),
        Err(error) => return Err(Failure::new(error).with_status(Status::Incomplete)),
    };
    let is_complete = if shard.is_some() {
        let path = quoted(&folder.path().to_string_lossy());
        print::note(format_args!("Once every shard is done, `smile report {path}` gathers them."));
        true
    } else {
        report::announce(folder.path());
        results.is_complete() || !args.grid.only.is_empty()
    };
    terminal.printed.map_err(|failure| failure.with_status(Status::Incomplete))?;
    Ok(if is_complete && terminal.progress.failed == 0 { Status::Done } else { Status::Incomplete })
}

/// Tells the user how the run goes, and lets a signal stop it.
struct Terminal {
    progress: Progress,
    signals: Signals,
    shard: Option<Shard>,
    recompute: bool,
    /// When the jobs began.
    began: Option<Instant>,
    /// Whether the summary could be printed. The report is written either way.
    printed: Result<(), Failure>,
}

impl Observer for Terminal {
    fn notify(&mut self, event: Event<'_>) {
        if let Event::Planned(workload) = event {
            self.signals.defer();
            self.announce(workload);
            self.began = Some(Instant::now());
        }
        self.progress.notify(event);
        match event {
            Event::JobsEnded => self.print_summary(),
            Event::Ranked(summary) => {
                self.printed = print::out(summary.text(report::terminal_width()));
            }
            _ => {}
        }
    }

    fn cancels(&mut self) -> bool {
        self.signals.should_stop()
    }
}

impl Terminal {
    fn announce(&self, Workload { name, stored, pending, threads, .. }: Workload<'_>) {
        print::note(format_args!(
            "{name}{}: {}, {stored} already done, {pending} to run on {}",
            self.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default(),
            counted(stored + pending, "job"),
            counted(threads, "thread"),
        ));
    }

    fn print_summary(&mut self) {
        self.signals.stop_deferring();
        let Progress { pending, succeeded, failed, .. } = self.progress;
        let all = counted(pending, "job");
        if self.signals.should_stop() {
            let left = counted(pending - succeeded, "job");
            let without = if self.recompute { " without --recompute" } else { "" };
            print::note(format_args!(
                "Interrupted, with {left} left. Run the same command{without} to go on."
            ));
        } else if failed > 0 {
            print::error(format_args!("{failed} of {all} failed, and the next run will try again"));
        } else if let Some(began) = self.began.filter(|_| succeeded > 0) {
            let took = units::show_seconds(began.elapsed().as_secs_f64());
            print::note(format_args!("Ran {all} in {took}."));
        }
    }
}

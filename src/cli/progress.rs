//! The progress of downloads and jobs: bars on a terminal, and plain lines in a log.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::print;
use crate::stream::Entry;
use crate::units::show_seconds;
use crate::{Event, Job, JobResult, Observer, Workload};

const MAX_BARS: usize = 12;
const STEPS: u64 = 1000;
const LOG_EVERY: Duration = Duration::from_secs(60);
const GRID_STYLE: &str = "[{bar:24}] {percent:>3}% {wide_msg}";
const JOB_STYLE: &str = "[{bar:24}] {percent:>3}% {prefix:>20} {wide_msg}";
const DOWNLOAD_STYLE: &str =
    "[{bar:24}] {decimal_bytes}/{decimal_total_bytes} {decimal_bytes_per_sec} {eta}";

/// Shows the warnings, the failures and the bars.
#[derive(Default)]
pub(super) struct Progress {
    /// Whether to print plain lines of progress, because there is no terminal for bars.
    logs: bool,
    bars: MultiProgress,
    download: Option<ProgressBar>,
    grid: Option<GridProgress>,
    running: BTreeMap<usize, Running>,
    pub pending: usize,
    pub succeeded: usize,
    pub failed: usize,
}

struct GridProgress {
    bar: ProgressBar,
    began: Instant,
    logged: Instant,
    /// The rows predicted since the start.
    rows_done: u64,
    /// The estimated cost of the work done since the start.
    cost_done: f64,
    cost_left: f64,
}

struct Running {
    bar: ProgressBar,
    row: usize,
}

impl Observer for Progress {
    fn notify(&mut self, event: Event<'_>) {
        match event {
            Event::Warning(text) => self.above_bars(|| print::warning(text)),
            Event::DownloadStarted(name) => {
                self.note(format!("fetching {name}"));
                if let Some(entry) = Entry::named(name) {
                    self.note(entry.credit(name));
                }
                self.download = Some(self.bars.add(bar(0, DOWNLOAD_STYLE)));
            }
            Event::DownloadAdvanced { bytes, total } => {
                if let Some(bar) = &self.download {
                    bar.set_length(total);
                    bar.set_position(bytes);
                }
            }
            Event::DownloadEnded | Event::JobsEnded => self.clear(),
            Event::Planned(workload) => self.begin(workload),
            Event::JobStarted { job, row } => self.start(job, row),
            Event::JobAdvanced { job, row } => self.advance(job, row),
            Event::JobFinished { job, result } => self.finish(job, result),
            Event::JobFailed { job, reason } => self.fail(job, reason),
            Event::JobStopped { job, saved_at } => {
                self.remove(job);
                self.note(match saved_at {
                    Some(row) => format!("{job}: checkpoint saved at row {row}"),
                    None => format!("{job}: stopped, with no checkpoint"),
                });
            }
            Event::Ranked(_) => {}
        }
        self.show_status();
    }
}

impl Progress {
    /// Makes it print a line for each job, if it shows no bars.
    pub(super) fn logging(mut self) -> Self {
        self.logs = self.bars.is_hidden();
        self
    }

    /// Progress that leaves the terminal to a debugger's prompt.
    pub(super) fn without_bars() -> Self {
        let progress = Self::default();
        progress.bars.set_draw_target(ProgressDrawTarget::hidden());
        progress
    }

    /// Takes every bar off the terminal.
    pub(super) fn clear(&mut self) {
        let jobs = std::mem::take(&mut self.running).into_values().map(|running| running.bar);
        for bar in jobs.chain(self.download.take()).chain(self.grid.take().map(|grid| grid.bar)) {
            bar.finish_and_clear();
            self.bars.remove(&bar);
        }
    }

    fn begin(&mut self, workload: Workload<'_>) {
        self.pending = workload.pending;
        self.grid = Some(GridProgress {
            bar: self.bars.add(bar(STEPS, GRID_STYLE)),
            began: Instant::now(),
            logged: Instant::now(),
            rows_done: 0,
            cost_done: 0.0,
            cost_left: workload.cost,
        });
    }

    fn start(&mut self, job: Job<'_>, row: usize) {
        // A job that was interrupted to free memory starts a second time.
        self.remove(job);
        let shown = self.running.values().filter(|running| !running.bar.is_hidden()).count();
        let bar = match shown {
            ..MAX_BARS => self.bars.add(bar(job.rows as u64, JOB_STYLE)),
            _ => ProgressBar::hidden(),
        };
        bar.set_message(print::escape_controls(job));
        bar.set_position(row as u64);
        bar.reset_eta();
        self.running.insert(job.index, Running { bar, row });
        self.subtract_from_remaining(job, row);
        if row > 0 {
            self.note(format!("{job}: going on from its checkpoint at row {row}"));
        }
    }

    fn advance(&mut self, job: Job<'_>, row: usize) {
        let (Some(grid), Some(running)) = (&mut self.grid, self.running.get_mut(&job.index)) else {
            return;
        };
        let rows = row - running.row;
        running.row = row;
        grid.rows_done += rows as u64;
        grid.cost_done += cost(job, rows);
        running.bar.set_position(row as u64);
        running.bar.set_prefix(format!("{} rows/s", HumanCount(running.bar.per_sec() as u64)));
        self.subtract_from_remaining(job, rows);
    }

    fn finish(&mut self, job: Job<'_>, result: JobResult<'_>) {
        self.succeeded += 1;
        self.advance(job, job.rows);
        self.remove(job);
        if self.logs {
            print::note(format_args!(
                "[{}/{}] {job}: {:.2}% in {}",
                self.succeeded + self.failed,
                self.pending,
                100.0 * result.accuracy,
                show_seconds(result.wall_seconds),
            ));
        }
    }

    fn fail(&mut self, job: Job<'_>, reason: &str) {
        self.failed += 1;
        let row = self.running.get(&job.index).map_or(0, |running| running.row);
        self.subtract_from_remaining(job, job.rows - row);
        self.remove(job);
        self.above_bars(|| print::error(format_args!("{job} failed: {reason}")));
    }

    /// Takes so many rows of a job off the work that is left.
    fn subtract_from_remaining(&mut self, job: Job<'_>, rows: usize) {
        if let Some(grid) = &mut self.grid {
            grid.cost_left -= cost(job, rows);
        }
    }

    fn remove(&mut self, job: Job<'_>) {
        if let Some(Running { bar, .. }) = self.running.remove(&job.index) {
            bar.finish_and_clear();
            self.bars.remove(&bar);
        }
    }

    fn note(&self, line: String) {
        self.above_bars(|| print::note(line));
    }

    /// Clears the bars and prints. The bars return at their next step. indicatif's `suspend` is not
    /// used, as it would panic on a terminal that has closed.
    fn above_bars(&self, print: impl FnOnce()) {
        let _ = self.bars.clear();
        print();
    }

    fn show_status(&mut self) {
        let Some(grid) = &mut self.grid else { return };
        let mut status = format!("{} of {} jobs", self.succeeded + self.failed, self.pending);
        if grid.cost_done > 0.0 {
            let seconds = grid.began.elapsed().as_secs_f64();
            let speed = HumanCount((grid.rows_done as f64 / seconds) as u64);
            let left = show_seconds((seconds * grid.cost_left / grid.cost_done).max(1.0));
            status += &format!(", {speed} rows/s, about {left} left");
        }
        if self.logs && grid.logged.elapsed() > LOG_EVERY {
            grid.logged = Instant::now();
            print::note(&status);
        }
        let share = grid.cost_done / (grid.cost_done + grid.cost_left);
        grid.bar.set_message(status);
        grid.bar.set_position((share * STEPS as f64) as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

fn cost(job: Job<'_>, rows: usize) -> f64 {
    job.cost * rows as f64 / job.rows as f64
}

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length).with_style(style.progress_chars("=> "))
}

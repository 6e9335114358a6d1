//! How far the jobs are: bars on a terminal, plain lines in a log.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressStyle};

use super::print;
use crate::grid::units::show_seconds;
use crate::grid::{Event, Job};
use crate::store::JobOutcome;

const MAX_BARS: usize = 12;
const STEPS: u64 = 1000;
const LOG_EVERY: Duration = Duration::from_secs(60);
const GRID_STYLE: &str = "[{bar:24}] {percent:>3}% {wide_msg}";
const JOB_STYLE: &str = "[{bar:24}] {percent:>3}% {prefix:>20} {wide_msg}";

pub(super) struct Progress<'a> {
    jobs: &'a [Job],
    /// Whether to write lines when there is no terminal for bars.
    logs: bool,
    bars: MultiProgress,
    overall: ProgressBar,
    running: BTreeMap<usize, Running>,
    began: Instant,
    logged: Instant,
    finished: usize,
    failed: usize,
    /// What has been done since the start, and what is left, in rows and in estimated cost.
    rows_done: u64,
    cost_done: f64,
    cost_left: f64,
}

struct Running {
    bar: ProgressBar,
    row: usize,
}

impl<'a> Progress<'a> {
    pub(super) fn new(jobs: &'a [Job], logs: bool) -> Self {
        let bars = MultiProgress::new();
        let overall = bars.add(bar(STEPS, GRID_STYLE));
        Self {
            jobs,
            logs: logs && bars.is_hidden(),
            bars,
            overall,
            running: BTreeMap::new(),
            began: Instant::now(),
            logged: Instant::now(),
            finished: 0,
            failed: 0,
            rows_done: 0,
            cost_done: 0.0,
            cost_left: jobs.iter().map(|job| job.nanoseconds).sum(),
        }
    }

    pub(super) fn observe(&mut self, index: usize, event: &Event) {
        let job = &self.jobs[index];
        match event {
            Event::Started { row } => self.start(index, *row),
            Event::Advanced { row } => self.advance(index, *row),
            Event::Warning(text) => self.bars.suspend(|| print::warning(text)),
            Event::Finished { record, .. } => self.finish(index, &record.outcome),
            Event::Stopped { saved_at } => {
                self.remove(index);
                self.note(match saved_at {
                    Some(row) => format!("{job}: checkpoint saved at row {row}"),
                    None => format!("{job}: stopped, with no checkpoint"),
                });
            }
        }
        let share = self.cost_done / (self.cost_done + self.cost_left);
        self.overall.set_message(self.status());
        self.overall.set_position((share * STEPS as f64) as u64);
        if self.logs && self.logged.elapsed() > LOG_EVERY {
            self.logged = Instant::now();
            print::note(self.status());
        }
    }

    /// Clears the bars, and returns how many jobs succeeded and how many failed.
    pub(super) fn end(self) -> (usize, usize) {
        (self.finished - self.failed, self.failed)
    }

    fn start(&mut self, index: usize, row: usize) {
        let job = &self.jobs[index];
        let rows = job.dataset.rows();
        let shown = self.running.values().filter(|running| !running.bar.is_hidden()).count();
        let bar = match shown {
            ..MAX_BARS => self.bars.add(bar(rows as u64, JOB_STYLE)),
            _ => ProgressBar::hidden(),
        };
        bar.set_message(print::harmless(job));
        bar.set_position(row as u64);
        bar.reset_eta();
        self.running.insert(index, Running { bar, row });
        self.cost_left -= job.nanoseconds * row as f64 / rows as f64;
        if row > 0 {
            self.note(format!("{job}: going on from its checkpoint at row {row}"));
        }
    }

    fn advance(&mut self, index: usize, row: usize) {
        let (job, Some(running)) = (&self.jobs[index], self.running.get_mut(&index)) else {
            return;
        };
        let rows = row - std::mem::replace(&mut running.row, row);
        let cost = job.nanoseconds * rows as f64 / job.dataset.rows() as f64;
        self.rows_done += rows as u64;
        self.cost_done += cost;
        self.cost_left -= cost;
        running.bar.set_position(row as u64);
        running.bar.set_prefix(format!("{} rows/s", HumanCount(running.bar.per_sec() as u64)));
    }

    fn finish(&mut self, index: usize, outcome: &JobOutcome) {
        let job = &self.jobs[index];
        self.finished += 1;
        match outcome {
            JobOutcome::Ok(evaluation) => {
                self.advance(index, job.dataset.rows());
                if self.logs {
                    print::note(format_args!(
                        "[{}/{}] {job}: {:.2}% in {}",
                        self.finished,
                        self.jobs.len(),
                        100.0 * evaluation.scores.accuracy,
                        show_seconds(evaluation.wall_seconds),
                    ));
                }
            }
            JobOutcome::Failed(reason) => {
                self.failed += 1;
                let row = self.running.get(&index).map_or(0, |running| running.row);
                self.cost_left -= job.nanoseconds * (1.0 - row as f64 / job.dataset.rows() as f64);
                self.bars.suspend(|| print::error(format_args!("{job} failed: {reason}")));
            }
        }
        self.remove(index);
    }

    fn remove(&mut self, index: usize) {
        if let Some(Running { bar, .. }) = self.running.remove(&index) {
            bar.finish_and_clear();
            self.bars.remove(&bar);
        }
    }

    fn note(&self, line: String) {
        self.bars.suspend(|| print::note(line));
    }

    fn status(&self) -> String {
        let seconds = self.began.elapsed().as_secs_f64();
        let jobs = format!("{} of {} jobs", self.finished, self.jobs.len());
        if self.cost_done == 0.0 {
            return jobs;
        }
        let speed = HumanCount((self.rows_done as f64 / seconds) as u64);
        let left = show_seconds((seconds * self.cost_left / self.cost_done).max(1.0));
        format!("{jobs}, {speed} rows/s, about {left} left")
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.running.values().for_each(|running| running.bar.finish_and_clear());
        self.overall.finish_and_clear();
    }
}

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length).with_style(style.progress_chars("=> "))
}

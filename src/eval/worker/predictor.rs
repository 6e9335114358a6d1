//! A task whose learner is in a worker.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::StreamNames;
use super::link::Link;
use super::message::{ANSWER_AFTER, Progress, Request, Rows};
use super::process::Worker;
use super::tray::Tray;
use crate::eval::runner::{Batch, Predictor};
use crate::eval::{Halt, Task};
use crate::{Signal, StateReader, StateWriter, Trace};

const FIRST_BATCH_ROWS: usize = 64;
const MAX_BATCH_VALUES: usize = 1 << 18;
/// Weighing a model may mean pickling it, which gets one part in so many of the time.
const WEIGHING_SHARE: u32 = 50;

pub(super) struct InWorker<'a> {
    task: Task<'a>,
    tray: Tray,
    link: RefCell<Link<'a>>,
    /// Takes the worker back after the last row.
    give_back: Box<dyn Fn(Worker) + 'a>,
    batch_rows: usize,
    spent: Duration,
    probabilities: Vec<f64>,
    predictions: Vec<u32>,
    signals: Option<Vec<Signal>>,
    model_bytes: Option<u64>,
    weigh_at: Instant,
    traces: Vec<Trace>,
}

impl<'a> InWorker<'a> {
    /// Takes the payloads of the task's hosted methods.
    pub(super) fn new(
        task: Task<'a>,
        worker: Worker,
        payloads: Vec<Vec<u8>>,
        give_back: Box<dyn Fn(Worker) + 'a>,
    ) -> Result<Self, Halt> {
        let Task { spec, dataset, seed, time_limit, stop, .. } = task;
        let (path, names) = (worker.tray_path(), StreamNames::of(dataset));
        let tray = Tray::open(&path).map_err(no_room)?;
        let mut link = Link::new(worker, time_limit, stop);
        link.chore::<()>(Request::Load { payloads, names, seed, tray: path.into() })?;
        let (spec, schema) = (spec.to_string(), dataset.schema().clone());
        link.work::<()>(Request::Build { spec, schema, seed }, Duration::ZERO)?;
        Ok(Self {
            task,
            tray,
            link: RefCell::new(link),
            give_back,
            batch_rows: FIRST_BATCH_ROWS,
            spent: Duration::ZERO,
            probabilities: Vec::new(),
            predictions: Vec::new(),
            signals: None,
            model_bytes: None,
            weigh_at: Instant::now(),
            traces: Vec::new(),
        })
    }

    fn put_rows(&mut self, rows: Range<usize>) -> io::Result<Rows> {
        let (Task { protocol, seed, .. }, stream) = (self.task, self.task.stream());
        let arrivals = Vec::from_iter(rows.clone().map(|row| protocol.arrival(row, seed)));
        let late = arrivals.iter().flatten().filter(|_| protocol.delay > 0);
        let late = Vec::from_iter(late.map(|&row| stream.slice(row..row + 1).features()));
        self.tray.put(&[stream.slice(rows.clone()).features(), &late.concat()])?;
        let arrivals = arrivals.iter().map(|row| row.map(|row| stream.labels()[row])).collect();
        Ok(Rows { first: rows.start, arrivals, late: late.len() })
    }

    /// To what takes half the time that a worker allows itself, so that few rows are sent twice.
    fn resize_batches(&mut self, rows: usize, took: Duration) {
        let schema = self.task.dataset.schema();
        let fitting = rows as f64 * (ANSWER_AFTER / 2).div_duration_f64(took).min(4.0);
        let most = MAX_BATCH_VALUES.div_ceil(schema.width() + schema.classes());
        self.batch_rows = (fitting as usize).clamp(1, most);
    }

    fn weigh(&mut self) -> Result<(), Halt> {
        let began = Instant::now();
        self.model_bytes = self.link.get_mut().chore(Request::Weigh)?;
        self.weigh_at = began + began.elapsed() * WEIGHING_SHARE;
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Halt> {
        self.weigh()?;
        self.traces = self.link.get_mut().chore(Request::Finish)?;
        self.link.get_mut().release().into_iter().for_each(&self.give_back);
        Ok(())
    }
}

impl Predictor for InWorker<'_> {
    fn advance(&mut self, row: usize) -> Result<Batch<'_>, Halt> {
        let sent =
            self.put_rows(row..self.task.rows.min(row + self.batch_rows)).map_err(no_room)?;
        let Progress { rows, signals, cpu, wall } =
            self.link.get_mut().work(Request::Advance(sent), self.spent)?;
        let classes = self.task.dataset.schema().classes();
        self.tray.take(rows * classes, &mut self.probabilities).map_err(no_room)?;
        self.spent += wall;
        self.resize_batches(rows, wall);
        if row + rows == self.task.rows {
            self.finish()?;
        } else if Instant::now() >= self.weigh_at {
            self.weigh()?;
        }
        let batch = Batch::of_probabilities(
            &self.probabilities,
            classes,
            row,
            &mut self.predictions,
            (cpu, wall),
        );
        self.signals = signals;
        Ok(Batch { signals: self.signals.as_deref(), ..batch? })
    }

    fn model_bytes(&self) -> Option<u64> {
        self.model_bytes
    }

    fn traces(&self) -> Vec<Trace> {
        self.traces.clone()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        let saved: Option<Vec<u8>> = self.link.borrow_mut().chore(Request::Save).ok().flatten();
        state.put(&(saved.ok_or(io::ErrorKind::Unsupported)?, self.spent))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let saved;
        (saved, self.spent) = state.take()?;
        self.link.get_mut().chore(Request::Restore(saved)).map_err(|halt| match halt {
            Halt::Failed(reason) | Halt::OutOfMemory { reason, .. } => io::Error::other(reason),
            Halt::Stopped { .. } => io::ErrorKind::Interrupted.into(),
        })
    }
}

fn no_room(cause: io::Error) -> Halt {
    Halt::Failed(format!(
        "its rows do not fit in a temporary file ({cause}); free space or set TMPDIR"
    ))
}

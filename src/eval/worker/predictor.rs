//! A task whose learner is in a worker.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use super::StreamNames;
use super::connection::Connection;
use super::message::{ANSWER_AFTER, Progress, Request, Rows};
use super::shared_buffer::SharedBuffer;
use crate::eval::runner::{BatchBuffers, Predictor, Score};
use crate::eval::schedule::Schedule;
use crate::eval::{ModelState, Task, TaskError};
use crate::{StateReader, StateWriter, Trace};

const BUFFER_FILE: &str = "buffer.bin";
const FIRST_BATCH_ROWS: usize = 64;
const MAX_BATCH_VALUES: usize = 1 << 18;
/// Measuring a model's size may mean pickling it, so it gets only one part in so many of the time.
const MEASURING_SHARE: u32 = 50;

pub(super) struct InWorker<'a> {
    task: Task<'a>,
    schedule: Schedule<'a>,
    /// Every batch is a whole number of steps. A step is a chunk if the learner takes those whole.
    step_rows: usize,
    shared: SharedBuffer,
    connection: RefCell<Connection<'a>>,
    batch_rows: usize,
    spent: Duration,
    buffers: BatchBuffers,
    model_bytes: Option<u64>,
    measure_at: Instant,
    traces: Vec<Trace>,
    /// The trained model, or why there is none.
    model: Result<Vec<u8>, String>,
}

/// Has a new worker import the payloads of Python methods or metrics.
pub(super) fn load(
    connection: &mut Connection<'_>,
    task: Task<'_>,
    payloads: Vec<Vec<u8>>,
) -> Result<(), TaskError> {
    let log_path = connection.scratch_file("reads.jsonl")?;
    if let Some(log) = task.read_log {
        log.follow(File::create_new(&log_path).map_err(no_room)?);
    }
    connection.ask_for_upkeep(Request::Load {
        payloads,
        names: StreamNames::of(task.dataset),
        seed: task.seed,
        buffer: connection.scratch_file(BUFFER_FILE)?.into(),
        read_log: task.read_log.map(|_| log_path.into()),
    })
}

impl<'a> InWorker<'a> {
    /// Builds the task's learner in a worker that has loaded its Python methods.
    pub(super) fn new(task: Task<'a>, mut connection: Connection<'a>) -> Result<Self, TaskError> {
        let Task { spec, dataset, seed, .. } = task;
        let shared = SharedBuffer::open(&connection.scratch_file(BUFFER_FILE)?).map_err(no_room)?;
        if let Some(meter) = connection.meter() {
            meter.begin_model();
        }
        let (spec, schema) = (spec.to_string(), dataset.schema().clone());
        let chunk = task.protocol.chunk.min(task.rows as u64) as usize;
        let build = Request::Build { spec, schema, seed, chunk, budget: task.budget() };
        Ok(Self {
            task,
            schedule: task.schedule(),
            step_rows: connection.ask_for_work(build, Duration::ZERO)?,
            shared,
            connection: RefCell::new(connection),
            batch_rows: FIRST_BATCH_ROWS,
            spent: Duration::ZERO,
            buffers: BatchBuffers::default(),
            model_bytes: None,
            measure_at: Instant::now(),
            traces: Vec::new(),
            model: Err("it was not asked for".to_owned()),
        })
    }

    /// Schedules the batch that begins at row `first`, and puts its features in the shared buffer.
    fn put_rows(&mut self, first: usize) -> io::Result<Rows> {
        let stream = self.task.stream();
        let rows = self.batch_rows.next_multiple_of(self.step_rows);
        let predicted = first..stream.len().min(first + rows);
        let events = self.schedule.events(predicted.clone());
        let labelled = events.iter().filter_map(|event| event.labelled_row());
        let mut earlier = Vec::from_iter(labelled.clone().filter(|&row| row < first));
        earlier.sort_unstable();

        let features = earlier.iter().map(|&row| stream.slice(row..row + 1).features());
        let features = Vec::from_iter(features).concat();
        self.shared.put(&[&features, stream.slice(predicted.clone()).features()])?;
        let labels = vec![0; earlier.len() + predicted.len()];
        let mut rows = Rows { events: events.to_vec(), earlier, first, labels };
        for row in labelled {
            let position = rows.position(row);
            rows.labels[position] = stream.labels()[row];
        }
        Ok(rows)
    }

    /// Aims at half the time that a worker allows itself for a batch, so few rows are sent twice.
    fn resize_batches(&mut self, rows: usize, took: Duration) {
        let schema = self.task.dataset.schema();
        let fitting = rows as f64 * (ANSWER_AFTER / 2).div_duration_f64(took).min(4.0);
        let most = MAX_BATCH_VALUES.div_ceil(schema.width() + schema.classes());
        self.batch_rows = (fitting as usize).clamp(1, most);
    }

    fn measure_model(&mut self) -> Result<(), TaskError> {
        let began = Instant::now();
        self.model_bytes = self.connection.get_mut().ask_for_upkeep(Request::ModelBytes)?;
        self.measure_at = began + began.elapsed() * MEASURING_SHARE;
        let Some(meter) = self.connection.get_mut().meter() else { return Ok(()) };
        meter.is_model_unsized = self.model_bytes.is_none();
        if meter.is_model_unsized { meter.check() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<(), TaskError> {
        self.measure_model()?;
        if self.task.keeps_model {
            self.model = self.connection.get_mut().ask_for_upkeep(Request::Keep)?;
        }
        self.traces = self.connection.get_mut().ask_for_upkeep(Request::Finish)?;
        Ok(())
    }
}

impl Predictor for InWorker<'_> {
    fn advance(&mut self, row: usize, score: &mut Score<'_>) -> Result<(), TaskError> {
        let sent = self.put_rows(row).map_err(no_room)?;
        let Progress { rows, signals, grants, cpu, wall } =
            self.connection.get_mut().ask_for_work(Request::Advance(sent), self.spent)?;
        let values = rows * self.task.dataset.schema().classes();
        self.shared.take(values, &mut self.buffers.answers.probabilities).map_err(no_room)?;
        self.buffers.answers.signals = signals;
        self.buffers.grants = grants;
        self.spent += wall;
        self.resize_batches(rows, wall);
        if row + rows == self.task.rows {
            self.finish()?;
        } else if Instant::now() >= self.measure_at {
            self.measure_model()?;
        }
        score(self.buffers.batch(
            &self.task,
            row,
            self.schedule.events(row..row + rows),
            cpu,
            wall,
        )?)
    }

    fn model_bytes(&self) -> Option<u64> {
        self.model_bytes
    }

    fn traces(&self) -> Vec<Trace> {
        self.traces.clone()
    }

    fn take_model(&mut self) -> io::Result<ModelState> {
        let pickle = self.model.as_mut().map_err(|reason| io::Error::other(reason.as_str()))?;
        Ok(ModelState::Pickle(std::mem::take(pickle)))
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        let saved: Option<Vec<u8>> =
            self.connection.borrow_mut().ask_for_upkeep(Request::Save).ok().flatten();
        state.put(&(saved.ok_or(io::ErrorKind::Unsupported)?, self.spent))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let saved;
        (saved, self.spent) = state.take()?;
        self.connection.get_mut().ask_for_upkeep(Request::Restore(saved)).map_err(|error| {
            match error {
                TaskError::Failed(reason) => io::Error::other(reason),
                TaskError::OutOfMemory { .. } | TaskError::Stopped { .. } => {
                    io::ErrorKind::Interrupted.into()
                }
            }
        })
    }
}

fn no_room(cause: io::Error) -> TaskError {
    TaskError::Failed(format!(
        "its rows do not fit in a temporary file ({cause}); free space or set TMPDIR"
    ))
}

//! The worker's side of a job: it builds the learner, and drives it through the events it is sent.

use std::any::Any;
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;
use smile_learn::internal::Driver;

use super::StreamNames;
use super::message::{ANSWER_AFTER, MetricScores, Progress, Request, Rows, ScoreRequest};
use super::shared_buffer::SharedBuffer;
use crate::{Block, Learner, Method, RowEvent, Schema, StateReader, StateWriter, parallel};

/// The Python side of a worker process. It and its learners fail by unwinding.
pub trait Worker {
    /// From now on, appends each access to a variable or a user's file to this file.
    fn log_reads(&mut self, log: &Path);

    /// Returns the methods that the payloads hold.
    fn load(&mut self, payloads: Vec<Vec<u8>>, names: StreamNames, seed: u64) -> Vec<Method>;

    /// Tells the methods how many rows a chunk has, before any of them is built.
    fn set_chunk(&mut self, rows: usize);

    /// Scores some predictions by a metric that the payloads held.
    fn score(&self, request: ScoreRequest) -> MetricScores;

    /// Returns the CPU time of the whole process, since a library may have threads of its own.
    fn cpu_time(&self) -> Duration;

    /// Returns the learner's size, unless that of any Python object in it is unknown.
    fn model_bytes(&self, learner: &dyn Learner) -> Option<u64>;

    /// Pickles the trained learner for the user to load, or says why that cannot be done.
    fn keep(&self, learner: &dyn Learner) -> Result<Vec<u8>, String>;

    /// Returns the state that the learners share, such as that of a global random generator.
    fn save(&self) -> Vec<u8>;

    /// Reads what [`save`](Self::save) gave.
    fn restore(&mut self, state: &[u8]);

    /// Describes the payload of an unwinding, such as a Python exception.
    fn explain(&self, failure: Box<dyn Any + Send>) -> String;
}

/// Answers the requests of one job.
pub struct Session {
    registry: smile_learn::Registry,
    model: Option<(Driver, Schema)>,
    /// The rows that the learner takes at a time: a whole chunk if it can, and otherwise one.
    step_rows: usize,
    buffer: Option<SharedBuffer>,
    features: Vec<f64>,
    /// The present rows, for error messages.
    rows: Option<Range<usize>>,
    /// This field comes last, so that the worker outlasts the model.
    worker: Box<dyn Worker>,
}

impl Session {
    /// Starts a session with no job.
    pub fn new(worker: Box<dyn Worker>) -> Self {
        let registry = smile_learn::Registry::builtin();
        Self {
            worker,
            registry,
            model: None,
            step_rows: 1,
            buffer: None,
            features: Vec::new(),
            rows: None,
        }
    }

    /// Answers one request. Both begin with the length of the rest, in 8 little-endian bytes.
    pub fn answer(&mut self, mut request: &[u8]) -> io::Result<Vec<u8>> {
        self.answer_parsed(StateReader::new(&mut request).take()?)
    }

    pub(super) fn answer_parsed(&mut self, request: Request) -> io::Result<Vec<u8>> {
        match request {
            Request::Load { payloads, names, seed, buffer, read_log } => self.reply(|this| {
                this.buffer = Some(SharedBuffer::open(buffer.as_ref())?);
                if let Some(log) = read_log {
                    this.worker.log_reads(log.as_ref());
                }
                let methods = this.worker.load(payloads, names, seed);
                methods.into_iter().for_each(|method| this.registry.register(method));
                Ok(())
            }),
            Request::Build { spec, schema, seed, chunk, budget } => self.reply(|this| {
                let spec = this.registry.parse(&spec).map_err(io::Error::other)?;
                this.worker.set_chunk(chunk);
                let mut driver = this.registry.driver(&spec, &schema, seed).without_blocks();
                this.step_rows = driver.learner.as_chunk_learner().map_or(1, |_| chunk);
                this.model = Some((driver.with_budget(budget), schema));
                Ok(this.step_rows)
            }),
            Request::Advance(rows) => self.reply(|this| this.advance(&rows)),
            Request::ModelBytes => self.reply(|this| {
                let (driver, _) = this.model.as_ref().ok_or_else(no_model)?;
                Ok(this.worker.model_bytes(&*driver.learner))
            }),
            Request::Score(request) => self.reply(|this| Ok(this.worker.score(request))),
            Request::Save => self.reply(|this| Ok(this.save().ok())),
            Request::Restore(state) => self.reply(|this| this.restore(&state)),
            Request::Keep => self.reply(|this| {
                let (driver, _) = this.model.as_ref().ok_or_else(no_model)?;
                Ok(this.worker.keep(&*driver.learner))
            }),
            Request::Finish => {
                self.reply(|this| Ok(this.model.take().ok_or_else(no_model)?.0.learner.traces()))
            }
        }
    }

    fn reply<T: Serialize>(
        &mut self,
        work: impl FnOnce(&mut Self) -> io::Result<T>,
    ) -> io::Result<Vec<u8>> {
        let done = catch_unwind(AssertUnwindSafe(|| parallel::serially(|| work(self))));
        let place = match self.rows.take() {
            Some(rows) if rows.len() > 1 => format!("at rows {} to {}, ", rows.start + 1, rows.end),
            Some(rows) => format!("at row {}, ", rows.end),
            None => String::new(),
        };
        let answer = match done {
            Ok(answer) => answer.map_err(|error| error.to_string()),
            Err(failure) => Err(place + &self.worker.explain(failure)),
        };
        let mut bytes = Vec::new();
        StateWriter::new(&mut bytes).put(&answer).map(|()| bytes)
    }

    fn driver(&mut self) -> io::Result<&mut Driver> {
        Ok(&mut self.model.as_mut().ok_or_else(no_model)?.0)
    }

    /// Plays the events a row or a chunk at a time, until they end or it is time to answer.
    fn advance(&mut self, rows: &Rows) -> io::Result<Progress> {
        let (driver, schema) = self.model.as_mut().ok_or_else(no_model)?;
        let buffer = self.buffer.as_mut().ok_or_else(no_model)?;
        buffer.take(rows.labels.len() * schema.width(), &mut self.features)?;
        let block = Block::new(&self.features, schema.width(), &rows.labels);
        let mut answers = driver.answers_with_alarms();
        let end = rows.first + rows.labels.len() - rows.earlier.len();
        let steps = RowEvent::by_chunk(&rows.events, self.step_rows);
        let cpu_before = self.worker.cpu_time();
        let began = Instant::now();
        for (first, events) in (rows.first..).step_by(self.step_rows).zip(steps) {
            self.rows = Some(first..end.min(first + self.step_rows));
            if self.step_rows > 1 {
                driver.run_chunk(events, block, |row| rows.position(row), &mut answers);
            } else {
                driver.run(events, block, |row| rows.position(row), &mut answers);
            }
            if began.elapsed() > ANSWER_AFTER {
                break;
            }
        }
        let wall = began.elapsed();
        let cpu = self.worker.cpu_time().saturating_sub(cpu_before);
        buffer.put(&[&answers.probabilities])?;
        let rows = answers.probabilities.len() / schema.classes();
        Ok(Progress { rows, signals: answers.signals, grants: driver.take_grants(), cpu, wall })
    }

    fn save(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut state = StateWriter::new(&mut bytes);
        self.driver()?.save(&mut state)?;
        state.put(&self.worker.save()).map(|()| bytes)
    }

    fn restore(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let mut state = StateReader::new(&mut bytes);
        self.driver()?.restore(&mut state)?;
        self.worker.restore(&state.take::<Vec<u8>>()?);
        Ok(())
    }
}

fn no_model() -> io::Error {
    io::Error::other("the worker has no model")
}

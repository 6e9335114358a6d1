//! The worker's side: it builds a job's learner and makes the calls.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::StreamNames;
use super::message::{ANSWER_AFTER, Progress, Request, Rows};
use super::tray::Tray;
use crate::{Learner, Method, Schema, StateReader, StateWriter, parallel};

/// The hosted language, inside a worker. It and its learners fail by unwinding.
pub trait Guest {
    /// Forgets the last job, and returns the methods that the payloads hold.
    fn load(&mut self, payloads: Vec<Vec<u8>>, names: StreamNames, seed: u64) -> Vec<Method>;

    /// That of the whole process, since a library may have threads of its own.
    fn cpu_time(&self) -> Duration;

    /// The state that the learners share, such as that of a global random generator.
    fn save(&self) -> Vec<u8>;

    /// Reads what [`save`](Self::save) gave.
    fn restore(&mut self, state: &[u8]);

    /// What was unwound with, in words.
    fn explain(&self, failure: Box<dyn Any + Send>) -> String;
}

/// Answers the requests of one job after another.
pub struct Session<G> {
    guest: G,
    registry: smile_learn::Registry,
    model: Option<(Box<dyn Learner>, Schema)>,
    tray: Option<Tray>,
    features: Vec<f64>,
    /// Of the row at work, from 1.
    row: Option<usize>,
}

impl<G: Guest> Session<G> {
    /// With no job yet.
    pub fn new(guest: G) -> Self {
        let registry = smile_learn::Registry::builtin();
        Self { guest, registry, model: None, tray: None, features: Vec::new(), row: None }
    }

    /// A request and its answer each begin with the length of the rest, in 8 little-endian bytes.
    pub fn answer(&mut self, mut request: &[u8]) -> io::Result<Vec<u8>> {
        match StateReader::new(&mut request).take()? {
            Request::Load { payloads, names, seed, tray } => self.reply(|this| {
                this.tray = Some(Tray::open(tray.as_ref())?);
                (this.model, this.registry) = (None, smile_learn::Registry::builtin());
                let methods = this.guest.load(payloads, names, seed);
                methods.into_iter().for_each(|method| this.registry.register(method));
                Ok(())
            }),
            Request::Build { spec, schema, seed } => self.reply(|this| {
                let learner = this.registry.learner(&spec, &schema, seed);
                this.model = Some((learner.map_err(io::Error::other)?, schema));
                Ok(())
            }),
            Request::Advance(rows) => self.reply(|this| this.advance(&rows)),
            Request::Weigh => self.reply(|this| {
                Ok(Some(this.learner()?.model_bytes() as u64).filter(|&bytes| bytes > 0))
            }),
            Request::Save => self.reply(|this| Ok(this.save().ok())),
            Request::Restore(state) => self.reply(|this| this.restore(&state)),
            Request::Finish => {
                self.reply(|this| Ok(this.model.take().ok_or_else(no_model)?.0.traces()))
            }
        }
    }

    fn reply<T: Serialize>(
        &mut self,
        work: impl FnOnce(&mut Self) -> io::Result<T>,
    ) -> io::Result<Vec<u8>> {
        let done = catch_unwind(AssertUnwindSafe(|| parallel::serially(|| work(self))));
        let place = self.row.take().map(|row| format!("at row {row}, ")).unwrap_or_default();
        let answer = match done {
            Ok(answer) => answer.map_err(|error| error.to_string()),
            Err(failure) => Err(place + &self.guest.explain(failure)),
        };
        let mut bytes = Vec::new();
        StateWriter::new(&mut bytes).put(&answer).map(|()| bytes)
    }

    fn learner(&mut self) -> io::Result<&mut Box<dyn Learner>> {
        Ok(&mut self.model.as_mut().ok_or_else(no_model)?.0)
    }

    /// Row by row, and never by `step`: members may share state, so an ensemble has to have voted
    /// before any of them gets the label.
    fn advance(&mut self, rows: &Rows) -> io::Result<Progress> {
        let ((learner, schema), tray) =
            self.model.as_mut().zip(self.tray.as_mut()).ok_or_else(no_model)?;
        let (width, classes) = (schema.width(), schema.classes());
        tray.take((rows.arrivals.len() + rows.late) * width, &mut self.features)?;
        let (features, late) = self.features.split_at(rows.arrivals.len() * width);
        let mut late = late.chunks_exact(width);
        let mut probabilities = Vec::with_capacity(rows.arrivals.len() * classes);
        let mut signals = learner.take_alarm().map(|_| Vec::new());
        let (cpu, began) = (self.guest.cpu_time(), Instant::now());
        let steps = features.chunks_exact(width).zip(&rows.arrivals);
        for (row, (features, arrival)) in (rows.first + 1..).zip(steps) {
            self.row = Some(row);
            let filled = probabilities.len();
            probabilities.resize(filled + classes, 0.0);
            learner.predict_on_arrival(features, &mut probabilities[filled..]);
            if let Some(label) = *arrival {
                learner.learn(late.next().unwrap_or(features), label as usize, 1.0);
            }
            if let Some(signals) = &mut signals {
                signals.push(learner.take_alarm().unwrap_or_default());
            }
            if began.elapsed() > ANSWER_AFTER {
                break;
            }
        }
        let (wall, cpu) = (began.elapsed(), self.guest.cpu_time().saturating_sub(cpu));
        tray.put(&[&probabilities])?;
        Ok(Progress { rows: probabilities.len() / classes, signals, cpu, wall })
    }

    fn save(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut state = StateWriter::new(&mut bytes);
        self.learner()?.save(&mut state)?;
        state.put(&self.guest.save()).map(|()| bytes)
    }

    fn restore(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let mut state = StateReader::new(&mut bytes);
        self.learner()?.restore(&mut state)?;
        self.guest.restore(&state.take::<Vec<u8>>()?);
        Ok(())
    }
}

fn no_model() -> io::Error {
    io::Error::other("the worker has no model")
}

//! The runner of Rust learners, which take a block of rows at a time on this process's threads.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use smile_learn::internal::Driver;

use super::runner::{Batch, BatchBuffers, Predictor, Score};
use super::schedule::Schedule;
use super::{BlockSize, ModelState, Runner, Task, TaskError};
use crate::parallel::{self, CpuMeter};
use crate::{RowEvent, StateReader, StateWriter, Trace};

/// Scoring takes as long as a quick learner does. So blocks of at least this many rows are scored
/// beside the next block's learning.
const OVERLAP_ROWS: usize = 1000;
/// The overlap pauses after this time, so that the job can check its limits.
const OVERLAP_TIME: Duration = Duration::from_millis(30);

impl Runner for smile_learn::Registry {
    fn is_in_process(&self) -> bool {
        true
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError> {
        let schema = task.dataset.schema();
        let driver = self.driver(task.spec, schema, task.seed).with_budget(task.budget());
        let results = [(); 2].map(|()| {
            let mut result = BlockResult::default();
            result.buffers.answers = driver.answers_with_alarms();
            result
        });
        let block_size = BlockSize::new(schema.classes());
        Ok(Box::new(InProcess { task, schedule: task.schedule(), driver, block_size, results }))
    }
}

struct InProcess<'a> {
    task: Task<'a>,
    schedule: Schedule<'a>,
    driver: Driver,
    block_size: BlockSize,
    /// One block can be scored while the next is predicted.
    results: [BlockResult; 2],
}

#[derive(Default)]
struct BlockResult {
    rows: Range<usize>,
    events: Vec<RowEvent>,
    buffers: BatchBuffers,
    cpu: Duration,
    wall: Duration,
}

impl BlockResult {
    fn batch(&mut self, task: &Task<'_>) -> Result<Batch<'_>, TaskError> {
        self.buffers.batch(task, self.rows.start, &self.events, self.cpu, self.wall)
    }
}

impl Predictor for InProcess<'_> {
    fn advance(&mut self, row: usize, score: &mut Score<'_>) -> Result<(), TaskError> {
        let Self { task, schedule, driver, block_size, results: [ready, next] } = self;
        let stream = task.stream();
        let mut predict = |row: usize, result: &mut BlockResult| {
            let BlockResult { rows, events, buffers, cpu, wall } = result;
            *rows = block_size.block(row, stream.len());
            schedule.events(rows.clone()).clone_into(events);
            buffers.answers.clear();

            let meter = CpuMeter::default();
            let began = Instant::now();
            meter.measure(|| driver.run(events, stream, |row| row, &mut buffers.answers));
            (*cpu, *wall) = (meter.elapsed(), began.elapsed());
            block_size.adapt(*wall, *cpu);
            buffers.grants = driver.take_grants();
        };

        let began = Instant::now();
        predict(row, ready);
        while ready.rows.len() >= OVERLAP_ROWS
            && ready.rows.end < task.rows
            && began.elapsed() < OVERLAP_TIME
        {
            let row = ready.rows.end;
            parallel::beside(|| predict(row, next), || score(ready.batch(task)?)).1?;
            std::mem::swap(ready, next);
        }
        score(ready.batch(task)?)
    }

    fn model_bytes(&self) -> Option<u64> {
        Some(self.driver.learner.model_bytes() as u64)
    }

    fn traces(&self) -> Vec<Trace> {
        self.driver.learner.traces()
    }

    fn take_model(&mut self) -> io::Result<ModelState> {
        let mut bytes = Vec::new();
        self.driver.learner.save(&mut StateWriter::new(&mut bytes))?;
        Ok(ModelState::Learner(bytes))
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.driver.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.driver.restore(state)
    }
}

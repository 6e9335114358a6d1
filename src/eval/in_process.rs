//! The runner of Rust learners, which take a block of rows at a time on this process's threads.

use std::io;
use std::time::Instant;

use smile_learn::internal::Driver;

use super::runner::{Batch, BatchBuffers, Predictor};
use super::schedule::Schedule;
use super::{BlockSize, ModelState, Runner, Task, TaskError};
use crate::parallel::CpuMeter;
use crate::{StateReader, StateWriter, Trace};

impl Runner for smile_learn::Registry {
    fn is_in_process(&self) -> bool {
        true
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError> {
        let schema = task.dataset.schema();
        let driver = self.driver(task.spec, schema, task.seed).with_budget(task.budget());
        let mut buffers = BatchBuffers::default();
        buffers.answers = driver.answers_with_alarms();
        let block_size = BlockSize::new(schema.classes());
        Ok(Box::new(InProcess { task, schedule: task.schedule(), driver, block_size, buffers }))
    }
}

struct InProcess<'a> {
    task: Task<'a>,
    schedule: Schedule<'a>,
    driver: Driver,
    block_size: BlockSize,
    buffers: BatchBuffers,
}

impl Predictor for InProcess<'_> {
    fn advance(&mut self, row: usize) -> Result<Batch<'_>, TaskError> {
        let Self { task, schedule, driver, block_size, buffers } = self;
        let events = schedule.events(block_size.block(row, task.rows));
        let answers = &mut buffers.answers;
        answers.clear();

        let meter = CpuMeter::default();
        let began = Instant::now();
        meter.measure(|| driver.run(events, task.stream(), |row| row, answers));
        let wall = began.elapsed();
        block_size.adapt(wall);
        buffers.grants = driver.take_grants();
        buffers.batch(task, row, events, meter.elapsed(), wall)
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

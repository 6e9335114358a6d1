//! The runner of Rust learners, which take a block of rows at a time on this process's threads.

use std::io;
use std::time::Instant;

use smile_learn::internal::Driver;

use super::runner::{Batch, BatchBuffers, Predictor};
use super::{BlockSize, ModelState, Runner, Task, TaskError, schedule};
use crate::parallel::CpuMeter;
use crate::{StateReader, StateWriter, Trace};

impl Runner for smile_learn::Registry {
    fn is_in_process(&self) -> bool {
        true
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError> {
        let schema = task.dataset.schema();
        let driver = self.driver(task.spec, schema, task.seed);
        let mut buffers = BatchBuffers::default();
        buffers.answers = driver.answers_with_alarms();
        let block_size = BlockSize::new(schema.classes());
        Ok(Box::new(InProcess { task, driver, block_size, buffers }))
    }
}

struct InProcess<'a> {
    task: Task<'a>,
    driver: Driver,
    block_size: BlockSize,
    buffers: BatchBuffers,
}

impl Predictor for InProcess<'_> {
    fn advance(&mut self, row: usize) -> Result<Batch<'_>, TaskError> {
        let Self { task, driver, block_size, buffers } = self;
        let BatchBuffers { events, answers, .. } = buffers;
        schedule::fill(events, task.protocol, task.seed, block_size.block(row, task.rows));
        answers.clear();

        let meter = CpuMeter::default();
        let began = Instant::now();
        meter.measure(|| driver.run(events, task.stream(), |row| row, answers));
        let wall = began.elapsed();
        block_size.adapt(wall);
        buffers.batch(task, row, meter.elapsed(), wall)
    }

    fn model_bytes(&self) -> Option<u64> {
        Some(self.driver.learner.model_bytes() as u64)
    }

    fn traces(&self) -> Vec<Trace> {
        self.driver.learner.traces()
    }

    fn take_model(&mut self) -> io::Result<ModelState> {
        let mut bytes = Vec::new();
        self.save(&mut StateWriter::new(&mut bytes)).map(|()| ModelState::Learner(bytes))
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.driver.learner.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.driver.learner.restore(state)
    }
}

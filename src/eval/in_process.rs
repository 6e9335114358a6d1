//! The runner of learners: a block of rows at a time, on this process's threads.

use std::io;
use std::ops::Range;
use std::time::Instant;

use smile_learn::internal::{Interleaver, listen};
use smile_learn::interrupt;

use super::runner::{Batch, Predictor};
use super::{BlockSize, Halt, Protocol, Runner, Task};
use crate::parallel::CpuMeter;
use crate::{Block, Learner, Signal, StateReader, StateWriter, Trace};

impl Runner for smile_learn::Registry {
    fn is_in_process(&self) -> bool {
        true
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, Halt> {
        let Task { spec, dataset, protocol, seed, .. } = task;
        let (schema, stream) = (dataset.schema(), task.stream());
        let learner = self.build(spec, schema, seed);
        let interleaver = self.takes_late_labels_in_blocks(spec).then(Interleaver::default);
        let predictor = InProcess::new(learner, stream, schema.classes(), protocol, seed);
        Ok(Box::new(InProcess { interleaver, ..predictor }))
    }
}

struct InProcess<'a> {
    learner: Box<dyn Learner>,
    stream: Block<'a>,
    classes: usize,
    protocol: Protocol,
    seed: u64,
    block_size: BlockSize,
    probabilities: Vec<f64>,
    predictions: Vec<u32>,
    /// `None` if the learner has no detector.
    signals: Option<Vec<Signal>>,
    /// `None` if the learner takes late labels one row at a time.
    interleaver: Option<Interleaver>,
}

impl<'a> InProcess<'a> {
    fn new(
        mut learner: Box<dyn Learner>,
        stream: Block<'a>,
        classes: usize,
        protocol: Protocol,
        seed: u64,
    ) -> Self {
        let (block_size, probabilities, predictions) =
            (BlockSize::new(classes), Vec::new(), Vec::new());
        let signals = learner.take_alarm().map(|_| Vec::new());
        Self {
            learner,
            stream,
            classes,
            protocol,
            seed,
            block_size,
            probabilities,
            predictions,
            signals,
            interleaver: None,
        }
    }

    fn step(&mut self, rows: Range<usize>) {
        if !self.protocol.is_immediate() {
            return self.step_late(rows);
        }
        let block = self.stream.slice(rows);
        let mut step = |block: Block<'_>| self.learner.step_block(block, &mut self.probabilities);
        match &mut self.signals {
            Some(signals) => *signals = listen(block, step),
            None => step(block),
        }
    }

    fn step_late(&mut self, rows: Range<usize>) {
        let stream = self.stream;
        self.signals.iter_mut().for_each(Vec::clear);
        let arrival = |row: usize| self.protocol.arrival(row, self.seed);
        if let Some(interleaver) = &mut self.interleaver {
            let (out, signals) = (&mut self.probabilities, self.signals.as_mut());
            return interleaver.step(&mut *self.learner, (stream, rows), arrival, out, signals);
        }
        let features = |row: usize| &stream.features()[row * stream.width()..][..stream.width()];
        for (row, out) in rows.zip(self.probabilities.chunks_exact_mut(self.classes)) {
            interrupt::check_cancelled();
            self.learner.predict_on_arrival(features(row), out);
            if let Some(known) = arrival(row) {
                self.learner.learn(features(known), stream.labels()[known] as usize, 1.0);
            }
            if let Some(signals) = &mut self.signals {
                signals.push(self.learner.take_alarm().unwrap_or_default());
            }
        }
    }
}

impl Predictor for InProcess<'_> {
    fn advance(&mut self, row: usize) -> Result<Batch<'_>, Halt> {
        let rows = self.block_size.block(row, self.stream.len());
        self.probabilities.resize(rows.len() * self.classes, 0.0);

        let (meter, began) = (CpuMeter::default(), Instant::now());
        meter.measure(|| self.step(rows));
        let (cpu, wall) = (meter.elapsed(), began.elapsed());
        self.block_size.adapt(wall);

        let batch = Batch::of_probabilities(
            &self.probabilities,
            self.classes,
            row,
            &mut self.predictions,
            (cpu, wall),
        );
        Ok(Batch { signals: self.signals.as_deref(), ..batch? })
    }

    fn model_bytes(&self) -> Option<u64> {
        Some(self.learner.model_bytes() as u64)
    }

    fn traces(&self) -> Vec<Trace> {
        self.learner.traces()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.learner.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.learner.restore(state)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Call {
        Predict(usize),
        Learn(usize),
    }

    /// Notes its calls. The one feature of a row is its number.
    #[derive(Clone, Default)]
    struct Spy(Arc<Mutex<Vec<Call>>>);

    impl Learner for Spy {
        fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
            self.0.lock().unwrap().push(Call::Predict(features[0] as usize));
            probabilities.fill(0.0);
        }

        fn learn(&mut self, features: &[f64], label: usize, _weight: f64) {
            assert_eq!(label, features[0] as usize % 3);
            self.0.lock().unwrap().push(Call::Learn(features[0] as usize));
        }
    }

    fn calls(rows: u32, protocol: Protocol, seed: u64) -> Vec<Call> {
        let features: Vec<f64> = (0..rows).map(f64::from).collect();
        let labels: Vec<u32> = (0..rows).map(|row| row % 3).collect();
        let (spy, stream) = (Spy::default(), Block::new(&features, 1, &labels));
        let mut predictor = InProcess::new(Box::new(spy.clone()), stream, 3, protocol, seed);
        let mut row = 0;
        while row < stream.len() {
            row += predictor.advance(row).unwrap().classes.len();
        }
        spy.0.lock().unwrap().clone()
    }

    #[test]
    fn a_label_arrives_exactly_the_delay_after_its_row() {
        for delay in [0, 1, 300, 5000] {
            let expected = (0..1000_usize).flat_map(|row| {
                [Some(Call::Predict(row)), row.checked_sub(delay).map(Call::Learn)]
            });
            let protocol = Protocol { delay: delay as u64, ..Protocol::default() };
            assert_eq!(calls(1000, protocol, 1), expected.flatten().collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_seed_picks_the_labelled_share_whatever_the_delay() {
        let learned = |delay, seed| {
            let mut calls =
                calls(20_000, Protocol { delay, labelled: 0.1, ..Protocol::default() }, seed);
            calls.retain(|call| matches!(call, Call::Learn(..10_000)));
            calls
        };
        // Three standard deviations of the binomial count.
        assert!(learned(0, 1).len().abs_diff(1000) < 90);
        assert_eq!(learned(0, 1), learned(50, 1));
        assert_ne!(learned(0, 1), learned(0, 2));
    }
}

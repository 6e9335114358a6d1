//! One learner's way through one stream, a block at a time.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::score::Scorer;
use super::{Evaluation, Protocol};
use crate::parallel::CpuMeter;
use crate::{Block, Learner, StateReader, StateWriter, predicted_class};

/// Blocks double from the first size to the largest, unless the learner is so slow that it would
/// keep a signal or a limit waiting. No result depends on their size.
const FIRST_BLOCK_ROWS: usize = 125;
const MAX_BLOCK_ROWS: usize = 4000;
const MAX_BLOCK_PROBABILITIES: usize = 1 << 20;
const BLOCK_TIME: Range<Duration> = Duration::from_millis(500)..Duration::from_secs(2);

/// A learner broke its contract.
#[derive(Debug, thiserror::Error)]
#[error(
    "the learner gave the probability {value} for row {row}; \
     probabilities must be finite, and all zero for no vote"
)]
pub(crate) struct BadProbability {
    row: usize,
    value: f64,
}

/// An evaluation that can be stopped, saved and taken up again after any block.
pub(crate) struct Prequential<'a> {
    learner: Box<dyn Learner>,
    stream: Block<'a>,
    classes: usize,
    protocol: Protocol,
    seed: u64,
    tally: Tally,
    block_rows: usize,
    probabilities: Vec<f64>,
    predictions: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Tally {
    scorer: Scorer,
    cpu: Duration,
    wall: Duration,
}

impl<'a> Prequential<'a> {
    pub(crate) fn new(
        learner: Box<dyn Learner>,
        stream: Block<'a>,
        classes: usize,
        protocol: Protocol,
        seed: u64,
    ) -> Self {
        let scorer = Scorer::new(classes, protocol, seed);
        Self {
            learner,
            stream,
            classes,
            protocol,
            seed,
            tally: Tally { scorer, cpu: Duration::ZERO, wall: Duration::ZERO },
            block_rows: FIRST_BLOCK_ROWS,
            probabilities: Vec::new(),
            predictions: Vec::new(),
        }
    }

    /// How many rows have been scored.
    pub(crate) fn rows(&self) -> usize {
        self.tally.scorer.rows()
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.rows() == self.stream.len()
    }

    pub(crate) fn wall_time(&self) -> Duration {
        self.tally.wall
    }

    pub(crate) fn model_bytes(&self) -> u64 {
        self.learner.model_bytes() as u64
    }

    /// Predicts, learns and scores one more block, and returns its predicted classes.
    pub(crate) fn advance(&mut self) -> Result<&[u32], BadProbability> {
        let (start, size) = (self.rows(), self.block_rows);
        let rows = start..self.stream.len().min((start / size + 1) * size);
        self.probabilities.resize(rows.len() * self.classes, 0.0);

        let (meter, began) = (CpuMeter::default(), Instant::now());
        meter.measure(|| self.step(rows));
        let took = began.elapsed();
        self.tally.cpu += meter.elapsed();
        self.tally.wall += took;
        self.resize_blocks(took);

        self.check_probabilities(start)?;
        let by_row = self.probabilities.chunks_exact(self.classes);
        self.predictions.clear();
        self.predictions.extend(by_row.map(|row| predicted_class(row) as u32));
        self.tally.scorer.extend(self.stream.labels(), &self.predictions);
        Ok(&self.predictions)
    }

    fn step(&mut self, rows: Range<usize>) {
        if self.protocol.is_immediate() {
            return self.learner.step_block(self.stream.slice(rows), &mut self.probabilities);
        }
        let stream = self.stream;
        let features = |row: usize| &stream.features()[row * stream.width()..][..stream.width()];
        for (row, out) in rows.zip(self.probabilities.chunks_exact_mut(self.classes)) {
            self.learner.predict(features(row), out);
            if let Some(known) = self.protocol.arrival(row, self.seed) {
                self.learner.learn(features(known), stream.labels()[known] as usize, 1.0);
            }
        }
    }

    fn resize_blocks(&mut self, took: Duration) {
        let doubled = self.block_rows * 2;
        let fits = doubled <= MAX_BLOCK_ROWS && doubled * self.classes <= MAX_BLOCK_PROBABILITIES;
        if took < BLOCK_TIME.start && fits {
            self.block_rows = doubled;
        } else if took > BLOCK_TIME.end {
            self.block_rows = self.block_rows.div_ceil(2);
        }
    }

    fn check_probabilities(&self, first_row: usize) -> Result<(), BadProbability> {
        // A pass with no early exit is vectorised, and nearly always the only one.
        if self.probabilities.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(());
        }
        let at = self.probabilities.iter().take_while(|value| value.is_finite()).count();
        Err(BadProbability {
            row: first_row + at / self.classes + 1,
            value: self.probabilities[at],
        })
    }

    pub(crate) fn save(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut state = StateWriter::new(out);
        state.put(&self.tally)?;
        self.learner.save(&mut state)
    }

    /// Takes a new evaluation to where [`save`](Self::save) left the same one.
    pub(crate) fn restored(mut self, input: &mut dyn io::Read) -> io::Result<Self> {
        let mut state = StateReader::new(input);
        self.tally = state.take()?;
        self.learner.restore(&mut state)?;
        Ok(self)
    }

    pub(crate) fn finish(self) -> Evaluation {
        Evaluation {
            scores: self.tally.scorer.scores(),
            cpu_seconds: self.tally.cpu.as_secs_f64(),
            wall_seconds: self.tally.wall.as_secs_f64(),
            model_bytes: Some(self.model_bytes()),
            generations: self.learner.generations(),
            gene_names: self.learner.gene_names(),
        }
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
        let mut evaluation = Prequential::new(Box::new(spy.clone()), stream, 3, protocol, seed);
        while !evaluation.is_finished() {
            evaluation.advance().unwrap();
        }
        assert_eq!(evaluation.finish().scores.rows, u64::from(rows));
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
            let mut calls = calls(20_000, Protocol { delay, labelled: 0.1, window: 1000 }, seed);
            calls.retain(|call| matches!(call, Call::Learn(..10_000)));
            calls
        };
        // Three standard deviations of the binomial count.
        assert!(learned(0, 1).len().abs_diff(1000) < 90);
        assert_eq!(learned(0, 1), learned(50, 1));
        assert_ne!(learned(0, 1), learned(0, 2));
    }
}

//! Holds an ensemble's member to finite probabilities.
//!
//! The ensemble's own are checked, but a member's NaN need not reach them: a hard vote takes it for
//! no vote, and the next layer of a stack for a missing value.

use std::io;

use super::{Learner, Signal, StateReader, StateWriter, Trace};
use crate::{Block, interrupt};

#[derive(Clone)]
pub(crate) struct Checked {
    pub name: &'static str,
    pub member: Box<dyn Learner>,
}

impl Checked {
    fn check(&self, probabilities: &[f64]) {
        if let Some(value) = probabilities.iter().find(|value| !value.is_finite()) {
            interrupt::breach(format!("the member `{}` gave the probability {value}", self.name));
        }
    }
}

impl Learner for Checked {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.member.predict(features, probabilities);
        self.check(probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        self.member.learn(features, label, weight);
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        self.member.step(features, label, weight, probabilities);
        self.check(probabilities);
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        self.member.step_block(block, probabilities);
        self.check(probabilities);
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.member.take_alarm()
    }

    fn model_bytes(&self) -> usize {
        self.member.model_bytes()
    }

    fn traces(&self) -> Vec<Trace> {
        self.member.traces()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.member.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.member.restore(state)
    }
}

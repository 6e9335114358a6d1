//! Online bagging (Oza and Russell, 2001).
//!
//! Bagging trains each member on a bootstrap sample. In a long stream, the number of times that a
//! row is drawn for such a sample is Poisson with mean 1, so each member learns each row with a
//! Poisson weight. The members' probabilities are summed.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::members::{Members, forward_to_members};
use super::voting::{pieces, sum_block_votes, sum_votes};
use crate::kernel::with_scratch;
use crate::learner::generator;
use crate::random::{Poisson, Rng};
use crate::{Block, Learner, Method, Param, StateReader, StateWriter};

pub(crate) fn method() -> Method {
    Method::new("ob", "Online bagging: each member learns a row with a Poisson weight.", |setup| {
        Bagging {
            members: Members::new(setup),
            resampling: Resampler::new(setup.spec.real("lambda"), generator::seeded(setup)),
        }
    })
    .reference("Oza and Russell, 2001")
    .params(Members::params(30, "ht"))
    .params([lambda_param(1.0), generator::param()])
    .votes_to_learn()
    .footprint(Members::footprint)
}

pub(super) fn lambda_param(default: f64) -> Param {
    Param::positive("lambda", default, 100.0, "The mean of a row's Poisson weight.")
}

/// How a kind of bagging weighs a row for its members.
pub(super) trait Resampling:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Takes the next row, and then gives its weight for one member after another.
    fn weights(&mut self, label: usize, weight: f64) -> impl FnMut() -> f64;
}

/// Draws the weight with which a member learns a row.
#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub(super) struct Resampler {
    poisson: Poisson,
    pub rng: Rng,
}

impl Resampler {
    pub(super) fn new(lambda: f64, rng: Rng) -> Self {
        Self { poisson: Poisson::new(lambda), rng }
    }

    /// A row of weight 0 draws nothing, so that it leaves no trace.
    #[inline]
    pub(super) fn draw(&mut self, weight: f64) -> f64 {
        if weight > 0.0 { weight * self.poisson.draw(&mut self.rng) } else { 0.0 }
    }
}

impl Resampling for Resampler {
    #[inline]
    fn weights(&mut self, _label: usize, weight: f64) -> impl FnMut() -> f64 {
        move || self.draw(weight)
    }
}

#[derive(Clone)]
pub(super) struct Bagging<R> {
    pub members: Members,
    pub resampling: R,
}

impl<R> Bagging<R> {
    fn combine(&self, probabilities: &mut [f64], vote: impl FnMut(usize, &mut [f64])) {
        sum_votes(0..self.members.0.len(), probabilities, vote);
    }
}

impl<R: Resampling> Learner for Bagging<R> {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        let mut draw = self.resampling.weights(label, weight);
        for member in &mut self.members.0 {
            member.learn(features, label, draw());
        }
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        let mut draw = self.resampling.weights(label, weight);
        sum_votes(&mut self.members.0, probabilities, |member, vote| {
            member.step(features, label, draw(), vote);
        });
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let size = self.members.0.len();
        for (piece, probabilities) in pieces(block, size, probabilities) {
            let rows = piece.len();
            with_scratch(size * rows, |weights| {
                for (at, row) in piece.rows().enumerate() {
                    let mut draw = self.resampling.weights(row.label, row.weight);
                    (0..size).for_each(|member| weights[member * rows + at] = draw());
                }
                let members = self.members.0.iter_mut().zip(weights.chunks(rows));
                sum_block_votes(members, rows, probabilities, |(member, weights), votes| {
                    member.step_block(piece.with_weights(weights), votes);
                });
            });
        }
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.members.bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&self.resampling, state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.resampling = self.members.restore(state)?;
        Ok(())
    }
}

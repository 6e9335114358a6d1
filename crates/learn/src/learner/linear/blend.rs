//! `blend` combines the members of a stack's previous layer, with one weight for each member.
//!
//! It predicts the normalised product of their probabilities, each to the power of its weight, and
//! fits the weights by gradient descent on the log loss. A general learner would have to find out
//! which input speaks for which class. This one knows, so it needs few rows however many classes
//! there are.

use serde::{Deserialize, Serialize};

use super::softmax::output_steps;
use super::{Dense, Encoded, encoded_width};
use crate::contract::Vote;
use crate::kernel::{add_scaled, ln_each, softmax, with_scratch};
use crate::method::Footprint;
use crate::{Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "For later layers: a weighted product of the probabilities of the layer before.";
    let members = "Inputs after so many members' probabilities are ignored; 0 reads them all.";
    Method::new("blend", summary, build)
        .params([
            Param::positive("learning_rate", 0.005, 10.0, "The step size."),
            Param::real(
                "floor",
                0.05,
                1e-9..=1e3,
                "Added to each probability, so that no member has a veto.",
            ),
            Param::integer("members", 0, 0..=100, members),
        ])
        .deterministic()
        .footprint(|setup| {
            setup.per_input(
                encoded_width(setup.schema) / setup.schema.classes(),
                Footprint { nanoseconds: 2.0, bytes: 8.0 },
            )
        })
}

fn build(setup: &Setup<'_>) -> Encoded<Blend> {
    Encoded::new(setup.schema, |width| {
        let available = width / setup.schema.classes();
        let members = match setup.spec.integer("members") {
            0 => available,
            members => members.min(available),
        };
        Blend {
            weights: vec![1.0 / members as f64; members],
            learning_rate: setup.spec.real("learning_rate"),
            floor: setup.spec.real("floor"),
        }
    })
}

#[derive(Clone, Serialize, Deserialize)]
struct Blend {
    weights: Vec<f64>,
    learning_rate: f64,
    floor: f64,
}

impl Blend {
    /// Predicts a row, and leaves the members' log probabilities in `logs`.
    fn forward(&self, inputs: &[f64], logs: &mut [f64], probabilities: &mut [f64]) {
        logs.iter_mut()
            .zip(inputs)
            .for_each(|(log, input)| *log = input.clamp(0.0, 1.0) + self.floor);
        weighted_product(&self.weights, logs, probabilities);
    }
}

/// The normalised product of positive votes, member after member, each to the power of its weight.
/// Leaves their logarithms in `votes`.
#[inline]
pub(crate) fn weighted_product(weights: &[f64], votes: &mut [f64], probabilities: &mut [f64]) {
    probabilities.fill(0.0);
    if !votes.is_empty() {
        ln_each(votes);
    }
    for (&weight, logs) in weights.iter().zip(votes.chunks_exact(probabilities.len())) {
        add_scaled(probabilities, weight, logs);
    }
    softmax(probabilities);
}

impl Dense for Blend {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        let len = self.weights.len() * probabilities.len();
        with_scratch(len, |logs| self.forward(inputs, logs, probabilities));
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        let classes = probabilities.len();
        with_scratch((1 + self.weights.len()) * classes, |scratch| {
            let (steps, logs) = scratch.split_at_mut(classes);
            self.forward(row.features, logs, probabilities);
            output_steps(probabilities, row.label, self.learning_rate * row.weight, steps);
            for (weight, logs) in self.weights.iter_mut().zip(logs.chunks_exact(classes)) {
                *weight += steps.iter().zip(logs).map(|(step, log)| step * log).sum::<f64>();
            }
        });
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        size_of_val(&*self.weights)
    }
}

//! Online smooth boosting (Chen, Lin and Lu, 2012).
//!
//! A row goes through the members in order and collects a margin, which rises with each right
//! answer and falls with each wrong one. The larger the margin so far, the less weight the next
//! member gives the row. No weight exceeds 1, so noisy rows cannot dominate.

use std::io;

use super::members::{Members, forward_to_members};
use super::voting::{pieces, sum_votes};
use crate::kernel::{add_scaled, exp_each, normalise_rows, with_class_count, with_scratch};
use crate::{Block, Learner, Method, Param, Setup, StateReader, StateWriter, predicted_class};

pub(crate) fn method() -> Method {
    let summary =
        "Online smooth boosting: later members learn more from the earlier ones' mistakes.";
    Method::new("osb", summary, SmoothBoost::new)
        .reference("Chen, Lin and Lu, 2012")
        .params(Members::params(30, "ht"))
        .params([Param::positive(
            "gamma",
            0.1,
            0.5,
            "The edge over random guessing that each weak learner is assumed to have.",
        )])
        .deterministic()
        .votes_to_learn()
        .footprint(Members::footprint)
}

#[derive(Clone)]
struct SmoothBoost {
    members: Members,
    classes: usize,
    theta: f64,
    /// The logarithm of the factor by which a unit of margin shrinks a row's weight.
    log_decay: f64,
}

impl SmoothBoost {
    fn new(setup: &Setup<'_>) -> Self {
        let gamma = setup.spec.real("gamma");
        let (theta, log_decay) = (gamma / (2.0 + gamma), libm::log(1.0 - gamma) / 2.0);
        Self { members: Members::new(setup), classes: setup.schema.classes(), theta, log_decay }
    }

    fn combine(&self, probabilities: &mut [f64], vote: impl FnMut(usize, &mut [f64])) {
        sum_votes(0..self.members.0.len(), probabilities, vote);
    }

    /// A row's weight depends only on the earlier members, so each can take all the rows in turn.
    fn step_piece(&mut self, piece: Block<'_>, probabilities: &mut [f64]) {
        let rows = piece.len();
        with_scratch(2 * rows + probabilities.len(), |scratch| {
            let (margins, scratch) = scratch.split_at_mut(rows);
            let (weights, votes) = scratch.split_at_mut(rows);
            margins.fill(0.0);
            probabilities.fill(0.0);
            for member in &mut self.members.0 {
                for (weight, margin) in weights.iter_mut().zip(&*margins) {
                    // Beyond e^-100 a row has no say, and its weight should stay a normal number.
                    *weight = (self.log_decay * margin).clamp(-100.0, 0.0);
                }
                exp_each(weights);
                (0..).zip(&mut *weights).for_each(|(at, weight)| *weight *= piece.weight(at));
                member.step_block(piece.with_weights(weights), votes);
                add_scaled(probabilities, 1.0, votes);
                add_margins(margins, votes, piece.labels(), self.theta);
            }
        });
        normalise_rows(probabilities, self.classes);
    }
}

/// A member's right answer adds 1 - θ to a row's margin, and a wrong one -1 - θ.
fn add_margins(margins: &mut [f64], votes: &[f64], labels: &[u32], theta: f64) {
    with_class_count(
        votes.len() / labels.len(),
        #[inline(always)]
        |classes| {
            for ((margin, vote), &label) in
                margins.iter_mut().zip(votes.chunks_exact(classes)).zip(labels)
            {
                *margin += 2.0 * f64::from(predicted_class(vote) == label as usize) - 1.0 - theta;
            }
        },
    );
}

impl Learner for SmoothBoost {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.classes, |scratch| self.step(features, label, weight, scratch));
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        let (labels, weights) = ([label as u32], [weight]);
        self.step_piece(
            Block::new(features, features.len(), &labels).with_weights(&weights),
            probabilities,
        );
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        pieces(block, 1, probabilities).for_each(|(piece, out)| self.step_piece(piece, out));
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.members.bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&(), state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.members.restore(state)
    }
}

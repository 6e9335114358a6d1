//! BLAST, for "best last" (van Rijn et al., 2018).
//!
//! Learners of different kinds all learn every row, and each has an accuracy that fades with time.
//! Only the members with the best recent accuracy vote, so the ensemble follows whichever kind of
//! model suits the stream at the moment.

use std::io;

use super::members::{Members, forward_to_members};
use super::voting::add_hard_vote;
use crate::kernel::{normalise, with_scratch};
use crate::{Learner, Method, Param, Setup, Spec, StateReader, StateWriter, predicted_class};

const POOL: &str = "[nb, perceptron, sgd, knn(scale=range), ht]";

pub(crate) fn method() -> Method {
    let summary = "BLAST: of several kinds of learner, the most accurate of late predicts.";
    Method::new("blast", summary, Blast::new)
        .reference("van Rijn et al., 2018")
        .params([
            Param::nested("pool", "", "The members.").list(1..=100).default(POOL),
            Param::fraction("alpha", 0.999, "How much of a member's score each row keeps."),
            Param::integer("active", 1, 1..=100, "The best members, which have a vote each."),
        ])
        .check(check)
        .deterministic()
        .footprint(Members::pool_footprint)
}

fn check(spec: &Spec) -> Result<(), String> {
    let members = spec.nested_list("pool").len();
    match spec.integer("active") > members {
        true => Err(format!("`active` must be at most {members}, the size of the `pool`")),
        false => Ok(()),
    }
}

#[derive(Clone)]
struct Blast {
    members: Members,
    /// Each member's fading accuracy.
    scores: Vec<f64>,
    alpha: f64,
    active: usize,
    classes: usize,
}

impl Blast {
    fn new(setup: &Setup<'_>) -> Self {
        let members = Members::of_pool(setup);
        Self {
            scores: vec![1.0; members.0.len()],
            members,
            alpha: setup.spec.real("alpha"),
            active: setup.spec.integer("active"),
            classes: setup.schema.classes(),
        }
    }

    /// Whether a member is among those that vote. Ties go to the earlier member.
    fn is_active(&self, member: usize) -> bool {
        let (earlier, own) = (&self.scores[..member], self.scores[member]);
        let ahead = earlier.iter().filter(|&&score| score >= own).count()
            + self.scores[member..].iter().filter(|&&score| score > own).count();
        ahead < self.active
    }

    fn combine(&self, probabilities: &mut [f64], mut vote: impl FnMut(usize, &mut [f64])) {
        probabilities.fill(0.0);
        with_scratch(self.classes, |out| {
            for member in (0..self.scores.len()).filter(|&member| self.is_active(member)) {
                vote(member, out);
                add_hard_vote(probabilities, 1.0, out);
            }
        });
        normalise(probabilities);
    }
}

impl Learner for Blast {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.classes, |scratch| self.step(features, label, weight, scratch));
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        probabilities.fill(0.0);
        with_scratch(self.classes + self.scores.len(), |scratch| {
            let (vote, hits) = scratch.split_at_mut(self.classes);
            for (member, hit) in hits.iter_mut().enumerate() {
                self.members.0[member].step(features, label, weight, vote);
                add_hard_vote(probabilities, self.is_active(member).into(), vote);
                *hit = (predicted_class(vote) == label).into();
            }
            for (score, hit) in self.scores.iter_mut().zip(hits).filter(|_| weight > 0.0) {
                *score = self.alpha * *score + (1.0 - self.alpha) * *hit;
            }
        });
        normalise(probabilities);
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.members.bytes() + size_of_val(&*self.scores)
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&self.scores, state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.scores = self.members.restore(state)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Registry, Schema};

    #[test]
    fn the_member_that_has_done_best_of_late_predicts_and_the_earlier_one_in_a_tie() {
        let spec = "blast(pool=[majority, no_change], alpha=0.5)";
        let mut learner = Registry::builtin().learner(spec, &Schema::numeric(1, 2), 1).unwrap();
        let votes = [0, 0, 0, 0, 1, 1, 0, 1].map(|label| {
            let mut vote = [0.0; 2];
            learner.learn(&[0.0], label, 1.0);
            learner.predict(&[0.0], &mut vote);
            vote[1]
        });
        // `no_change` leads only after the sixth row, which it alone got right.
        assert_eq!(votes, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    }
}

//! The Kappa Updated Ensemble (Cano and Krawczyk, 2020).
//!
//! Each member sees a random subset of the features, and learns each block with Poisson weights.
//! Its vote counts by its Cohen's κ on the last block, and it abstains if that is not positive.
//! After each block a new member is trained, and replaces the weakest one if its κ is higher.

use std::io;

use serde::{Deserialize, Serialize};

use super::bagging::Resampler;
use super::members::Members;
use super::nse::block_size_param;
use super::voting::sum_votes;
use crate::kernel::with_scratch;
use crate::learner::buffer::Buffer;
use crate::method::MemberFactory;
use crate::random::{Rng, derive_seed};
use crate::{
    Block, Learner, Method, Param, Row, RowEvent, Setup, Signal, StateReader, StateWriter,
    parallel, predicted_class,
};

pub(crate) fn method() -> Method {
    let summary = "The Kappa Updated Ensemble: members on random features, weighted by their κ.";
    let score = "κ is measured on a member's own features, or on whole rows, as by its authors.";
    Method::new("kue", summary, KappaUpdated::new)
        .reference("Cano and Krawczyk, 2020")
        .params(Members::params(10, "ht(grace_period=100, delta=0.01)"))
        .params([
            block_size_param().default(1000),
            Param::choice("score", &["masked", "whole"], score),
        ])
        .footprint(|setup| {
            let members = Members::footprint(setup).times(3.0);
            members.holding(setup.spec.integer("block_size"), setup.schema.width())
        })
}

#[derive(Clone)]
struct Member {
    learner: Box<dyn Learner>,
    record: Record,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    /// The number of members made before this one, which gives its seed.
    birth: usize,
    /// For each feature, whether the member sees it. The others are 0 to it.
    mask: Vec<bool>,
    kappa: f64,
    weights: Resampler,
}

impl Record {
    fn with_masked(&self, features: &[f64], work: impl FnOnce(&[f64])) {
        with_scratch(features.len(), |masked| {
            for ((masked, &value), &is_seen) in masked.iter_mut().zip(features).zip(&self.mask) {
                *masked = if is_seen { value } else { 0.0 };
            }
            work(masked);
        });
    }
}

impl Member {
    fn predict(&self, features: &[f64], vote: &mut [f64]) {
        self.record.with_masked(features, |masked| self.learner.predict(masked, vote));
    }

    fn learn_and_score(&mut self, block: Block<'_>, classes: usize, scores_masked: bool) {
        for Row { features, label, weight } in block.rows() {
            let weight = self.record.weights.draw(weight);
            self.record.with_masked(features, |masked| self.learner.learn(masked, label, weight));
        }
        let mut vote = vec![0.0; classes];
        self.record.kappa = kappa(block, classes, |features| {
            match scores_masked {
                true => self.predict(features, &mut vote),
                false => self.learner.predict(features, &mut vote),
            }
            predicted_class(&vote)
        });
    }
}

/// Returns Cohen's κ on a block, or 1 where chance alone would be right on every row.
fn kappa(block: Block<'_>, classes: usize, mut classify: impl FnMut(&[f64]) -> usize) -> f64 {
    let (mut labels, mut predicted, mut right) = (vec![0.0; classes], vec![0.0; classes], 0.0);
    for row in block.rows() {
        let class = classify(row.features);
        labels[row.label] += row.weight;
        predicted[class] += row.weight;
        right += row.weight * f64::from(class == row.label);
    }
    let total: f64 = labels.iter().sum();
    let chance = labels.iter().zip(&predicted).map(|(a, b)| a * b).sum::<f64>() / total / total;
    if chance < 1.0 { (right / total - chance) / (1.0 - chance) } else { 1.0 }
}

#[derive(Clone)]
struct KappaUpdated {
    /// There are no members until the first block is full.
    members: Vec<Member>,
    block: Buffer,
    births: usize,
    base: MemberFactory,
    seed: u64,
    classes: usize,
    size: usize,
    block_size: usize,
    scores_masked: bool,
}

impl KappaUpdated {
    fn new(setup: &Setup<'_>) -> Self {
        Self {
            members: Vec::new(),
            block: Buffer::new(setup.schema.width()),
            births: 0,
            base: setup.member_factory(setup.spec.nested("base")),
            // This seed differs from those of the members' learners.
            seed: derive_seed(setup.seed, u64::MAX),
            classes: setup.schema.classes(),
            size: setup.spec.integer("size"),
            block_size: setup.spec.integer("block_size"),
            scores_masked: setup.spec.choice("score") == "masked",
        }
    }

    fn add_member(&mut self) {
        let (birth, width) = (self.births, self.block.block().width());
        let mut rng = Rng::new(derive_seed(self.seed, birth as u64));
        let count = 1 + rng.below(width);
        let mask = rng.distinct(count, count, width);
        let record = Record { birth, mask, kappa: 0.0, weights: Resampler::new(1.0, rng) };
        self.members.push(Member { learner: self.base.member(birth), record });
        self.births += 1;
    }

    fn close_block(&mut self) {
        self.announce(RowEvent::Unnumbered);
        let newcomers = if self.members.is_empty() { self.size } else { 1 };
        (0..newcomers).for_each(|_| self.add_member());
        parallel::for_each(&mut self.members, |member| {
            member.learn_and_score(self.block.block(), self.classes, self.scores_masked)
        });
        if self.members.len() > self.size {
            let weakness = Vec::from_iter(self.members.iter().map(|member| -member.record.kappa));
            let (weakest, challenger) = (predicted_class(&weakness[..self.size]), self.size);
            let wins = weakness[challenger] < weakness[weakest];
            self.members.swap_remove(if wins { weakest } else { challenger });
        }
        self.block.clear();
    }
}

impl Learner for KappaUpdated {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        let voters = self.members.iter().filter(|member| member.record.kappa > 0.0);
        sum_votes(voters, probabilities, |member, vote| {
            member.predict(features, vote);
            vote.iter_mut().for_each(|probability| *probability *= member.record.kappa);
        });
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        sum_votes(&mut self.members, probabilities, |Member { learner, record }, vote| {
            vote.fill(0.0);
            if record.kappa > 0.0 || learner.uses_arrivals() {
                record.with_masked(features, |masked| learner.predict_on_arrival(masked, vote));
                vote.iter_mut().for_each(|probability| *probability *= record.kappa.max(0.0));
            }
        });
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        self.block.push(Row { features, label, weight });
        if self.block.len() == self.block_size {
            self.close_block();
        }
    }

    fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        for member in &mut self.members {
            visit(&mut *member.learner);
        }
    }

    /// The members learn rows after those have passed, so their alarms belong to no row.
    fn take_alarm(&mut self) -> Option<Signal> {
        None
    }

    fn model_bytes(&self) -> usize {
        let bytes = |Member { learner, record }: &Member| {
            size_of::<Member>() + learner.model_bytes() + record.mask.len()
        };
        size_of::<Self>() + self.block.heap_bytes() + self.members.iter().map(bytes).sum::<usize>()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        let records = Vec::from_iter(self.members.iter().map(|member| &member.record));
        state.put(&(&self.block, self.births, records))?;
        self.members.iter().try_for_each(|member| member.learner.save(state))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let records: Vec<Record>;
        (self.block, self.births, records) = state.take()?;
        let member = |record: Record| Member { learner: self.base.member(record.birth), record };
        self.members = records.into_iter().map(member).collect();
        self.members.iter_mut().try_for_each(|member| member.learner.restore(state))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kappa_is_the_share_of_chances_errors_that_are_avoided() {
        let of = |predicted: &[f64], labels: &[u32]| {
            kappa(Block::new(predicted, 1, labels), 2, |row| row[0] as usize)
        };
        assert_eq!(of(&[0.0, 0.0, 0.0, 1.0], &[0, 0, 1, 1]), 0.5);
        assert_eq!(of(&[1.0, 0.0], &[0, 1]), -1.0);
        assert_eq!(of(&[1.0, 1.0], &[1, 1]), 1.0);
    }
}

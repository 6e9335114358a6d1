//! Streaming Gradient Boosted Trees, `sgbt`.
//!
//! A booster is a chain of incremental regression trees. Each tree learns the Newton step on the
//! log loss that the trees before it leave over. Two classes take one booster, and more take one
//! each, which tells its class from the rest.

mod leaf;
mod search;
mod subspace;
#[cfg(test)]
mod tests;
mod tree;

use serde::{Deserialize, Serialize};

use self::leaf::Growth;
use self::search::History;
use self::subspace::Subspace;
use self::tree::Tree;
use crate::contract::save_with_serde;
use crate::kernel::{normalise, sigmoid_each, with_scratch};
use crate::learner::ensemble::pieces;
use crate::method::Footprint;
use crate::random::Rng;
use crate::{Block, Learner, Method, Param, Schema, Setup, interrupt, parallel};

/// A probability is kept this far from 0 and 1, which bounds the targets.
const LEAST_PROBABILITY: f64 = 1e-4;

pub(crate) fn method() -> Method {
    let summary = "Streaming gradient boosting of regression trees that adapt to drift.";
    let votes = "Whether the vote includes the learning rate, which MOA leaves out.";
    let new_leaf = "An empty leaf predicts the mean of its side of the split, or 0 as in MOA.";
    let promoted = "A promoted subtree stays in place, or as in MOA may become the whole tree.";
    Method::new("sgbt", summary, Sgbt::new)
        .reference("Gunasekara et al., 2024")
        .params([
            Param::integer("size", 100, 1..=10_000, "The number of trees in a booster."),
            Param::positive("learning_rate", 0.0125, 1.0, "The factor on each tree's prediction."),
            Param::positive("feature_share", 0.75, 1.0, "The share of the features in a tree."),
            Param::integer("grace_period", 25, 1..=1_000_000, "A leaf's rows between two tries."),
            Param::fraction("delta", 0.05, "The allowed chance of choosing the wrong split."),
            Param::real("tie_threshold", 0.05, 0.0..=1.0, "A leaf splits once the bound is lower."),
            Param::choice("votes", &["shrunk", "unshrunk"], votes),
            Param::choice("new_leaf", &["mean", "zero"], new_leaf),
            Param::choice("promoted", &["in_place", "root"], promoted),
        ])
        .votes_to_learn()
        .footprint(|setup| {
            let nanoseconds = 100.0 + 25.0 * setup.schema.width() as f64;
            let trees = boosters(setup.schema) * setup.spec.integer("size");
            Footprint { nanoseconds, bytes: 1000.0 }.times(trees as f64)
        })
}

fn boosters(schema: &Schema) -> usize {
    if schema.classes() == 2 { 1 } else { schema.classes() }
}

#[derive(Clone, Serialize, Deserialize)]
struct Sgbt {
    /// A booster's score is the log odds of the class with the same index.
    boosters: Vec<Vec<Tree>>,
    /// The features of the trees at each place in the chains.
    subspaces: Vec<Subspace>,
    history: History,
    growth: Growth,
    learning_rate: f64,
    /// The factor on a booster's summed predictions in a vote.
    vote_rate: f64,
    classes: usize,
}

impl Sgbt {
    fn new(setup: &Setup<'_>) -> Self {
        let Setup { spec, schema, seed, .. } = *setup;
        let (size, learning_rate) = (spec.integer("size"), spec.real("learning_rate"));
        let mut rng = Rng::new(seed);
        let subspaces = subspace::draw(schema, spec.real("feature_share"), size, &mut rng);
        let mut booster = || (0..size).map(|place| Tree::new(place > 0, rng.fork())).collect();
        Self {
            boosters: (0..boosters(schema)).map(|_| booster()).collect(),
            subspaces,
            history: History::new(schema.width()),
            growth: Growth::new(spec),
            learning_rate,
            vote_rate: if spec.choice("votes") == "shrunk" { learning_rate } else { 1.0 },
            classes: schema.classes(),
        }
    }

    /// Turns each booster's summed predictions into the probabilities of the classes.
    fn vote(&self, sums: impl Iterator<Item = f64>, probabilities: &mut [f64]) {
        for (score, sum) in probabilities.iter_mut().zip(sums) {
            *score = self.vote_rate * sum;
        }
        if let [first, second] = probabilities {
            *second = -*first;
        }
        sigmoid_each(probabilities);
        normalise(probabilities);
    }

    /// Takes the rows through one tree after another, so that each tree stays in the cache.
    fn step_piece(&mut self, piece: Block<'_>, probabilities: &mut [f64]) {
        let first_number = self.history.len();
        let silent_rows = match first_number {
            0 => piece.rows().take_while(|row| row.weight <= 0.0).count() + 1,
            _ => 0,
        };
        self.history.extend(piece);
        let Self { boosters, subspaces, history, growth, learning_rate, .. } = self;
        let sums = parallel::map(boosters.iter_mut().enumerate(), |(class, trees)| {
            let mut votes = vec![0.0; piece.len()];
            with_scratch(2 * piece.len(), |scratch| {
                let (scores, shares) = scratch.split_at_mut(piece.len());
                scores.fill(0.0);
                for (tree, subspace) in trees.iter_mut().zip(&*subspaces) {
                    interrupt::check_cancelled();
                    shares.copy_from_slice(scores);
                    sigmoid_each(shares);
                    let context = leaf::Context { history, subspace, growth };
                    let mut number = first_number;
                    for (at, row) in piece.rows().enumerate() {
                        if row.weight <= 0.0 {
                            votes[at] += tree.predict(row.features);
                            continue;
                        }
                        let target = newton_step(shares[at], row.label == class);
                        let (before, after) = tree.step(number, target, context);
                        votes[at] += before;
                        scores[at] += *learning_rate * after;
                        number += 1;
                    }
                }
            });
            votes
        });
        for (at, out) in probabilities.chunks_exact_mut(self.classes).enumerate() {
            match at < silent_rows {
                true => out.fill(0.0),
                false => self.vote(sums.iter().map(|votes| votes[at]), out),
            }
        }
    }
}

/// Returns the log loss's gradient over its curvature, where a class has this probability.
#[inline]
fn newton_step(probability: f64, is_label: bool) -> f64 {
    let probability = probability.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
    1.0 / (probability - f64::from(!is_label))
}

impl Learner for Sgbt {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        if self.history.len() == 0 {
            return probabilities.fill(0.0);
        }
        let sum = |trees: &Vec<Tree>| trees.iter().fold(0.0, |sum, t| sum + t.predict(features));
        self.vote(self.boosters.iter().map(sum), probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            with_scratch(self.classes, |vote| self.step(features, label, weight, vote));
        }
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        let (labels, weights) = ([label as u32], [weight]);
        let row = Block::new(features, features.len(), &labels).with_weights(&weights);
        parallel::serially(|| self.step_piece(row, probabilities));
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        for (piece, outputs) in pieces(block, self.boosters.len(), probabilities) {
            self.step_piece(piece, outputs);
        }
    }

    fn model_bytes(&self) -> usize {
        let trees = self.boosters.iter().flatten().map(Tree::bytes).sum::<usize>();
        let subspaces = self.subspaces.iter().map(|own| size_of_val(&**own)).sum::<usize>();
        size_of::<Self>() + trees + subspaces + self.history.heap_bytes()
    }

    save_with_serde!();
}

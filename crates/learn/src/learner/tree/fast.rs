//! The Extremely Fast Decision Tree, `efdt` (Manapragada, Webb and Salehi, 2018).
//!
//! A Hoeffding tree waits until the best split beats the second best. This tree splits as soon as
//! the best beats not splitting at all, by the Hoeffding bound, and corrects itself later. A split
//! node keeps its statistics, and re-examines them every `review_period` rows. If another feature
//! now beats the tested one by the bound, a split on that feature replaces the whole subtree.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::arena::{Destination, ROOT, Tree};
use super::by_leaf::{self, PIECE, Sides};
use super::routes::{Route, SplitNode};
use super::search::{SplitCondition, SplitDecision, feature_merit, search};
use super::tree_params;
use super::variant::{TreeLearner, Variant, step_in_order};
use crate::contract::{Vote, vote_on_rows};
use crate::learner::bayes::IN_ORDER;
use crate::method::Footprint;
use crate::{Block, Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "The Extremely Fast Decision Tree: it splits early, and revises its splits.";
    let help = "Rows that a split learns between re-examinations.";
    Method::new("efdt", summary, |setup| TreeLearner(FastTree::new(setup)))
        .reference("Manapragada, Webb and Salehi, 2018")
        .params(tree_params(200, 1e-7))
        .params([Param::integer("review_period", 2000, 1..=1_000_000_000, help)])
        .deterministic()
        .votes_to_learn()
        .revision(1)
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.2, bytes: 40.0 }).plus(50.0))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FastTree {
    tree: Tree<()>,
    review_period: f64,
}

impl FastTree {
    fn new(setup: &Setup<'_>) -> Self {
        let review_period = setup.spec.integer("review_period") as f64;
        Self { tree: Tree::from_setup(setup, ()), review_period }
    }

    /// Trains every node on the row's path. It stops at a node that takes a new split.
    fn learn(&mut self, row: Row<'_>, bayes_class: usize) {
        let mut next = Some(ROOT);
        while let Some(node) = next {
            let tree = &mut self.tree;
            let split_node = tree.routes.get(node).split_node();
            let leaf = &mut tree.nodes[node].leaf;
            match split_node {
                Some(_) => leaf.accumulate(row),
                None => leaf.learn(&mut tree.subset, row, bayes_class),
            }
            if self.review(node, split_node) {
                if split_node.is_some() {
                    self.tree.remove_unreachable();
                }
                return;
            }
            next = split_node.and_then(|split| split.child(row.features));
        }
    }

    /// Evaluates a node's splits if that is due, and returns whether it has taken a new one.
    #[inline]
    fn review(&mut self, node: usize, current: Option<SplitNode>) -> bool {
        let period =
            if current.is_some() { self.review_period } else { self.tree.growth.grace_period };
        self.tree[node].leaf.is_due(period)
            && self.evaluate_splits(node, current.map(|split| split.test.feature))
    }

    /// Gives the node its best split if that is significantly better than what it has, and returns
    /// whether it did. `current` is the feature that the node tests, or `None` at a leaf.
    fn evaluate_splits(&mut self, node: usize, current: Option<u32>) -> bool {
        let tree = &mut self.tree;
        let leaf = &tree[node].leaf;
        let growth = &tree.growth;
        let bound = leaf.counts.bound(growth.confidence);
        // Even in a tie the new split needs a clear lead, or equally good features would keep
        // replacing each other.
        let lead = if bound < growth.tie_threshold {
            bound.min(growth.tie_threshold / 2.0)
        } else {
            bound
        };
        let merit = current.map_or(0.0, |feature| feature_merit(leaf, growth, feature).max(0.0));
        let SplitDecision::Split(split) =
            search(leaf, growth, SplitCondition::MeritAbove(merit + lead))
        else {
            return false;
        };
        let split_node = tree.add_branches(split);
        tree.routes.set(node, Route::Split(split_node));
        true
    }

    /// Takes a piece down the tree a node at a time, as [`by_leaf`] does. No node depends on those
    /// below it, so each can take all its rows first.
    fn step_piece(&mut self, piece: Block<'_>, scores: &mut [f64], sides: &mut Sides) {
        let (mut order, mut votes) = (IN_ORDER, [None; PIECE]);
        let (mut pending, mut has_revised) = (vec![(ROOT, 0..piece.len())], false);
        while let Some((node, Range { start, end })) = pending.pop() {
            let rows = &mut order[start..end];
            let split_node = self.tree.routes.get(node).split_node();
            let mut taken = 0;
            while taken < rows.len() {
                let rest = &rows[taken..];
                let leaf = &mut self.tree.nodes[node].leaf;
                taken += if split_node.is_some() {
                    let run = leaf.until_due(self.review_period, piece, rest).unwrap_or(rest);
                    leaf.accumulate_run(piece, run);
                    run.len()
                } else {
                    by_leaf::step_leaf(&mut self.tree, node, (piece, rest), scores, &mut votes)
                };
                if self.review(node, split_node) {
                    has_revised |= split_node.is_some();
                    pending.push((node, start + taken..end));
                    break;
                }
            }
            // The rows up to a revision still get the old subtree's votes.
            if let Some(split_node) = split_node.filter(|_| taken > 0) {
                let left = by_leaf::partition(split_node, piece, &mut rows[..taken], sides);
                let middle = start + left.expect("the split has two branches");
                pending.extend(split_node.children().zip([start..middle, middle..start + taken]));
            }
        }
        if has_revised {
            self.tree.remove_unreachable();
        }
        vote_on_rows(self.classes(), scores, |at, _| votes[at].expect("every row reaches a leaf"));
    }
}

impl Variant for FastTree {
    fn classes(&self) -> usize {
        self.tree.classes()
    }

    #[inline]
    fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        self.tree.vote(features, scores)
    }

    #[inline]
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        let tree = &mut self.tree;
        let (vote, bayes_class) = match tree.descend(row.features) {
            Destination::Leaf(node) => {
                tree[node].leaf.vote_and_bayes_class(&tree.growth, row.features, scores)
            }
            Destination::MissingValue(node) => (tree[node].leaf.counts.vote(scores), 0),
            Destination::EmptyBranch { parent, place } => {
                tree.routes.set(place, Route::Leaf);
                (tree[parent].leaf.counts.vote(scores), 0)
            }
        };
        self.learn(row, bayes_class);
        vote
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let mut sides = [[0; PIECE]; 2];
        let outputs = probabilities.chunks_mut(PIECE * self.classes());
        for (piece, scores) in block.pieces(PIECE).zip(outputs) {
            if by_leaf::divides_in_two(&self.tree, piece) {
                self.step_piece(piece, scores, &mut sides);
            } else {
                step_in_order(self, piece, scores);
            }
        }
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|()| 0)
    }
}

//! The Hoeffding option tree, `hot` (Pfahringer, Holmes and Kirkby, 2007).
//!
//! It is a Hoeffding tree in which a node may hold several splits. A row goes down all of them, and
//! the votes of the leaves that it reaches are added up, so one tree acts as a small ensemble. A
//! node keeps learning after its first split. It adds another split, called an option, when a
//! candidate beats all its present splits by the Hoeffding bound. It drops its statistics and stops
//! searching once a row can take `max_paths` paths through it.

mod by_node;
mod growth;
mod traversal;
mod vote_sum;

use smallvec::SmallVec;

use self::growth::OptionTree;
use self::traversal::{ReachedNode, ReachedNodes, Role, find_reached};
use self::vote_sum::{RowBallots, VoteScale};
use super::arena::Tree;
use super::by_leaf::{self, PIECE};
use super::routes::Route;
use super::tree_params;
use super::variant::{TreeLearner, Variant, step_in_order};
use crate::contract::Vote;
use crate::method::Footprint;
use crate::{Block, Method, Param, Row};

/// The most scores that a piece of a block has for each path.
const PIECE_SCORES: usize = 1 << 13;

pub(crate) fn method() -> Method {
    let summary = "The Hoeffding option tree: a node may hold several splits, which all vote.";
    Method::new("hot", summary, |setup| TreeLearner(OptionTree::new(setup)))
        .reference("Pfahringer, Holmes and Kirkby, 2007")
        .params(tree_params(200, 1e-7))
        .params([
            Param::integer("max_paths", 5, 1..=100, "The most paths that a row may take."),
            Param::fraction(
                "option_delta",
                0.1,
                "The chance that an added split is no better than those before it.",
            ),
        ])
        .deterministic()
        .votes_to_learn()
        .revision(1)
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.2, bytes: 40.0 }).plus(80.0))
}

impl OptionTree {
    /// Lets the `reached` nodes vote on a row and learn it, and then makes any split attempts that
    /// are due. Children come before their parents in both.
    #[inline]
    fn step(&mut self, row: Row<'_>, reached: &[ReachedNode], ballots: &mut RowBallots<'_>) {
        let mut due = SmallVec::<[usize; 8]>::new();
        for &ReachedNode { node, role } in reached.iter().rev() {
            let node = node as usize;
            let tree = &mut self.tree;
            match role {
                Role::Split => tree[node].leaf.accumulate(row),
                Role::Leaf => {
                    let Tree { nodes, subset, growth, .. } = tree;
                    let leaf = &mut nodes[node].leaf;
                    ballots.cast(
                        node,
                        VoteScale::of(leaf, growth),
                        #[inline(always)]
                        |scores| leaf.step(growth, subset, row, scores, false).0,
                    );
                }
                Role::EmptyBranch { parent } => {
                    let counts = &tree[parent as usize].leaf.counts;
                    ballots.cast(node, VoteScale::PRIOR, |scores| counts.vote(scores));
                    tree.routes.set(node, Route::Leaf);
                    tree.nodes[node].leaf.learn(&mut tree.subset, row, 0);
                }
            }
            if self.is_due(node) {
                due.push(node);
            }
        }
        if !due.is_empty() {
            due.sort_unstable();
            let splits = due.into_iter().rev().filter_map(|node| self.try_split(node)).count();
            // This comes last, because a node that becomes full during a row still attempts.
            if splits > 0 {
                self.stop_searching_at_full_nodes();
            }
        }
    }
}

impl Variant for OptionTree {
    fn classes(&self) -> usize {
        self.tree.classes()
    }

    #[inline]
    fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        let tree = &self.tree;
        let mut reached = ReachedNodes::new();
        let voters = find_reached(tree, features, &mut reached);
        RowBallots::count(voters, scores, |ballots| {
            for &ReachedNode { node, role } in &reached {
                let (node, leaf) = (node as usize, &tree[node as usize].leaf);
                match role {
                    Role::Split => {}
                    Role::Leaf => ballots.cast(node, VoteScale::of(leaf, &tree.growth), |scores| {
                        leaf.vote(&tree.growth, features, scores)
                    }),
                    Role::EmptyBranch { parent } => {
                        let counts = &tree[parent as usize].leaf.counts;
                        ballots.cast(node, VoteScale::PRIOR, |scores| counts.vote(scores));
                    }
                }
            }
        })
    }

    #[inline]
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        let mut reached = ReachedNodes::new();
        let voters = find_reached(&self.tree, row.features, &mut reached);
        RowBallots::count(voters, scores, |ballots| self.step(row, &reached, ballots))
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let classes = self.classes();
        let rows = (PIECE_SCORES / classes).clamp(16, PIECE);
        for (piece, scores) in block.pieces(rows).zip(probabilities.chunks_mut(rows * classes)) {
            if by_leaf::divides_in_two(&self.tree, piece) {
                by_node::step_piece(self, piece, scores);
            } else {
                step_in_order(self, piece, scores);
            }
        }
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|state| size_of_val(&*state.options))
    }
}

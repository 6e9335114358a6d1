//! The Hoeffding option tree, `hot` (Pfahringer, Holmes and Kirkby, 2007).
//!
//! It is a Hoeffding tree in which a node may hold several splits. A row goes down all of them, and
//! the votes of the leaves that it reaches are added up, so one tree acts as a small ensemble. A
//! node keeps learning after its first split. It adds another split, called an option, when a
//! candidate beats all its present splits by the Hoeffding bound. It drops its statistics and stops
//! searching once a row can take `max_paths` paths through it.

mod by_node;
mod traversal;
mod vote_sum;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::traversal::{OptionState, ReachedNode, ReachedNodes, Role, find_reached};
use self::vote_sum::{RowBallots, VoteScale};
use super::arena::Tree;
use super::leaf::Leaf;
use super::routes::{Route, SplitNode};
use super::search::{SplitCondition, SplitDecision, search};
use super::split::Criterion;
use super::tree_params;
use super::variant::{TreeLearner, Variant};
use crate::learner::bayes::Vote;
use crate::method::Footprint;
use crate::{Block, Method, Param, Row, Setup};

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
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 1.0, bytes: 40.0 }))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OptionTree {
    tree: Tree<OptionState>,
    max_paths: usize,
    /// The term ln(1/δ) of the Hoeffding bound for adding an option.
    option_confidence: f64,
}

impl OptionTree {
    fn new(setup: &Setup<'_>) -> Self {
        Self {
            tree: Tree::from_setup(setup, OptionState::default()),
            max_paths: setup.spec.integer("max_paths"),
            option_confidence: -libm::log(setup.spec.real("option_delta")),
        }
    }

    /// Returns a node's first split and then its options. A leaf has none.
    #[inline]
    fn split_nodes(&self, node: usize) -> impl Iterator<Item = SplitNode> {
        let first = self.tree.routes.get(node).split_node();
        first.into_iter().chain(self.tree[node].extra.options.iter().copied())
    }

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
            // This comes last, because a node that becomes full during a row still makes its attempt.
            if splits > 0 {
                self.stop_searching_at_full_nodes();
            }
        }
    }

    #[inline]
    fn is_due(&mut self, node: usize) -> bool {
        let leaf = &mut self.tree.nodes[node].leaf;
        leaf.statistics.is_some() && leaf.is_due(self.tree.growth.grace_period)
    }

    /// Drops the statistics of each node that has `max_paths` paths, so that it adds no more
    /// options.
    fn stop_searching_at_full_nodes(&mut self) {
        for node in &mut self.tree.nodes {
            if node.extra.paths >= self.max_paths {
                node.leaf.statistics = None;
            }
        }
    }

    /// Tries to split a leaf, or to add an option to a split node, and returns any new split.
    /// After that, some nodes may have reached `max_paths`.
    fn try_split(&mut self, node: usize) -> Option<SplitNode> {
        let leaf = &self.tree[node].leaf;
        let growth = &self.tree.growth;
        let is_leaf = matches!(self.tree.routes.get(node), Route::Leaf);
        let condition = if is_leaf {
            SplitCondition::hoeffding(leaf, growth)
        } else {
            self.option_condition(node)
        };
        let split = match search(leaf, growth, condition) {
            SplitDecision::Split(split) => split,
            SplitDecision::NoCandidate if is_leaf => {
                self.tree[node].leaf = Leaf::new(leaf.counts.clone());
                return None;
            }
            SplitDecision::NoCandidate | SplitDecision::Wait => return None,
        };
        let split_node = self.tree.add_branches(split);
        for child in split_node.children() {
            self.tree[child].extra.parent = Some(node);
        }
        if is_leaf {
            self.tree.routes.set(node, Route::Split(split_node));
            let parent = self.tree[node].extra.parent;
            self.tree[node].extra.paths = parent.map_or(1, |parent| self.tree[parent].extra.paths);
        } else {
            self.tree[node].extra.options.push(split_node);
            self.count_new_path(node);
        }
        Some(split_node)
    }

    /// A new option has to beat each of the node's splits by the Hoeffding bound. A split's merit
    /// comes from the present class counts of its children.
    fn option_condition(&self, node: usize) -> SplitCondition {
        let counts = &self.tree[node].leaf.counts;
        let criterion = Criterion::new(counts, self.tree.growth.min_branch_share);
        let merits = self.split_nodes(node).map(|split_node| {
            criterion
                .merit(split_node.children().map(|child| &*self.tree[child].leaf.counts.weights))
        });
        SplitCondition::MeritAbove(
            merits.fold(f64::NEG_INFINITY, f64::max) + counts.bound(self.option_confidence),
        )
    }

    /// Updates the path counts below and above a node that has gained an option.
    fn count_new_path(&mut self, mut node: usize) {
        self.add_paths(node, 1, None);
        while let Some(parent) = self.tree[node].extra.parent {
            let below = self.split_nodes(parent).flat_map(SplitNode::children);
            let highest = below.map(|child| self.tree[child].extra.paths).max().unwrap_or(0);
            let rise = highest.saturating_sub(self.tree[parent].extra.paths);
            if rise == 0 {
                return;
            }
            self.add_paths(parent, rise, Some(node));
            node = parent;
        }
    }

    /// Adds `rise` to the path count of `top` and of every split node below it, leaving out the
    /// subtree at `except`.
    fn add_paths(&mut self, top: usize, rise: usize, except: Option<usize>) {
        let mut pending = vec![top];
        while let Some(node) = pending.pop() {
            if Some(node) != except && matches!(self.tree.routes.get(node), Route::Split(_)) {
                self.tree[node].extra.paths += rise;
                pending.extend(self.split_nodes(node).flat_map(SplitNode::children));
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
        by_node::step_block(self, block, probabilities);
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|state| size_of_val(&*state.options))
    }
}

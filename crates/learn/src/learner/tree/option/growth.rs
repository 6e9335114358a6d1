//! An option tree's structure, and the rules by which it gains splits and options.

use serde::{Deserialize, Serialize};

use super::traversal::OptionState;
use crate::Setup;
use crate::learner::tree::arena::Tree;
use crate::learner::tree::leaf::Leaf;
use crate::learner::tree::routes::{Route, SplitNode};
use crate::learner::tree::search::{SplitCondition, SplitDecision, search};
use crate::learner::tree::split::Criterion;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OptionTree {
    pub tree: Tree<OptionState>,
    max_paths: usize,
    /// The term ln(1/δ) of the Hoeffding bound for adding an option.
    option_confidence: f64,
}

impl OptionTree {
    pub(super) fn new(setup: &Setup<'_>) -> Self {
        Self {
            tree: Tree::from_setup(setup, OptionState::default()),
            max_paths: setup.spec.integer("max_paths"),
            option_confidence: -libm::log(setup.spec.real("option_delta")),
        }
    }

    /// Returns a node's first split and then its options. A leaf has none.
    #[inline]
    pub(super) fn split_nodes(&self, node: usize) -> impl Iterator<Item = SplitNode> {
        let first = self.tree.routes.get(node).split_node();
        first.into_iter().chain(self.tree[node].extra.options.iter().copied())
    }

    #[inline]
    pub(super) fn is_due(&mut self, node: usize) -> bool {
        let leaf = &mut self.tree.nodes[node].leaf;
        leaf.statistics.is_some() && leaf.is_due(self.tree.growth.grace_period)
    }

    /// Drops the statistics of each node that has `max_paths` paths, so that it adds no more
    /// options.
    pub(super) fn stop_searching_at_full_nodes(&mut self) {
        for node in &mut self.tree.nodes {
            if node.extra.paths >= self.max_paths {
                node.leaf.statistics = None;
            }
        }
    }

    /// Tries to split a leaf, or to add an option to a split node, and returns any new split.
    /// After that, some nodes may have reached `max_paths`.
    pub(super) fn try_split(&mut self, node: usize) -> Option<SplitNode> {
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

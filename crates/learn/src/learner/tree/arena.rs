//! A tree's nodes, held in flat arrays so that no depth can overflow the stack. A node is named by
//! its index.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::growth::{FeatureSubset, Growth};
use super::leaf::Leaf;
use super::routes::{Route, Routes, SplitNode};
use super::search::{SplitCondition, SplitDecision, search};
use super::split::Split;
use crate::contract::Vote;
use crate::kernel::prefetch;
use crate::learner::bayes::Statistics;
use crate::{Block, Row, Setup, interrupt};

pub(super) const ROOT: usize = 0;
/// The most rows that one call of [`Tree::descend_together`] covers.
pub(crate) const ROWS_TOGETHER: usize = 16;

/// A node on a row's path, from which the row's descent can go on. It holds as long as the tree
/// revises no split.
#[derive(Clone, Copy)]
pub(crate) struct Waypoint(usize);

impl Waypoint {
    pub(crate) const ROOT: Self = Self(ROOT);
}

/// Where a row's path from the root ends.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Leaf(usize),
    /// The row lacks the value that this node tests.
    MissingValue(usize),
    /// The row's nominal value leads to a branch of `parent` that has no leaf yet.
    EmptyBranch {
        parent: usize,
        place: usize,
    },
}

/// A node keeps its [`Leaf`] when it splits, because that holds the class counts. `extra` is the
/// state that a variant of the tree adds to each node.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Node<X> {
    pub leaf: Leaf,
    pub extra: X,
}

/// The structure that all variants share. `routes` and `nodes` have the same indices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tree<X> {
    pub routes: Routes,
    pub nodes: Vec<Node<X>>,
    pub growth: Growth,
    pub subset: FeatureSubset,
    /// Each new node gets a copy of this as its `extra`.
    pub initial_extra: X,
}

impl<X: Clone> Tree<X> {
    pub(super) fn new(
        growth: Growth,
        subset: FeatureSubset,
        classes: usize,
        initial_extra: X,
    ) -> Self {
        let nodes = vec![Node { leaf: Leaf::empty(classes), extra: initial_extra.clone() }];
        let mut routes = Routes::default();
        routes.push(Route::Leaf);
        Self { routes, nodes, growth, subset, initial_extra }
    }

    /// Builds a tree whose leaves use every feature.
    pub(super) fn from_setup(setup: &Setup<'_>, initial_extra: X) -> Self {
        Self::new(
            Growth::new(setup.spec),
            FeatureSubset::all(setup.schema),
            setup.schema.classes(),
            initial_extra,
        )
    }

    pub(super) fn classes(&self) -> usize {
        self[ROOT].leaf.counts.weights.len()
    }

    #[inline]
    pub(super) fn descend(&self, features: &[f64]) -> Destination {
        self.descend_visiting(Waypoint::ROOT, features, |_| ())
    }

    /// Follows a row down from `start`, and calls `visit` with each split node on the path.
    #[inline(always)]
    pub(super) fn descend_visiting(
        &self,
        start: Waypoint,
        features: &[f64],
        mut visit: impl FnMut(usize),
    ) -> Destination {
        let (mut parent, mut node) = (start.0, start.0);
        loop {
            while let Some(child) = self.routes.numeric_child(node, features) {
                visit(node);
                node = child;
            }
            match self.routes.get(node) {
                Route::Leaf => return Destination::Leaf(node),
                Route::EmptyBranch => return Destination::EmptyBranch { parent, place: node },
                Route::Split(split_node) => {
                    visit(node);
                    let Some(child) = split_node.child(features) else {
                        return Destination::MissingValue(node);
                    };
                    (parent, node) = (node, child);
                }
            }
        }
    }

    /// Follows the rows down a level at a time. One row has to wait for memory at each level, but
    /// here the rows' waits overlap.
    pub(super) fn descend_together(&self, block: Block<'_>) -> [Waypoint; ROWS_TOGETHER] {
        const SHALLOW_NODES: usize = 20;
        let mut nodes = [ROOT; ROWS_TOGETHER];
        if self.nodes.len() < SHALLOW_NODES {
            return nodes.map(Waypoint);
        }
        let rows: [_; ROWS_TOGETHER] =
            std::array::from_fn(|at| block.row(at.min(block.len() - 1)).features);
        while advance_all(&mut nodes, &rows, |node, row| {
            self.routes.numeric_child_or_same(node, row)
        }) || advance_all(&mut nodes, &rows, |node, row| {
            self.routes.grown_child(node, row).unwrap_or(node)
        }) {}
        self.prefetch(&nodes);
        nodes.map(Waypoint)
    }

    /// Loads these leaves into the CPU's cache, if the tree is too large to stay there.
    #[inline(always)]
    fn prefetch(&self, nodes: &[usize; ROWS_TOGETHER]) {
        const CACHED_NODES: usize = 600;
        if self.nodes.len() < CACHED_NODES {
            return;
        }
        nodes.iter().for_each(|&node| prefetch(&self.nodes[node..=node]));
        let leaves = nodes.map(|node| self[node].leaf.statistics.as_deref());
        Statistics::prefetch_all(leaves.iter().flatten().copied());
    }

    /// Writes the vote of the leaf that the row reaches. A row that stops at a split node gets that
    /// node's class counts.
    #[inline]
    pub(super) fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        self.vote_from(Waypoint::ROOT, features, scores)
    }

    #[inline]
    pub(super) fn vote_from(&self, start: Waypoint, features: &[f64], scores: &mut [f64]) -> Vote {
        match self.descend_visiting(start, features, |_| ()) {
            Destination::Leaf(node) => self[node].leaf.vote(&self.growth, features, scores),
            Destination::MissingValue(node) | Destination::EmptyBranch { parent: node, .. } => {
                self[node].leaf.counts.vote(scores)
            }
        }
    }

    /// Trains a leaf on a row, and attempts a split if the grace period is over.
    #[inline]
    pub(super) fn learn_at_leaf(&mut self, node: usize, row: Row<'_>, bayes_class: usize) {
        let leaf = &mut self.nodes[node].leaf;
        leaf.learn(&mut self.subset, row, bayes_class);
        if leaf.is_due(self.growth.grace_period) {
            self.try_split(node);
        }
    }

    pub(super) fn try_split(&mut self, node: usize) {
        interrupt::check_cancelled();
        let leaf = &self[node].leaf;
        self.apply_decision(
            node,
            search(leaf, &self.growth, SplitCondition::hoeffding(leaf, &self.growth)),
        );
    }

    pub(super) fn apply_decision(&mut self, node: usize, decision: SplitDecision) {
        match decision {
            SplitDecision::Wait => {}
            SplitDecision::NoCandidate => {
                self.replace(node, Leaf::new(self[node].leaf.counts.clone()))
            }
            SplitDecision::Split(split) => {
                let split_node = self.add_branches(split);
                self.routes.set(node, Route::Split(split_node));
                self[node].leaf.statistics = None;
                self[node].extra = self.initial_extra.clone();
            }
        }
    }

    /// Appends a child for each branch of `split`. The caller attaches the returned split node.
    pub(super) fn add_branches(&mut self, split: Split) -> SplitNode {
        let split_node = SplitNode { test: split.test, first: self.nodes.len() as u32 };
        let mut branches = split.branches.into_iter();
        let classes = self.classes();
        for _ in split_node.children() {
            let (route, leaf) = match branches.next() {
                Some(counts) => (Route::Leaf, Leaf::new(counts)),
                None => (Route::EmptyBranch, Leaf::empty(classes)),
            };
            self.routes.push(route);
            self.nodes.push(Node { leaf, extra: self.initial_extra.clone() });
        }
        split_node
    }

    /// Gives a node a new [`Leaf`] and a fresh `extra`. The node's route stays as it is.
    pub(super) fn replace(&mut self, node: usize, leaf: Leaf) {
        self[node] = Node { leaf, extra: self.initial_extra.clone() };
    }

    /// Frees the nodes that the root no longer reaches. The other nodes get new indices.
    pub(super) fn remove_unreachable(&mut self) {
        let routes = std::mem::take(&mut self.routes);
        let mut old: Vec<_> = self.nodes.drain(..).map(Some).collect();
        let mut order = vec![ROOT];
        while let Some(&place) = order.get(self.nodes.len()) {
            let mut route = routes.get(place);
            let node = old[place].take().expect("a node has one parent");
            if let Route::Split(split_node) = &mut route {
                let children = split_node.children();
                split_node.first = order.len() as u32;
                order.extend(children);
            }
            self.routes.push(route);
            self.nodes.push(node);
        }
    }

    pub(super) fn bytes(&self, extra_bytes: impl Fn(&X) -> usize) -> usize {
        let heap = self.nodes.iter().map(|node| node.leaf.heap_bytes() + extra_bytes(&node.extra));
        size_of::<Self>()
            + self.routes.heap_bytes()
            + size_of_val(&*self.nodes)
            + heap.sum::<usize>()
    }
}

/// Moves each row from its node to the `next` one, and tells whether any has moved.
#[inline(always)]
fn advance_all(
    nodes: &mut [usize; ROWS_TOGETHER],
    rows: &[&[f64]; ROWS_TOGETHER],
    next: impl Fn(usize, &[f64]) -> usize,
) -> bool {
    let mut has_moved = false;
    for (node, features) in nodes.iter_mut().zip(rows) {
        let child = next(*node, features);
        has_moved |= std::mem::replace(node, child) != child;
    }
    has_moved
}

impl<X> Index<usize> for Tree<X> {
    type Output = Node<X>;

    #[inline]
    fn index(&self, node: usize) -> &Node<X> {
        &self.nodes[node]
    }
}

impl<X> IndexMut<usize> for Tree<X> {
    #[inline]
    fn index_mut(&mut self, node: usize) -> &mut Node<X> {
        &mut self.nodes[node]
    }
}

//! A tree's nodes in flat arrays, so that no depth can overflow the stack.

use std::hint::black_box;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::growth::{FeatureSubset, Growth};
use super::leaf::Leaf;
use super::routes::{Fork, Route, Routes};
use super::search::{Bar, Verdict, search};
use super::split::Split;
use crate::learner::bayes::Vote;
use crate::{Block, Row, Setup, interrupt};

pub(super) const ROOT: usize = 0;
/// The most rows that a tree prefetches for.
pub(crate) const PREFETCHED_ROWS: usize = 16;

/// Where a row's way down ends.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Leaf(usize),
    /// The row misses the value that this node tests.
    MissingValue(usize),
    Vacant {
        parent: usize,
        place: usize,
    },
}

/// A node keeps its leaf when it splits, for the class counts. `extra` is the variant's own state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Node<X> {
    pub leaf: Leaf,
    pub extra: X,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tree<X> {
    pub routes: Routes,
    pub nodes: Vec<Node<X>>,
    pub growth: Growth,
    pub subset: FeatureSubset,
    /// The `extra` of a new node.
    pub blank: X,
}

impl<X: Clone> Tree<X> {
    pub(super) fn new(growth: Growth, subset: FeatureSubset, classes: usize, blank: X) -> Self {
        let nodes = vec![Node { leaf: Leaf::empty(classes), extra: blank.clone() }];
        let mut routes = Routes::default();
        routes.push(Route::Leaf);
        Self { routes, nodes, growth, subset, blank }
    }

    /// A tree whose leaves use every feature.
    pub(super) fn from_setup(setup: &Setup<'_>, blank: X) -> Self {
        Self::new(
            Growth::new(setup.spec),
            FeatureSubset::all(setup.schema),
            setup.schema.classes(),
            blank,
        )
    }

    pub(super) fn classes(&self) -> usize {
        self[ROOT].leaf.counts.weights.len()
    }

    #[inline]
    pub(super) fn descend(&self, features: &[f64]) -> Stop {
        self.descend_noting(features, |_| ())
    }

    /// Also shows `note` each split that the row meets.
    #[inline(always)]
    pub(super) fn descend_noting(&self, features: &[f64], mut note: impl FnMut(usize)) -> Stop {
        let (mut parent, mut node) = (ROOT, ROOT);
        loop {
            while let Some(child) = self.routes.numeric_child(node, features) {
                note(node);
                node = child;
            }
            match self.routes.get(node) {
                Route::Leaf => return Stop::Leaf(node),
                Route::Vacant => return Stop::Vacant { parent, place: node },
                Route::Fork(fork) => {
                    note(node);
                    let Some(child) = fork.child(features) else { return Stop::MissingValue(node) };
                    (parent, node) = (node, child);
                }
            }
        }
    }

    /// Brings into the cache what these rows will need, if the tree is too large to be there. A
    /// step waits for memory several times in a row, but here all the rows wait together.
    pub(super) fn prefetch(&self, block: Block<'_>) {
        const CACHED_NODES: usize = 600;
        if self.nodes.len() < CACHED_NODES {
            return;
        }
        let mut nodes = [ROOT; PREFETCHED_ROWS];
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for (node, row) in nodes.iter_mut().zip(block.rows()) {
                let child = self.routes.numeric_child_or_same(*node, row.features);
                has_moved |= std::mem::replace(node, child) != child;
            }
        }
        let leaves = nodes.map(|node| self[node].leaf.statistics.as_deref());
        black_box(
            nodes.iter().fold(0, |sum, &node| sum ^ self[node].leaf.running_total().to_bits()),
        );
        black_box(leaves.iter().flatten().fold(0, |sum, leaf| sum ^ leaf.touch()));
    }

    /// The vote of the leaf that the row reaches, or the class counts of the split where it stops.
    #[inline]
    pub(super) fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        match self.descend(features) {
            Stop::Leaf(node) => self[node].leaf.vote(&self.growth, features, scores),
            Stop::MissingValue(node) | Stop::Vacant { parent: node, .. } => {
                self[node].leaf.counts.vote(scores)
            }
        }
    }

    /// Lets a leaf learn a row, and split if it is due and the Hoeffding bound allows it.
    #[inline]
    pub(super) fn teach(&mut self, node: usize, row: Row<'_>, bayes_class: usize) {
        let leaf = &mut self.nodes[node].leaf;
        leaf.learn(&mut self.subset, row, bayes_class);
        if leaf.is_due(self.growth.grace_period) {
            self.try_split(node);
        }
    }

    pub(super) fn try_split(&mut self, node: usize) {
        interrupt::check_cancelled();
        let leaf = &self[node].leaf;
        self.follow(node, search(leaf, &self.growth, Bar::hoeffding(leaf, &self.growth)));
    }

    pub(super) fn follow(&mut self, node: usize, verdict: Verdict) {
        match verdict {
            Verdict::Wait => {}
            Verdict::NoCandidate => self.replace(node, Leaf::new(self[node].leaf.counts.clone())),
            Verdict::Split(split) => {
                let fork = self.add_branches(split);
                self.routes.set(node, Route::Fork(fork));
                self[node].leaf.statistics = None;
                self[node].extra = self.blank.clone();
            }
        }
    }

    pub(super) fn add_branches(&mut self, split: Split) -> Fork {
        let fork = Fork { test: split.test, first: self.nodes.len() as u32 };
        let (mut branches, classes) = (split.branches.into_iter(), self.classes());
        for _ in fork.children() {
            let (route, leaf) = match branches.next() {
                Some(counts) => (Route::Leaf, Leaf::new(counts)),
                None => (Route::Vacant, Leaf::empty(classes)),
            };
            self.routes.push(route);
            self.nodes.push(Node { leaf, extra: self.blank.clone() });
        }
        fork
    }

    /// Puts a leaf in the place of a leaf.
    pub(super) fn replace(&mut self, node: usize, leaf: Leaf) {
        self[node] = Node { leaf, extra: self.blank.clone() };
    }

    /// Frees the nodes that the root no longer reaches. It changes the places of the others.
    pub(super) fn sweep(&mut self) {
        let routes = std::mem::take(&mut self.routes);
        let mut old: Vec<_> = self.nodes.drain(..).map(Some).collect();
        let mut order = vec![ROOT];
        while let Some(&place) = order.get(self.nodes.len()) {
            let (mut route, node) =
                (routes.get(place), old[place].take().expect("a node has one parent"));
            if let Route::Fork(fork) = &mut route {
                let children = fork.children();
                fork.first = order.len() as u32;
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

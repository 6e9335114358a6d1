//! The Hoeffding option tree: a node may hold several splits, and a row goes down all of them.
//!
//! A node's first split is its route, and the later ones are its options. Its leaf lives on as the
//! waiting option, from which those come, for as long as it keeps its statistics.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::arena::{Fork, ROOT, Route, Tree, learn_and_step_by_advance};
use super::leaf::{Leaf, Mass};
use super::search::{Bar, Verdict, search};
use super::split::Criterion;
use super::tree_params;
use crate::kernel::{normalise, with_scratch};
use crate::learner::state::save_with_serde;
use crate::{Learner, Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "The Hoeffding option tree: a node may hold several splits, which all vote.";
    Method::new("hot", summary, OptionTree::new)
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
        .footprint(|setup| setup.per_cell(1.0, 40.0))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Chain {
    options: Vec<Fork>,
    paths: usize,
    parent: Option<usize>,
}

/// One stop on a row's ways down, in the order in which they learn.
#[derive(Clone, Copy)]
enum Visit {
    Leaf(usize),
    Vacant {
        parent: usize,
        place: usize,
    },
    /// The end of a node's chain, where its waiting option learns if it was there at the start.
    ChainEnd {
        node: usize,
        waiting: bool,
    },
}

type Visits = SmallVec<[Visit; 32]>;

/// The sum of the leaves' raw votes, held as `probabilities × mass` so that it cannot underflow.
struct Tally<'a> {
    probabilities: &'a mut [f64],
    mass: Mass,
    merged: bool,
}

impl<'a> Tally<'a> {
    fn new(probabilities: &'a mut [f64]) -> Self {
        probabilities.fill(0.0);
        Self { probabilities, mass: Mass { exponent: 0.0, sum: 0.0 }, merged: false }
    }

    fn add(&mut self, vote: &[f64], mass: Mass) {
        if mass.sum == 0.0 {
            return;
        }
        if self.mass.sum == 0.0 {
            self.probabilities.copy_from_slice(vote);
            self.mass = mass;
            return;
        }
        let exponent = self.mass.exponent.max(mass.exponent);
        let scale = |mass: Mass| mass.sum * libm::exp((mass.exponent - exponent).max(-690.0));
        let (old, new) = (scale(self.mass), scale(mass));
        for (sum, vote) in self.probabilities.iter_mut().zip(vote) {
            *sum = *sum * old + vote * new;
        }
        (self.mass, self.merged) = (Mass { exponent, sum: 1.0 }, true);
    }

    fn add_shares(&mut self, leaf: &Leaf, scratch: &mut [f64]) {
        let sum = f64::from(leaf.counts.vote(scratch) > 0.0);
        self.add(scratch, Mass { exponent: 0.0, sum });
    }

    fn finish(self) {
        if self.merged {
            normalise(self.probabilities);
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OptionTree {
    tree: Tree<Chain>,
    max_paths: usize,
    /// ln(1/δ) for adding an option.
    option_confidence: f64,
}

impl OptionTree {
    fn new(setup: &Setup<'_>) -> Self {
        Self {
            tree: Tree::from_setup(setup, Chain::default()),
            max_paths: setup.spec.integer("max_paths"),
            option_confidence: -libm::log(setup.spec.real("option_delta")),
        }
    }

    /// Every split of a node; none for a leaf.
    #[inline]
    fn forks(&self, node: usize) -> impl DoubleEndedIterator<Item = &Fork> {
        let first = if let Route::Fork(fork) = &self.tree.routes[node] { Some(fork) } else { None };
        first.into_iter().chain(&self.tree[node].extra.options)
    }

    /// Lists the stops last to first, which a walk that meets each node before its children gives.
    #[inline]
    fn find_visits(&self, features: &[f64], visits: &mut Visits) {
        let mut pending: SmallVec<[(usize, usize); 16]> = smallvec![(ROOT, ROOT)];
        while let Some((parent, node)) = pending.pop() {
            visits.push(match self.tree.routes[node] {
                Route::Leaf => Visit::Leaf(node),
                Route::Vacant => Visit::Vacant { parent, place: node },
                Route::Fork(_) => {
                    let children = self.forks(node).filter_map(|fork| fork.child(features));
                    children.for_each(|child| pending.push((node, child)));
                    Visit::ChainEnd { node, waiting: self.tree[node].leaf.statistics.is_some() }
                }
            });
        }
    }

    #[inline]
    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) {
        let mut visits = Visits::new();
        self.find_visits(row.features, &mut visits);
        let mut dropped = false;
        with_scratch(probabilities.len(), |scores| {
            let mut tally = Tally::new(probabilities);
            for &visit in visits.iter().rev() {
                let tree = &mut self.tree;
                let node = match visit {
                    Visit::ChainEnd { node, waiting: false } => {
                        tree[node].leaf.count(row);
                        continue;
                    }
                    Visit::Leaf(node) | Visit::ChainEnd { node, .. } => node,
                    Visit::Vacant { parent, place } => {
                        tally.add_shares(&tree[parent].leaf, scores);
                        tree.routes[place] = Route::Leaf;
                        place
                    }
                };
                let leaf = &mut tree.nodes[node].leaf;
                // A waiting option never votes, so it keeps no tallies.
                let mut bayes_class = 0;
                if !matches!(visit, Visit::ChainEnd { .. }) {
                    bayes_class = leaf.consult(&tree.growth, row.features, scores);
                    if VOTE {
                        let mass = leaf.finish_vote(&tree.growth, scores);
                        tally.add(scores, mass);
                    }
                }
                leaf.learn(&mut tree.watch, row, bayes_class);
                if leaf.is_due(tree.growth.grace_period) {
                    dropped |= self.try_split(node);
                }
            }
            tally.finish();
        });
        // Only now, because a waiting option that is dropped during a row still learns that row.
        if dropped {
            let full = self.tree.nodes.iter_mut().filter(|node| node.extra.paths >= self.max_paths);
            full.for_each(|node| node.leaf.statistics = None);
        }
    }

    /// Tells whether the node has gained a split, after which some may have all their paths.
    fn try_split(&mut self, node: usize) -> bool {
        let (leaf, growth) = (&self.tree[node].leaf, &self.tree.growth);
        let is_leaf = matches!(self.tree.routes[node], Route::Leaf);
        let bar = if is_leaf { Bar::hoeffding(leaf, growth) } else { self.option_bar(node) };
        let split = match search(leaf, growth, bar) {
            Verdict::Split(split) => split,
            Verdict::NoCandidate if is_leaf => {
                self.tree[node].leaf = Leaf::new(leaf.counts.clone());
                return false;
            }
            Verdict::NoCandidate | Verdict::Wait => return false,
        };
        let fork = self.tree.add_branches(split);
        fork.children().for_each(|child| self.tree[child].extra.parent = Some(node));
        if is_leaf {
            self.tree.routes[node] = Route::Fork(fork);
            let parent = self.tree[node].extra.parent;
            self.tree[node].extra.paths = parent.map_or(1, |parent| self.tree[parent].extra.paths);
        } else {
            self.tree[node].extra.options.push(fork);
            self.count_new_path(node);
        }
        true
    }

    /// A new option has to beat each of the node's splits, as their children stand now.
    fn option_bar(&self, node: usize) -> Bar {
        let counts = &self.tree[node].leaf.counts;
        let criterion = Criterion::new(counts, self.tree.growth.min_branch_share);
        let merits = self.forks(node).map(|fork| {
            criterion.merit(fork.children().map(|child| &*self.tree[child].leaf.counts.weights))
        });
        Bar::Merit(merits.fold(f64::NEG_INFINITY, f64::max) + counts.bound(self.option_confidence))
    }

    fn count_new_path(&mut self, mut node: usize) {
        self.raise(node, 1, None);
        while let Some(parent) = self.tree[node].extra.parent {
            let below = self.forks(parent).flat_map(Fork::children);
            let highest = below.map(|child| self.tree[child].extra.paths).max().unwrap_or(0);
            let rise = highest.saturating_sub(self.tree[parent].extra.paths);
            if rise == 0 {
                return;
            }
            self.raise(parent, rise, Some(node));
            node = parent;
        }
    }

    /// Adds to the paths of a node and of every split below it, but for one subtree.
    fn raise(&mut self, top: usize, rise: usize, except: Option<usize>) {
        let mut pending = vec![top];
        while let Some(node) = pending.pop() {
            if Some(node) != except && matches!(self.tree.routes[node], Route::Fork(_)) {
                self.tree[node].extra.paths += rise;
                pending.extend(self.forks(node).flat_map(Fork::children));
            }
        }
    }
}

impl Learner for OptionTree {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        let mut visits = Visits::new();
        self.find_visits(features, &mut visits);
        with_scratch(probabilities.len(), |vote| {
            let mut tally = Tally::new(probabilities);
            for &visit in visits.iter().rev() {
                match visit {
                    Visit::Leaf(node) => {
                        let mass = self.tree[node].leaf.predict(&self.tree.growth, features, vote);
                        tally.add(vote, mass);
                    }
                    Visit::Vacant { parent, .. } => tally.add_shares(&self.tree[parent].leaf, vote),
                    Visit::ChainEnd { .. } => {}
                }
            }
            tally.finish();
        });
    }

    learn_and_step_by_advance!();

    fn model_bytes(&self) -> usize {
        self.tree.bytes(|chain| size_of_val(&*chain.options))
    }

    save_with_serde!();
}

//! The Hoeffding option tree: a node may hold several splits, and a row goes down all of them.
//!
//! A node's first split is its route, and the later ones are its options. Its leaf lives on as the
//! waiting option, from which those come, for as long as it keeps its statistics.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::arena::{Fork, ROOT, Route, Tree};
use super::leaf::Leaf;
use super::search::{Bar, Verdict, search};
use super::split::Criterion;
use super::tree_params;
use super::variant::{TreeLearner, Variant};
use crate::kernel::{ln_each, softmax, with_scratch};
use crate::learner::bayes::Vote;
use crate::method::Footprint;
use crate::{Method, Param, Row, Setup};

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
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 1.0, bytes: 40.0 }))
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
    Leaf {
        node: u32,
        bayes_class: u32,
    },
    Vacant {
        parent: u32,
        node: u32,
    },
    /// The end of a node's chain, where its waiting option learns if it has one.
    ChainEnd {
        node: u32,
    },
}

type Visits = SmallVec<[Visit; 32]>;

/// The sum of several leaves' raw votes, from their logarithms, one leaf after another.
fn merge(logarithms: &mut [f64], probabilities: &mut [f64]) -> Vote {
    probabilities.fill(0.0);
    if !logarithms.is_empty() {
        softmax(logarithms);
        for vote in logarithms.chunks_exact(probabilities.len()) {
            probabilities.iter_mut().zip(vote).for_each(|(sum, vote)| *sum += vote);
        }
    }
    Vote::Counts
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
    fn forks(&self, node: usize) -> impl Iterator<Item = &Fork> {
        let first = if let Route::Fork(fork) = &self.tree.routes[node] { Some(fork) } else { None };
        first.into_iter().chain(&self.tree[node].extra.options)
    }

    /// Lists the stops last to first, which a walk that meets each node before its children gives.
    #[inline]
    fn find_visits(&self, features: &[f64], visits: &mut Visits) {
        let mut pending = SmallVec::<[(usize, usize); 16]>::new();
        let mut next = Some((ROOT, ROOT));
        while let Some((parent, node)) = next.take().or_else(|| pending.pop()) {
            let place = node as u32;
            visits.push(match &self.tree.routes[node] {
                Route::Leaf => Visit::Leaf { node: place, bayes_class: 0 },
                Route::Vacant => Visit::Vacant { parent: parent as u32, node: place },
                Route::Fork(fork) => {
                    next = fork.child(features).map(|child| (node, child));
                    for option in &self.tree[node].extra.options {
                        if let Some(child) = option.child(features) {
                            pending.extend(next.replace((node, child)));
                        }
                    }
                    Visit::ChainEnd { node: place }
                }
            });
        }
    }

    /// The tree's vote. It notes naive Bayes' class in each visit to a leaf.
    #[inline]
    fn consult(&self, features: &[f64], visits: &mut [Visit], scores: &mut [f64]) -> Vote {
        let (tree, growth) = (&self.tree, &self.tree.growth);
        let votes = |visit: &Visit| !matches!(visit, Visit::ChainEnd { .. });
        let voters = visits.iter().filter(|visit| votes(visit)).count();
        let vote = |visit: &mut Visit, scores: &mut [f64]| match visit {
            Visit::Leaf { node, bayes_class } => {
                let (vote, class) = tree[*node as usize].leaf.consult(growth, features, scores);
                *bayes_class = class as u32;
                vote
            }
            Visit::Vacant { parent: node, .. } | Visit::ChainEnd { node } => {
                tree[*node as usize].leaf.counts.vote(scores)
            }
        };
        let mut visits = visits.iter_mut().filter(|visit| votes(visit));
        if voters == 1
            && let Some(only) = visits.next()
        {
            return vote(only, scores);
        }
        with_scratch(voters * scores.len(), |logarithms| {
            for (visit, out) in visits.zip(logarithms.chunks_exact_mut(scores.len())) {
                match (vote(visit, out), *visit) {
                    (vote, Visit::Leaf { node, .. }) => {
                        tree[node as usize].leaf.raw_logarithms(growth, vote, out)
                    }
                    (vote, _) => {
                        vote.finish(out);
                        ln_each(out);
                    }
                }
            }
            merge(logarithms, scores)
        })
    }

    #[inline]
    fn learn(&mut self, row: Row<'_>, visits: &[Visit]) {
        let mut has_split = false;
        for &visit in visits.iter().rev() {
            let Tree { routes, nodes, subset, growth, .. } = &mut self.tree;
            let (Visit::Leaf { node, .. } | Visit::Vacant { node, .. } | Visit::ChainEnd { node }) =
                visit;
            let (node, leaf) = (node as usize, &mut nodes[node as usize].leaf);
            match visit {
                Visit::ChainEnd { .. } => leaf.accumulate(row),
                Visit::Leaf { bayes_class, .. } => leaf.learn(subset, row, bayes_class as usize),
                Visit::Vacant { .. } => {
                    routes[node] = Route::Leaf;
                    leaf.learn(subset, row, 0);
                }
            }
            if leaf.statistics.is_some() && leaf.is_due(growth.grace_period) {
                has_split |= self.try_split(node);
            }
        }
        // Only now, because a waiting option that is dropped during a row still learns that row.
        if has_split {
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

impl Variant for OptionTree {
    fn classes(&self) -> usize {
        self.tree.classes()
    }

    #[inline]
    fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        let mut visits = Visits::new();
        self.find_visits(features, &mut visits);
        self.consult(features, &mut visits, scores)
    }

    #[inline]
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        let mut visits = Visits::new();
        self.find_visits(row.features, &mut visits);
        let vote = self.consult(row.features, &mut visits, scores);
        self.learn(row, &visits);
        vote
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|chain| size_of_val(&*chain.options))
    }
}

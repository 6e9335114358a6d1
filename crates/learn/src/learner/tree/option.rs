//! The Hoeffding option tree: a node may hold several splits, and a row goes down all of them.
//!
//! A node's first split is its route, and the later ones are its options. Its leaf lives on as the
//! waiting option, from which those come, for as long as it keeps its statistics.

mod ballots;
mod visits;

use serde::{Deserialize, Serialize};

use self::ballots::{Ballots, Voter};
use self::visits::{Chain, Kind, Visit, Visits, find_visits};
use super::arena::{ROOT, Tree};
use super::by_leaf;
use super::leaf::Leaf;
use super::routes::{Fork, Route};
use super::search::{Bar, Verdict, search};
use super::split::Criterion;
use super::tree_params;
use super::variant::{TreeLearner, Variant, step_in_order};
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
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 1.0, bytes: 40.0 }))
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
    fn forks(&self, node: usize) -> impl Iterator<Item = Fork> {
        let first =
            if let Route::Fork(fork) = self.tree.routes.get(node) { Some(fork) } else { None };
        first.into_iter().chain(self.tree[node].extra.options.iter().copied())
    }

    /// Votes and learns in one pass, since no stop's learning changes the vote of a later one.
    #[inline]
    fn step(&mut self, row: Row<'_>, visits: &[Visit], ballots: &mut Ballots<'_>) {
        let mut has_split = false;
        for &Visit { node, kind } in visits.iter().rev() {
            let (node, tree) = (node as usize, &mut self.tree);
            match kind {
                Kind::ChainEnd => tree[node].leaf.accumulate(row),
                Kind::Leaf => {
                    let Tree { nodes, subset, growth, .. } = tree;
                    let leaf = &mut nodes[node].leaf;
                    ballots.cast(
                        Voter::of(leaf, growth),
                        #[inline(always)]
                        |scores| leaf.step((growth, subset), row, scores, false).0,
                    );
                }
                Kind::Vacant { parent } => {
                    let counts = &tree[parent as usize].leaf.counts;
                    ballots.cast(Voter::PRIOR, |scores| counts.vote(scores));
                    tree.routes.set(node, Route::Leaf);
                    tree.nodes[node].leaf.learn(&mut tree.subset, row, 0);
                }
            }
            let leaf = &mut tree.nodes[node].leaf;
            if leaf.statistics.is_some() && leaf.is_due(tree.growth.grace_period) {
                has_split |= self.try_split(node);
            }
        }
        // Only now, because a waiting option that is dropped during a row still learns that row.
        if has_split {
            self.drop_waiting_options();
        }
    }

    /// Of the nodes that have all their paths.
    fn drop_waiting_options(&mut self) {
        let full = self.tree.nodes.iter_mut().filter(|node| node.extra.paths >= self.max_paths);
        full.for_each(|node| node.leaf.statistics = None);
    }

    /// Tells whether the node has gained a split, after which some may have all their paths.
    fn try_split(&mut self, node: usize) -> bool {
        let (leaf, growth) = (&self.tree[node].leaf, &self.tree.growth);
        let is_leaf = matches!(self.tree.routes.get(node), Route::Leaf);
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
            self.tree.routes.set(node, Route::Fork(fork));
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
            if Some(node) != except && matches!(self.tree.routes.get(node), Route::Fork(_)) {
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
        let (tree, mut visits) = (&self.tree, Visits::new());
        let voters = find_visits(tree, features, &mut visits);
        Ballots::merge(voters, scores, |ballots| {
            for &Visit { node, kind } in visits.iter().rev() {
                let leaf = &tree[node as usize].leaf;
                match kind {
                    Kind::ChainEnd => {}
                    Kind::Leaf => ballots.cast(Voter::of(leaf, &tree.growth), |scores| {
                        leaf.vote(&tree.growth, features, scores)
                    }),
                    Kind::Vacant { parent } => {
                        let counts = &tree[parent as usize].leaf.counts;
                        ballots.cast(Voter::PRIOR, |scores| counts.vote(scores));
                    }
                }
            }
        })
    }

    #[inline]
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        let mut visits = Visits::new();
        let voters = find_visits(&self.tree, row.features, &mut visits);
        Ballots::merge(voters, scores, |ballots| self.step(row, &visits, ballots))
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        // Until its first split it is a single leaf, and so can take rows in runs.
        let (classes, mut done) = (self.classes(), 0);
        while self.tree.nodes.len() == 1 && done < block.len() {
            let (rest, scores) =
                (block.slice(done..block.len()), &mut probabilities[done * classes..]);
            match by_leaf::step_root(&mut self.tree, rest, scores) {
                0 => break,
                rows => done += rows,
            }
            if self.tree.nodes[ROOT].leaf.is_due(self.tree.growth.grace_period)
                && self.try_split(ROOT)
            {
                self.drop_waiting_options();
            }
        }
        step_in_order(self, block.slice(done..block.len()), &mut probabilities[done * classes..]);
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|chain| size_of_val(&*chain.options))
    }
}

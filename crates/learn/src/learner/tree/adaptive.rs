//! The Hoeffding adaptive tree, `hat` (Bifet and Gavaldà, 2009).
//!
//! It is a Hoeffding tree that can replace a subtree after a drift. Each split node has a drift
//! detector, ADWIN by default, on the errors of the rows that pass through it. When the error
//! rises, the node starts an alternate leaf, which learns the same rows but does not vote. The
//! alternate replaces the subtree as soon as it splits or its error is significantly lower, and is
//! dropped if its error is significantly higher. Leaves learn each row with a Poisson(1) weight
//! that is raised to at least 1.

use std::io;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::arena::{Destination, Tree, Waypoint};
use super::leaf::Leaf;
use super::routes::Route;
use super::search::{SplitCondition, SplitDecision, search};
use super::tree_params;
use super::variant::{TreeLearner, Variant};
use crate::contract::Vote;
use crate::detector::ErrorMonitor;
use crate::kernel::with_scratch;
use crate::learner::generator;
use crate::method::Footprint;
use crate::random::{Poisson, Rng};
use crate::{Method, Param, Row, Setup, Signal, StateReader, StateWriter, Window};

pub(crate) fn method() -> Method {
    let summary = "The Hoeffding adaptive tree: a split whose error rises grows a replacement.";
    Method::new("hat", summary, |setup| TreeLearner(AdaptiveTree::new(setup)))
        .reference("Bifet and Gavaldà, 2009")
        .params(tree_params(200, 1e-7))
        .params([
            Param::detector("detector", "adwin", "Watches the error of each split."),
            Param::integer(
                "switch_rows",
                300,
                0..=1_000_000_000,
                "Rows that a split and its alternate must exceed to be compared.",
            ),
            Param::fraction(
                "switch_delta",
                0.05,
                "The chance of a wrong outcome in that comparison.",
            ),
            generator::param(),
        ])
        .random_when(|spec| !generator::is_java(spec))
        .votes_to_learn()
        .revision(1)
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.2, bytes: 40.0 }).plus(80.0))
}

#[derive(Clone, Serialize, Deserialize)]
struct NodeState {
    /// Only split nodes update their detector. A leaf's would never be read, because a node gets a
    /// fresh one when it splits.
    #[serde(skip)]
    detector: ErrorMonitor,
    alternate: Option<Box<Alternate>>,
    /// With `rng=java`, each leaf draws from a generator of its own.
    rng: Option<Rng>,
}

fn no_vote(scores: &mut [f64]) -> Vote {
    scores.fill(0.0);
    Vote::Probabilities
}

/// The candidate to replace a subtree. It is always a single leaf, because it takes over as soon as
/// it splits.
#[derive(Clone, Serialize, Deserialize)]
struct Alternate {
    leaf: Leaf,
    #[serde(skip)]
    detector: ErrorMonitor,
    rng: Option<Rng>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PoissonWeights {
    poisson: Poisson,
    rng: Rng,
}

impl PoissonWeights {
    /// Multiplies the row's weight by a Poisson count of at least 1. The count comes from the
    /// leaf's `own` generator if it has one.
    #[inline]
    fn resample<'a>(&mut self, row: Row<'a>, own: &mut Option<Rng>) -> Row<'a> {
        let copies = self.poisson.draw(own.as_mut().unwrap_or(&mut self.rng)).max(1.0);
        Row { weight: copies * row.weight, ..row }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct AdaptiveTree {
    tree: Tree<NodeState>,
    weights: PoissonWeights,
    switch_rows: f64,
    /// The term ln(2/δ) of the bound that compares a subtree with its alternate.
    switch_confidence: f64,
    #[serde(skip)]
    alarm: Signal,
}

impl AdaptiveTree {
    fn new(setup: &Setup<'_>) -> Self {
        let spec = setup.spec;
        let rng = generator::is_java(spec).then(|| Rng::java(1));
        let initial_extra =
            NodeState { detector: ErrorMonitor::new(setup, "detector"), alternate: None, rng };
        Self {
            tree: Tree::from_setup(setup, initial_extra),
            weights: PoissonWeights { poisson: Poisson::new(1.0), rng: Rng::new(setup.seed) },
            switch_rows: spec.integer("switch_rows") as f64,
            switch_confidence: libm::log(2.0 / spec.real("switch_delta")),
            alarm: Signal::Quiet,
        }
    }

    /// Tells a split node's detector whether the row was misclassified. Returns whether the node's
    /// alternate has replaced it.
    #[inline]
    fn monitor(&mut self, node: usize, row: Row<'_>, wrong: bool) -> bool {
        let NodeState { detector, alternate, .. } = &mut self.tree[node].extra;
        let rose = detector.error_rose(wrong);
        (rose || alternate.is_some()) && self.grow_alternate(node, row, rose)
    }

    /// Starts a new alternate if `starts_afresh`, and trains the node's alternate. Returns whether
    /// that has replaced the node.
    #[inline(never)]
    fn grow_alternate(&mut self, node: usize, row: Row<'_>, starts_afresh: bool) -> bool {
        if starts_afresh {
            self.alarm = Signal::Drift;
            let NodeState { detector, rng, .. } = self.tree.initial_extra.clone();
            let leaf = Leaf::empty(self.tree.classes());
            self.tree[node].extra.alternate = Some(Box::new(Alternate { leaf, detector, rng }));
        }
        let Some(alternate) = self.tree[node].extra.alternate.take() else { return false };
        self.update_alternate(node, alternate, row)
    }

    /// Drops an alternate that is significantly worse than the node's subtree, and otherwise trains
    /// it on the row. Returns whether it has replaced the node.
    fn update_alternate(
        &mut self,
        node: usize,
        mut alternate: Box<Alternate>,
        row: Row<'_>,
    ) -> bool {
        let outcome = self.alternate_is_better(
            self.tree[node].extra.detector.window(),
            alternate.detector.window(),
        );
        if outcome == Some(false) {
            return false;
        }
        let tree = &mut self.tree;
        let Alternate { leaf, detector, rng } = &mut *alternate;
        let growth = tree.growth;
        let (vote, bayes_class) = with_scratch(tree.classes(), |scores| {
            leaf.vote_and_bayes_class(&growth, row.features, scores)
        });
        detector.error_rose(leaf.predicted(vote, bayes_class) != row.label);
        leaf.learn(&mut tree.subset, self.weights.resample(row, rng), bayes_class);

        let mut route = (outcome == Some(true)).then_some(Route::Leaf);
        if leaf.is_due(growth.grace_period) {
            match search(leaf, &growth, SplitCondition::hoeffding(leaf, &growth)) {
                SplitDecision::Wait => {}
                SplitDecision::NoCandidate => *leaf = Leaf::new(leaf.counts.clone()),
                SplitDecision::Split(split) => {
                    route = Some(Route::Split(tree.add_branches(split)));
                    leaf.statistics = None;
                }
            }
        }
        let Some(route) = route else {
            tree[node].extra.alternate = Some(alternate);
            return false;
        };
        tree.routes.set(node, route);
        tree.replace(node, alternate.leaf);
        tree[node].extra.rng = alternate.rng;
        true
    }

    /// Compares the errors of a subtree and its alternate. The result is `None` while the
    /// difference is not significant.
    fn alternate_is_better(&self, own: Window, alternate: Window) -> Option<bool> {
        if own.rows.min(alternate.rows) <= self.switch_rows {
            return None;
        }
        let error = own.mean();
        let lead = own.mean() - alternate.mean();
        let inverse_rows = 1.0 / own.rows + 1.0 / alternate.rows;
        let bound = (2.0 * error * (1.0 - error) * self.switch_confidence * inverse_rows).sqrt();
        (lead.abs() > bound).then_some(lead > 0.0)
    }
}

impl Variant for AdaptiveTree {
    fn classes(&self) -> usize {
        self.tree.classes()
    }

    #[inline]
    fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        match self.tree.descend(features) {
            Destination::MissingValue(_) => no_vote(scores),
            _ => self.tree.vote(features, scores),
        }
    }

    #[inline]
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        let tree = &self.tree;
        let mut splits = SmallVec::<[usize; 32]>::new();
        let destination =
            tree.descend_visiting(Waypoint::ROOT, row.features, |node| splits.push(node));
        let (vote, predicted, bayes_class) = match destination {
            Destination::Leaf(node) => {
                let leaf = &tree[node].leaf;
                let (vote, bayes_class) =
                    leaf.vote_and_bayes_class(&tree.growth, row.features, scores);
                (vote, leaf.predicted(vote, bayes_class), bayes_class)
            }
            // As in MOA, a row that reaches no leaf is scored for the detectors by another
            // prediction than the tree's vote.
            Destination::MissingValue(node) => (no_vote(scores), tree[node].leaf.majority(), 0),
            Destination::EmptyBranch { parent, .. } => {
                (tree[parent].leaf.counts.vote(scores), 0, 0)
            }
        };
        if splits.iter().any(|&node| self.monitor(node, row, predicted != row.label)) {
            self.tree.remove_unreachable();
        } else if let Destination::Leaf(node) = destination {
            let row = self.weights.resample(row, &mut self.tree[node].extra.rng);
            self.tree.learn_at_leaf(node, row, bayes_class);
        }
        vote
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|state| {
            let alternate = state.alternate.as_ref().map_or(0, |alternate| {
                size_of::<Alternate>()
                    + alternate.leaf.heap_bytes()
                    + alternate.detector.heap_bytes()
            });
            state.detector.heap_bytes() + alternate
        })
    }

    #[inline]
    fn take_alarm(&mut self) -> Option<Signal> {
        self.tree.initial_extra.detector.take(&mut self.alarm)
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(self)?;
        for node in &self.tree.nodes {
            let NodeState { detector, alternate, .. } = &node.extra;
            detector.save(state)?;
            if let Some(alternate) = alternate {
                alternate.detector.save(state)?;
            }
        }
        Ok(())
    }

    fn restored(&self, state: &mut StateReader<'_>) -> io::Result<Self> {
        let mut saved = state.take::<Self>()?;
        let initial_extra = &self.tree.initial_extra;
        saved.tree.initial_extra = initial_extra.clone();
        for node in &mut saved.tree.nodes {
            node.extra.detector = initial_extra.detector.restored(state)?;
            if let Some(alternate) = &mut node.extra.alternate {
                alternate.detector = initial_extra.detector.restored(state)?;
            }
        }
        Ok(saved)
    }
}

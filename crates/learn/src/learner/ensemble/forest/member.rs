//! One tree of a forest, with its detectors and its replacement.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::contract::{Vote, vote_on_rows};
use crate::detector::ErrorMonitor;
use crate::kernel::with_scratch;
use crate::learner::ensemble::bagging::Resampler;
use crate::learner::ensemble::members::detects_after;
use crate::learner::tree::{FeatureSubset, Growth, HoeffdingTree, ROWS_TOGETHER, Waypoint};
use crate::random::Rng;
use crate::{Block, Learner, Row, Schema, Setup, Signal, Window};

#[derive(Clone, Copy)]
pub(super) enum Subspace {
    PerLeaf,
    /// In MOA all trees draw one series of sets, whatever the run's seed, so they differ less.
    SharedSeries,
    PerTree,
}

/// The settings from which every member makes its new trees and detectors.
#[derive(Clone)]
pub(super) struct Settings {
    pub schema: Arc<Schema>,
    pub growth: Growth,
    pub subspace: Subspace,
    pub features: usize,
    pub detect_after: bool,
    pub promoted_learns_twice: bool,
    pub skips_unsampled: bool,
    pub warning: ErrorMonitor,
    pub drift: ErrorMonitor,
}

impl Settings {
    pub(super) fn new(setup: &Setup<'_>, subspace: Subspace) -> Self {
        let (spec, width) = (setup.spec, setup.schema.width() as f64);
        let features = match spec.choice("features") {
            "sqrt" => width.sqrt().round() + 1.0,
            _ => (spec.real("feature_share") * width).round(),
        };
        Self {
            schema: Arc::new(setup.schema.clone()),
            growth: Growth::new(spec),
            subspace,
            features: features.clamp(1.0, width) as usize,
            detect_after: detects_after(spec),
            promoted_learns_twice: false,
            skips_unsampled: false,
            warning: ErrorMonitor::new(setup, "warning"),
            drift: ErrorMonitor::new(setup, "drift"),
        }
    }

    fn new_tree(&self, rng: &mut Rng) -> HoeffdingTree {
        let rng =
            if let Subspace::SharedSeries = self.subspace { Rng::java(1) } else { rng.fork() };
        let mut subset = FeatureSubset::per_leaf(Arc::clone(&self.schema), self.features, rng);
        if let Subspace::PerTree = self.subspace {
            subset = FeatureSubset::Same(subset.next());
        }
        HoeffdingTree::new(self.growth, subset, self.schema.classes())
    }
}

#[derive(Clone, Serialize, Deserialize)]
enum Background {
    None,
    Tree(HoeffdingTree),
    /// In MOA's SRP a promoted tree stays its own background tree. Learning each row twice makes
    /// it grow faster, which is much of that method's strength.
    Itself,
}

/// How far a row is known to go in a member's two trees.
#[derive(Clone, Copy)]
struct Waypoints {
    tree: Waypoint,
    background: Waypoint,
}

impl Waypoints {
    const ROOTS: Self = Self { tree: Waypoint::ROOT, background: Waypoint::ROOT };
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member {
    tree: HoeffdingTree,
    background: Background,
    #[serde(skip)]
    pub warning: ErrorMonitor,
    #[serde(skip)]
    pub drift: ErrorMonitor,
    #[serde(skip)]
    alarm: Signal,
    /// The tree's right answers since it took over. Their share is the weight of its vote.
    record: Window,
    weights: Resampler,
}

impl Member {
    pub(super) fn new(settings: &Settings, lambda: f64, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        Self {
            tree: settings.new_tree(&mut rng),
            background: Background::None,
            warning: settings.warning.clone(),
            drift: settings.drift.clone(),
            alarm: Signal::Quiet,
            record: Window::default(),
            weights: Resampler::new(lambda, rng),
        }
    }

    pub(super) fn predict(&self, features: &[f64], vote: &mut [f64]) {
        self.tree.predict(features, vote);
        weigh(vote, self.accuracy());
    }

    fn accuracy(&self) -> f64 {
        // A tree with no right answer yet still votes, so that a young forest is never silent.
        (1.0 - self.record.mean()).max(1e-6)
    }

    pub(super) fn step(&mut self, settings: &Settings, row: Row<'_>, vote: &mut [f64]) {
        let accuracy = self.accuracy();
        self.step_unfinished(settings, row, &mut [Waypoints::ROOTS], vote).finish(vote);
        weigh(vote, accuracy);
    }

    pub(super) fn step_block(&mut self, settings: &Settings, block: Block<'_>, votes: &mut [f64]) {
        let classes = settings.schema.classes();
        let mut waypoints = [Waypoints::ROOTS; ROWS_TOGETHER];
        with_scratch(block.len(), |accuracies| {
            vote_on_rows(classes, votes, |at, scores| {
                if at % ROWS_TOGETHER == 0 {
                    waypoints =
                        self.descend_together(block.slice(at..block.len().min(at + ROWS_TOGETHER)));
                }
                accuracies[at] = self.accuracy();
                let ahead = &mut waypoints[at % ROWS_TOGETHER..];
                let vote = self.step_unfinished(settings, block.row(at), ahead, scores);
                block.note_alarm(at, || self.take_alarm(settings));
                vote
            });
            for (vote, &accuracy) in votes.chunks_exact_mut(classes).zip(&*accuracies) {
                weigh(vote, accuracy);
            }
        });
    }

    fn descend_together(&self, block: Block<'_>) -> [Waypoints; ROWS_TOGETHER] {
        let tree = self.tree.descend_together(block);
        let background = match &self.background {
            Background::Tree(tree) if block.rows().any(|row| row.weight > 0.0) => {
                tree.descend_together(block)
            }
            _ => [Waypoint::ROOT; ROWS_TOGETHER],
        };
        std::array::from_fn(|at| Waypoints { tree: tree[at], background: background[at] })
    }

    /// `ahead` has the waypoints of this row and the next ones. A new tree resets them.
    #[inline]
    fn step_unfinished(
        &mut self,
        settings: &Settings,
        row: Row<'_>,
        ahead: &mut [Waypoints],
        scores: &mut [f64],
    ) -> Vote {
        let sampled = Row { weight: self.weights.draw(row.weight), ..row };
        let (vote, still_wrong) = if settings.detect_after && row.weight > 0.0 {
            let (vote, still_wrong) =
                self.tree.step_and_recheck_from(ahead[0].tree, sampled, scores);
            (vote, Some(still_wrong))
        } else {
            (self.tree.step_from(ahead[0].tree, sampled, scores), None)
        };
        if row.weight > 0.0 {
            let wrong = vote.misses(scores, row.label);
            self.record.push(wrong.into());
            if sampled.weight > 0.0 || !settings.skips_unsampled {
                self.adapt(settings, sampled, ahead, still_wrong.unwrap_or(wrong));
            }
        }
        vote
    }

    /// Lets the background tree learn a row, and tells the detectors whether the tree was wrong.
    #[inline]
    fn adapt(&mut self, settings: &Settings, row: Row<'_>, ahead: &mut [Waypoints], wrong: bool) {
        let learner = match &mut self.background {
            Background::None => None,
            Background::Tree(tree) => Some((tree, ahead[0].background)),
            Background::Itself => Some((&mut self.tree, ahead[0].tree)),
        };
        if let Some((tree, start)) = learner.filter(|_| row.weight > 0.0) {
            with_scratch(settings.schema.classes(), |scores| {
                _ = tree.step_from(start, row, scores)
            });
        }
        if self.warning.error_rose(wrong) {
            self.background = Background::Tree(settings.new_tree(&mut self.weights.rng));
            self.warning = settings.warning.clone();
            self.alarm = self.alarm.max(Signal::Warning);
            ahead.fill(Waypoints::ROOTS);
        }
        if self.drift.error_rose(wrong) {
            self.promote(settings);
            (self.record, self.alarm) = (Window::default(), Signal::Drift);
            ahead.fill(Waypoints::ROOTS);
        }
    }

    fn promote(&mut self, settings: &Settings) {
        let next =
            if settings.promoted_learns_twice { Background::Itself } else { Background::None };
        match std::mem::replace(&mut self.background, next) {
            Background::Itself => return,
            Background::Tree(tree) => self.tree = tree,
            Background::None => {
                self.tree = settings.new_tree(&mut self.weights.rng);
                self.background = Background::None;
            }
        }
        (self.warning, self.drift) = (settings.warning.clone(), settings.drift.clone());
    }

    #[inline]
    pub(super) fn take_alarm(&mut self, settings: &Settings) -> Option<Signal> {
        settings.drift.take(&mut self.alarm).or_else(|| settings.warning.take(&mut self.alarm))
    }

    pub(super) fn bytes(&self) -> usize {
        let background =
            if let Background::Tree(tree) = &self.background { tree.model_bytes() } else { 0 };
        let detectors = self.warning.heap_bytes() + self.drift.heap_bytes();
        size_of::<Self>() + self.tree.model_bytes() + background + detectors
    }
}

#[inline]
fn weigh(vote: &mut [f64], accuracy: f64) {
    vote.iter_mut().for_each(|probability| *probability *= accuracy);
}

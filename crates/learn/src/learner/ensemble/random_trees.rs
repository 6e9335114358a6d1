//! The Adaptive Random Tree Ensemble (Paim and Enembreck, 2024).
//!
//! Each tree draws how many features its leaves use, and splits at random thresholds, which makes
//! the trees cheap and diverse. A tree starts afresh when its drift detector reports a rise in its
//! error. Only the trees whose recent accuracy is at least the mean take part in the vote.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bagging::{Resampler, lambda_param};
use super::members::size_param;
use super::voting::{pieces, sum_votes};
use crate::detector::ErrorMonitor;
use crate::kernel::with_scratch;
use crate::learner::tree::{FeatureSubset, Growth, RandomSplitTree, tree_params};
use crate::method::Footprint;
use crate::random::{Rng, derive_seed};
use crate::{
    Block, Learner, Method, Param, Row, Schema, Setup, Signal, StateReader, StateWriter, parallel,
};

pub(crate) fn method() -> Method {
    let summary = "The Adaptive Random Tree Ensemble: random features and random thresholds.";
    let draws =
        "All trees draw the same features and thresholds, as its authors' do, or their own.";
    Method::new("arte", summary, RandomTrees::new)
        .reference("Paim and Enembreck, 2024")
        .params([
            size_param(),
            lambda_param(6.0),
            Param::detector("detector", "adwin(delta=0.001)", "Starts a member afresh."),
            Param::integer("window", 500, 1..=10_000_000, "Rows in a member's accuracy."),
            Param::choice("feature_draws", &["shared", "own"], draws),
        ])
        .params(tree_params(100, 0.01).into_iter().filter(|param| param.name != "split_points"))
        .votes_to_learn()
        .revision(1)
        .footprint(|setup| {
            let tree = setup.per_cell(Footprint { nanoseconds: 0.6, bytes: 50.0 }).plus(150.0);
            tree.times(setup.spec.integer("size") as f64)
        })
}

#[derive(Clone)]
struct Settings {
    schema: Arc<Schema>,
    growth: Growth,
    detector: ErrorMonitor,
    window: usize,
    /// With shared draws, the number of features of every tree that replaces another.
    shared_count: Option<usize>,
}

/// Draws a number of features, uniformly from 2 to `width`.
fn draw_count(width: usize, rng: &mut Rng) -> usize {
    if width > 1 { 2 + rng.below(width - 1) } else { 1 }
}

impl Settings {
    /// Without a `shared_count` of features, the tree draws everything from `rng`.
    fn new_tree(&self, shared_count: Option<usize>, rng: &mut Rng) -> RandomSplitTree {
        let (count, rng) = match shared_count {
            Some(count) => (count, Rng::java(1)),
            None => (draw_count(self.schema.width(), rng), rng.fork()),
        };
        let subset = FeatureSubset::per_leaf(Arc::clone(&self.schema), count, rng);
        RandomSplitTree::new(self.growth, subset, self.schema.classes())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Member {
    tree: RandomSplitTree,
    #[serde(skip)]
    detector: ErrorMonitor,
    #[serde(skip)]
    alarm: Signal,
    /// Whether the tree was right on each of its latest rows.
    record: VecDeque<bool>,
    /// The number of right answers in `record`.
    right: usize,
    weights: Resampler,
}

impl Member {
    fn accuracy(&self) -> f64 {
        self.right as f64 / self.record.len().max(1) as f64
    }

    fn step(&mut self, settings: &Settings, row: Row<'_>, vote: &mut [f64]) {
        let weight = self.weights.draw(row.weight);
        let (kind, wrong) = self.tree.step_and_recheck(Row { weight, ..row }, vote);
        kind.finish(vote);
        if weight == 0.0 {
            return;
        }
        if self.detector.error_rose(wrong) {
            self.tree = settings.new_tree(settings.shared_count, &mut self.weights.rng);
            (self.detector, self.alarm) = (settings.detector.clone(), Signal::Drift);
            (self.record, self.right) = (VecDeque::new(), 0);
        }
        if self.record.len() == settings.window {
            self.right -= usize::from(self.record.pop_front() == Some(true));
        }
        self.record.push_back(!wrong);
        self.right += usize::from(!wrong);
    }
}

/// Returns the accuracy that a member needs for a vote. It is the mean, but never above the best,
/// which rounding could cause.
fn least_accuracy(accuracies: impl ExactSizeIterator<Item = f64>) -> f64 {
    let members = accuracies.len() as f64;
    let (sum, best) = accuracies.fold((0.0, 0.0), |(sum, best), one| (sum + one, one.max(best)));
    (sum / members).min(best)
}

#[derive(Clone)]
struct RandomTrees {
    settings: Settings,
    members: Vec<Member>,
}

impl RandomTrees {
    fn new(setup: &Setup<'_>) -> Self {
        let (spec, width) = (setup.spec, setup.schema.width());
        let is_shared = spec.choice("feature_draws") == "shared";
        let settings = Settings {
            schema: Arc::new(setup.schema.clone()),
            growth: Growth::with_split_points(spec, 1),
            detector: ErrorMonitor::new(setup, "detector"),
            window: spec.integer("window"),
            shared_count: is_shared.then(|| draw_count(width, &mut Rng::java(1))),
        };
        let mut counts = Rng::java(1);
        let member = |position: usize| {
            let mut rng = Rng::new(derive_seed(setup.seed, position as u64));
            Member {
                tree: settings
                    .new_tree(is_shared.then(|| draw_count(width, &mut counts)), &mut rng),
                detector: settings.detector.clone(),
                alarm: Signal::Quiet,
                record: VecDeque::new(),
                right: 0,
                weights: Resampler::new(spec.real("lambda"), rng),
            }
        };
        Self { members: (0..spec.integer("size")).map(member).collect(), settings }
    }

    fn step_piece(&mut self, piece: Block<'_>, probabilities: &mut [f64]) {
        let Self { settings, members } = self;
        // A ballot is a member's accuracy before a row, and then its vote.
        let (classes, ballot_len) = (settings.schema.classes(), 1 + settings.schema.classes());
        let len = piece.len() * ballot_len;
        with_scratch(members.len() * len, |ballots| {
            parallel::for_each(members.iter_mut().zip(ballots.chunks_mut(len)), |(member, own)| {
                for (at, (row, ballot)) in piece.rows().zip(own.chunks_mut(ballot_len)).enumerate()
                {
                    ballot[0] = member.accuracy();
                    member.step(settings, row, &mut ballot[1..]);
                    piece.note_alarm(at, || settings.detector.take(&mut member.alarm));
                }
            });
            for (at, out) in probabilities.chunks_mut(classes).enumerate() {
                let cast = || ballots.chunks(len).map(|own| &own[at * ballot_len..][..ballot_len]);
                let least = least_accuracy(cast().map(|ballot| ballot[0]));
                let counted = cast().filter(|ballot| ballot[0] >= least);
                sum_votes(counted, out, |ballot, vote| vote.copy_from_slice(&ballot[1..]));
            }
        });
    }
}

impl Learner for RandomTrees {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        let least = least_accuracy(self.members.iter().map(Member::accuracy));
        let voters = self.members.iter().filter(|member| member.accuracy() >= least);
        sum_votes(voters, probabilities, |member, vote| member.tree.predict(features, vote));
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        let row = Row { features, label, weight };
        with_scratch(self.settings.schema.classes(), |vote| {
            self.members.iter_mut().for_each(|member| member.step(&self.settings, row, vote));
        });
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        for (piece, probabilities) in pieces(block, self.members.len(), probabilities) {
            self.step_piece(piece, probabilities);
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        let members = self.members.iter_mut();
        members.filter_map(|member| self.settings.detector.take(&mut member.alarm)).max()
    }

    fn model_bytes(&self) -> usize {
        let heap = |member: &Member| {
            member.tree.model_bytes() + member.detector.heap_bytes() + member.record.len()
        };
        size_of::<Self>()
            + size_of_val(&*self.members)
            + self.members.iter().map(heap).sum::<usize>()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&self.members)?;
        self.members.iter().try_for_each(|member| member.detector.save(state))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.members = state.take()?;
        for member in &mut self.members {
            member.detector = self.settings.detector.restored(state)?;
        }
        Ok(())
    }
}

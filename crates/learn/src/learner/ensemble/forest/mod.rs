//! The Adaptive Random Forest (Gomes et al., 2017) and Streaming Random Patches (Gomes, Read and
//! Bifet, 2019).
//!
//! Both are online bagging of Hoeffding trees on random feature subsets. A tree whose detector
//! warns grows a replacement in the background, which takes over on a drift. The forest draws
//! features for each leaf, and the patches draw them once for each tree.

mod member;
#[cfg(test)]
mod tests;

use std::io;

use self::member::{Member, Settings, Subspace};
use super::bagging::lambda_param;
use super::members::{detect_param, size_param};
use super::voting::{pieces, sum_block_votes, sum_votes};
use crate::kernel::with_scratch;
use crate::learner::tree::tree_params;
use crate::method::Footprint;
use crate::random::derive_seed;
use crate::{Block, Learner, Method, Param, Row, Setup, Signal, Spec, StateReader, StateWriter};

const FEATURE_SHARE: f64 = 0.6;

pub(crate) fn random_forest() -> Method {
    let summary = "The Adaptive Random Forest: each leaf has its own random feature subset.";
    let draws =
        "Every tree draws its own feature sets, as in the paper, or the same series, as in MOA.";
    let method = Method::new("arf", summary, |setup| {
        let shared = setup.spec.choice("feature_draws") == "shared";
        let subspace = if shared { Subspace::SharedSeries } else { Subspace::PerLeaf };
        Forest::new(setup, Settings::new(setup, subspace))
    });
    with_params(method, "adwin(delta=0.01)", "adwin(delta=0.001)")
        .params([Param::choice("feature_draws", &["own", "shared"], draws)])
        .revision(1)
        .reference("Gomes et al., 2017")
}

pub(crate) fn random_patches() -> Method {
    let summary = "Streaming Random Patches: each tree has its own random feature subset.";
    let promoted = "How often a promoted tree learns each row until the next warning.";
    let unsampled = "Whether a row of Poisson weight 0 reaches the detectors.";
    let method = Method::new("srp", summary, |setup| {
        let settings = Settings {
            promoted_learns_twice: setup.spec.choice("promoted") == "twice",
            skips_unsampled: setup.spec.choice("unsampled") == "skipped",
            ..Settings::new(setup, Subspace::PerTree)
        };
        Forest::new(setup, settings)
    });
    with_params(method, "adwin(delta=1e-4)", "adwin(delta=1e-5)")
        .params([
            Param::choice("promoted", &["twice", "once"], promoted).previously("once"),
            Param::choice("unsampled", &["skipped", "monitored"], unsampled)
                .previously("monitored"),
        ])
        .revision(2)
        .reference("Gomes, Read and Bifet, 2019")
}

fn with_params(method: Method, warning: &str, drift: &str) -> Method {
    let share = "The share of the features that is drawn.";
    let features = "Draws `feature_share` of the d features, or round(√d) + 1.";
    method
        .params([
            size_param(),
            Param::positive("feature_share", FEATURE_SHARE, 1.0, share),
            Param::choice("features", &["share", "sqrt"], features).previously("share"),
            lambda_param(6.0),
            Param::detector("warning", warning, "Starts a tree in the background."),
            Param::detector("drift", drift, "Replaces a tree by the one in the background."),
            detect_param().default("after"),
        ])
        .params(tree_params(50, 0.01))
        .check(check)
        .votes_to_learn()
        .footprint(|setup| {
            setup
                .per_cell(Footprint { nanoseconds: 0.45, bytes: 50.0 })
                .plus(180.0)
                .times(setup.spec.integer("size") as f64)
        })
}

fn check(spec: &Spec) -> Result<(), String> {
    if spec.choice("features") == "sqrt" && spec.real("feature_share") != FEATURE_SHARE {
        return Err("features=sqrt takes the place of `feature_share`; give only one".to_owned());
    }
    Ok(())
}

#[derive(Clone)]
struct Forest {
    settings: Settings,
    members: Vec<Member>,
}

impl Forest {
    fn new(setup: &Setup<'_>, settings: Settings) -> Self {
        let member = |position: usize| {
            let seed = derive_seed(setup.seed, position as u64);
            Member::new(&settings, setup.spec.real("lambda"), seed)
        };
        Self { members: (0..setup.spec.integer("size")).map(member).collect(), settings }
    }
}

impl Learner for Forest {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        sum_votes(&self.members, probabilities, |member, vote| member.predict(features, vote));
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.settings.schema.classes(), |scratch| {
            self.step(features, label, weight, scratch)
        });
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        let row = Row { features, label, weight };
        sum_votes(&mut self.members, probabilities, |member, vote| {
            member.step(&self.settings, row, vote)
        });
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let Self { settings, members } = self;
        // Each member's votes are summed as soon as they are ready, so only about two are held.
        for (piece, probabilities) in pieces(block, 2, probabilities) {
            sum_block_votes(members.iter_mut(), piece.len(), probabilities, |member, votes| {
                member.step_block(settings, piece, votes);
            });
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.members.iter_mut().filter_map(|member| member.take_alarm(&self.settings)).max()
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.members.iter().map(Member::bytes).sum::<usize>()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&self.members)?;
        let mut monitors = self.members.iter().flat_map(|member| [&member.warning, &member.drift]);
        monitors.try_for_each(|monitor| monitor.save(state))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.members = state.take()?;
        for member in &mut self.members {
            member.warning = self.settings.warning.restored(state)?;
            member.drift = self.settings.drift.restored(state)?;
        }
        Ok(())
    }
}

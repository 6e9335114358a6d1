//! SMiLE, a stack of layers of online learners (Luong, Nguyen and Liew, 2021).
//!
//! The first layer reads the features, and each later layer reads the probabilities of the layer
//! before. The last layer's members vote. `smile_plus` is the same stack with other defaults.

use std::io;

use super::layout::{self, Layout};
use super::pipeline;
use super::stack::{self, Stack};
use crate::kernel::with_scratch;
use crate::{Block, Learner, Method, Param, Row, Setup, StateReader, StateWriter};

pub(crate) fn method() -> Method {
    let summary = "SMiLE: layers of learners, each reading the probabilities of the layer before.";
    stacking("smile", summary, layout::params()).reference("Luong, Nguyen and Liew, 2021")
}

/// Members that differ in kind and in how fast they forget, under a quick and a slow combiner.
const PLUS_POOLS: &str = "[\
    [nb, softmax(learning_rate=0.2), mlp(learning_rate=0.005), mlp, mlp(learning_rate=0.1), \
    knn(k=5, window=300, weights=distance), efdt, \
    srp(size=3, grace_period=100, detect=before, promoted=once, unsampled=monitored), \
    arf(size=4, feature_share=0.35, grace_period=100, detect=before, feature_draws=own), \
    arf(size=4, feature_share=0.8, grace_period=100, detect=before, feature_draws=own)], \
    [blend(learning_rate=0.05, floor=0.3), blend]]";

pub(crate) fn plus_method() -> Method {
    let [pools, pool, layers, pass_features, combine] = layout::params();
    let pools = pools.default(PLUS_POOLS);
    let summary = "A stronger SMiLE: `smile` with other members and the sum rule.";
    stacking("smile_plus", summary, [pools, pool, layers, pass_features, combine.default("sum")])
}

fn stacking(name: &'static str, summary: &'static str, params: [Param; 5]) -> Method {
    Method::new(name, summary, Smile::new)
        .params(params)
        .check(layout::check)
        .deterministic()
        .votes_to_learn()
        .footprint(layout::footprint)
}

#[derive(Clone)]
struct Smile {
    layout: Layout,
    stack: Stack,
}

impl Smile {
    fn new(setup: &Setup<'_>) -> Self {
        Self { layout: Layout::new(setup), stack: Stack::new(setup) }
    }
}

impl Learner for Smile {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.stack.predict(&self.layout, features, probabilities);
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        self.stack.predict_on_arrival(&self.layout, features, probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.layout.classes, |scratch| self.step(features, label, weight, scratch));
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        self.stack.step(&self.layout, Row { features, label, weight }, probabilities);
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        pipeline::step_block(&mut self.stack, &self.layout, block, probabilities);
    }

    fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        self.stack.visit_members(visit);
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + stack::bytes(&[&self.stack])
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        stack::save(&[&self.stack], state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.stack = stack::restore(&self.stack, state)?.pop().ok_or(io::ErrorKind::InvalidData)?;
        Ok(())
    }
}

//! The Hoeffding tree, which splits a leaf once the best feature is surely ahead of the second,
//! and its random variant, whose leaves watch only a few features.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arena::{Route, Stop, Tree, learn_and_step_by_advance};
use super::{Growth, Watch, tree_params};
use crate::learner::generator;
use crate::learner::state::save_with_serde;
use crate::{Learner, Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "The Hoeffding tree: a leaf splits once its best feature is surely the best.";
    Method::new("ht", summary, |setup| HoeffdingTree { tree: Tree::from_setup(setup, ()) })
        .reference("Domingos and Hulten, 2000")
        .params(tree_params(200, 1e-7))
        .deterministic()
        .footprint(|setup| setup.per_cell(0.5, 40.0))
}

pub(crate) fn random_method() -> Method {
    let summary = "A Hoeffding tree whose leaves each watch a few random features.";
    let help = "Features for each leaf; 0 means floor(sqrt(d + 1)) - 1 of the stream's d.";
    Method::new("rht", summary, random_tree)
        .params(tree_params(200, 1e-7))
        .params([Param::integer("features", 0, 0..=1_000_000, help), generator::param()])
        .footprint(|setup| setup.per_cell(0.3, 10.0))
}

fn random_tree(setup: &Setup<'_>) -> HoeffdingTree {
    let width = setup.schema.width();
    let (draws, keeps) = match setup.spec.integer("features").min(width) {
        // The published figures rest on drawing one feature more than is kept.
        0 => ((width + 1).isqrt(), (width + 1).isqrt() - 1),
        features => (features, features),
    };
    let (schema, rng) = (Arc::new(setup.schema.clone()), generator::seeded(setup));
    let watch = Watch::PerLeaf { schema, draws, keeps, rng };
    HoeffdingTree::new(Growth::new(setup.spec), watch, setup.schema.classes())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HoeffdingTree {
    tree: Tree<()>,
}

impl HoeffdingTree {
    pub(crate) fn new(growth: Growth, watch: Watch, classes: usize) -> Self {
        Self { tree: Tree::new(growth, watch, classes, ()) }
    }

    #[inline]
    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, scores: &mut [f64]) {
        let tree = &mut self.tree;
        let node = match tree.descend(row.features) {
            Stop::Leaf(node) => node,
            Stop::Gap(node) => {
                tree[node].leaf.counts.vote(scores);
                return;
            }
            Stop::Vacant { parent, place } => {
                tree[parent].leaf.counts.vote(scores);
                tree.routes[place] = Route::Leaf;
                return self.learn(row.features, row.label, row.weight);
            }
        };
        let leaf = &mut tree.nodes[node].leaf;
        let bayes_class = leaf.consult(&tree.growth, row.features, scores);
        if VOTE {
            leaf.finish_vote(&tree.growth, scores);
        }
        leaf.learn(&mut tree.watch, row, bayes_class);
        if leaf.is_due(tree.growth.grace_period) {
            tree.try_split(node);
        }
    }
}

impl Learner for HoeffdingTree {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.tree.predict(features, probabilities);
    }

    learn_and_step_by_advance!();

    fn model_bytes(&self) -> usize {
        self.tree.bytes(|()| 0)
    }

    save_with_serde!();
}

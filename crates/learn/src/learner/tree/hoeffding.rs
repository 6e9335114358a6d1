//! The Hoeffding tree, `ht` (Domingos and Hulten, 2000), and its variants with random features.
//!
//! A leaf keeps each class's statistics in each feature, and no rows. Every `grace_period` rows it
//! compares the features by the information gain of their best splits. The Hoeffding bound, ε =
//! √(R² ln(1/δ) / 2n), says how far a gain with range R can be off after n rows. The leaf splits
//! when the best feature leads the second by more than ε, or when ε is below `tie_threshold`. A
//! split is never revised. By default a leaf predicts with naive Bayes or with its majority class,
//! whichever has been right more often there.
//!
//! In `rht`, each leaf draws a random subset of the features and considers only those.
//!
//! In this example, class 1 is the middle band of the second feature. The tree needs two splits for
//! that, and with them it predicts the last thousand rows without a mistake.
//!
//! ```
//! use smile_learn::{Registry, Schema, predicted_class};
//!
//! let mut tree = Registry::builtin().learner("ht(leaf=majority)", &Schema::numeric(2, 2), 1)?;
//! let mut probabilities = [0.0; 2];
//! let mut correct = 0;
//! for row in 0..3000 {
//!     let features = [f64::from(row % 7), f64::from(row % 4)];
//!     let label = usize::from((1..=2).contains(&(row % 4)));
//!     tree.step(&features, label, 1.0, &mut probabilities);
//!     if row >= 2000 && predicted_class(&probabilities) == label {
//!         correct += 1;
//!     }
//! }
//! assert_eq!(correct, 1000);
//! # Ok::<(), smile_learn::SpecError>(())
//! ```

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arena::{Destination, ROWS_TOGETHER, Tree, Waypoint};
use super::routes::Route;
use super::variant::{TreeLearner, Variant, step_in_order};
use super::{FeatureSubset, Growth, by_leaf, random_split, tree_params};
use crate::contract::Vote;
use crate::kernel::with_scratch;
use crate::learner::generator;
use crate::method::Footprint;
use crate::{Block, Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "The Hoeffding tree: a leaf splits once its best feature is surely the best.";
    Method::new("ht", summary, |setup| {
        TreeLearner(Hoeffding::<false> { tree: Tree::from_setup(setup, ()) })
    })
    .reference("Domingos and Hulten, 2000")
    .params(tree_params(200, 1e-7))
    .deterministic()
    .votes_to_learn()
    .revision(1)
    .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.15, bytes: 40.0 }).plus(20.0))
}

pub(crate) fn random_method() -> Method {
    let summary = "A Hoeffding tree whose leaves each use a random feature subset.";
    let help = "Features for each leaf; 0 means floor(sqrt(d + 1)) - 1 of the stream's d.";
    Method::new("rht", summary, random_tree)
        .params(tree_params(200, 1e-7))
        .params([Param::integer("features", 0, 0..=1_000_000, help), generator::param()])
        .votes_to_learn()
        .revision(1)
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.1, bytes: 10.0 }))
}

fn random_tree(setup: &Setup<'_>) -> HoeffdingTree {
    let width = setup.schema.width();
    let (draws, keeps) = match setup.spec.integer("features").min(width) {
        // To repeat the published figures, a leaf must draw one feature more than it keeps.
        0 => ((width + 1).isqrt(), (width + 1).isqrt() - 1),
        features => (features, features),
    };
    let schema = Arc::new(setup.schema.clone());
    let rng = generator::seeded(setup);
    let subset = FeatureSubset::keeping(schema, draws, keeps, rng);
    HoeffdingTree::new(Growth::new(setup.spec), subset, setup.schema.classes())
}

pub(crate) type HoeffdingTree = TreeLearner<Hoeffding<false>>;
/// A Hoeffding tree that draws its thresholds at random as well as its features. Both come from the
/// generator in its [`FeatureSubset::PerLeaf`].
pub(crate) type RandomSplitTree = TreeLearner<Hoeffding<true>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hoeffding<const RANDOM_SPLITS: bool> {
    tree: Tree<()>,
}

impl<const RANDOM_SPLITS: bool> Hoeffding<RANDOM_SPLITS> {
    /// Votes on a row of positive weight and learns it. With `recheck`, it also tells whether the
    /// tree still misclassifies the row, if that is known without a second vote.
    #[inline(always)]
    fn step(
        tree: &mut Tree<()>,
        start: Waypoint,
        row: Row<'_>,
        scores: &mut [f64],
        recheck: bool,
    ) -> (Vote, Option<bool>) {
        let (node, (vote, bayes)) = match tree.descend_visiting(start, row.features, |_| ()) {
            Destination::Leaf(node) => {
                let leaf = &mut tree.nodes[node].leaf;
                (node, leaf.step(&tree.growth, &mut tree.subset, row, scores, recheck))
            }
            Destination::MissingValue(node) => return (tree[node].leaf.counts.vote(scores), None),
            Destination::EmptyBranch { parent, place } => {
                tree.routes.set(place, Route::Leaf);
                tree.nodes[place].leaf.learn(&mut tree.subset, row, 0);
                (place, (tree[parent].leaf.counts.vote(scores), None))
            }
        };
        if tree.nodes[node].leaf.is_due(tree.growth.grace_period) {
            if RANDOM_SPLITS { random_split::try_split(tree, node) } else { tree.try_split(node) }
        }
        let leaf = recheck.then(|| &tree[node].leaf);
        (vote, leaf.and_then(|leaf| leaf.still_misses(&tree.growth, row.label, bayes)))
    }

    /// Votes on a row of any weight and learns it, and tells whether it is still misclassified.
    #[inline(always)]
    fn recheck(
        tree: &mut Tree<()>,
        start: Waypoint,
        row: Row<'_>,
        scores: &mut [f64],
    ) -> (Vote, bool) {
        if row.weight <= 0.0 {
            let vote = tree.vote_from(start, row.features, scores);
            return (vote, vote.misses(scores, row.label));
        }
        let (vote, misses) = Self::step(tree, start, row, scores, true);
        let vote_again = || {
            with_scratch(scores.len(), |new| {
                tree.vote_from(start, row.features, new).misses(new, row.label)
            })
        };
        (vote, misses.unwrap_or_else(vote_again))
    }

    /// Votes on a row of any weight and learns it.
    #[inline(always)]
    fn step_any(tree: &mut Tree<()>, start: Waypoint, row: Row<'_>, scores: &mut [f64]) -> Vote {
        if row.weight > 0.0 {
            Self::step(tree, start, row, scores, false).0
        } else {
            tree.vote_from(start, row.features, scores)
        }
    }
}

impl<const RANDOM_SPLITS: bool> TreeLearner<Hoeffding<RANDOM_SPLITS>> {
    pub(crate) fn new(growth: Growth, subset: FeatureSubset, classes: usize) -> Self {
        Self(Hoeffding { tree: Tree::new(growth, subset, classes, ()) })
    }

    pub(crate) fn descend_together(&self, block: Block<'_>) -> [Waypoint; ROWS_TOGETHER] {
        self.0.tree.descend_together(block)
    }

    /// Votes on a row of any weight and learns it. The caller finishes the [`Vote`].
    #[inline]
    pub(crate) fn step_from(&mut self, start: Waypoint, row: Row<'_>, scores: &mut [f64]) -> Vote {
        Hoeffding::<RANDOM_SPLITS>::step_any(&mut self.0.tree, start, row, scores)
    }

    /// Votes on a row and learns it, and tells whether the tree still misclassifies it afterwards.
    #[inline]
    pub(crate) fn step_and_recheck_from(
        &mut self,
        start: Waypoint,
        row: Row<'_>,
        scores: &mut [f64],
    ) -> (Vote, bool) {
        Hoeffding::<RANDOM_SPLITS>::recheck(&mut self.0.tree, start, row, scores)
    }
}

impl<const RANDOM_SPLITS: bool> Variant for Hoeffding<RANDOM_SPLITS> {
    fn classes(&self) -> usize {
        self.tree.classes()
    }

    #[inline]
    fn vote(&self, features: &[f64], scores: &mut [f64]) -> Vote {
        self.tree.vote(features, scores)
    }

    #[inline]
    fn advance(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        Self::step(&mut self.tree, Waypoint::ROOT, row, scores, false).0
    }

    #[inline]
    fn step_and_recheck(&mut self, row: Row<'_>, scores: &mut [f64]) -> (Vote, bool) {
        Self::recheck(&mut self.tree, Waypoint::ROOT, row, scores)
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        // Random thresholds are drawn at each split attempt, so the attempts must keep the stream's
        // order.
        if RANDOM_SPLITS {
            return step_in_order(self, block, probabilities);
        }
        by_leaf::step_block(&mut self.tree, block, probabilities, |tree, row, scores| {
            Self::step_any(tree, Waypoint::ROOT, row, scores)
        });
    }

    fn bytes(&self) -> usize {
        self.tree.bytes(|()| 0)
    }
}

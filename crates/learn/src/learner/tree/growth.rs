//! The settings that every Hoeffding tree shares, and the choice of features for its leaves.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::learner::bayes::Columns;
use crate::random::Rng;
use crate::{Param, Schema, Spec};

/// The parameters that [`Growth::new`] reads.
pub(crate) fn tree_params(grace_period: u64, delta: f64) -> [Param; 6] {
    [
        Param::integer(
            "grace_period",
            grace_period,
            1..=1_000_000_000,
            "Rows that a leaf learns between tries to split.",
        ),
        Param::fraction(
            "delta",
            delta,
            "The chance of a wrong split that the Hoeffding bound allows.",
        ),
        Param::real(
            "tie_threshold",
            0.05,
            0.0..=1.0,
            "A leaf splits anyway once the bound is below this.",
        ),
        Param::choice(
            "leaf",
            &["adaptive", "nb", "majority"],
            "How a leaf votes; adaptive takes the better of the other two.",
        ),
        Param::integer("split_points", 10, 1..=1000, "Thresholds to try in each numeric feature."),
        Param::real(
            "min_branch_share",
            0.01,
            0.0..0.5,
            "Two branches must each get more than this share of the rows.",
        ),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum LeafVote {
    Adaptive,
    NaiveBayes,
    Majority,
}

/// The settings for how a tree grows and votes. [`tree_params`] describes them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Growth {
    pub(super) grace_period: f64,
    /// The term ln(1/δ) of the Hoeffding bound.
    pub(super) confidence: f64,
    pub(super) tie_threshold: f64,
    pub(super) leaf_vote: LeafVote,
    pub(super) split_points: usize,
    pub(super) min_branch_share: f64,
}

impl Growth {
    pub(crate) fn new(spec: &Spec) -> Self {
        Self::with_split_points(spec, spec.integer("split_points"))
    }

    pub(crate) fn with_split_points(spec: &Spec, split_points: usize) -> Self {
        Self {
            grace_period: spec.integer("grace_period") as f64,
            confidence: -libm::log(spec.real("delta")),
            tie_threshold: spec.real("tie_threshold"),
            leaf_vote: match spec.choice("leaf") {
                "nb" => LeafVote::NaiveBayes,
                "majority" => LeafVote::Majority,
                _ => LeafVote::Adaptive,
            },
            split_points,
            min_branch_share: spec.real("min_branch_share"),
        }
    }
}

/// Gives each new leaf its features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum FeatureSubset {
    /// Every leaf uses these features.
    Same(Arc<Columns>),
    /// Each leaf draws `draws` distinct features and keeps the first `keeps`.
    PerLeaf {
        schema: Arc<Schema>,
        draws: usize,
        keeps: usize,
        rng: Rng,
        /// The subsets drawn so far, by their bit masks. A narrow stream has few, which the leaves
        /// share. For a wider stream this stays empty.
        #[serde(skip)]
        drawn: BTreeMap<u16, Arc<Columns>>,
    },
}

impl FeatureSubset {
    pub(crate) fn all(schema: &Schema) -> Self {
        Self::Same(Arc::new(Columns::all(schema)))
    }

    pub(crate) fn per_leaf(schema: Arc<Schema>, features: usize, rng: Rng) -> Self {
        Self::keeping(schema, features, features, rng)
    }

    pub(super) fn keeping(schema: Arc<Schema>, draws: usize, keeps: usize, rng: Rng) -> Self {
        Self::PerLeaf { schema, draws, keeps, rng, drawn: BTreeMap::new() }
    }

    /// Returns the features for a new leaf.
    pub(crate) fn next(&mut self) -> Arc<Columns> {
        match self {
            Self::Same(columns) => Arc::clone(columns),
            Self::PerLeaf { schema, draws, keeps, rng, drawn } => {
                let is_kept = rng.distinct(*draws, *keeps, schema.width());
                let columns = || Arc::new(Columns::of(schema, &is_kept));
                if is_kept.len() > u16::BITS as usize {
                    return columns();
                }
                let mask = is_kept.iter().fold(0, |mask, &bit| mask << 1 | u16::from(bit));
                Arc::clone(drawn.entry(mask).or_insert_with(columns))
            }
        }
    }
}

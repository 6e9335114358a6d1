//! Ensembles of learners side by side.

pub(crate) mod bagging;
pub(crate) mod blast;
pub(crate) mod bole;
pub(crate) mod forest;
pub(crate) mod kappa_updated;
pub(crate) mod last_block;
pub(crate) mod leveraging;
mod members;
pub(crate) mod nse;
pub(crate) mod oza_boost;
pub(crate) mod random_trees;
pub(crate) mod rebalancing;
pub(crate) mod smooth_boost;
mod voting;
pub(crate) mod weighted_majority;

pub(super) use members::Members;
pub(super) use voting::{add_hard_vote, pieces};

//! Ensembles of one kind of learner, side by side.

pub(super) mod bagging;
pub(super) mod forest;
pub(super) mod last_block;
pub(super) mod leveraging;
mod members;
pub(super) mod nse;
pub(super) mod smooth_boost;
mod voting;

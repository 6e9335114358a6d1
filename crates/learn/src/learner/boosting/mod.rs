//! Gradient boosting: Adaptive XGBoost, whose trees are fitted to batches of rows, and SGBT, whose
//! trees learn row by row.

mod adaptive;
mod fit;
mod regression_tree;
pub(crate) mod streaming;

pub(crate) use adaptive::method;

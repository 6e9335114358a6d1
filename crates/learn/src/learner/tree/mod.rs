//! Hoeffding trees: decision trees that grow from a stream, and see each row once.
//!
//! [`hoeffding`] explains the idea. [`adaptive`], [`option`] and [`fast`] are its variants. They
//! all share the leaves, the split search and the arena, and differ in when a node changes.

pub(crate) mod adaptive;
mod arena;
mod by_leaf;
mod counts;
pub(crate) mod fast;
mod growth;
pub(crate) mod hoeffding;
mod leaf;
pub(crate) mod option;
mod random_split;
mod routes;
mod search;
mod split;
mod totals;
mod variant;

pub(super) use arena::{ROWS_TOGETHER, Waypoint};
pub(super) use growth::{FeatureSubset, Growth, tree_params};
pub(super) use hoeffding::{HoeffdingTree, RandomSplitTree};

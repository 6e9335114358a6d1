//! Hoeffding trees. The variants share their leaves, split search and arena, and differ only in
//! when a node changes.

pub(super) mod adaptive;
mod arena;
pub(super) mod fast;
mod growth;
pub(super) mod hoeffding;
mod leaf;
pub(super) mod option;
mod search;
mod split;
mod variant;

pub(super) use growth::{Growth, Watch, tree_params};
pub(super) use hoeffding::HoeffdingTree;

//! Online classifiers, in folders by family.

pub(crate) mod active;
pub(crate) mod balance;
pub(crate) mod baseline;
pub(crate) mod bayes;
pub(crate) mod boosting;
mod buffer;
pub(crate) mod context;
pub(crate) mod ensemble;
mod generator;
pub(crate) mod knn;
pub(crate) mod linear;
mod pending;
pub(crate) mod replay;
pub(crate) mod reset;
pub(crate) mod robust;
pub(crate) mod smile;
pub(crate) mod tree;

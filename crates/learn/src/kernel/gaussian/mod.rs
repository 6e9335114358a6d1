//! Each class's normal distribution in each numeric feature.
//!
//! The numbers are laid out so that a naive Bayes vote needs only multiply-adds, and learning a row
//! costs one logarithm.

mod class;
mod classes;
mod gain;
mod learn;
mod row;
mod run;
mod stored;
mod vote;
mod zeros;

pub(crate) use classes::Gaussians;
pub(crate) use gain::{GainEstimates, gain_error_bound, threshold};

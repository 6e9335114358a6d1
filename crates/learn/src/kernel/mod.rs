//! The inner loops of the learners, compiled for several instruction sets and chosen at run time.
//!
//! Every sum has four lanes, whatever the CPU's width; wider vectors do only the work in which each
//! value stands alone. The operations are those that IEEE 754 defines to the bit. So every CPU
//! gives the same result. Only the screening of splits may differ, and it decides nothing.

mod curves;
mod dispatch;
mod distance;
mod few_classes;
mod frequencies;
mod gaussian;
mod lanes;
mod math;
mod matrix;
mod moments;
mod probabilities;
mod scratch;

pub(crate) use curves::{Curves, add_curves, move_curves};
#[cfg(test)]
pub(crate) use dispatch::with_each_instruction_set;
pub(crate) use distance::{Points, bound_on_nearest};
pub(crate) use few_classes::{copy_short, with_class_count};
pub(crate) use frequencies::{Frequencies, NominalColumn, NominalRow, StoredFrequencies};
pub(crate) use gaussian::{GainEstimates, Gaussians, gain_error_bound, threshold};
pub(crate) use lanes::{LANES, add_scaled, gather, has_missing};
pub(crate) use math::{exp_each, ln_each, sigmoid_each, tanh_each};
pub(crate) use matrix::{Loss, Matrix};
pub(crate) use moments::Moments;
pub(crate) use probabilities::{UnfinishedVotes, normalise, normalise_rows, softmax};
pub(crate) use scratch::with_scratch;

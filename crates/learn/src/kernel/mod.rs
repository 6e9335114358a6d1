//! The inner loops of the learners, compiled for several instruction sets and chosen at run time.
//!
//! Every CPU gives the same result, to the bit. Each sum is spread over a fixed number of lanes,
//! whatever the CPU's vector width. The operations are those that IEEE 754 defines exactly. Only
//! the estimates of information gain may differ between CPUs, and they never change which split is
//! made.

mod curves;
mod dispatch;
mod distance;
mod extremes;
mod few_classes;
mod frequencies;
mod gaussian;
mod lanes;
mod math;
mod matrix;
mod moments;
mod network;
mod prefetch;
mod probabilities;
mod ranks;
mod scratch;

pub(crate) use curves::Curves;
#[cfg(test)]
pub(crate) use dispatch::with_each_instruction_set;
pub(crate) use distance::{Points, assign_if_nearer, bound_on_nearest, within_radius};
pub(crate) use extremes::Extremes;
pub(crate) use few_classes::{copy_short, with_class_count};
pub(crate) use frequencies::{Frequencies, NominalColumn, NominalRow, StoredFrequencies};
pub(crate) use gaussian::{GainEstimates, Gaussians, gain_error_bound, threshold};
pub(crate) use lanes::{LANES, add_scaled, gather, has_missing};
pub(crate) use math::{exp_each, ln_each, sigmoid_each};
pub(crate) use matrix::{Loss, Matrix};
pub(crate) use moments::Moments;
pub(crate) use network::{Network, Pass, PassShape};
pub(crate) use prefetch::prefetch;
pub(crate) use probabilities::{UnfinishedVotes, normalise, normalise_rows, softmax};
pub(crate) use ranks::{RANK_BATCH, sums_at_or_below};
pub(crate) use scratch::with_scratch;

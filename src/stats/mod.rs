//! Statistics for comparing methods over several datasets. This module knows only numbers.
//!
//! A table has a row for each dataset and a column for each method. No score is missing, and a
//! higher score is better.

mod bayes;
mod comparison;
mod distribution;
mod friedman;
mod groups;
mod ranks;
mod sample;
#[cfg(test)]
mod tests;
mod wilcoxon;

pub(crate) use bayes::{Posterior, signed_rank_posteriors};
pub(crate) use comparison::{Adjusted, Comparison, MAX_ALL_PAIRS, Pair};
pub(crate) use distribution::Test;
pub(crate) use friedman::{RankTests, Untestable};
pub(crate) use groups::{connected_groups, covering_cliques};
pub(crate) use ranks::Ranks;
pub(crate) use sample::{mean, std_dev};
pub(crate) use wilcoxon::datasets_to_reject;

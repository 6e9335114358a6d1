//! Statistics for comparing methods over several datasets. This module knows only numbers.
//!
//! A table has a row for each dataset and a column for each method, no gaps, and more is better.

mod bayes;
mod comparison;
mod distribution;
mod friedman;
mod ranks;
mod sample;
#[cfg(test)]
mod tests;
mod wilcoxon;

pub(crate) use bayes::{Posterior, signed_rank_posterior};
pub(crate) use comparison::{Adjusted, Comparison, Pair};
pub(crate) use friedman::{RankTests, Untestable};
pub(crate) use ranks::Ranks;
pub(crate) use sample::{deviation, mean};
pub(crate) use wilcoxon::datasets_to_reject;

/// A test's statistic with its p-value, which is two-sided wherever there are two sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Test {
    pub statistic: f64,
    pub p: f64,
}

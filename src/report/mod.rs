//! Tables, statistics and figures, made from stored results alone.
//!
//! Runs become a grid of `scores`, and its complete part a `ranking`. From those come the
//! `findings`, the `tables` and each `figure`, which a `document` gathers and `render` writes out.

mod cautions;
mod document;
mod experiment;
mod export;
mod figure;
mod findings;
#[cfg(test)]
mod fixture;
mod folder;
mod import;
mod layout;
mod measure;
mod ranking;
mod render;
mod scores;
mod standalone;
mod tables;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use experiment::Report;
pub(crate) use import::{TableOptions, read_table};
pub(crate) use scores::Scores;
pub(crate) use standalone::TableReport;

use crate::store::Metric;

/// What to rank by, and how strictly.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub metric: Metric,
    /// The method that the others are tested against. By default, the one with the best rank.
    pub control: Option<String>,
    pub alpha: f64,
    /// The largest difference that is practically none, in the unit that the tables show.
    pub rope: Option<f64>,
    pub decimals: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { metric: Metric::default(), control: None, alpha: 0.05, rope: None, decimals: None }
    }
}

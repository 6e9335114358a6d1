//! Naive Bayes, and the class-conditional statistics that the trees' leaves share with it.

mod columns;
mod naive_bayes;
mod statistics;

pub(super) use columns::Columns;
pub(super) use naive_bayes::NaiveBayes;
pub(crate) use naive_bayes::method;
pub(super) use statistics::{IN_ORDER, Statistics};

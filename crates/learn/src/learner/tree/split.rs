//! A test on one feature, the branches that it would make, and their exact merit.

use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use crate::learner::bayes::Statistics;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Rule {
    /// Branch 0 takes the values up to the threshold.
    AtMost(f64),
    /// Branch 0 takes this nominal value, and branch 1 the rest.
    Equals(u32),
    /// Each nominal value has its own branch. The number is how many values there are.
    Each(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Test {
    pub feature: u32,
    pub rule: Rule,
}

impl Rule {
    /// Returns the branch that `value` takes, or `None` if the value is missing or has no branch.
    #[inline(always)]
    pub(super) fn branch(self, value: f64) -> Option<usize> {
        match self {
            _ if value.is_nan() => None,
            Self::AtMost(threshold) => Some(usize::from(value > threshold)),
            Self::Equals(chosen) => Some(usize::from(value != f64::from(chosen))),
            Self::Each(values) => Some(value as usize).filter(|&value| value < values as usize),
        }
    }
}

impl Test {
    pub(super) fn branches(&self) -> usize {
        if let Rule::Each(values) = self.rule { values as usize } else { 2 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Split {
    pub test: Test,
    /// The class counts that each branch starts with. A multiway split has them only up to the
    /// highest value seen.
    pub branches: Vec<Counts>,
}

impl Split {
    /// Builds the split that `rule` makes. `column` is an index among the leaf's numeric features
    /// for a threshold, and among its nominal ones otherwise.
    pub(super) fn new(statistics: &Statistics, column: usize, rule: Rule) -> Self {
        let columns = &statistics.columns;
        let empty = Counts::empty(statistics.numeric.classes());
        let mut branches = vec![empty.clone(); if matches!(rule, Rule::Each(_)) { 0 } else { 2 }];
        let mut add = |branch: usize, class: usize, weight: f64| {
            if branches.len() <= branch {
                branches.resize(branch + 1, empty.clone());
            }
            branches[branch].add(class, weight);
        };
        let feature = if let Rule::AtMost(threshold) = rule {
            divide_numeric(statistics, column, threshold, add);
            columns.numeric[column]
        } else {
            let branch = |value: usize| match rule {
                Rule::Equals(chosen) => usize::from(value != chosen as usize),
                _ => value,
            };
            // Each class is counted in the branch of every value up to its highest, if only with a
            // weight of 0. That sets the branch's `span`.
            for (class, _, span) in statistics.nominal.totals(column) {
                for value in 0..span {
                    add(branch(value), class, 0.0);
                }
            }
            statistics.nominal.for_each_count(columns.nominal[column], |class, value, weight| {
                if weight > 0.0 {
                    add(branch(value), class, weight);
                }
            });
            columns.nominal[column].feature
        };
        Self { test: Test { feature, rule }, branches }
    }
}

/// Divides each class's weight at `threshold` according to its normal distribution. It calls
/// `add(branch, class, weight)` for each side that the class's range reaches.
pub(super) fn divide_numeric(
    statistics: &Statistics,
    column: usize,
    threshold: f64,
    mut add: impl FnMut(usize, usize, f64),
) {
    for (class, seen) in statistics.numeric.feature(column) {
        if threshold < seen.min {
            add(1, class, seen.weight);
        } else if threshold >= seen.max {
            add(0, class, seen.weight);
        } else {
            let share = if seen.variance > 0.0 {
                normal_cdf((threshold - seen.mean) / seen.variance.sqrt())
            } else {
                f64::from(threshold <= seen.mean)
            };
            add(0, class, seen.weight * share);
            add(1, class, seen.weight - seen.weight * share);
        }
    }
}

fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * libm::log2(x) } else { 0.0 }
}

/// A table of x log₂ x for small whole numbers, which most counts of nominal values are.
static WHOLE_X_LOG_X: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..4096).map(f64::from).map(x_log_x).collect());

/// Returns a branch's total weight, and its entropy in bits times that weight.
pub(super) fn weighted_entropy(weights: &[f64]) -> (f64, f64) {
    let total: f64 = weights.iter().sum();
    let known: &[f64] = &WHOLE_X_LOG_X;
    let x_log_x = |x: f64| match known.get(x as i32 as usize) {
        Some(&product) if f64::from(x as i32) == x => product,
        _ => x_log_x(x),
    };
    (total, x_log_x(total) - weights.iter().copied().map(x_log_x).sum::<f64>())
}

/// The split criterion: information gain, relative to the entropy of a node's class counts.
#[derive(Clone, Copy)]
pub(super) struct Criterion {
    pub entropy: f64,
    pub min_share: f64,
}

impl Criterion {
    pub(super) fn new(counts: &Counts, min_share: f64) -> Self {
        let (total, bits) = weighted_entropy(&counts.weights);
        Self { entropy: bits / total, min_share }
    }

    /// Returns the information gain of these branches. It is -∞ unless at least two of them each
    /// hold more than `min_share` of the weight.
    pub(super) fn merit<'a>(&self, branches: impl Iterator<Item = &'a [f64]>) -> f64 {
        self.merit_of_entropies(branches.map(weighted_entropy))
    }

    /// Does [`merit`](Self::merit) with each branch's [`weighted_entropy`].
    pub(super) fn merit_of_entropies(&self, branches: impl Iterator<Item = (f64, f64)>) -> f64 {
        let mut total = 0.0;
        let mut bits = 0.0;
        let mut heaviest = [0.0_f64; 2];
        for (weight, branch_bits) in branches {
            (total, bits) = (total + weight, bits + branch_bits);
            heaviest = [heaviest[0].max(weight), heaviest[1].max(heaviest[0].min(weight))];
        }
        if heaviest[1] / total > self.min_share {
            self.entropy - bits / total
        } else {
            f64::NEG_INFINITY
        }
    }
}

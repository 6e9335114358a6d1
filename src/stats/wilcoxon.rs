//! The Wilcoxon signed-rank test.

use super::Test;
use super::distribution::normal_tail;
use super::ranks::{Rounded, rank};

/// The most datasets for the exact test, which takes cubic time. Beyond that, the normal
/// approximation is as good.
const MAX_EXACT: usize = 200;

/// Runs the test without the zero differences. The statistic is the smaller of the two rank sums.
pub(super) fn signed_rank(differences: &[Rounded]) -> Test {
    let nonzero = || differences.iter().filter(|difference| difference.value != 0.0);
    let sizes: Vec<Rounded> = nonzero().map(|d| Rounded { value: d.value.abs(), ..*d }).collect();
    let mut ranks = rank(&sizes);
    let mut total = 0.0;
    let mut positive = 0.0;
    for (difference, rank) in nonzero().zip(&ranks) {
        total += rank;
        if difference.value > 0.0 {
            positive += rank;
        }
    }
    let statistic = f64::min(positive, total - positive);
    ranks.sort_by(f64::total_cmp);
    let tail = if ranks.len() <= MAX_EXACT {
        exact_tail(&ranks, statistic)
    } else {
        let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
        normal_tail((total / 2.0 - statistic) / variance.sqrt())
    };
    Test { statistic, p: (2.0 * tail).min(1.0) }
}

/// The share of the subsets of `ranks` that sum to `limit` or less. It is exact with ties too.
fn exact_tail(ranks: &[f64], limit: f64) -> f64 {
    let halves = |rank: f64| (2.0 * rank) as usize;
    let mut subsets = vec![0.0; halves(limit) + 1];
    subsets[0] = 1.0;
    for rank in ranks.iter().map(|&rank| halves(rank)) {
        for sum in (rank..subsets.len()).rev() {
            subsets[sum] += subsets[sum - rank];
        }
    }
    libm::scalbn(subsets.iter().sum(), -(ranks.len() as i32))
}

/// The fewest datasets on which the test can reject at all, after Holm's correction for `pairs`.
pub(crate) fn datasets_to_reject(pairs: usize, alpha: f64) -> usize {
    // A method that wins on all n datasets has p = 2 / 2^n.
    let mut datasets = 1;
    while libm::scalbn(pairs as f64, 1 - datasets) > alpha {
        datasets += 1;
    }
    datasets as usize
}

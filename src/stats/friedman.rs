//! The tests on mean ranks: Friedman, Iman-Davenport and Nemenyi (Demšar, JMLR 7, 2006).

use std::f64::consts::SQRT_2;

use super::distribution::{chi_square_tail, f_tail, range_quantile};
use super::{Ranks, Test};

/// Why the tests on mean ranks cannot be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Untestable {
    NoScores,
    OneMethod,
    OneDataset,
    TwoMethods,
    AllTied,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RankTests {
    /// Friedman's test, with the correction for ties.
    pub friedman: Test,
    /// The F test. It is `None` when every dataset ranks the methods alike, as F is then infinite.
    pub iman_davenport: Option<Test>,
    /// The degrees of freedom of F. The first is also that of Friedman's χ².
    pub freedom: (usize, usize),
    /// Nemenyi's test separates two methods whose mean ranks differ by more than this.
    pub critical_difference: f64,
    /// The standard error of the difference between two mean ranks.
    pub(super) standard_error: f64,
}

impl RankTests {
    pub(super) fn new(ranks: &Ranks, alpha: f64) -> Result<Self, Untestable> {
        let (datasets, methods) = (ranks.by_dataset.len(), ranks.sums.len());
        match (datasets, methods) {
            (0, _) | (_, 0) => return Err(Untestable::NoScores),
            (_, 1) => return Err(Untestable::OneMethod),
            (1, _) => return Err(Untestable::OneDataset),
            (_, 2) => return Err(Untestable::TwoMethods),
            _ => {}
        }
        let (n, k) = (datasets as f64, methods as f64);
        let square = |x: f64| x * x;
        let middle = (k + 1.0) / 2.0;
        let between: f64 = ranks.sums.iter().map(|sum| square(sum - n * middle)).sum();
        // Ties shrink the spread of the ranks, so dividing by that spread corrects for them.
        let total: f64 = ranks.by_dataset.iter().flatten().map(|rank| square(rank - middle)).sum();
        if total == 0.0 {
            return Err(Untestable::AllTied);
        }
        let chi_square = (k - 1.0) * between / total;
        let residual = n * total - between;
        let iman_davenport = (residual > 0.0).then(|| {
            let statistic = (n - 1.0) * between / residual;
            Test { statistic, p: f_tail(statistic, k - 1.0, (k - 1.0) * (n - 1.0)) }
        });
        let standard_error = (k * (k + 1.0) / (6.0 * n)).sqrt();
        Ok(Self {
            friedman: Test { statistic: chi_square, p: chi_square_tail(chi_square, k - 1.0) },
            iman_davenport,
            freedom: (methods - 1, (methods - 1) * (datasets - 1)),
            critical_difference: range_quantile(alpha, methods) / SQRT_2 * standard_error,
            standard_error,
        })
    }
}

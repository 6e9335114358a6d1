//! Runs every frequentist test on one table of scores.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use super::distribution::{normal_tail, range_tail};
use super::ranks::Rounded;
use super::wilcoxon::signed_rank;
use super::{RankTests, Ranks, Test, Untestable};

/// With more methods than this, only the pairs that hold a control are tested.
pub(crate) const MAX_ALL_PAIRS: usize = 200;

/// One of a family of tests, with its p-value corrected for the size of the family.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Adjusted {
    pub statistic: f64,
    pub p: f64,
    pub p_adjusted: f64,
}

/// Method `a` against method `b`.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub a: usize,
    pub b: usize,
    /// The numbers of datasets on which `a` wins, ties and loses.
    pub record: [usize; 3],
    /// The signed-rank test, adjusted by Holm's method over all the pairs.
    pub wilcoxon: Adjusted,
    /// Nemenyi's test, whose statistic is `a`'s lead in mean rank. It needs no further adjustment.
    pub nemenyi: Option<Adjusted>,
    /// The z-test on mean ranks, adjusted by Holm's method over the pairs that hold the control.
    /// Other pairs have none.
    pub holm: Option<Adjusted>,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub rank_tests: Result<RankTests, Untestable>,
    /// The pairwise tests. There are none with fewer than two datasets.
    pub pairs: Vec<Pair>,
}

impl Comparison {
    /// `order` lists the methods, and orders both the pairs and the two methods of each pair. Any
    /// `control` comes before them all. It must have been chosen without seeing the scores.
    pub(crate) fn new(
        table: &[Vec<f64>],
        ranks: &Ranks,
        order: &[usize],
        control: Option<usize>,
        alpha: f64,
    ) -> Self {
        let mut order = if table.len() < 2 { Vec::new() } else { order.to_vec() };
        order.sort_by_key(|&method| Some(method) != control);
        let firsts =
            if order.len() <= MAX_ALL_PAIRS { order.len() } else { usize::from(control.is_some()) };
        let order = &order;
        let with_later = |at: usize| order[at + 1..].iter().map(move |&b| (order[at], b));
        let chosen: Vec<(usize, usize)> = (0..firsts).flat_map(with_later).collect();
        let with_control = chosen.partition_point(|&(a, _)| Some(a) == control);
        let mut pairs = signed_rank_pairs(table, &chosen);
        let rank_tests = RankTests::new(ranks, alpha);
        if let Ok(tests) = &rank_tests {
            add_nemenyi(&mut pairs, ranks, tests);
            add_holm(&mut pairs[..with_control], ranks, tests);
        }
        Self { rank_tests, pairs }
    }
}

fn signed_rank_pairs(table: &[Vec<f64>], chosen: &[(usize, usize)]) -> Vec<Pair> {
    let (records, tests): (Vec<[usize; 3]>, Vec<Test>) = chosen
        .iter()
        .map(|&(a, b)| {
            let differences: Vec<Rounded> =
                table.iter().map(|row| Rounded::difference(row[a], row[b])).collect();
            let wins = differences.iter().filter(|difference| difference.value > 0.0).count();
            let losses = differences.iter().filter(|difference| difference.value < 0.0).count();
            ([wins, table.len() - wins - losses, losses], signed_rank(&differences))
        })
        .unzip();
    let outcomes = chosen.iter().zip(records).zip(holm(&tests));
    outcomes
        .map(|((&(a, b), record), wilcoxon)| Pair {
            a,
            b,
            record,
            wilcoxon,
            nemenyi: None,
            holm: None,
        })
        .collect()
}

/// How far the pair's first method leads in mean rank.
fn lead(pair: &Pair, ranks: &Ranks) -> f64 {
    (ranks.sums[pair.b] - ranks.sums[pair.a]) / ranks.by_dataset.len() as f64
}

fn add_nemenyi(pairs: &mut [Pair], ranks: &Ranks, tests: &RankTests) {
    // The p-values are cached, since each is an integral and many pairs are equally far apart.
    let mut tails = BTreeMap::new();
    for pair in pairs {
        let statistic = lead(pair, ranks);
        let range = statistic.abs() / tests.standard_error * SQRT_2;
        let p =
            *tails.entry(range.to_bits()).or_insert_with(|| range_tail(range, ranks.sums.len()));
        pair.nemenyi = Some(Adjusted { statistic, p, p_adjusted: p });
    }
}

fn add_holm(pairs: &mut [Pair], ranks: &Ranks, tests: &RankTests) {
    let z_test = |pair: &Pair| {
        let statistic = lead(pair, ranks) / tests.standard_error;
        Test { statistic, p: 2.0 * normal_tail(statistic.abs()) }
    };
    let family: Vec<Test> = pairs.iter().map(z_test).collect();
    for (pair, adjusted) in pairs.iter_mut().zip(holm(&family)) {
        pair.holm = Some(adjusted);
    }
}

/// Holm's step-down correction.
fn holm(family: &[Test]) -> Vec<Adjusted> {
    let unadjusted = |&Test { statistic, p }| Adjusted { statistic, p, p_adjusted: p };
    let mut adjusted: Vec<Adjusted> = family.iter().map(unadjusted).collect();
    let mut ascending: Vec<&mut Adjusted> = adjusted.iter_mut().collect();
    ascending.sort_by(|a, b| a.p.total_cmp(&b.p));
    let mut floor = 0.0_f64;
    for (step, test) in ascending.into_iter().enumerate() {
        floor = floor.max((family.len() - step) as f64 * test.p).min(1.0);
        test.p_adjusted = floor;
    }
    adjusted
}

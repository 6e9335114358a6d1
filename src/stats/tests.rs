use proptest::prelude::*;

use super::distribution::{range_quantile, range_tail};
use super::ranks::Rounded;
use super::wilcoxon::signed_rank;
use super::*;

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-8, "{found} is not {expected}");
}

fn compare(table: &[Vec<f64>], control: usize) -> Comparison {
    let order = Vec::from_iter(0..table.first().map_or(0, Vec::len));
    Comparison::new(table, &Ranks::new(table), &order, Some(control), 0.05)
}

/// The posterior of one column against each, itself included.
fn signed_rank_posterior(table: &[Vec<f64>], first: usize, rope: f64) -> Vec<Posterior> {
    signed_rank_posteriors(table, (0..table[0].len()).map(|other| (first, other)), rope)
}

fn wilcoxon(differences: impl IntoIterator<Item = f64>) -> Test {
    signed_rank(&Vec::from_iter(differences.into_iter().map(|d| Rounded::difference(d, 0.0))))
}

#[test]
fn scores_that_differ_only_by_rounding_tie() {
    assert_eq!(
        Ranks::new(&[vec![0.1 + 0.2, 0.4, 0.3, 0.3 - 1e-9]]).by_dataset,
        [[2.5, 1.0, 2.5, 4.0]]
    );
    let differences = [Rounded::difference(70.3, 70.2), Rounded::difference(0.1, 0.2)];
    assert_eq!(signed_rank(&differences).statistic, 1.5);
}

#[test]
fn the_studentised_range_agrees_with_scipy_and_far_into_its_tail() {
    for (count, scipy) in
        [(3, 3.314493155398122), (50, 5.646026026380527), (1000, 7.369627485138476)]
    {
        assert_close(range_quantile(0.05, count), scipy);
    }
    // The range of two standard normal values is the absolute value of one with variance 2.
    assert_close(range_tail(20.0, 2), libm::erfc(10.0));
}

#[test]
fn many_datasets_get_scipys_normal_approximation() {
    let test = wilcoxon((0..300).map(|at| f64::from(at * 37 % 101 - 45)));
    assert_eq!(test.statistic, 18025.5);
    assert_close(test.p, 0.005628679514084809);
}

#[test]
fn the_fewest_datasets_to_reject_are_enough_and_one_less_is_not() {
    for pairs in [1, 15, 780] {
        let best_p = |datasets| wilcoxon((1..=datasets).map(|d| d as f64)).p * pairs as f64;
        let needed = datasets_to_reject(pairs, 0.05);
        assert!(best_p(needed) <= 0.05 && best_p(needed - 1) > 0.05, "{pairs}");
    }
}

#[test]
fn a_table_that_cannot_be_tested_says_why() {
    let why = |table: &[Vec<f64>]| compare(table, 0).rank_tests.err();
    assert_eq!(why(&[]), Some(Untestable::NoScores));
    assert_eq!(why(&[vec![1.0], vec![2.0]]), Some(Untestable::OneMethod));
    assert_eq!(why(&[vec![1.0, 2.0, 3.0]]), Some(Untestable::OneDataset));
    assert_eq!(why(&[vec![1.0, 2.0], vec![2.0, 1.0]]), Some(Untestable::TwoMethods));
    assert_eq!(why(&[vec![1.0; 3], vec![2.0; 3]]), Some(Untestable::AllTied));
    let unanimous = compare(&vec![vec![1.0, 2.0, 3.0]; 4], 0).rank_tests.unwrap();
    assert_eq!((unanimous.friedman.statistic, unanimous.iman_davenport), (8.0, None));
}

#[test]
fn the_posterior_follows_the_region_of_equivalence() {
    let table = vec![vec![5.0, 3.0, 4.5, 8.0]; 12];
    let posteriors = signed_rank_posterior(&table, 0, 0.75);
    assert!(posteriors[1].better > 0.99 && posteriors[3].worse > 0.99, "{posteriors:?}");
    assert_eq!([posteriors[0].equivalent, posteriors[2].equivalent], [1.0; 2]);
}

#[test]
fn a_difference_on_the_regions_edge_counts_half_for_each_side() {
    // The expected values come from baycomp, on the same differences in whole points.
    let differences = [1, 1, 1, 1, 1, 0, 2, 2, -1];
    let table = differences.map(|points| vec![0.7 + f64::from(points) / 100.0, 0.7]);
    let posterior = signed_rank_posterior(&table, 0, 0.01)[1];
    assert!((posterior.equivalent - 0.646).abs() < 0.01, "{posterior:?}");
    let tied = signed_rank_posterior(&table, 0, 0.0)[0];
    assert_eq!([tied.better, tied.equivalent, tied.worse], [0.5, 0.0, 0.5]);
}

/// A random table with few distinct scores, so that ties are common.
fn tables() -> impl Strategy<Value = Vec<Vec<f64>>> {
    let score = (-4..5).prop_map(|tenths| f64::from(tenths) / 10.0);
    (3..7_usize).prop_flat_map(move |methods| {
        prop::collection::vec(prop::collection::vec(score.clone(), methods), 2..9)
    })
}

fn shuffled_tables() -> impl Strategy<Value = (Vec<Vec<f64>>, Vec<Vec<f64>>, Vec<usize>)> {
    tables().prop_flat_map(|table| {
        let columns = Just(Vec::from_iter(0..table[0].len())).prop_shuffle();
        (Just(table.clone()), Just(table).prop_shuffle(), columns)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ranks_sum_to_the_triangular_number(table in tables()) {
        let methods = table[0].len();
        for row in Ranks::new(&table).by_dataset {
            prop_assert_eq!(row.iter().sum::<f64>(), (methods * (methods + 1) / 2) as f64);
        }
    }

    #[test]
    fn the_order_of_methods_and_datasets_changes_nothing((table, rows, columns) in shuffled_tables()) {
        let moved = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(columns.iter().map(|&c| row[c]))));
        let (before, after) = (compare(&table, columns[0]), compare(&moved, 0));
        let whole = |tests: RankTests| (tests.friedman, tests.iman_davenport, tests.critical_difference);
        prop_assert_eq!(before.rank_tests.map(whole), after.rank_tests.map(whole));
        for pair in &after.pairs {
            let methods = (columns[pair.a], columns[pair.b]);
            let same = before.pairs.iter().find(|old| methods == (old.a, old.b) || methods == (old.b, old.a));
            let tests = |pair: &Pair| (pair.wilcoxon, pair.holm, pair.nemenyi.map(|test| test.p));
            prop_assert_eq!(same.map(tests), Some(tests(pair)));
        }
        let posteriors = signed_rank_posterior(&table, columns[0], 0.1);
        let expected = Vec::from_iter(columns.iter().map(|&column| posteriors[column]));
        prop_assert_eq!(signed_rank_posterior(&moved, 0, 0.1), expected);
    }

    #[test]
    fn wilcoxons_p_is_the_share_of_all_sign_changes_that_are_as_extreme(
        differences in prop::collection::vec((-4..5).prop_map(f64::from), 1..10),
    ) {
        let observed = wilcoxon(differences.iter().copied());
        let changes = 1_usize << differences.len();
        let as_extreme = (0..changes).filter(|signs| {
            let changed = differences.iter().enumerate().map(|(at, &d)| if signs >> at & 1 == 1 { -d } else { d });
            wilcoxon(changed).statistic <= observed.statistic
        });
        prop_assert_eq!(observed.p, as_extreme.count() as f64 / changes as f64);
    }
}

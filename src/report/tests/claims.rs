//! What a report claims of tables in which no method is better.

use super::*;
use crate::random::Rng;
use crate::report::scores::SeedScores;

/// A table of random scores, in which no method is better than another.
fn noise(datasets: usize, methods: usize, rng: &mut Rng) -> Scores {
    let names = |count: usize| Vec::from_iter((0..count).map(|at| at.to_string()));
    let mut cell = |_| SeedScores { values: vec![70.0 + 5.0 * rng.normal()], ..Default::default() };
    Scores {
        listed: vec![String::new(); datasets],
        measure: Measure::plain("Score", &[]),
        datasets: names(datasets),
        origins: names(datasets),
        methods: names(methods),
        implementations: vec![None; methods],
        cells: (0..datasets).map(|_| (0..methods).map(&mut cell).collect()).collect(),
    }
}

#[test]
fn with_no_true_difference_about_one_table_in_twenty_is_said_to_have_one() {
    const CLAIMS: [&str; 3] = ["the methods differ", "test separates", ", separates"];
    let tables = std::env::var("SMILE_NULL_TABLES").map_or(30, |count| count.parse().unwrap());
    let shapes = [(2, 10), (3, 10), (4, 3), (6, 6), (8, 2), (10, 5), (15, 10), (20, 20)];
    let mut rng = Rng::new(1);
    let mut total = 0;
    for (datasets, methods) in shapes {
        // Every other table has a control. The slow Bayesian test is left to the next test.
        let states_a_difference = |table: &usize| {
            let control = table.is_multiple_of(2).then(|| "0".to_owned());
            let options = Options { control, ..Options::default() };
            let ranking = Ranking::new(noise(datasets, methods, &mut rng), &options);
            let text = findings::findings(&ranking).join(" ");
            CLAIMS.iter().any(|claim| text.contains(claim))
        };
        let found = (0..tables).filter(states_a_difference).count();
        println!("{datasets} datasets, {methods} methods: {found} of {tables}");
        total += found;
    }
    let count = (tables * shapes.len()) as f64;
    let bound = 0.05 + 3.0 * (0.05 * 0.95 / count).sqrt();
    assert!((0.01..bound).contains(&(total as f64 / count)), "{total} of {count}");
}

#[test]
fn no_pair_is_called_different_unless_the_whole_table_shows_a_difference() {
    let mut rng = Rng::new(1);
    let mut rankings =
        std::iter::repeat_with(|| Ranking::new(noise(6, 4, &mut rng), &Options::default()));
    let has_sweep = |ranking: &Ranking| ranking.main_pairs().any(|pair| pair.record[0] == 6);
    let ranking = rankings.find(|it| has_sweep(it) && !it.allows_differences()).unwrap();
    let ranking = ranking.with_posteriors();
    assert!(ranking.main_pairs().any(|pair| ranking.posterior(pair).unwrap().better > 0.95));
    assert_has(&findings::findings(&ranking).join(" "), &["decides no pair"]);
}

#[test]
fn a_large_grid_with_no_control_gets_no_test_against_its_winner() {
    for (methods, pairs, words) in
        [(50, 1225, "With so many pairs"), (201, 0, "With more than 200")]
    {
        let ranking = Ranking::new(noise(10, methods, &mut Rng::new(1)), &Options::default());
        assert_eq!(ranking.comparison.pairs.len(), pairs);
        assert_has(&findings::findings(&ranking.with_posteriors()).join(" "), &[words]);
    }
}

use super::search::{History, Split, rank};
use super::subspace;
use crate::random::Rng;
use crate::tests::sample::Sample;
use crate::{Feature, Registry, Schema};

/// Returns the fall in the variance of the targets, or 0 if a side has under five of them.
fn variance_reduction(sample: &Sample, targets: &[f64], split: &Split) -> f64 {
    let mut sides = [Vec::new(), Vec::new()];
    for (row, &target) in sample.block().rows().zip(targets) {
        sides[split.side(row.features)].push(target);
    }
    let squares = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    if sides.iter().any(|side| side.len() < 5) {
        return 0.0;
    }
    (squares(targets) - squares(&sides[0]) - squares(&sides[1])) / targets.len() as f64
}

#[test]
fn the_search_agrees_with_trying_every_threshold_of_every_column() {
    let features = [Feature::Numeric, Feature::Nominal(4), Feature::Numeric, Feature::Nominal(2)];
    let columns = [(0, None), (2, None), (3, None)].into_iter().chain((0..4).map(|c| (1, Some(c))));
    for (case, rows) in [10, 25, 33, 100, 400, 401, 450].repeat(4).into_iter().enumerate() {
        let sample = Sample::new(Schema::new(features.into(), 2), rows, |rng, _, _, at| match at {
            _ if rng.chance(0.1) => f64::NAN,
            0 => rng.normal(),
            _ => rng.below([0, 4, 7, 2][at]) as f64,
        });
        let mut rng = Rng::new(case as u64);
        let signal = |features: &[f64]| f64::from(features[case % 4] >= 1.0);
        let targets =
            Vec::from_iter(sample.block().rows().map(|row| signal(row.features) + rng.normal()));
        let merit = |split: &Split| variance_reduction(&sample, &targets, split);
        let mut merits = Vec::from_iter(columns.clone().map(|(feature, category)| {
            let column = Split { feature, category, threshold: 0.0 };
            let splits = sample.block().rows().map(|row| column.value(row.features));
            splits.map(|threshold| merit(&Split { threshold, ..column })).fold(0.0, f64::max)
        }));
        merits.sort_by(|a, b| b.total_cmp(a));

        let mut history = History::new(4);
        history.extend(sample.block());
        let inputs = &subspace::draw(&sample.schema, 1.0, 1, &mut rng)[0];
        let ranking = rank(&history, inputs, &Vec::from_iter(0..rows as u32), &targets);
        let ((split, best), second) = (ranking.best.unwrap(), ranking.second.unwrap());
        assert!((merit(&split) - merits[0]).abs() < 1e-6, "case {case}");
        assert!((second * merits[0] - best * merits[1]).abs() <= 1e-6 * best, "case {case}");
    }
}

#[test]
fn ties_go_to_the_last_column_and_its_lowest_threshold() {
    // The thresholds 4 and 9 each split five targets of 1 off, in both columns.
    let sample = Sample::new(Schema::numeric(2, 2), 15, |_, row, _, _| (14 - row) as f64);
    let mut history = History::new(2);
    history.extend(sample.block());
    let inputs = &subspace::draw(&sample.schema, 1.0, 1, &mut Rng::new(1))[0];
    let targets = [[1.0; 5], [0.0; 5], [1.0; 5]].concat();
    let ranking = rank(&history, inputs, &Vec::from_iter(0..15), &targets);
    let (split, merit) = ranking.best.unwrap();
    assert_eq!(split, Split { feature: 1, category: None, threshold: 4.0 });
    assert_eq!(ranking.second, Some(merit));
}

#[test]
fn subspaces_have_the_stated_size_and_repeat_only_once_all_are_used() {
    let draw = |width, share, count| {
        let sets = subspace::draw(&Schema::numeric(width, 2), share, count, &mut Rng::new(1));
        Vec::from_iter(sets.iter().map(|set| Vec::from_iter(set.iter().map(|at| at.feature))))
    };
    for (width, share, size) in
        [(1, 0.75, 1), (4, 0.1, 1), (4, 0.3, 2), (10, 0.75, 8), (30, 0.75, 23)]
    {
        assert!(draw(width, share, 9).iter().all(|set| set.len() == size), "{width} and {share}");
    }
    let mut sets = draw(4, 0.75, 8);
    sets.sort();
    let expected = [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]].map(|set| [set; 2]);
    assert_eq!(sets, expected.as_flattened());
}

#[test]
fn each_tree_learns_the_newton_step_after_the_trees_before_it() {
    let sigmoid = |score: f64| 1.0 / (1.0 + (-score).exp());
    // The first tree learns 1 / 0.5, and so leaves the score at 0.1 × 2.
    let sum = 2.0 + 1.0 / sigmoid(0.2);
    for (votes, score) in [("shrunk", 0.1 * sum), ("unshrunk", sum)] {
        let spec = format!("sgbt(size=2, learning_rate=0.1, votes={votes})");
        let mut sgbt = Registry::builtin().learner(&spec, &Schema::numeric(1, 2), 1).unwrap();
        let mut vote = [0.0; 2];
        sgbt.learn(&[0.0], 0, 1.0);
        sgbt.predict(&[0.0], &mut vote);
        assert!((vote[0] - sigmoid(score)).abs() < 1e-12, "{votes}: {vote:?}");
    }
}

#[test]
fn an_alternate_takes_over_after_a_drift() {
    // No split below the first has any merit, so the old leaves would stay wrong for 3,000 rows.
    let sample = Sample::new(Schema::numeric(2, 2), 4000, |_, row, label, feature| {
        (feature * ((label + row / 3000) % 2)) as f64
    });
    assert_eq!(sample.accuracy_from("sgbt(size=1, feature_share=1, tie_threshold=0)", 3500), 1.0);
}

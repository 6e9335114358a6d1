use super::*;
use crate::kernel::with_each_instruction_set;
use crate::learner::tree::FeatureSubset;
use crate::random::Rng;
use crate::{Feature, Registry, Row, Schema};

/// Trains a leaf on awkward columns: skewed, binary, constant, duplicated, huge, sparse, far from
/// 0, and nominal with few values or many.
fn random_leaf(rng: &mut Rng) -> Leaf {
    let classes = if rng.chance(0.02) { 200 } else { 2 + rng.below(6) };
    let mut features = vec![Feature::Numeric; 9];
    features.extend([4, 3000].map(Feature::Nominal));
    let skipped = rng.below(9);
    let features = features[skipped..9 + rng.below(3)].to_vec();
    let columns = skipped..skipped + features.len();
    let mut subset = FeatureSubset::all(&Schema::new(features, classes));
    let (mut leaf, separation) = (Leaf::empty(classes), 3.0 * rng.uniform());
    for _ in 0..2 + rng.below(300) {
        let label = rng.below(classes);
        let x = rng.normal() + separation * label as f64 / (1 + classes / 10) as f64;
        let sparse = if label == 0 || rng.chance(0.3) { f64::NAN } else { x + rng.normal() };
        let binary = f64::from(rng.chance(0.02 * label as f64));
        let (huge, far) = (1e100 * (x + rng.normal()), 1e12 + 0.01 * (x + rng.normal()));
        let (few, many) = (rng.below(4).min(label) as f64, (7 * (label + rng.below(30))) as f64);
        let row = [libm::exp(x), binary, 7.0, x, x, huge, sparse, far, rng.normal(), few, many];
        let weight = [1.0, 0.3, 6.0][rng.below(3)];
        leaf.learn(&mut subset, Row { features: &row[columns.clone()], label, weight }, 0);
    }
    leaf
}

#[test]
fn estimates_stay_within_their_error_and_never_change_the_decision() {
    with_each_instruction_set(check_estimates);
}

fn check_estimates() {
    let (mut growth, mut rng) =
        (Growth::new(&Registry::builtin().parse("ht").unwrap()), Rng::new(1));
    for _ in 0..600 {
        growth.split_points = [10, 10, 1, 7][rng.below(4)];
        growth.min_branch_share = [0.01, 0.01, 0.0, 0.3][rng.below(4)];
        let leaf = random_leaf(&mut rng);
        let candidates = Candidates::of(&leaf, &growth).unwrap();
        let Candidates { statistics, criterion, points } = candidates;
        let is_near = |estimate: f64, exact: f64| {
            estimate == exact
                || (estimate - exact).abs() < gain_error_bound(leaf.counts.weights.len())
        };
        let (numeric, nominal) = candidates.columns();
        let all = (0..numeric).map(|column| candidates.numeric(column, |_| true));
        let all = Vec::from_iter(all.chain((0..nominal).map(|column| candidates.nominal(column))));
        statistics.numeric.estimate_gains(
            criterion.entropy,
            criterion.min_share,
            points,
            |estimates| {
                for (column, point) in (0..numeric * points).map(|at| (at / points, at % points)) {
                    let exact = merit_of(candidates.numeric(column, |other| other == point));
                    let estimate = estimates.at(column, point);
                    assert!(estimate.is_nan() || is_near(estimate, exact), "{estimate} {exact}");
                }
                let mut merits = vec![0.0; all.len()];
                estimate_columns(candidates, estimates, &mut merits);
                assert!(
                    merits.into_iter().zip(&all).all(|(near, &all)| is_near(near, merit_of(all)))
                );
            },
        );

        let [best, second] = top_two(all.iter().copied().map(merit_of));
        for nudge in [-0.1, -1e-9, 0.0, 0.1] {
            let lead = (best - second + nudge).max(0.0);
            for condition in [
                SplitCondition::Always,
                SplitCondition::LeadAbove(lead),
                SplitCondition::MeritAbove(best + nudge),
            ] {
                let expected = choose_best(candidates, all.iter().flatten().copied(), condition);
                assert_eq!(search(&leaf, &growth, condition), expected, "{condition:?}");
            }
        }
    }
}

#[test]
fn a_perfect_split_of_two_equal_classes_gains_one_bit() {
    let growth = Growth::new(&Registry::builtin().parse("ht").unwrap());
    let (mut leaf, mut subset) = (Leaf::empty(2), FeatureSubset::all(&Schema::numeric(1, 2)));
    for (value, label) in [(0.0, 0), (2.5, 0), (8.0, 1), (11.0, 1)] {
        leaf.learn(&mut subset, Row { features: &[value], label, weight: 1.0 }, 0);
    }
    let SplitDecision::Split(split) = search(&leaf, &growth, SplitCondition::MeritAbove(0.999))
    else {
        panic!()
    };
    assert_eq!(split.test.rule, Rule::AtMost(3.0));
    assert_eq!(
        [&split.branches[0].weights[..], &split.branches[1].weights],
        [[2.0, 0.0], [0.0, 2.0]]
    );
    assert_eq!(search(&leaf, &growth, SplitCondition::MeritAbove(1.0)), SplitDecision::Wait);
}

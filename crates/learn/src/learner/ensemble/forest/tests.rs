use std::sync::{Arc, Mutex};

use crate::tests::sample::Sample;
use crate::tests::script::with_script;
use crate::{Detector, Method, Registry, Row, Schema, Signal};

/// A forest of one such tree votes with the weights that it has learned of each class.
const COUNTER: &str = "size=1, leaf=majority, grace_period=1000000000";

/// The odds of class 1 after each of 400 rows, of which the first 150 have class 0.
fn odds(settings: &str) -> Vec<f64> {
    let spec = format!("srp({COUNTER}, {settings})");
    let mut forest = with_script().learner(&spec, &Schema::numeric(1, 2), 1).unwrap();
    let step = |row| {
        let mut vote = [0.0; 2];
        forest.learn(&[0.0], usize::from(row > 150), 1.0);
        forest.predict(&[0.0], &mut vote);
        vote[1] / vote[0]
    };
    (1..=400).map(step).collect()
}

#[test]
fn a_promoted_tree_learns_each_row_twice_until_the_next_warning() {
    let detectors =
        "unsampled=monitored, warning=script(drifts=[100, 250]), drift=script(drifts=[150])";
    let [twice, once] = ["twice", "once"].map(|how| odds(&format!("{detectors}, promoted={how}")));
    let is_close = |a: f64, b: f64| (a - b).abs() < 1e-9;
    assert!(once[249] > 1.0 && (150..250).all(|row| is_close(twice[row], 2.0 * once[row])));
    assert!(is_close(twice[399] - twice[249], once[399] - once[249]));
}

#[test]
fn a_drift_with_no_warning_since_the_last_leaves_a_promoted_tree_in_place() {
    let with = |drift: usize, promoted: &str| {
        let detectors =
            format!("warning=script(drifts=[100]), drift=script(drifts=[150, {drift}])");
        odds(&format!("{detectors}, unsampled=monitored, promoted={promoted}"))[399]
    };
    assert!((with(200, "twice") - with(150, "twice")).abs() < 1e-9);
    assert_eq!(with(200, "once"), f64::INFINITY);
}

#[derive(Clone, Default)]
struct Spy(Arc<Mutex<Vec<f64>>>);

impl Detector for Spy {
    fn update(&mut self, value: f64) -> Signal {
        self.0.lock().unwrap().push(value);
        Signal::Quiet
    }
}

/// What the drift detector sees of 100 rows, each of which outweighs all before it.
fn errors_seen(settings: &str) -> Vec<f64> {
    let (mut registry, spy) = (Registry::builtin(), Spy::default());
    let seen = Arc::clone(&spy.0);
    registry.register(Method::detector("spy", "", move |_| spy.clone()));
    let spec = format!("srp({COUNTER}, warning=none, drift=spy, {settings})");
    let mut forest = registry.learner(&spec, &Schema::numeric(1, 2), 1).unwrap();
    (1..=100).for_each(|row| forest.learn(&[0.0], row % 2, 100_f64.powi(row as i32) / 1e200));
    seen.lock().unwrap().clone()
}

#[test]
fn the_detectors_see_the_error_after_learning_and_no_unsampled_row() {
    assert_eq!(errors_seen("lambda=20"), [0.0; 100]);
    assert_eq!(errors_seen("lambda=20, detect=before"), [1.0; 100]);
    // A Poisson(1) weight is above 0 on 63% of the rows, give or take three standard deviations.
    assert!(errors_seen("lambda=1").len().abs_diff(63) < 15);
    assert_eq!(errors_seen("lambda=1, unsampled=monitored").len(), 100);
}

#[test]
fn sqrt_draws_one_feature_more_than_the_rounded_root_and_at_most_all() {
    for (width, drawn) in [(1, 1), (2, 2), (8, 4), (12, 4), (13, 5)] {
        let sample = Sample::new(Schema::numeric(width, 2), 200, |rng, _, label, _| {
            rng.normal() + label as f64
        });
        let share = format!("arf(size=2, feature_share={})", drawn as f64 / width as f64);
        assert!(sample.outcome("arf(size=2, features=sqrt)") == sample.outcome(&share), "{width}");
    }
    assert!(Registry::builtin().parse("arf(features=sqrt, feature_share=0.2)").is_err());
}

#[test]
fn a_block_gives_the_votes_of_single_rows_while_deep_trees_are_replaced() {
    let settings = "size=3, grace_period=3, tie_threshold=1, \
                    warning=periodic(period=250), drift=periodic(period=590)";
    let sample = Sample::mixed(3000).weighted();
    for spec in ["arf", "srp"].map(|method| format!("{method}({settings})")) {
        let mut forest = sample.learner(&spec, 1);
        let step = |row: Row<'_>| {
            let mut vote = [0.0; 3];
            forest.step(row.features, row.label, row.weight, &mut vote);
            vote
        };
        let by_row: Vec<f64> = sample.block().rows().flat_map(step).collect();
        assert!(by_row == sample.outcome(&spec), "{spec}");
    }
}

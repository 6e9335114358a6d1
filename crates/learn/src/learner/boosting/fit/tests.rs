use std::io::Write;
use std::process::{Command, Stdio};

use super::*;
use crate::random::Rng;

const SETTINGS: FitSettings =
    FitSettings { max_depth: 6, learning_rate: 0.3, l2: 1.0, min_child_hessian: 1.0 };

#[test]
fn a_worked_example_splits_at_the_midpoint_and_sends_gaps_with_their_kind() {
    let features = [1.0, 2.0, 4.0, 5.0, f64::NAN];
    let derivatives =
        [1.0, 1.0, -1.0, -1.0, -1.0].map(|gradient| Derivatives { gradient, hessian: 1.0 });
    let tree = fit(&SortedWindow::new(Block::new(&features, 1, &[0; 5])), &derivatives, SETTINGS);
    let (left, right) = (-0.3 * 2.0 / (2.0 + 1.0), 0.3 * 3.0 / (3.0 + 1.0));
    assert_eq!([2.99, 3.0, f64::NAN].map(|value| tree.predict(&[value])), [left, right, right]);
}

fn xgboost_predictions(case: &serde_json::Value) -> Vec<f64> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/xgboost_tree.py");
    let mut python = Command::new("python3");
    let mut child =
        python.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(case.to_string().as_bytes()).unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs python3 with xgboost"]
fn single_trees_agree_with_xgboosts_exact_method() {
    let (mut rng, width) = (Rng::new(1), 5);
    for (rows, missing) in [(3, 0.0), (40, 0.2), (1000, 0.0), (1000, 0.2)] {
        // Values on a grid are exact in xgboost's single precision, and some are tied.
        let mut value =
            || if rng.chance(missing) { f64::NAN } else { (rng.normal() * 64.0).round() / 64.0 };
        let features: Vec<f64> = (0..rows * width).map(|_| value()).collect();
        let labels = vec![0; rows];
        let block = Block::new(&features, width, &labels);
        let differentiate = |row: crate::Row<'_>| {
            let target = f64::from(row.features[0] * row.features[1] + rng.normal() / 2.0 > 0.0);
            let p = 0.1 + 0.8 * rng.uniform();
            Derivatives { gradient: p - target, hessian: p * (1.0 - p) }
        };
        let derivatives: Vec<Derivatives> = block.rows().map(differentiate).collect();
        let mut ours = vec![0.0; rows];
        fit(&SortedWindow::new(block), &derivatives, SETTINGS).add_to(block, &mut ours);

        let derivatives: Vec<_> =
            derivatives.iter().map(|row| [row.gradient, row.hessian]).collect();
        let theirs =
            xgboost_predictions(&serde_json::json!({"features": features, "slopes": derivatives}));
        assert_eq!(theirs.len(), rows);
        for (ours, theirs) in ours.iter().zip(theirs) {
            assert!(
                (ours - theirs).abs() < 1e-5,
                "{rows} rows, missing {missing}: {ours} against {theirs}"
            );
        }
    }
}

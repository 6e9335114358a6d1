use super::*;
use crate::outcome::ConfusionCell;
use crate::{checksum, metric, predicted_class};

const LABELS: [u32; 10] = [0, 0, 1, 1, 1, 2, 0, 1, 1, 1];
const PREDICTED: [u32; 10] = [0, 1, 1, 1, 0, 1, 0, 1, 1, 1];

/// Scores in windows of four rows and batches of three. It also returns the last saved state.
fn scoreboard(classes: usize, labels: &[u32], all: Batch<'_>, warm_up: u64) -> (Outcome, Vec<u8>) {
    let (metrics, schema) = (&metric::builtin(), Schema::numeric(1, classes));
    let protocol = Protocol { window: 4, warm_up, ..Protocol::default() };
    let scoring = Scoring {
        metrics,
        changes: &[Change { point: 5, width: 0 }],
        scorable: None,
        workers: None,
    };
    let (mut scoreboard, mut state) = (Scoreboard::new(scoring, &schema, labels, protocol), vec![]);
    for start in (0..labels.len()).step_by(3) {
        state.clear();
        scoreboard.save(&mut StateWriter::new(&mut state)).unwrap();
        scoreboard = Scoreboard::new(scoring, &schema, labels, protocol);
        scoreboard.restore(&mut StateReader::new(&mut &state[..])).unwrap();
        let events = all.events.map(|all| RowEvent::by_row(all).skip(start).take(3));
        let events = events.map(|rows| Vec::from_iter(rows.flatten().copied()));
        let batch = all.slice(start..labels.len().min(start + 3));
        scoreboard.add(Batch { events: events.as_deref(), ..batch }).unwrap();
    }
    (scoreboard.finish(None).unwrap(), state)
}

fn batch<'a>(classes: &'a [u32], probabilities: Option<&'a [f64]>) -> Batch<'a> {
    Batch {
        classes,
        probabilities,
        signals: None,
        events: None,
        granted: None,
        cpu: Duration::ZERO,
        wall: Duration::ZERO,
    }
}

#[track_caller]
fn assert_near(found: Option<f64>, exact: f64) {
    assert!((found.unwrap() - exact).abs() < 1e-12, "{found:?} is not {exact}");
}

#[test]
fn a_worked_example_gives_every_metric_of_classes() {
    let (outcome, _) = scoreboard(4, &LABELS, batch(&PREDICTED, None), 0);
    let metrics = &outcome.scores;
    assert_eq!((outcome.rows, outcome.correct, metrics["accuracy"]), (10, 7, Some(0.7)));
    // Chance agrees on (3·3 + 6·7) / 100 of the rows.
    assert_near(metrics["kappa"], (0.7 - 0.51) / 0.49);
    // The last label is right on rows 1, 2, 4, 5, 9 and 10, and the majority on 1, 2, 9 and 10.
    assert_near(metrics["kappa_t"], 0.1 / 0.4);
    assert_near(metrics["kappa_m"], 0.3 / 0.6);
    // The squares of the labels' counts sum to 46, and those of the predictions' to 58.
    assert_near(metrics["mcc"], (70.0 - 51.0) / f64::sqrt((100.0 - 46.0) * (100.0 - 58.0)));
    // Class 3 is neither seen nor predicted, so it is left out.
    assert_near(metrics["macro_f1"], (4.0 / 6.0 + 10.0 / 13.0 + 0.0) / 3.0);
    assert_near(metrics["balanced_accuracy"], (2.0 / 3.0 + 5.0 / 6.0 + 0.0) / 3.0);
    assert_eq!([metrics["g_mean"], metrics["log_loss"]], [Some(0.0), None]);

    let curve = outcome.curve.iter().map(|at| (at.row, at.accuracy, at.window_accuracy));
    assert_eq!(curve.collect::<Vec<_>>(), [(4, 0.75, 0.75), (8, 0.625, 0.5), (10, 0.7, 1.0)]);
    assert_near(outcome.windows["g_mean"][0], 0.5_f64.sqrt());
    assert_eq!(outcome.windows["kappa_t"], [Some(0.0), Some(1.0 / 3.0), None]);
    assert_near(outcome.windows["mcc"][0], 4.0 / f64::sqrt(8.0 * 6.0));
    assert_eq!(outcome.windows["mcc"][2], Some(0.0));
    assert_eq!(outcome.windows["auc"], [None; 3]);
    let cell = |at: &ConfusionCell| (at.label, at.predicted, at.rows);
    let cells = Vec::from_iter(outcome.confusion.iter().map(cell));
    assert_eq!(cells, [(0, 0, 2), (0, 1, 1), (1, 0, 1), (1, 1, 5), (2, 1, 1)]);
}

fn with_probabilities() -> (Outcome, Vec<u8>) {
    let probabilities = [0.0, 0.0, 0.75, 0.25, 1.0, 0.0, 0.5, 0.5, 0.25, 0.75];
    let classes = Vec::from_iter(probabilities.chunks(2).map(|row| predicted_class(row) as u32));
    scoreboard(2, &[1, 0, 1, 0, 1], batch(&classes, Some(&probabilities)), 0)
}

#[test]
fn a_worked_example_gives_every_metric_of_probabilities_and_no_vote_is_uniform() {
    let (outcome, _) = with_probabilities();
    let metrics = &outcome.scores;
    assert_near(metrics["log_loss"], -(0.5 * 0.75 * 1e-7 * 0.5 * 0.75_f64).ln() / 5.0);
    assert_near(metrics["brier"], (0.5 + 0.125 + 2.0 + 0.5 + 0.125) / 5.0);
    // Class 1 has 0.5, 0 and 0.75 on its own rows, against 0.25 and 0.5.
    assert_near(metrics["auc"], 3.5 / 6.0);
    assert_eq!(outcome.windows["auc"], [Some(1.5 / 4.0), None]);
    assert_near(outcome.windows["brier"][1], 0.125);
}

#[test]
fn the_warm_up_is_not_scored_and_yet_teaches_the_baselines() {
    let (outcome, _) = scoreboard(4, &LABELS, batch(&PREDICTED, None), 4);
    assert_eq!((outcome.rows, outcome.correct), (6, 4));
    // The last label is right on rows 5, 9 and 10, the first of them thanks to the warm-up.
    assert_near(outcome.scores["kappa_t"], 1.0 / 3.0);
    assert_eq!(Vec::from_iter(outcome.curve.iter().map(|at| at.row)), [4, 6]);
    assert_eq!(outcome.confusion.iter().map(|cell| cell.rows).sum::<u64>(), 6);
}

#[test]
fn the_baselines_get_labels_in_the_order_of_any_schedule() {
    let arriving: [&[usize]; 10] =
        [&[], &[], &[2, 0], &[], &[1, 4, 3], &[5], &[], &[], &[6, 7], &[]];
    let mut events = Vec::new();
    for (row, labels) in arriving.into_iter().enumerate() {
        events.push(RowEvent::Arrival(row));
        events.extend(labels.iter().copied().map(RowEvent::Label));
    }
    let batch = Batch { events: Some(&events), ..batch(&PREDICTED, None) };
    let scores = |warm_up| {
        let metrics = scoreboard(4, &LABELS, batch, warm_up).0.scores;
        [metrics["kappa_t"], metrics["kappa_m"]]
    };
    // The last label predicts 0 0 0 0 0 1 2 2 2 1, and the majority 0 0 0 0 0 1 1 1 1 1.
    assert_eq!(scores(0), [Some((7.0 - 3.0) / 7.0), Some((7.0 - 5.0) / 5.0)]);
    assert_eq!(scores(5), [Some((4.0 - 1.0) / 4.0), Some((4.0 - 3.0) / 2.0)]);
}

#[test]
fn a_stream_of_one_class_has_no_kappa_and_no_auc() {
    let (Outcome { scores: metrics, curve, .. }, _) =
        scoreboard(1, &[0; 8], batch(&[0; 8], Some(&[1.0; 8])), 0);
    assert_eq!(["kappa", "kappa_t", "kappa_m", "auc"].map(|name| metrics[name]), [None; 4]);
    assert_eq!(["accuracy", "macro_f1"].map(|name| metrics[name]), [Some(1.0); 2]);
    assert_eq!(curve.len(), 2);
}

#[test]
fn a_run_of_warnings_is_one_alarm_across_batches_and_checkpoints() {
    let signal = |letter| match letter {
        'w' => Signal::Warning,
        'D' => Signal::Drift,
        _ => Signal::Quiet,
    };
    let signals = Vec::from_iter(".www.wDDww".chars().map(signal));
    let batch = Batch { signals: Some(&signals), ..batch(&PREDICTED, None) };
    let expected = Alarms {
        has_detector: true,
        warnings: vec![2, 6, 9],
        drifts: vec![7, 8],
        ..Alarms::default()
    };
    assert_eq!(scoreboard(4, &LABELS, batch, 4).0.alarms, Some(expected));
}

#[test]
fn the_saved_state_changes_only_with_its_format() {
    let digest = checksum::of_bytes(with_probabilities().1);
    let hint = "raise SCOREBOARD_FORMAT, unless only a metric was added, and pin the new digest";
    assert_eq!((SCOREBOARD_FORMAT, &digest[..8]), (4, "6a6242f7"), "{hint}");
}

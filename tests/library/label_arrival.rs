//! Every protocol, against when its labels should arrive.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use smile_bench::{
    DatasetConfig, Direction, Experiment, Learner, Method, MethodConfig, Metric, Query, Registry,
    RowEvent, Signal,
};
use smile_learn::random::Rng;

use crate::support::{assert_has, column, grid, outcomes, registry, run};

const ROWS: usize = 300;

#[derive(Clone)]
struct TimedRow {
    time: usize,
    label_time: Option<usize>,
    x: f64,
    label: bool,
}

fn timed_rows(rng: &mut Rng, rows: usize) -> Vec<TimedRow> {
    let mut time = 0;
    let mut row = |_| {
        time += rng.below(4);
        let label = rng.chance(0.4);
        let label_time = rng.chance(0.9).then(|| time + rng.below(30));
        TimedRow { time, label_time, x: rng.normal() + f64::from(label), label }
    };
    (0..rows).map(&mut row).collect()
}

#[derive(Clone, Copy, Debug)]
enum Wait {
    Rows(usize),
    Seconds(usize),
    LabelTime,
}

#[derive(Clone, Copy, Debug)]
struct Protocol {
    wait: Wait,
    chunk: usize,
    budget: Option<f64>,
}

fn protocols() -> impl Iterator<Item = Protocol> {
    let waits = [Wait::Rows(0), Wait::Rows(7), Wait::Seconds(12), Wait::LabelTime];
    let others = [(1, None), (16, None), (1, Some(0.3)), (16, Some(0.3))];
    waits
        .into_iter()
        .flat_map(move |wait| others.map(|(chunk, budget)| Protocol { wait, chunk, budget }))
}

impl Protocol {
    /// Writes the rows to a file in the folder, and returns an experiment on them.
    fn experiment(self, rows: &[TimedRow], folder: &Path) -> Experiment {
        let line = |row: &TimedRow| {
            let label_time = row.label_time.map(|time| time.to_string()).unwrap_or_default();
            format!("{},{label_time},{},{}\n", row.time, row.x, row.label)
        };
        let path = folder.join("timed.csv");
        let lines = String::from_iter(rows.iter().map(line));
        std::fs::write(&path, format!("sent,known,x,class\n{lines}")).unwrap();
        let dataset = DatasetConfig::from(path.to_str().unwrap()).time("sent");
        let dataset = match self.wait {
            Wait::Rows(rows) => dataset.ignore(["known"]).delay(rows as u64),
            Wait::Seconds(time) => {
                dataset.ignore(["known"]).delay_by(Duration::from_secs(time as u64))
            }
            Wait::LabelTime => dataset.label_time("known"),
        };
        let experiment = Experiment::new("test").dataset(dataset.chunk(self.chunk as u64));
        self.budget.into_iter().fold(experiment, Experiment::label_budget)
    }

    /// Returns the first row whose prediction may depend on a row's label.
    fn first_informed(self, rows: &[TimedRow], row: usize) -> usize {
        let is_due = |&next: &usize| match self.wait {
            Wait::Rows(delay) => next > row + delay,
            Wait::Seconds(delay) => rows[next].time >= rows[row].time + delay,
            Wait::LabelTime => rows[row].label_time.is_some_and(|due| rows[next].time >= due),
        };
        (row + 1..rows.len()).find(is_due).unwrap_or(rows.len()).next_multiple_of(self.chunk)
    }
}

/// Returns the probability of the first class for each scored row.
fn votes(experiment: &Experiment) -> Vec<f64> {
    let votes = Arc::new(Mutex::new(Vec::new()));
    let noted = Arc::clone(&votes);
    let note = Metric::mean("noted", Direction::HigherIsBetter, move |row| {
        noted.lock().unwrap().push(row.probabilities[0]);
        0.0
    });
    let mut registry = Registry::builtin();
    registry.register_metric(note.needs_probabilities());
    assert!(run(experiment, &registry).0.is_complete());
    std::mem::take(&mut votes.lock().unwrap())
}

#[test]
fn under_every_protocol_a_label_changes_no_prediction_before_it_arrives() {
    const WARM_UP: usize = 100;
    let (mut rng, folder) = (Rng::new(1), tempfile::tempdir().unwrap());
    let methods = [
        MethodConfig::new("nb"),
        MethodConfig::new("arf(size=3, grace_period=10)"),
        MethodConfig::new("active(base=context(base=nb))"),
        MethodConfig::new("active(base=knn, strategy=uncertainty)").tune("base.k", [1, 3, 9, 27]),
    ];
    for (protocol, method) in protocols().flat_map(|one| methods.iter().map(move |it| (one, it))) {
        let rows = timed_rows(&mut rng, ROWS);
        let votes = |rows: &[TimedRow]| {
            let experiment = protocol.experiment(rows, folder.path()).method(method.clone());
            votes(&experiment.warm_up(WARM_UP as u64).metrics(["log_loss"]))
        };
        let plain = votes(&rows);
        for last in [WARM_UP, WARM_UP + rng.below(100)] {
            let mut changed = rows.clone();
            for (at, row) in changed.iter_mut().enumerate() {
                row.label ^= protocol.first_informed(&rows, at) > last;
            }
            let changed = votes(&changed);
            let same = ..=last - WARM_UP;
            assert!(plain[same] == changed[same] && plain != changed, "{protocol:?} {method:?}");
        }
    }
}

#[test]
fn a_label_counts_from_the_first_prediction_after_it_arrives() {
    let (mut rng, folder) = (Rng::new(2), tempfile::tempdir().unwrap());
    for protocol in protocols().filter(|protocol| protocol.budget.is_none()) {
        let rows = timed_rows(&mut rng, ROWS);
        let expected = (0..ROWS).map(|next| {
            let known = (0..next).filter(|&row| protocol.first_informed(&rows, row) <= next);
            let labels = Vec::from_iter(known.map(|row| rows[row].label));
            labels.iter().filter(|&&label| !label).count() as f64 / labels.len().max(1) as f64
        });
        let shares = "ht(leaf=majority, grace_period=1000)";
        let found = votes(&protocol.experiment(&rows, folder.path()).method(shares));
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{protocol:?}");
    }
}

#[test]
fn the_baselines_in_the_kappas_get_the_labels_that_the_method_gets() {
    let (rows, folder) = (timed_rows(&mut Rng::new(3), ROWS), tempfile::tempdir().unwrap());
    for protocol in protocols() {
        let experiment = protocol.experiment(&rows, folder.path()).warm_up(25);
        let experiment =
            experiment.method("active(base=no_change)").method("active(base=majority)");
        let results = run(&experiment, &Registry::builtin()).0;
        let [last, commonest] = results.runs() else { panic!("{protocol:?}") };
        assert_eq!([last.score("kappa_t"), commonest.score("kappa_m")], [Some(0.0); 2]);
    }
}

/// A learner that writes down what it is told. It asks about the rows that `wants` picks.
#[derive(Clone)]
struct Witness {
    event: RowEvent,
    wants: fn(usize) -> Option<bool>,
    log: Arc<Mutex<Vec<(&'static str, usize)>>>,
}

impl Learner for Witness {
    fn announce(&mut self, event: RowEvent) {
        self.event = event;
    }

    fn observe(&mut self, _features: &[f64]) {
        self.log.lock().unwrap().push(("observed", self.event.row().unwrap()));
    }

    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        probabilities.fill(0.0);
    }

    fn query(&mut self, query: Query<'_>) -> Option<bool> {
        self.log.lock().unwrap().push(("asked", query.row));
        (self.wants)(query.row)
    }

    fn learn(&mut self, _features: &[f64], _label: usize, _weight: f64) {
        self.log.lock().unwrap().push(("learned", self.event.row().unwrap()));
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        let has_seen_change = self.log.lock().unwrap().contains(&("observed", 105));
        let is_new = has_seen_change && !self.log.lock().unwrap().contains(&("observed", 106));
        Some(if is_new { Signal::Drift } else { Signal::Quiet })
    }
}

/// Runs the method `witness`. Returns the rows that it observed, was asked about and learned, and
/// a column of its run.
fn witnessed(
    experiment: Experiment,
    wants: fn(usize) -> Option<bool>,
    name: &str,
) -> ([Vec<usize>; 3], String) {
    let witness = Witness { event: RowEvent::Unnumbered, wants, log: Arc::default() };
    let log = Arc::clone(&witness.log);
    let method = Method::new("witness", "", move |_| witness.clone()).observes();
    let folder = tempfile::tempdir().unwrap();
    assert!(run(&experiment.out(folder.path()), &registry([method])).0.is_complete());
    let log = log.lock().unwrap();
    let rows = |call| log.iter().filter(|(it, _)| *it == call).map(|&(_, row)| row).collect();
    let cell = column(&folder.path().join("runs.parquet"), name).remove(0);
    (["observed", "asked", "learned"].map(rows), cell)
}

#[test]
fn a_budget_grants_a_request_only_while_the_share_rounded_up_allows_it() {
    let budget = || grid(60, &["witness"]).label_budget(0.1);
    let ([_, asked, learned], used) = witnessed(budget(), |_| Some(true), "labels_used");
    assert_eq!(asked, Vec::from_iter(0..60));
    assert_eq!((learned, &*used), (vec![0, 10, 20, 30, 40, 50], "6"));
    // What was not spent is saved up. A granted label counts even if it comes too late.
    let ([.., learned], used) = witnessed(budget().delay(12), |row| Some(row >= 33), "labels_used");
    assert_eq!((learned, &*used), (vec![33, 34, 35, 36, 40], "6"));
}

#[test]
fn a_method_that_cannot_ask_gets_the_random_labels_that_fit_the_budget() {
    let learned = |experiment| witnessed(experiment, |_| None, "labels_used").0[2].clone();
    let mut expected = Vec::new();
    for row in learned(grid(400, &["witness"]).labelled(0.25)) {
        expected.extend((expected.len() < (row + 1).div_ceil(4)).then_some(row));
    }
    assert_eq!(learned(grid(400, &["witness"]).label_budget(0.25)), expected);

    // Built-in trees take their labels in blocks, and give the same bits as when they are asked.
    let experiment = grid(3000, &["ht", "active(strategy=random)"]).label_budget(0.25).delay(9);
    let results = run(&experiment, &Registry::builtin()).0;
    assert_eq!(results.runs()[0].score("brier"), results.runs()[1].score("brier"));
}

#[test]
fn tuning_spends_no_label_beyond_the_budget() {
    let tuned = MethodConfig::new("robust(base=witness)").tune("fence", [2, 3]);
    let asking = MethodConfig::new("active(base=witness)").tune("step", [0.1, 0.2]);
    let learned = |method| {
        let experiment = grid(200, &[]).method(method).label_budget(0.05).warm_up(100);
        let mut learned = witnessed(experiment, |_| None, "labels_used").0[2].clone();
        learned.retain(|&row| row < 100);
        learned
    };
    // Both trials and the run itself get the labels of a method that cannot ask.
    let (random, asked) = (learned(tuned), learned(asking));
    assert!(!asked.is_empty() && asked == random && asked == asked[..asked.len() / 3].repeat(3));
}

#[test]
fn a_learner_observes_each_row_once_under_every_protocol_and_inside_an_ensemble() {
    let (rows, folder) = (timed_rows(&mut Rng::new(4), 60), tempfile::tempdir().unwrap());
    for (protocol, spec) in protocols()
        .zip(["witness", "ob(size=1, base=witness)", "smile(pool=[witness], layers=1)"].repeat(6))
    {
        let experiment = protocol.experiment(&rows, folder.path()).method(spec);
        let ([observed, ..], _) = witnessed(experiment, |_| None, "rows");
        assert_eq!(observed, Vec::from_iter(0..60), "{protocol:?} {spec}");
    }
}

#[test]
fn an_alarm_from_the_features_is_a_hit_before_any_label_shows_the_change() {
    let stream = DatasetConfig::new("sine(rows=400)").change_points([100]).delay(50);
    let experiment = Experiment::new("test").dataset(stream).method("witness");
    assert_eq!(witnessed(experiment, |_| None, "alarm_delay").1, "6.0");
}

#[test]
fn a_job_goes_on_from_a_checkpoint_under_every_protocol() {
    let (rows, data) = (timed_rows(&mut Rng::new(5), 3000), tempfile::tempdir().unwrap());
    let registry = Registry::builtin();
    for protocol in protocols() {
        let plain = protocol.experiment(&rows, data.path()).method("active(base=knn(window=9000))");
        let (whole, _) = run(&plain, &registry);
        let folder = tempfile::tempdir().unwrap();
        let halting = plain.out(folder.path()).checkpoint_every(Duration::ZERO).shard(0, 1);
        let limit = whole.runs()[0].score("model_bytes").unwrap() * 0.6;
        assert!(!run(&halting.clone().model_limit(limit as u64), &registry).0.is_complete());
        let (resumed, log) = run(&halting, &registry);
        assert!(log.starts[0] > 0, "{protocol:?}");
        assert_eq!(outcomes(&resumed), outcomes(&whole), "{protocol:?}");
    }
}

#[test]
fn a_method_that_will_not_be_asked_gets_a_warning() {
    let warning =
        |experiment: Experiment| run(&experiment, &Registry::builtin()).1.warnings.concat();
    assert_has(warning(grid(50, &["active"])), "is never asked");
    assert_has(
        warning(grid(50, &["reset(base=active)"]).label_budget(0.5)),
        "put active outermost",
    );
    assert!(!warning(grid(50, &["active"]).label_budget(0.5)).contains("ask"));
}

//! Threads, failures, cancelling and checkpoints, with learners such as another crate might
//! register.

use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use smile_bench::{
    DatasetConfig, Direction, ErrorKind, Experiment, Learner, Method, MethodConfig, Metric,
    Prediction, Registry, Results, Scorer, StateReader, StateWriter, Trace,
};
use smile_learn::parallel;

use crate::support::{Log, assert_has, grid, outcomes, refusal, registry, run, scripted};

fn errors(results: &Results) -> Vec<Option<&str>> {
    results.runs().iter().map(|run| run.error.as_deref()).collect()
}

#[test]
fn a_panic_or_a_nan_fails_one_job_with_its_reason() {
    let breaks = |task| assert!(task != 3, "task {task} broke");
    let registry = registry([
        scripted("panics", move |_| parallel::for_each(0..4, breaks)),
        scripted("nan", |probabilities| probabilities[1] = f64::NAN),
        scripted("sound", |_| ()),
    ]);
    let (results, _) = run(&grid(10, &["panics", "nan", "sound"]), &registry);
    let [Some(panic), Some(nan), None] = errors(&results)[..] else { panic!("{results:?}") };
    assert_eq!(panic, "the method panicked: task 3 broke");
    assert_has(nan, "probability NaN for row 1");
    assert!(!results.is_complete());
}

#[test]
fn a_waiting_job_never_starts_another_and_the_threads_are_one_budget() {
    thread_local!(static IN_JOB: Cell<bool> = const { Cell::new(false) });
    static BUSY: AtomicUsize = AtomicUsize::new(0);
    let task = |_| {
        assert!(BUSY.fetch_add(1, SeqCst) < 3);
        std::thread::sleep(Duration::from_micros(200));
        BUSY.fetch_sub(1, SeqCst);
    };
    let forks = scripted("forks", move |_| {
        assert!(!IN_JOB.replace(true));
        parallel::for_each(0..4, |_| parallel::for_each(0..3, task));
        IN_JOB.set(false);
    });
    let (results, _) = run(&grid(3, &["forks"]).seeds(0..40).threads(3), &registry([forks]));
    assert_eq!(errors(&results), [None; 40]);
}

#[test]
fn threads_that_the_memory_budget_holds_back_help_the_one_running_job() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    let needs_three = scripted("needs_three", |_| {
        assert_eq!(RUNNING.fetch_add(1, SeqCst), 0);
        let (arrived, changed) = (Mutex::new(0), Condvar::new());
        parallel::for_each(0..3, |_| {
            let mut count = arrived.lock().unwrap();
            *count += 1;
            changed.notify_all();
            let waited =
                changed.wait_timeout_while(count, Duration::from_secs(60), |count| *count < 3);
            assert!(!waited.unwrap().1.timed_out(), "three tasks never ran at once");
        });
        RUNNING.fetch_sub(1, SeqCst);
    });
    let experiment = grid(2, &["needs_three"]).seeds(1..=4).threads(3).memory(1);
    assert_eq!(errors(&run(&experiment, &registry([needs_three])).0), [None; 4]);
}

/// A wrapper whose predictions wait until its gate, the flag, is open.
#[derive(Clone)]
struct Gated(Box<dyn Learner>, Arc<AtomicBool>);

impl Learner for Gated {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        while !self.1.load(SeqCst) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.0.predict(features, probabilities);
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        self.predict(features, probabilities);
        self.0.predict_on_arrival(features, probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        self.0.learn(features, label, weight);
    }

    fn model_bytes(&self) -> usize {
        self.0.model_bytes()
    }

    fn traces(&self) -> Vec<Trace> {
        self.0.traces()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.0.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.0.restore(state)
    }
}

/// An observer that cancels once a job has started, and opens the gate once the run has seen that.
struct OneBlock(Log, Arc<AtomicBool>, bool);

impl smile_bench::Observer for OneBlock {
    fn notify(&mut self, event: smile_bench::Event<'_>) {
        self.0.notify(event);
    }

    fn cancels(&mut self) -> bool {
        self.1.store(self.2, SeqCst);
        self.2 = !self.0.starts.is_empty();
        self.2
    }
}

/// Adds the method `gated(base=...)` to `registry`. Returns the registry and the gate, which is
/// open.
fn with_gate(mut registry: Registry) -> (Registry, Arc<AtomicBool>) {
    let gate = Arc::new(AtomicBool::new(true));
    let own = Arc::clone(&gate);
    let gated = Method::new("gated", "", move |setup| {
        Gated(setup.member(setup.spec.nested("base"), setup.schema, 0), Arc::clone(&own))
    });
    registry.register(gated.params([smile_bench::Param::nested("base", "nb", "")]));
    (registry, gate)
}

fn one_block(experiment: &Experiment, (registry, gate): &(Registry, Arc<AtomicBool>)) -> Log {
    let mut observer = OneBlock(Log::default(), Arc::clone(gate), false);
    let error = smile_bench::run(experiment, registry, &mut observer).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled, "{error}");
    gate.store(true, SeqCst);
    observer.0
}

#[test]
fn every_learner_and_metric_goes_on_from_a_checkpoint_as_if_it_had_never_stopped() {
    let mut registry = Registry::builtin();
    let first = Metric::mean("first", Direction::HigherIsBetter, |row| row.probabilities[0]);
    registry.register_metric(first.needs_probabilities());
    let names: Vec<_> = registry.names().filter(|&name| name != "external").collect();
    let gated = with_gate(registry);
    for (name, delay, labelled) in names.iter().flat_map(|name| [(name, 0, 1.0), (name, 40, 0.9)]) {
        let spec = format!("gated(base={name})");
        let plain = grid(700, &[&spec]).window(100).delay(delay).labelled(labelled);
        let folder = tempfile::tempdir().unwrap();
        let halting = plain.clone().out(folder.path()).shard(0, 1);
        for row in [125, 250] {
            assert_eq!(one_block(&halting, &gated).stops, [Some(row)], "{name}");
        }
        let (resumed, log) = run(&halting, &gated.0);
        assert_eq!(log.starts, [250], "{name}");
        assert_eq!(outcomes(&resumed), outcomes(&run(&plain, &gated.0).0), "{name}");
    }
}

#[test]
fn a_checkpoint_holds_the_tuning_the_predictions_and_the_drifts() {
    let experiment = Experiment::new("test")
        .dataset(DatasetConfig::new("sine(rows=9000)").change_points([300, 6000]))
        .method(MethodConfig::new("knn(window=9000)").tune("k", [200, 3]))
        .warm_up(200)
        .predictions(true);
    let (registry, folders) = (Registry::builtin(), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let (whole, _) = run(&experiment.clone().out(folders[0].path()), &registry);
    let halting = experiment.out(folders[1].path()).checkpoint_every(Duration::ZERO);
    let limit = whole.runs()[0].score("model_bytes").unwrap() / 3.0;
    assert!(!run(&halting.clone().model_limit(limit as u64), &registry).0.is_complete());
    let (resumed, log) = run(&halting, &registry);
    assert!(log.starts[0] > 300 && resumed.runs()[0].spec.contains("k=3,"), "{log:?}");
    assert_eq!(outcomes(&resumed), outcomes(&whole));
    let predictions = format!("predictions/{}.parquet", whole.runs()[0].job_id);
    for table in ["curves.parquet", "confusion.parquet", "drifts.parquet", &predictions] {
        let [ours, theirs] =
            [0, 1].map(|at| std::fs::read(folders[at].path().join(table)).unwrap());
        assert!(ours == theirs, "{table}");
    }
}

struct Unsaved;

impl Scorer for Unsaved {
    fn update(&mut self, _prediction: Prediction<'_>) {}

    fn score(&self) -> Option<f64> {
        None
    }
}

#[test]
fn what_cannot_save_stops_with_no_checkpoint_and_no_complaint() {
    let mut with_metric = Registry::builtin();
    with_metric.register_metric(Metric::new("unsaved", Direction::LowerIsBetter, |_| Unsaved));
    let with_learner = registry([scripted("nb", |_| ())]);
    for registry in [with_metric, with_learner] {
        let folder = tempfile::tempdir().unwrap();
        let log = one_block(&grid(1000, &["gated"]).out(folder.path()), &with_gate(registry));
        assert!(log.stops == [None] && log.warnings.is_empty(), "{log:?}");
        assert_eq!(folder.path().join("checkpoints").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_checkpoint_for_other_metrics_is_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let experiment = grid(1000, &["gated"]).out(folder.path()).shard(0, 1);
    let mut gated = with_gate(Registry::builtin());
    one_block(&experiment, &gated);
    gated.0.register_metric(Metric::mean("one", Direction::LowerIsBetter, |_| 1.0));
    let (results, log) = run(&experiment, &gated.0);
    assert_eq!((log.starts, results.runs()[0].score("one")), (vec![0], Some(1.0)));
    assert_has(&log.warnings[0], "the job starts again");
}

#[test]
fn a_cancelled_run_with_no_folder_hands_over_what_it_finished() {
    let slow = scripted("slow", |_| std::thread::sleep(Duration::from_millis(1)));
    let mut log = Log { cancel_when: Some(|log| log.finished == 1), ..Log::default() };
    let error = smile_bench::run(&grid(100_000, &["nb", "slow"]), &registry([slow]), &mut log);
    let error = error.unwrap_err();
    let finished = error.finished().unwrap();
    assert_eq!(finished.runs()[0].rows, 100_000);
    assert_eq!(Vec::from_iter(finished.missing_runs()), [("rbf", "slow", 1)]);
}

#[test]
fn a_run_that_is_cancelled_at_once_starts_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut log = Log { cancel_when: Some(|_| true), ..Log::default() };
    let ran =
        smile_bench::run(&grid(100, &["nb"]).out(folder.path()), &Registry::builtin(), &mut log);
    assert_eq!((ran.unwrap_err().kind(), log.starts.len()), (ErrorKind::Cancelled, 0));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn runs_at_once_in_one_process_do_not_disturb_each_other() {
    let sound = grid(3000, &["ob(size=5)", "smile_ga(layers=2, population=4)", "nb"]).seeds([1, 2]);
    let alone = outcomes(&run(&sound, &Registry::builtin()).0);
    let faulty = registry([scripted("nb", |_| panic!("on purpose"))]);
    std::thread::scope(|scope| {
        let twins = [(); 2].map(|()| scope.spawn(|| run(&sound, &Registry::builtin()).0));
        while !twins.iter().all(|twin| twin.is_finished()) {
            let gated = with_gate(Registry::builtin());
            assert_eq!(one_block(&grid(1000, &["gated"]), &gated).stops, [None]);
            assert!(!run(&grid(10, &["nb"]), &faulty).0.is_complete());
            assert_eq!(refusal(&grid(10, &["gone"]), &faulty).kind(), ErrorKind::Input);
        }
        twins.into_iter().for_each(|twin| assert_eq!(outcomes(&twin.join().unwrap()), alone));
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_catches_no_signal() {
    run(&grid(100, &["nb"]), &Registry::builtin());
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
    let caught = u64::from_str_radix(caught.trim(), 16).unwrap();
    let [interrupt, terminate] = [2, 15].map(|signal| 1 << (signal - 1));
    assert_eq!(caught & (interrupt | terminate), 0);
}

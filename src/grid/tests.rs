//! The scheduler, with learners such as another crate might register.

use std::cell::Cell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::*;
use crate::eval::Evaluation;
use crate::learner::EXTERNAL;
use crate::store::{Folder, JobOutcome};
use crate::stream::Library;
use crate::{Learner, Method, Registry, parallel};

/// Does whatever its closure does with the probabilities.
#[derive(Clone)]
struct Scripted<F>(F);

impl<F: Fn(&mut [f64]) + Clone + Send + Sync + 'static> Learner for Scripted<F> {
    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        probabilities.fill(0.0);
        self.0(probabilities);
    }

    fn learn(&mut self, _features: &[f64], _label: usize, _weight: f64) {}
}

struct Bench {
    registry: Registry,
    threads: usize,
    budget: Budget,
    folder: Option<Folder>,
    stop: Arc<AtomicBool>,
}

impl Bench {
    fn new(threads: usize) -> Self {
        let (registry, budget) = (Registry::builtin(), Budget::default());
        Self { registry, threads, budget, folder: None, stop: Arc::default() }
    }

    fn with(
        mut self,
        name: &'static str,
        predict: impl Fn(&mut [f64]) + Clone + Send + Sync + 'static,
    ) -> Self {
        self.registry.register(Method::new(name, "", move |_| Scripted(predict.clone())));
        self
    }

    fn jobs(&self, top: &str, rows: usize, specs: &[&str]) -> Vec<Job> {
        let methods: Vec<_> = specs.iter().map(|spec| format!("{{ spec = '{spec}' }}")).collect();
        let source = format!("rbf(rows={rows}, features=4, classes=3)");
        let text = format!(
            "{top}\ndatasets = [{{ source = '{source}' }}]\nmethods = [{}]",
            methods.join(",")
        );
        let experiment = Experiment::parse(&text, Path::new("test.toml"), &self.registry).unwrap();
        Plan::new(&experiment, &self.registry, &Library::new(None, None, true)).unwrap().jobs
    }

    /// Each job's outcome, by position.
    fn run(&self, jobs: &[Job]) -> Vec<JobOutcome> {
        let mut outcomes = Vec::new();
        let keep = |job, event| match event {
            Event::Finished { record, .. } => outcomes.push((job, record.outcome)),
            Event::Warning(warning) => panic!("{warning}"),
            _ => {}
        };
        let pool = &thread_pool(Some(self.threads)).unwrap();
        self.scheduler(pool).run(jobs, keep).unwrap();
        outcomes.sort_by_key(|(job, _)| *job);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn scheduler<'a>(&'a self, pool: &'a rayon::ThreadPool) -> Scheduler<'a> {
        let Self { registry, budget, folder, stop, .. } = self;
        let (budget, folder, base) = (*budget, folder.as_ref(), Path::new("."));
        Scheduler { registry, pool, budget, folder, base, keep_predictions: false, stop }
    }
}

fn evaluation(outcome: &JobOutcome) -> &Evaluation {
    match outcome {
        JobOutcome::Ok(evaluation) => evaluation,
        JobOutcome::Failed(reason) => panic!("{reason}"),
    }
}

#[test]
fn a_panic_or_a_nan_fails_one_job_with_its_reason() {
    let bench = Bench::new(2)
        .with("panics", |_| {
            parallel::for_each(0..4, |task| assert!(task != 3, "task {task} broke"))
        })
        .with("nan", |probabilities| probabilities[1] = f64::NAN)
        .with("sound", |_| ());
    let outcomes = bench.run(&bench.jobs("", 10, &["panics", "nan", "sound"]));
    let [JobOutcome::Failed(panic), JobOutcome::Failed(nan), JobOutcome::Ok(_)] = &outcomes[..]
    else {
        panic!("{outcomes:?}");
    };
    assert_eq!(panic, "the method panicked: task 3 broke");
    assert!(nan.contains("probability NaN for row 1"), "{nan}");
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
    let bench = Bench::new(3).with("forks", move |_| {
        assert!(!IN_JOB.replace(true));
        parallel::for_each(0..4, |_| parallel::for_each(0..3, task));
        IN_JOB.set(false);
    });
    let seeds = format!("seeds = {:?}", (0..40).collect::<Vec<_>>());
    let outcomes = bench.run(&bench.jobs(&seeds, 3, &["forks"]));
    assert_eq!(outcomes.iter().map(|outcome| evaluation(outcome).scores.rows).sum::<u64>(), 120);
}

#[test]
fn threads_that_the_memory_budget_holds_back_help_the_one_running_job() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    let mut bench = Bench::new(3).with("needs_three", |_| {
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
    bench.budget.memory = Some(1);
    let outcomes = bench.run(&bench.jobs("seeds = [1, 2, 3, 4]", 2, &["needs_three"]));
    assert_eq!(outcomes.iter().map(|outcome| evaluation(outcome).scores.rows).sum::<u64>(), 8);
}

#[test]
fn every_learner_goes_on_from_a_checkpoint_as_if_it_had_never_stopped() {
    let scratch = tempfile::tempdir().unwrap();
    let plain = Bench::new(2);
    let halting = Bench {
        folder: Some(Folder::at(scratch.path())),
        stop: Arc::new(true.into()),
        ..Bench::new(2)
    };
    let specs: Vec<&str> = plain.registry.names().filter(|&name| name != EXTERNAL).collect();
    let pool = thread_pool(Some(1)).unwrap();
    for top in ["window = 100", "delay = 40\nlabelled = 0.9"] {
        let jobs = plain.jobs(top, 1300, &specs);
        for (job, whole) in jobs.iter().zip(plain.run(&jobs)) {
            // With the flag already set, each attempt does one block and saves its state.
            let scheduler = &halting.scheduler(&pool);
            let attempt = attempt::Attempt { scheduler, job, tell: &drop, weigh: &drop };
            let finished = (0..20).find_map(|_| match attempt.run() {
                Event::Finished { record, .. } => Some(record.outcome),
                _ => None,
            });
            let resumed = finished.unwrap_or_else(|| panic!("{job} does not go on"));
            let (resumed, whole) = (evaluation(&resumed), evaluation(&whole));
            assert_eq!(resumed.scores, whole.scores, "{job}");
            assert_eq!(resumed.generations, whole.generations, "{job}");
            assert_eq!(resumed.model_bytes, whole.model_bytes, "{job}");
        }
    }
}

#[test]
fn a_learner_that_cannot_save_stops_with_no_checkpoint_and_no_complaint() {
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench { folder: Some(Folder::at(scratch.path())), ..Bench::new(1) };
    let stop = Arc::clone(&bench.stop);
    let bench = bench.with("plain", move |_| stop.store(true, SeqCst));
    assert!(bench.run(&bench.jobs("seeds = [1, 2]", 1000, &["plain"])).is_empty());
    assert_eq!(scratch.path().join("checkpoints").read_dir().unwrap().count(), 0);
}

#[test]
fn a_new_revision_of_a_member_makes_a_new_job() {
    let id = |revision| {
        let mut bench = Bench::new(1);
        bench
            .registry
            .register(Method::new("own", "", |_| Scripted(|_: &mut [f64]| ())).revision(revision));
        bench.jobs("", 10, &["ob(base=own)"]).remove(0).id
    };
    assert!(id(0) == id(0) && id(0) != id(1));
}

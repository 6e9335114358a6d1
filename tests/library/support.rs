//! Small learners, observers and readers.

use std::path::Path;

use parquet::file::reader::SerializedFileReader;
use smile_bench::{Error, Event, Experiment, Learner, Method, Observer, Registry, Results, Trace};

/// A learner that predicts with its closure, and reports the traces that it is given.
#[derive(Clone)]
pub struct Scripted<F>(pub F, pub Vec<Trace>);

impl<F: Fn(&mut [f64]) + Clone + Send + Sync + 'static> Learner for Scripted<F> {
    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        probabilities.fill(0.0);
        self.0(probabilities);
    }

    fn learn(&mut self, _features: &[f64], _label: usize, _weight: f64) {}

    fn traces(&self) -> Vec<Trace> {
        self.1.clone()
    }
}

pub fn scripted(
    name: &'static str,
    predict: impl Fn(&mut [f64]) + Clone + Send + Sync + 'static,
) -> Method {
    Method::new(name, "", move |_| Scripted(predict.clone(), Vec::new()))
}

pub fn registry(methods: impl IntoIterator<Item = Method>) -> Registry {
    let mut registry = Registry::builtin();
    methods.into_iter().for_each(|method| registry.register(method));
    registry
}

/// An experiment with these methods on a stream of three classes.
pub fn grid(rows: usize, specs: &[&str]) -> Experiment {
    let experiment = Experiment::new("test").offline(true).threads(2);
    let experiment = experiment.dataset(format!("rbf(rows={rows}, features=4, classes=3)"));
    specs.iter().fold(experiment, Experiment::method)
}

/// An observer that records a run's events.
#[derive(Debug, Default)]
pub struct Log {
    pub pending: usize,
    pub warnings: Vec<String>,
    /// The row at which each job started.
    pub starts: Vec<usize>,
    pub finished: usize,
    pub stops: Vec<Option<usize>>,
    pub cancel_when: Option<fn(&Log) -> bool>,
}

impl Observer for Log {
    fn notify(&mut self, event: Event<'_>) {
        match event {
            Event::Planned(workload) => self.pending = workload.pending,
            Event::Warning(text) => self.warnings.push(text.to_owned()),
            Event::JobStarted { row, .. } => self.starts.push(row),
            Event::JobFinished { .. } => self.finished += 1,
            Event::JobStopped { saved_at, .. } => self.stops.push(saved_at),
            _ => {}
        }
    }

    fn cancels(&mut self) -> bool {
        self.cancel_when.is_some_and(|is_time| is_time(self))
    }
}

#[track_caller]
pub fn run(experiment: &Experiment, registry: &Registry) -> (Results, Log) {
    let mut log = Log::default();
    let results = smile_bench::run(experiment, registry, &mut log);
    (results.unwrap_or_else(|error| panic!("{error}")), log)
}

#[track_caller]
pub fn refusal(experiment: &Experiment, registry: &Registry) -> Error {
    smile_bench::run(experiment, registry, &mut ()).unwrap_err()
}

/// The contents of each run, without its timings.
pub fn outcomes(results: &Results) -> Vec<String> {
    let metrics = || results.metrics().filter(|metric| !metric.ends_with("_seconds"));
    let outcome = |run: &smile_bench::Run| {
        let scores: Vec<_> = metrics().map(|metric| run.score(metric)).collect();
        let names = (&run.job_id, &run.dataset, &run.method, run.seed);
        format!("{:?}", (names, &run.error, scores, &run.curve, &run.traces))
    };
    results.runs().iter().map(outcome).collect()
}

/// One column of a Parquet file, as text.
pub fn column(path: &Path, name: &str) -> Vec<String> {
    let rows = SerializedFileReader::try_from(path).unwrap().into_iter().map(Result::unwrap);
    let cell =
        |row: parquet::record::Row| row.into_columns().into_iter().find(|(of, _)| of == name);
    rows.map(|row| cell(row).unwrap_or_else(|| panic!("no `{name}`")).1.to_string()).collect()
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

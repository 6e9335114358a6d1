//! An experiment from Python's arguments, and the reading of its one stream.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use smile_bench::bindings::{KEYWORDS, Stream, StreamNames};
use smile_bench::{Event, Observer};

use crate::failure::{exception, guarded};

#[pyclass(frozen)]
pub(crate) struct Experiment(pub smile_bench::Experiment);

/// The `RunOptions` of `_options.py`.
#[derive(FromPyObject)]
struct RunOptions {
    out: Option<PathBuf>,
    threads: Option<usize>,
    shard: Option<(usize, usize)>,
    only: Vec<String>,
    recompute: bool,
    skip_missing: bool,
    data_dir: Option<PathBuf>,
    mirror: Option<String>,
    offline: bool,
}

impl RunOptions {
    fn apply(self, experiment: smile_bench::Experiment) -> smile_bench::Experiment {
        let mut it = experiment.only(self.only).recompute(self.recompute);
        it = it.skip_missing(self.skip_missing).offline(self.offline);
        it = self.out.into_iter().fold(it, |it, folder| it.out(folder));
        it = self.threads.into_iter().fold(it, |it, threads| it.threads(threads));
        it = self.shard.into_iter().fold(it, |it, (index, count)| it.shard(index, count));
        it = self.data_dir.into_iter().fold(it, |it, folder| it.data_dir(folder));
        self.mirror.iter().fold(it, |it, url| it.mirror(url))
    }
}

#[derive(IntoPyObject)]
struct ReadStream<'py> {
    values: Bound<'py, PyArray1<f64>>,
    labels: Bound<'py, PyArray1<u32>>,
    names: (Vec<String>, Vec<Vec<String>>, Vec<String>),
    change_points: Vec<usize>,
    warnings: Vec<String>,
}

/// Keeps the warnings, and lets Ctrl-C end a download.
#[derive(Default)]
struct Reading {
    warnings: Vec<String>,
    interrupt: Option<PyErr>,
}

impl Observer for Reading {
    fn notify(&mut self, event: Event<'_>) {
        if let Event::Warning(text) = event {
            self.warnings.push(text.to_owned());
        }
    }

    fn cancels(&mut self) -> bool {
        let signal = || Python::attach(|py| py.check_signals()).err();
        self.interrupt = self.interrupt.take().or_else(signal);
        self.interrupt.is_some()
    }
}

#[pymethods]
impl Experiment {
    /// With a `file`, the keys are only budgets.
    #[new]
    fn new(
        file: Option<PathBuf>,
        keys: &str,
        frames: BTreeMap<usize, PathBuf>,
        options: RunOptions,
    ) -> PyResult<Self> {
        let mut experiment = smile_bench::Experiment::from_keys(keys, frames).map_err(exception)?;
        experiment = experiment.with_wording(KEYWORDS);
        if let Some(file) = file {
            let read = smile_bench::Experiment::read(file).map_err(exception)?;
            experiment = read.with_budgets_of(&experiment);
        }
        Ok(Self(options.apply(experiment)))
    }

    fn plugins(&self) -> Vec<PathBuf> {
        self.0.plugins()
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<ReadStream<'py>> {
        let mut reading = Reading::default();
        let stream = py.detach(|| guarded(|| Stream::read(self.0.clone(), &mut reading)))?;
        let stream = reading.interrupt.map_or_else(|| stream.map_err(exception), Err)?;
        let StreamNames { features, categories, classes } = stream.names();
        Ok(ReadStream {
            values: PyArray1::from_slice(py, stream.rows().features()),
            labels: PyArray1::from_slice(py, stream.rows().labels()),
            names: (features, categories, classes),
            change_points: stream.change_points().to_vec(),
            warnings: reading.warnings,
        })
    }
}

//! An experiment from Python's arguments, and the reading of its one stream.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use smile_bench::bindings::{self, Stream, StreamNames};
use smile_bench::{Error, Event, Observer};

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
    keep_models: bool,
}

impl RunOptions {
    fn apply(self, experiment: Result<smile_bench::Experiment, Error>) -> PyResult<Experiment> {
        let mut experiment = experiment
            .map_err(exception)?
            .only(self.only)
            .recompute(self.recompute)
            .skip_missing(self.skip_missing)
            .offline(self.offline);
        if self.keep_models {
            experiment = experiment.keep_models(true);
        }
        if let Some(folder) = self.out {
            experiment = experiment.out(folder);
        }
        if let Some(threads) = self.threads {
            experiment = experiment.threads(threads);
        }
        if let Some((index, count)) = self.shard {
            experiment = experiment.shard(index, count);
        }
        if let Some(folder) = self.data_dir {
            experiment = experiment.data_dir(folder);
        }
        if let Some(url) = self.mirror {
            experiment = experiment.mirror(&url);
        }
        Ok(Experiment(experiment))
    }
}

/// Keywords whose values `_keys.plain` has made numbers, texts, lists and dictionaries.
pub(crate) fn table(keys: &Bound<'_, PyDict>) -> PyResult<bindings::Table> {
    Ok(pythonize::depythonize(keys)?)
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
    #[new]
    fn new(
        keys: &Bound<'_, PyDict>,
        frames: BTreeMap<usize, PathBuf>,
        seeded: BTreeMap<usize, bindings::SeededSources>,
        options: RunOptions,
    ) -> PyResult<Self> {
        options.apply(bindings::experiment(table(keys)?, frames, seeded))
    }

    #[staticmethod]
    fn of_file(file: PathBuf, limits: &Bound<'_, PyDict>, options: RunOptions) -> PyResult<Self> {
        options.apply(bindings::experiment_file(&file, table(limits)?))
    }

    #[staticmethod]
    fn of_dataset(
        keys: &Bound<'_, PyDict>,
        frame: Option<PathBuf>,
        options: RunOptions,
    ) -> PyResult<Self> {
        options.apply(bindings::one_dataset(table(keys)?, frame))
    }

    #[staticmethod]
    fn limit_keys() -> Vec<String> {
        bindings::limit_keys()
    }

    #[staticmethod]
    fn run_keys() -> Vec<String> {
        bindings::run_keys()
    }

    fn plugins(&self) -> Vec<PathBuf> {
        self.0.plugins()
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<ReadStream<'py>> {
        let mut reading = Reading::default();
        let stream = py.detach(|| guarded(|| Stream::read(&self.0, &mut reading)))?;
        let stream = reading.interrupt.map_or_else(|| stream.map_err(exception), Err)?;
        let StreamNames { features, categories, classes, .. } = stream.names();
        Ok(ReadStream {
            values: PyArray1::from_slice(py, stream.rows().features()),
            labels: PyArray1::from_slice(py, stream.rows().labels()),
            names: (features, categories, classes),
            change_points: stream.change_points().to_vec(),
            warnings: reading.warnings,
        })
    }
}

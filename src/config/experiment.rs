//! The top-level keys, and the public type whose setters fill them.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::report::report_setters;
use super::{
    Checked, DatasetConfig, Limits, MethodConfig, Origin, ReportConfig, RunOptions, TableConfig,
    check_keys, from_table,
};
use crate::protocol::{ProtocolConfig, protocol_setters};
use crate::setting::{Bytes, Count, Rejected, Seconds, Table, accept, flag, number, texts, words};
use crate::stream::resolve_path;

/// Every key of an experiment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    pub name: Option<String>,
    pub seeds: Option<Vec<Count>>,
    #[serde(flatten)]
    pub protocol: ProtocolConfig,
    #[serde(deserialize_with = "flag")]
    pub predictions: bool,
    #[serde(deserialize_with = "flag")]
    pub keep_models: bool,
    #[serde(deserialize_with = "words")]
    pub plugins: Vec<String>,
    #[serde(flatten)]
    pub limits: Limits,
    #[serde(flatten)]
    pub report: ReportConfig,
    pub datasets: Vec<DatasetConfig>,
    pub methods: Vec<MethodConfig>,
}

impl Config {
    /// Reads the keys of a file or of a Python call.
    pub(crate) fn from_table(table: Table) -> Checked<Self> {
        check_keys::<Self, DatasetConfig>(&table, "datasets")?;
        check_keys::<Self, MethodConfig>(&table, "methods")?;
        check_keys::<Self, TableConfig>(&table, "tables")?;
        from_table(table)
    }
}

/// A grid of datasets, methods and seeds, and where to keep its results.
///
/// It is [read](Self::read) from a file or built in code, and [`run`](crate::run()) checks it. The
/// methods have the names of the file's keys and of the flags of `smile run`, as the manual
/// describes them.
///
/// ```
/// use smile_bench::{DatasetConfig, Experiment, MethodConfig};
///
/// let experiment = Experiment::new("Bagging")
///     .seeds([1, 2, 3])
///     .dataset("sea(rows=50000)")
///     .dataset(DatasetConfig::new("traps.csv").target("species").scale("minmax"))
///     .method("ht")
///     .method(MethodConfig::new("ob").sweep("size", [10, 30]))
///     .out("results/bagging");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Experiment {
    pub(crate) config: Config,
    pub(crate) origin: Origin,
    pub(crate) options: RunOptions,
    pub(crate) rejected: Option<Rejected>,
}

impl Experiment {
    /// An experiment with this title, the seed 1, and no datasets or methods yet. Its paths start
    /// from the working folder.
    pub fn new(name: &str) -> Self {
        let mut experiment = Self::default();
        experiment.config.name = Some(name.to_owned());
        experiment
    }

    /// Adds a dataset: a path, a glob, a catalogue name, a generator, or a [`DatasetConfig`].
    #[must_use]
    pub fn dataset(mut self, dataset: impl Into<DatasetConfig>) -> Self {
        self.config.datasets.push(dataset.into());
        self
    }

    /// Adds a method: a spec such as `ob(size=10)`, or a [`MethodConfig`].
    #[must_use]
    pub fn method(mut self, method: impl Into<MethodConfig>) -> Self {
        self.config.methods.push(method.into());
        self
    }

    /// The seeds of the methods, in place of any before.
    #[must_use]
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        let accepted = |seed| accept(&mut self.rejected, "seeds", number(seed));
        self.config.seeds = seeds.into_iter().map(accepted).collect();
        self
    }

    protocol_setters!(config.protocol);

    report_setters!();

    /// Keeps every scored row's probabilities in the [folder](Self::out).
    #[must_use]
    pub fn predictions(mut self, keep: bool) -> Self {
        self.config.predictions = keep;
        self
    }

    /// Keeps each run's trained model in the [folder](Self::out), for the Python package to load.
    #[must_use]
    pub fn keep_models(mut self, keep: bool) -> Self {
        self.config.keep_models = keep;
        self
    }

    /// Fails a job that takes longer.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.config.limits.time_limit = Some(Seconds(limit.as_secs_f64()));
        self
    }

    /// Fails a job whose model grows larger.
    #[must_use]
    pub fn model_limit(mut self, bytes: u64) -> Self {
        self.config.limits.model_limit = Some(Bytes(bytes));
        self
    }

    /// The memory for the running models together.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.config.limits.memory = Some(Bytes(bytes));
        self
    }

    /// How often a running job saves its state.
    #[must_use]
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.config.limits.checkpoint_every = Some(Seconds(interval.as_secs_f64()));
        self
    }

    /// The results folder. Jobs that it holds are not computed again. Without one, nothing is kept.
    #[must_use]
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.out = Some(folder.into());
        self
    }

    /// The threads for all the work together. The default is `SLURM_CPUS_PER_TASK`, or every core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = accept(&mut self.rejected, "threads", number(threads as u64));
        self
    }

    /// Runs only the share `index` of `count`, counted from 0, and writes no tables or report.
    #[must_use]
    pub fn shard(mut self, index: usize, count: usize) -> Self {
        let shard = vec![number(index as u64), number(count as u64)];
        self.options.shard = accept(&mut self.rejected, "shard", shard);
        self
    }

    /// Computes only the jobs of these methods, sweeps or datasets. The results are still those of
    /// the whole grid.
    #[must_use]
    pub fn only(mut self, names: impl IntoIterator<Item = impl Display>) -> Self {
        self.options.only = texts(names);
        self
    }

    /// Computes every job again, and replaces its stored result.
    #[must_use]
    pub fn recompute(mut self, recompute: bool) -> Self {
        self.options.recompute = recompute;
        self
    }

    /// Goes on without the datasets that are missing and cannot be fetched.
    #[must_use]
    pub fn skip_missing(mut self, skip: bool) -> Self {
        self.options.skip_missing = skip;
        self
    }

    /// Looks for catalogue streams here, before the user's cache.
    #[must_use]
    pub fn data_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.data_dir = Some(folder.into());
        self
    }

    /// Downloads each missing stream from under `url`, by the name that it has in the cache.
    #[must_use]
    pub fn mirror(mut self, url: &str) -> Self {
        self.options.mirror = Some(url.to_owned());
        self
    }

    /// Never downloads a missing stream.
    #[must_use]
    pub fn offline(mut self, offline: bool) -> Self {
        self.options.offline = offline;
        self
    }

    /// The names in `metrics`. A front end adds only these of its Python metrics to the registry.
    #[doc(hidden)]
    pub fn metric_names(&self) -> &[String] {
        &self.config.report.metrics
    }

    /// Runs the jobs of Python methods on the thread that calls [`run`](crate::run()). Their
    /// exceptions unwind through that call.
    #[doc(hidden)]
    #[must_use]
    pub fn debug(mut self, debug: bool) -> Self {
        self.options.debug = debug;
        self
    }

    /// The Python files whose methods a front end has to add to the registry.
    #[doc(hidden)]
    pub fn plugins(&self) -> Vec<PathBuf> {
        self.config.plugins.iter().map(|path| resolve_path(path, self.origin.base())).collect()
    }
}

//! An experiment that has been checked against a registry. No data has been read yet.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::directory::Directory;
use super::keys::{Keys, distinct_seeds};
use super::problem::{Checked, Problem};
use super::{
    Budget, Experiment, NamedDataset, NamedMethod, RunOptions, datasets, display, methods,
};
use crate::eval::Protocol;
use crate::metric::ACCURACY;
use crate::store::{ExperimentFile, Published, ReportEntry, Results, TableEntry};
use crate::stream::resolve_path;
use crate::words::{is_identifier, quote};
use crate::{Error, Registry, metric};

const MAX_RUNS: usize = 1_000_000;
pub(crate) const NO_INTERPRETER: &str = "`plugins` are Python files, which this program cannot \
    load; install the Python package, and use its `smile` command or `smile_bench.run`";

pub(crate) struct Design<'a> {
    pub experiment: &'a Experiment,
    pub name: String,
    pub seeds: Vec<u64>,
    pub budget: Budget,
    pub datasets: Vec<NamedDataset>,
    pub methods: Vec<NamedMethod>,
    pub published: Vec<Published>,
    pub tables: Vec<TableEntry>,
    pub report: ReportEntry,
    pub keeps_predictions: bool,
    /// The datasets that have been taken out because they cannot be had.
    pub left_out: Vec<String>,
    /// The datasets, and the methods or families, that alone are computed. None means all.
    only: [Vec<String>; 2],
}

impl<'a> Design<'a> {
    pub(crate) fn new(experiment: &'a Experiment, registry: &Registry) -> Result<Self, Error> {
        check_metrics(registry)?;
        Self::checked(experiment, registry)
            .map_err(|problem| Error::input(problem.shown(&experiment.path, &experiment.text)))
    }

    fn checked(experiment: &'a Experiment, registry: &Registry) -> Checked<Self> {
        let Experiment { keys, path, text, refusal, options, .. } = experiment;
        refusal.iter().try_for_each(|refusal| Err(Problem::at(refusal, None)))?;
        if !experiment.plugins().is_empty() && !registry.has_host() {
            return Err(Problem::at(NO_INTERPRETER, None));
        }
        let stem = || Ok(experiment.stem().to_string_lossy().into_owned());
        let name = keys.name.as_ref().map_or_else(stem, |name| name.as_name("name"))?;
        let seeds = distinct_seeds(&keys.seeds)?.unwrap_or(vec![1]);
        let absent = |key: &str, needs: &str| {
            let message = format!("`{key}` is missing; add a [[{key}]] section with a `{needs}`");
            Problem::at(message, (path != "").then_some(0..0))
        };
        keys.datasets.first().ok_or_else(|| absent("datasets", "source"))?;
        let protocol =
            Protocol::default().with(keys.window, keys.delay, keys.labelled, keys.warm_up);
        let (base, cache) = (experiment.base(), options.cache());
        let datasets = datasets::resolve(&keys.datasets, text, base, &cache, protocol)?;
        let first_method = keys.methods.first().ok_or_else(|| absent("methods", "spec"))?;
        let methods = methods::resolve(&keys.methods, registry, options.allows_repeats)?;
        check_size(datasets.len(), &methods, seeds.len())
            .map_err(|message| first_method.problem(message))?;

        let metrics = metric::columns(&registry.own_metrics());
        let metric_names = Directory::new("metric", metrics.iter().map(|metric| &metric.name));
        let dataset_names = Directory::new("dataset", datasets.iter().map(|one| &one.name));
        let method_names = Directory::of_methods(&methods);
        let with_families = Directory::of_methods_and_families(&methods);
        let design = Self {
            published: display::published(&keys.published, &dataset_names, &method_names)?,
            tables: display::tables(&keys.tables, &dataset_names, &with_families)?,
            report: display::report(keys, &metric_names, &method_names)?,
            only: only(options, [&dataset_names, &with_families])?,
            budget: budget(keys, options.budget),
            keeps_predictions: keys.predictions == Some(true),
            left_out: Vec::new(),
            experiment,
            name,
            seeds,
            datasets,
            methods,
        };
        design.check_tuning(registry).map(|()| design)
    }

    pub(crate) fn leading_metric(&self) -> &str {
        self.report.metrics.first().map_or(ACCURACY, String::as_str)
    }

    pub(crate) fn seeds_of<'b>(&'b self, method: &'b NamedMethod) -> &'b [u64] {
        method.entry.seeds.as_ref().unwrap_or(&self.seeds)
    }

    /// Whether this run is to compute the method on the dataset.
    pub(crate) fn selects(&self, dataset: &NamedDataset, method: &NamedMethod) -> bool {
        let ([datasets, methods], entry) = (&self.only, &method.entry);
        let is_it = |name: &String| *name == entry.name || Some(name) == entry.family.as_ref();
        (datasets.is_empty() || datasets.contains(&dataset.name))
            && (methods.is_empty() || methods.iter().any(is_it))
    }

    fn check_tuning(&self, registry: &Registry) -> Checked<()> {
        let mut sections = self.experiment.keys.methods.iter();
        let Some(tune) = sections
            .find_map(|keys| keys.value.tune.as_ref().filter(|tune| !tune.value.0.is_empty()))
        else {
            return Ok(());
        };
        let metric = self.leading_metric();
        if registry.metric(metric).is_none() {
            return Err(tune.problem(format!(
                "`tune` chooses by the first of `metrics`, and cannot choose by `{metric}`; put a \
                 score of the predictions first"
            )));
        }
        match self.datasets.iter().find(|one| one.protocol.warm_up <= one.protocol.delay + 1) {
            Some(NamedDataset { name, .. }) => Err(tune.problem(format!(
                "`tune` chooses on the warm-up rows, and on {name} no label arrives during those; \
                 set `warm_up`, to well above any `delay`"
            ))),
            None => Ok(()),
        }
    }
}

/// The names that are a dataset's, and those that are a method's.
fn only(options: &RunOptions, known: [&Directory<'_>; 2]) -> Checked<[Vec<String>; 2]> {
    let either = known[0].and("method or dataset", known[1]);
    let refuse =
        |message| Problem::at(format!("{}: {message}", options.wording.setting("only")), None);
    options.only.iter().try_for_each(|name| either.find(name).map(drop).map_err(refuse))?;
    Ok(known.map(|known| {
        options.only.iter().filter_map(|name| known.find(name).ok()).map(str::to_owned).collect()
    }))
}

impl Experiment {
    /// The folder that the paths start from.
    pub(crate) fn base(&self) -> &Path {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.unwrap_or(Path::new("."))
    }

    /// The files whose methods a front end has to add to the registry.
    #[doc(hidden)]
    pub fn plugins(&self) -> Vec<PathBuf> {
        self.keys.plugins.iter().flatten().map(|path| resolve_path(path, self.base())).collect()
    }

    pub(crate) fn stem(&self) -> &Path {
        Path::new(self.path.file_stem().unwrap_or_default())
    }

    pub(crate) fn file(&self) -> Option<&ExperimentFile> {
        self.file.as_ref()
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// `message`, and under it the line of the file that holds `span`.
    pub(crate) fn point_at(&self, message: impl ToString, span: Option<Range<usize>>) -> String {
        Problem::at(message, span).shown(&self.path, &self.text)
    }
}

pub(super) fn budget(keys: &Keys, given: Budget) -> Budget {
    Budget {
        time_limit: given.time_limit.or(keys.time_limit),
        model_limit: given.model_limit.or(keys.model_limit),
        memory: given.memory.or(keys.memory),
        checkpoint_every: given.checkpoint_every.or(keys.checkpoint_every),
    }
}

fn check_size(datasets: usize, methods: &[NamedMethod], seeds: usize) -> Result<(), String> {
    let counts = methods.iter().map(|method| method.entry.seeds.as_ref().map_or(seeds, Vec::len));
    if datasets.saturating_mul(counts.clone().sum()) <= MAX_RUNS {
        return Ok(());
    }
    let (methods, seeds) = (methods.len(), counts.max().unwrap_or(0));
    Err(format!(
        "a grid may have {MAX_RUNS} runs, and this one has {datasets} datasets × {methods} methods \
         × {seeds} seeds; split the experiment"
    ))
}

/// A metric's name becomes a column's, and a part of files' names.
fn check_metrics(registry: &Registry) -> Result<(), Error> {
    let mut costs = metric::columns(&[]);
    costs.retain(|metric| metric.is_cost());
    let fixed = Results { metrics: costs, ..Results::default() }.runs_table();
    for name in registry.own_metrics().iter().map(|metric| &*metric.name) {
        if !is_identifier(name) {
            let name = quote(name);
            return Err(Error::input(format!(
                "{name} is no name for a metric; use a to z, digits and _"
            )));
        } else if fixed.has_column(name) {
            return Err(Error::input(format!(
                "the results have another column named `{name}`; rename that metric"
            )));
        }
    }
    Ok(())
}

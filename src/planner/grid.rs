//! The one check of a config, against a registry. No data is read yet.

use std::time::UNIX_EPOCH;

use smile_learn::internal::Footprint;

use super::code::Code;
use super::directory::Directory;
use super::methods::Member;
use super::streams::Streams;
use super::{NamedDataset, datasets, methods, report};
use crate::config::{Checked, KeyPath, Origin, Problem};
use crate::plan::{FORMAT_VERSION, FileStamp, Plan, PlannedMethod, VERSION};
use crate::words::{is_identifier, quote};
use crate::{Error, Experiment, Registry, Results, metric};

const MAX_RUNS: usize = 1_000_000;
pub(crate) const NO_INTERPRETER: &str = "`plugins` are Python files, which this program cannot \
    load; install the Python package, and use its `smile` command or `smile_bench.run`";

/// A plan, with what it takes to run it that is not plain data.
pub(crate) struct Grid<'a> {
    pub experiment: &'a Experiment,
    pub registry: &'a Registry,
    /// Its datasets and runs are empty until [`plan_jobs`](Self::plan_jobs) has read the data.
    pub plan: Plan,
    /// The datasets and the methods' code, in the plan's order.
    pub datasets: Vec<NamedDataset<'a>>,
    pub methods: Vec<Code>,
    pub streams: Streams,
    /// The estimated cost of one job, by dataset and then by method.
    pub(super) footprints: Vec<Vec<Footprint>>,
    /// The names in the option `only` that are datasets', and those that are methods' or families'.
    only: [Vec<String>; 2],
}

impl Experiment {
    /// A problem with the config as an error, which points to the user's own words.
    pub(crate) fn refuse(&self, problem: Problem) -> Error {
        Error::input(self.origin.show(problem))
    }

    /// A message that quotes only keys, with flags in their place if the user gave flags.
    pub(super) fn worded(&self, message: &str) -> String {
        if !matches!(self.origin, Origin::OneDataset) {
            return message.to_owned();
        }
        let part = |(at, part): (usize, &str)| match at % 2 {
            1 => self.options.wording.setting(part),
            _ => part.to_owned(),
        };
        message.split('`').enumerate().map(part).collect()
    }
}

impl<'a> Grid<'a> {
    pub(crate) fn check(experiment: &'a Experiment, registry: &'a Registry) -> Result<Self, Error> {
        check_own_metrics(registry)?;
        if !experiment.config.plugins.is_empty() && registry.python_runtime().is_none() {
            return Err(Error::input(NO_INTERPRETER));
        }
        // A setter's value is in no file, so its message is always that of code.
        let checked = KeyPath::default().check_setters(&experiment.rejected);
        checked.map_err(|problem| Error::input(Origin::Code.show(problem)))?;
        let resolved = resolve(experiment, registry);
        let (mut plan, datasets, members) = resolved.map_err(|it| experiment.refuse(it))?;
        let only = only(experiment, &plan, &datasets)?;

        let metric = registry.metric(plan.leading_metric()).map(|metric| &metric.info);
        let mut methods = Vec::new();
        for (planned, Member { candidates, .. }) in plan.methods.iter_mut().zip(members) {
            let metric = metric.filter(|_| !planned.tuned.is_empty());
            let code = Code::new(candidates, metric.map(|it| it.key()), experiment, registry);
            let code = code.map_err(|cause| Error::input(format!("{}: {cause}", planned.name)))?;
            planned.tuned_by = metric.map(|metric| metric.name.clone());
            planned.identity = Some(code.identity());
            methods.push(code);
        }
        let streams = Streams::new(experiment.options.cache());
        Ok(Self {
            experiment,
            registry,
            plan,
            datasets,
            methods,
            streams,
            footprints: Vec::new(),
            only,
        })
    }

    /// Whether the option `only` lets this run compute the method on the dataset.
    pub(crate) fn selects(&self, dataset: &str, method: &PlannedMethod) -> bool {
        let [datasets, methods] = &self.only;
        (datasets.is_empty() || datasets.iter().any(|name| name == dataset))
            && (methods.is_empty() || methods.iter().any(|name| method.answers_to(name)))
    }
}

fn resolve<'a>(
    experiment: &'a Experiment,
    registry: &Registry,
) -> Checked<(Plan, Vec<NamedDataset<'a>>, Vec<Member>)> {
    let Experiment { config, origin, .. } = experiment;
    let name = match &config.name {
        Some(name) => KeyPath::of("name").name(name)?,
        None => origin.stem().to_string_lossy().into_owned(),
    };
    let seeds = methods::seeds(&config.seeds, &KeyPath::of("seeds"))?.unwrap_or(vec![1]);
    let missing = |key: &str, needs: &str| match origin {
        Origin::File(_) => {
            KeyPath::default().missing(key, &format!("a [[{key}]] section with a `{needs}`"))
        }
        _ => KeyPath::default().missing(key, "one or more"),
    };
    config.datasets.first().ok_or_else(|| missing("datasets", "source"))?;
    let families = datasets::families(experiment)?;
    config.methods.first().ok_or_else(|| missing("methods", "spec"))?;
    let members = methods::resolve(experiment, registry)?;
    let mut plan = Plan {
        format_version: FORMAT_VERSION,
        version: VERSION.to_owned(),
        name,
        file: file_stamp(origin),
        seeds,
        methods: members.iter().map(|member| member.planned.clone()).collect(),
        metrics: registry.own_metrics(),
        predictions: config.predictions,
        keep_models: config.keep_models,
        ..Plan::default()
    };
    check_size(&plan, datasets::count(&families))?;
    let datasets = datasets::resolve(&families)?;
    plan.report = report::check(&config.report, &plan, &datasets)?;
    if let Some(tuned) = config.methods.iter().position(|method| !method.tune.is_empty()) {
        let at = KeyPath::of("methods").item(tuned).key("tune");
        check_tuning(&plan, &datasets, registry).map_err(|message| at.problem(message))?;
    }
    Ok((plan, datasets, members))
}

fn file_stamp(origin: &Origin) -> Option<FileStamp> {
    let Origin::File(file) = origin else { return None };
    let modified = file.modified?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64();
    let canonical = file.path.canonicalize().ok()?;
    Some(FileStamp::new(
        &file.path.to_string_lossy(),
        &canonical.to_string_lossy(),
        &file.text,
        modified,
    ))
}

fn check_size(plan: &Plan, datasets: usize) -> Checked<()> {
    let counts = plan.methods.iter().map(|method| plan.seeds_of(method).len());
    if datasets.saturating_mul(counts.clone().sum()) <= MAX_RUNS {
        return Ok(());
    }
    let (methods, seeds) = (plan.methods.len(), counts.max().unwrap_or(0));
    Err(KeyPath::of("methods").item(0).problem(format!(
        "a grid may have {MAX_RUNS} runs, and this one has {datasets} datasets × {methods} methods \
         × {seeds} seeds; split the experiment"
    )))
}

fn check_tuning(
    plan: &Plan,
    datasets: &[NamedDataset<'_>],
    registry: &Registry,
) -> Result<(), String> {
    let metric = plan.leading_metric();
    if registry.metric(metric).is_none() {
        return Err(format!(
            "`tune` chooses by the first of `metrics`, and cannot choose by `{metric}`; put a \
             score of the predictions first"
        ));
    }
    for NamedDataset { name, protocol, .. } in datasets {
        // The first label has to arrive, and then a chunk of rows has to be predicted with it.
        let needed = protocol.chunk_end(protocol.delay + 1).saturating_add(protocol.chunk);
        if protocol.warm_up < needed {
            let problem = match protocol.chunk {
                1 => {
                    "no label arrives during those; set `warm_up`, to well above any `delay`".into()
                }
                _ => format!(
                    "no whole chunk of those follows the first labels; set `warm_up`, to well \
                     above {needed}"
                ),
            };
            return Err(format!("`tune` chooses on the warm-up rows, and on {name} {problem}"));
        }
    }
    Ok(())
}

/// Sorts the names in the option `only` into datasets' and methods'.
fn only(
    experiment: &Experiment,
    plan: &Plan,
    datasets: &[NamedDataset<'_>],
) -> Result<[Vec<String>; 2], Error> {
    let options = &experiment.options;
    let methods = Vec::from_iter(report::method_and_family_names(plan));
    let known = report::dataset_and_family_names(datasets).chain(methods.iter().copied());
    let either = Directory::new("method or dataset", known);
    for name in &options.only {
        let setting = options.wording.setting("only");
        either.check(name).map_err(|message| Error::input(format!("{setting}: {message}")))?;
    }
    let methods = options.only.iter().filter(|name| methods.contains(name));
    Ok([report::members(&options.only, datasets), methods.cloned().collect()])
}

/// A metric's name becomes a column's name, and a part of files' names.
fn check_own_metrics(registry: &Registry) -> Result<(), Error> {
    let mut costs = metric::columns(&[]);
    costs.retain(|metric| metric.is_cost());
    let fixed = Results { metrics: costs, ..Results::default() }.runs_table();
    for name in registry.own_metrics().iter().map(|metric| &*metric.name) {
        if !is_identifier(&name.to_ascii_lowercase()) {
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

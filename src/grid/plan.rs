//! An experiment with its data read: the jobs that it takes, and the manifest that names them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::units::show_bytes;
use super::{Experiment, GridError, NamedDataset, NamedMethod, budget};
use crate::eval::external::Program;
use crate::learner::{BEHAVIOUR_VERSION, EXTERNAL};
use crate::store::{
    DatasetEntry, FORMAT_VERSION, JobOutcome, JobRecord, Manifest, Recipe, RunEntry, VERSION,
};
use crate::stream::{Dataset, Library};
use crate::{Registry, checksum, parallel};

pub(crate) struct Plan {
    pub manifest: Manifest,
    /// The most expensive first. Runs that must give the same result share one.
    pub jobs: Vec<Job>,
    pub warnings: Vec<String>,
}

/// One result to compute.
pub(crate) struct Job {
    pub id: String,
    pub recipe: Recipe,
    pub dataset_name: String,
    /// Freed with the last job that needs it.
    pub dataset: Arc<Dataset>,
    pub method: Arc<NamedMethod>,
    pub seed: u64,
    /// Estimates: of the whole job's CPU time, and of the model at its start.
    pub nanoseconds: f64,
    pub bytes: f64,
}

impl Plan {
    /// Reads the datasets, in parallel on the current rayon pool.
    pub(crate) fn new(
        experiment: &Experiment,
        registry: &Registry,
        library: &Library,
    ) -> Result<Self, GridError> {
        let methods: Vec<_> = experiment.methods.iter().cloned().map(Arc::new).collect();
        let programs = methods.iter().map(|method| program_digest(method, experiment));
        let programs: Vec<Option<String>> = programs.collect::<Result<_, _>>()?;
        let datasets = load(&experiment.datasets, library)?;
        let mut plan = Self {
            manifest: manifest(experiment, &datasets),
            jobs: Vec::new(),
            warnings: warnings(experiment, &datasets, registry),
        };
        let mut planned = BTreeSet::new();
        for (row, (named, dataset)) in experiment.datasets.iter().zip(&datasets).enumerate() {
            for (column, (method, program)) in methods.iter().zip(&programs).enumerate() {
                for &seed in &experiment.seeds {
                    let job = Job::new(named, dataset, method, program.as_deref(), seed, registry);
                    let job_id = Recipe { seed: Some(seed), ..job.recipe.clone() }.id();
                    let stored_as = job.id.clone();
                    let run = RunEntry { dataset: row, method: column, seed, job_id, stored_as };
                    plan.manifest.runs.push(run);
                    plan.jobs.extend(planned.insert(job.id.clone()).then_some(job));
                }
            }
        }
        plan.jobs.sort_by(|a, b| b.nanoseconds.total_cmp(&a.nanoseconds));
        Ok(plan)
    }
}

impl Job {
    fn new(
        named: &NamedDataset,
        dataset: &Arc<Dataset>,
        method: &Arc<NamedMethod>,
        program: Option<&str>,
        seed: u64,
        registry: &Registry,
    ) -> Self {
        let with_names = |files| {
            checksum::of_bytes(
                serde_json::json!([files, dataset.feature_names().collect::<Vec<_>>()]).to_string(),
            )
        };
        let recipe = Recipe {
            behaviour: BEHAVIOUR_VERSION,
            revisions: registry.revisions(&method.spec),
            stream: dataset.fingerprint().to_owned(),
            spec: method.entry.spec.clone(),
            program: program.map(with_names),
            protocol: named.protocol,
            seed: named.depends_on_seed(method, registry).then_some(seed),
        };
        let footprint = registry.footprint(&method.spec, dataset.schema());
        Self {
            id: recipe.id(),
            recipe,
            dataset_name: named.name.clone(),
            dataset: Arc::clone(dataset),
            method: Arc::clone(method),
            seed,
            nanoseconds: footprint.nanoseconds * dataset.rows() as f64,
            bytes: footprint.bytes,
        }
    }

    /// Refuses a model that this machine could not even build.
    pub(crate) fn check_memory(jobs: &[Self]) -> Result<(), GridError> {
        let usable = budget::usable_memory();
        jobs.iter().find(|job| job.bytes > usable).map_or(Ok(()), |job| {
            Err(GridError::ModelTooLarge {
                method: job.method.entry.name.clone(),
                dataset: job.dataset_name.clone(),
                needed: show_bytes(job.bytes),
                usable: show_bytes(usable),
            })
        })
    }

    pub(super) fn record(&self, outcome: JobOutcome) -> JobRecord {
        JobRecord {
            id: self.id.clone(),
            dataset: self.dataset_name.clone(),
            data_sha256: self.dataset.sha256().to_owned(),
            recipe: self.recipe.clone(),
            version: VERSION.to_owned(),
            outcome,
        }
    }
}

impl std::fmt::Display for Job {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} on {}", self.method.entry.name, self.dataset_name)?;
        self.recipe.seed.map_or(Ok(()), |seed| write!(out, ", seed {seed}"))
    }
}

impl NamedDataset {
    pub(crate) fn depends_on_seed(&self, method: &NamedMethod, registry: &Registry) -> bool {
        self.protocol.is_random() || registry.is_random(&method.spec)
    }
}

/// The hash of the files behind an `external` method. A learner has none.
fn program_digest(
    method: &NamedMethod,
    experiment: &Experiment,
) -> Result<Option<String>, GridError> {
    if method.spec.name() != EXTERNAL {
        return Ok(None);
    }
    let name = method.entry.name.clone();
    if let Some(dataset) = experiment.datasets.iter().find(|named| !named.protocol.is_immediate()) {
        return Err(GridError::ProgramNeedsLabels { method: name, dataset: dataset.name.clone() });
    }
    let digest = Program::new(&method.spec, experiment.base()).digest();
    digest.map(Some).map_err(|cause| GridError::Program { method: name, cause })
}

/// Datasets that differ only in how they are evaluated are read once.
fn load(datasets: &[NamedDataset], library: &Library) -> Result<Vec<Arc<Dataset>>, GridError> {
    let mut distinct = Vec::new();
    let mut position = |options| {
        distinct.iter().position(|known| *known == options).unwrap_or_else(|| {
            distinct.push(options);
            distinct.len() - 1
        })
    };
    let positions: Vec<usize> = datasets.iter().map(|named| position(&named.options)).collect();
    let loaded = parallel::map(distinct, |options| {
        // Hashing takes a while too, and the dataset remembers the result.
        Dataset::load(options, library).inspect(|dataset| _ = dataset.fingerprint()).map(Arc::new)
    });
    let mut errors: Vec<_> =
        loaded.iter().filter_map(|one| Some(one.as_ref().err()?.to_string())).collect();
    errors.dedup();
    if !errors.is_empty() {
        return Err(GridError::Data(errors));
    }
    let loaded: Vec<Arc<Dataset>> = loaded.into_iter().flatten().collect();
    Ok(positions.into_iter().map(|at| Arc::clone(&loaded[at])).collect())
}

/// The manifest, still without its runs.
fn manifest(experiment: &Experiment, datasets: &[Arc<Dataset>]) -> Manifest {
    let entry = |(named, dataset): (&NamedDataset, &Arc<Dataset>)| DatasetEntry {
        name: named.name.clone(),
        sha256: dataset.sha256().to_owned(),
        rows: dataset.rows() as u64,
        classes: dataset.schema().classes(),
        change_points: dataset.change_points().iter().map(|&row| row as u64).collect(),
        protocol: named.protocol,
        facts: serde_json::to_value(dataset.facts()).expect("facts are plain data"),
    };
    let mut published = experiment.published.clone();
    published.retain(|figure| experiment.datasets.iter().any(|named| named.name == figure.dataset));
    Manifest {
        format_version: FORMAT_VERSION,
        version: VERSION.to_owned(),
        name: experiment.name.clone(),
        experiment: experiment.text.clone(),
        seeds: experiment.seeds.clone(),
        datasets: experiment.datasets.iter().zip(datasets).map(entry).collect(),
        methods: experiment.methods.iter().map(|method| method.entry.clone()).collect(),
        tables: experiment.tables.clone(),
        published,
        runs: Vec::new(),
    }
}

fn warnings(
    experiment: &Experiment,
    datasets: &[Arc<Dataset>],
    registry: &Registry,
) -> Vec<String> {
    let sensitive = experiment.methods.iter().find(|method| registry.needs_scaling(&method.spec));
    let mut warnings = Vec::new();
    for (NamedDataset { name, protocol, .. }, dataset) in experiment.datasets.iter().zip(datasets) {
        warnings.extend(dataset.warnings().iter().map(|warning| format!("{name}: {warning}")));
        if let Some(method) = sensitive.filter(|_| dataset.is_unscaled()) {
            warnings.push(format!(
                "{name}: the features are unscaled, and a linear learner, as in {}, can score far \
                 too low on them; set the scale to minmax or standard (--scale, or a dataset's \
                 `scale`)",
                method.entry.name
            ));
        }
        if protocol.delay >= dataset.rows() as u64 {
            warnings
                .push(format!("{name}: the delay is as long as the stream, so no label arrives"));
        }
    }
    warnings
}

//! An experiment with its data checked: the jobs that it takes, and the manifest that names them.

use std::collections::HashSet;

use rayon::ThreadPool;
use serde_json::json;
use smile_learn::internal::{Footprint, Identity};

use super::code::Code;
use super::dataset::PlannedDataset;
use super::streams::Streams;
use super::{memory, shard};
use crate::eval::Inputs;
use crate::experiment::{Design, NamedDataset, NamedMethod};
use crate::store::{
    BEHAVIOUR_VERSION, FORMAT_VERSION, JobId, JobOutcome, JobRecord, Manifest, MethodEntry, Recipe,
    RunEntry, Suspicion, VERSION,
};
use crate::stream::DataCache;
use crate::{Error, Job, Observer, Registry, checksum};

pub(crate) struct Plan<'a> {
    pub design: Design<'a>,
    pub registry: &'a Registry,
    pub manifest: Manifest,
    /// The most expensive first. Runs that must give the same result share one.
    pub jobs: Vec<PlannedJob>,
    pub(super) streams: Streams,
    /// For each of the design's datasets, and for each of its methods.
    pub(super) datasets: Vec<PlannedDataset>,
    codes: Vec<Code>,
}

/// One result to compute. A grid may have a million, so it only points into its plan.
#[derive(Clone, Copy)]
pub(crate) struct PlannedJob {
    pub id: JobId,
    /// A position in the design and in the manifest, as `method` is.
    pub dataset: usize,
    pub(super) method: usize,
    pub(super) seed: u64,
    /// Estimates: of the whole job's CPU time, and of the model at its start.
    pub nanoseconds: f64,
    pub(super) bytes: f64,
    /// It starts only when the jobs of earlier waves have ended.
    pub(super) wave: u32,
    /// If it was running when a run was killed.
    pub(super) suspicion: Option<Suspicion>,
}

impl<'a> Plan<'a> {
    /// Reads and checks the datasets, which must be on this machine.
    pub(crate) fn new(
        design: Design<'a>,
        registry: &'a Registry,
        cache: DataCache,
        pool: &ThreadPool,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let codes = design.methods.iter().map(|method| Code::new(method, &design, registry));
        let codes = codes.collect::<Result<_, _>>()?;
        let (streams, datasets) = PlannedDataset::check_all(&design, cache, pool, observer)?;
        let entries = datasets.iter().zip(&design.datasets);
        let manifest = Manifest {
            datasets: entries.map(|(planned, named)| planned.entry(named, &streams)).collect(),
            ..manifest(&design, registry)
        };
        let jobs = Vec::new();
        let mut plan = Self { design, registry, manifest, jobs, streams, datasets, codes };
        plan.check_schemas()?;
        plan.add_jobs();
        Ok(plan)
    }

    fn check_schemas(&self) -> Result<(), Error> {
        for (named, planned) in self.design.datasets.iter().zip(&self.datasets) {
            let schema = &self.streams[planned.first_stream()].schema;
            let check = |spec| self.registry.runner(spec).check_schema(spec, schema, &named.name);
            for method in &self.design.methods {
                let refuse = |reason| Error::input(format!("{} {reason}", method.entry.name));
                method.specs().try_for_each(check).map_err(refuse)?;
            }
        }
        Ok(())
    }

    fn add_jobs(&mut self) {
        let mut planned = HashSet::new();
        for dataset in 0..self.design.datasets.len() {
            for (method, named) in self.design.methods.iter().enumerate() {
                let Footprint { nanoseconds, bytes } = self.footprint(dataset, method);
                let shared = self.recipe(dataset, method, None);
                let for_all_seeds = (!self.depends_on_seed(dataset, method)).then(|| shared.id());
                let mut recipe = shared;
                for &seed in self.design.seeds_of(named) {
                    if self.design.datasets[dataset].is_varied {
                        recipe = self.recipe(dataset, method, Some(seed));
                    }
                    recipe.seed = Some(seed);
                    let job_id = recipe.id();
                    let id = for_all_seeds.unwrap_or(job_id);
                    let run = RunEntry { dataset, method, seed, job_id, stored_as: id };
                    self.manifest.runs.push(run);
                    let job = PlannedJob {
                        id,
                        dataset,
                        method,
                        seed,
                        nanoseconds,
                        bytes,
                        wave: 0,
                        suspicion: None,
                    };
                    self.jobs.extend(planned.insert(id).then_some(job));
                }
            }
        }
        self.jobs.sort_by(|a, b| b.nanoseconds.total_cmp(&a.nanoseconds));
    }

    /// Of a whole job. Any setting of a tuned method may be the one that goes on.
    fn footprint(&self, dataset: usize, method: usize) -> Footprint {
        let (stream, named) =
            (&self.streams[self.datasets[dataset].first_stream()], &self.design.methods[method]);
        let of_row = |spec| self.registry.methods.footprint(spec, &stream.schema);
        let largest =
            |part: fn(Footprint) -> f64| named.specs().map(of_row).map(part).fold(0.0, f64::max);
        let trials: f64 = named.candidates.iter().map(|(_, spec)| of_row(spec).nanoseconds).sum();
        let tuning = trials * self.design.datasets[dataset].protocol.warm_up as f64;
        Footprint {
            nanoseconds: largest(|row| row.nanoseconds) * stream.metadata.rows as f64 + tuning,
            bytes: largest(|row| row.bytes),
        }
    }

    /// Keeps the jobs that fall to this process, which never depend on what is already done, and
    /// refuses a model that this machine could not even build.
    pub(crate) fn keep_own_share(&mut self) -> Result<(), Error> {
        let Design { datasets, methods, experiment, .. } = &self.design;
        if !experiment.options.only.is_empty() {
            let selects =
                |run: &&RunEntry| self.design.selects(&datasets[run.dataset], &methods[run.method]);
            let selected: HashSet<JobId> =
                self.manifest.runs.iter().filter(selects).map(|run| run.stored_as).collect();
            self.jobs.retain(|job| selected.contains(&job.id));
        }
        if let Some((index, count)) = experiment.options.shard {
            shard::keep(&mut self.jobs, index, count, |job| job.nanoseconds);
        }
        let usable = memory::usable_memory();
        let Some(job) = self.jobs.iter().find(|job| job.bytes > usable) else { return Ok(()) };
        let Job { method, dataset, .. } = self.describe(0, job);
        let reason = memory::too_large(job.bytes, usable, &format!(" on {dataset}"));
        Err(Error::input(format!("{method} {reason}")))
    }

    /// Puts jobs in the order in which they start: a group of streams at a time, so that few are
    /// held at once, and within that as they were.
    pub(crate) fn order(&self, jobs: &mut [PlannedJob]) {
        let groups = self.streams.groups(jobs.iter().map(|job| self.stream_position(job)));
        jobs.sort_by_key(|job| groups[self.stream_position(job)]);
    }

    pub(crate) fn describe(&self, index: usize, job: &PlannedJob) -> Job<'_> {
        Job {
            index,
            dataset: &self.design.datasets[job.dataset].name,
            method: &self.design.methods[job.method].entry.name,
            seed: self.depends_on_seed(job.dataset, job.method).then_some(job.seed),
            rows: self.streams[self.stream_position(job)].metadata.rows,
            cost: job.nanoseconds,
        }
    }

    pub(super) fn record(&self, job: &PlannedJob, outcome: JobOutcome) -> JobRecord {
        let Job { dataset, seed, .. } = self.describe(0, job);
        JobRecord {
            id: job.id,
            dataset: dataset.to_owned(),
            data_sha256: self.streams[self.stream_position(job)].metadata.sha256.clone(),
            recipe: self.recipe(job.dataset, job.method, seed),
            version: VERSION.to_owned(),
            outcome,
        }
    }

    pub(super) fn inputs(&self, job: &PlannedJob) -> &Inputs {
        &self.codes[job.method].inputs
    }

    pub(super) fn stream_position(&self, job: &PlannedJob) -> usize {
        self.datasets[job.dataset].stream(job.seed)
    }

    fn depends_on_seed(&self, dataset: usize, method: usize) -> bool {
        self.codes[method].is_random || self.design.datasets[dataset].depends_on_seed()
    }

    fn recipe(&self, dataset: usize, method: usize, seed: Option<u64>) -> Recipe {
        let (planned, code) = (&self.datasets[dataset], &self.codes[method]);
        let stream =
            &self.streams[seed.map_or(planned.first_stream(), |seed| planned.stream(seed))];
        let NamedDataset { protocol, changes, .. } = &self.design.datasets[dataset];
        let with_names = |files| {
            let columns = || stream.metadata.columns.iter();
            let mut told = vec![json!(files), columns().map(|one| json!(one.name)).collect()];
            if code.is_told_labels {
                told.push(json!(stream.metadata.classes));
                told.extend(columns().map(|one| json!(one.categories)));
            }
            checksum::of_bytes(json!(told).to_string())
        };
        // The first of a tuned method's settings may have no code outside, where another has.
        let digest = code.digest.as_ref().or(code.tuning.as_ref().filter(|_| code.is_told_labels));
        let Identity { spec, revisions, marks } = code.identity.clone();
        Recipe {
            behaviour: BEHAVIOUR_VERSION,
            revisions,
            stream: stream.fingerprint.clone(),
            spec,
            program: digest.map(with_names),
            protocol: *protocol,
            seed,
            marks,
            changes: changes.as_ref().map(|_| planned.changes.clone()),
            tuning: code.tuning.clone(),
        }
    }
}

/// The manifest, still without its datasets and runs.
fn manifest(design: &Design<'_>, registry: &Registry) -> Manifest {
    let method = |method: &NamedMethod| {
        let tuned_by = (!method.candidates.is_empty()).then(|| design.leading_metric().to_owned());
        MethodEntry { tuned_by, ..method.entry.clone() }
    };
    let mut published = design.published.clone();
    published.retain(|figure| design.datasets.iter().any(|named| named.name == figure.dataset));
    Manifest {
        format_version: FORMAT_VERSION,
        version: VERSION.to_owned(),
        name: design.name.clone(),
        experiment: design.experiment.text().to_owned(),
        file: design.experiment.file().cloned(),
        seeds: design.seeds.clone(),
        methods: design.methods.iter().map(method).collect(),
        tables: design.tables.clone(),
        published,
        metrics: registry.own_metrics(),
        report: design.report.clone(),
        predictions: design.keeps_predictions,
        left_out: design.left_out.clone(),
        ..Manifest::default()
    }
}

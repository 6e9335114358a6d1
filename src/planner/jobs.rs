//! The second half of planning: the data is read and checked, and every job gets its id.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::ThreadPool;
use smile_learn::internal::Footprint;

use super::streams::Stream;
use super::{Grid, NamedDataset};
use crate::eval::Runner;
use crate::eval::worker::PythonMetric;
use crate::observer::JobInfo;
use crate::outcome::Change;
use crate::plan::{Job, JobId, JobKey, PlannedDataset, PlannedFeature, VariedStream, portable};
use crate::stream::{Metadata, Source};
use crate::{Error, Observer, Spec};

/// The time that the metrics take for each row and class.
const SCORING_NANOSECONDS: f64 = 20.0;

impl Grid<'_> {
    /// Reads the datasets, which must be on this machine, and completes the plan.
    pub(crate) fn plan_jobs(
        &mut self,
        pool: &ThreadPool,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.check_runners(|runner, _, at| {
            runner.check(self.datasets[at].protocol, &self.datasets[at].name)
        })?;
        let seeds = self.plan.methods.iter().flat_map(|method| self.plan.seeds_of(method));
        let seeds = BTreeSet::from_iter(seeds.copied());
        self.streams.read(&self.datasets, &seeds, self.experiment, pool, observer)?;
        for (at, named) in self.datasets.iter().enumerate() {
            let planned = self.planned_dataset(at);
            self.plan
                .datasets
                .push(planned.map_err(|it| self.experiment.refuse(named.path.problem(it)))?);
        }
        self.check_runners(|runner, spec, at| {
            runner.check_schema(spec, &self.streams.first(at).schema, &self.datasets[at].name)
        })?;
        for (at, named) in self.datasets.iter().enumerate() {
            for PythonMetric { metric, code } in self.registry.python_metrics() {
                let checked = code.check_schema(&self.streams.first(at).schema, &named.name);
                let name = &metric.info.name;
                checked.map_err(|reason| Error::input(format!("the metric `{name}` {reason}")))?;
            }
        }
        let has_dataset = |name: &String| self.datasets.iter().any(|named| named.name == *name);
        self.plan.report.published.retain(|name, _| has_dataset(name));
        for dataset in 0..self.datasets.len() {
            let methods = 0..self.methods.len();
            self.footprints.push(methods.clone().map(|it| self.estimate(dataset, it)).collect());
            methods.for_each(|method| self.add_jobs(dataset, method));
        }
        Ok(())
    }

    /// Asks each method's runner about each of its specs on each dataset, by position.
    fn check_runners(
        &self,
        check: impl Fn(&dyn Runner, &Spec, usize) -> Result<(), String>,
    ) -> Result<(), Error> {
        for (method, code) in self.plan.methods.iter().zip(&self.methods) {
            for spec in code.specs() {
                let runner = self.registry.runner(spec);
                let checked = (0..self.datasets.len()).try_for_each(|at| check(runner, spec, at));
                checked.map_err(|reason| Error::input(format!("{} {reason}", method.name)))?;
            }
        }
        Ok(())
    }

    fn planned_dataset(&self, at: usize) -> Result<PlannedDataset, String> {
        let named = &self.datasets[at];
        if named.is_from_function() || named.request.options.inject.is_some() {
            self.streams.check_shapes(at, &named.name)?;
        }
        let metadata = &self.streams.first(at).metadata;
        let base = self.experiment.origin.base();
        let varied =
            self.streams.varied(at).map(|(seed, Stream { request, metadata, .. })| VariedStream {
                seed,
                source: published_source(&request.source, base),
                shuffle: metadata.shuffle,
                sha256: metadata.sha256.clone(),
            });
        let features = metadata.columns.iter().map(|column| PlannedFeature {
            name: column.name.clone(),
            categories: column.categories.len(),
        });
        let planned = PlannedDataset {
            name: named.name.clone(),
            source: match named.is_from_function() {
                true => named.name.clone(),
                false => published_source(&named.request.source, base),
            },
            is_from_function: named.is_from_function(),
            generator: match &named.request.source {
                Source::Generator(generator) if !named.is_from_function() => {
                    Some(generator.brief())
                }
                _ => None,
            },
            sha256: metadata.sha256.clone(),
            row_hashes: metadata.row_hashes.clone(),
            rows: metadata.rows as u64,
            unlabelled_rows: metadata.unlabelled_rows,
            target: metadata.target.clone(),
            classes: metadata.classes.clone(),
            features: features.collect(),
            left_out: metadata.left_out.iter().map(|column| column.name.clone()).collect(),
            scale: metadata.scale,
            limit: named.request.options.limit.map(|rows| rows.0),
            shuffle: named.request.options.shuffle.map(|seed| seed.0),
            time: metadata.time.clone(),
            inject: metadata.inject.clone(),
            varied: varied.collect(),
            protocol: named.protocol,
            listed: named.listed.clone(),
            changes: checked_changes(named, metadata)?,
            alarm_window: named.config.alarm_window.map(|rows| rows.0),
            warnings: Vec::new(),
        };
        Ok(planned.with_warnings(&metadata.warnings))
    }

    /// Estimates a whole job. Any candidate of a tuned method may be the one that is chosen.
    fn estimate(&self, dataset: usize, method: usize) -> Footprint {
        let Stream { schema, metadata, .. } = self.streams.first(dataset);
        let specs = self.methods[method].specs();
        let per_row = Vec::from_iter(specs.map(|it| self.registry.methods.footprint(it, schema)));
        let scoring = SCORING_NANOSECONDS * schema.classes() as f64;
        let times = per_row.iter().map(|row| row.nanoseconds + scoring);
        let mut nanoseconds = times.clone().fold(0.0, f64::max) * metadata.rows as f64;
        if self.plan.methods[method].tuned_by.is_some() {
            nanoseconds += times.sum::<f64>() * self.datasets[dataset].protocol.warm_up as f64;
        }
        Footprint { nanoseconds, bytes: per_row.iter().map(|row| row.bytes).fold(0.0, f64::max) }
    }

    /// Adds a job for each seed. A deterministic method's jobs share one result.
    fn add_jobs(&mut self, dataset: usize, method: usize) {
        let digests = &self.methods[method].digests;
        let mut key = self.key_with(digests, dataset, method, None);
        let is_random = self.methods[method].is_random || self.datasets[dataset].depends_on_seed();
        let shared = (!is_random).then(|| key.id());
        for seed in self.plan.seeds_of(&self.plan.methods[method]).to_vec() {
            if self.datasets[dataset].config.vary {
                key = self.key_with(digests, dataset, method, Some(seed));
            }
            key.seed = Some(seed);
            let job_id = key.id();
            let stored_as = shared.unwrap_or(job_id);
            self.plan.runs.push(Job { dataset, method, seed, job_id, stored_as });
        }
    }

    /// The key of which the job's `stored_as` is the hash.
    pub(crate) fn key(&self, job: &Job) -> JobKey {
        self.key_with(&self.methods[job.method].digests, job.dataset, job.method, job.own_seed())
    }

    /// The id under which an earlier results format stored the job, if that was another.
    pub(crate) fn former_id(&self, job: &Job) -> Option<JobId> {
        let digests = self.methods[job.method].former_digests.as_ref()?;
        Some(self.key_with(digests, job.dataset, job.method, job.own_seed()).id())
    }

    fn key_with(
        &self,
        digests: &[Option<String>],
        dataset: usize,
        method: usize,
        seed: Option<u64>,
    ) -> JobKey {
        let stream = &self.streams[self.streams.position(dataset, seed)];
        let planned = &self.plan.datasets[dataset];
        let key = self.methods[method].key(
            digests,
            planned.protocol,
            &stream.metadata,
            &stream.fingerprint,
        );
        let changes = self.datasets[dataset].changes.as_ref().map(|_| planned.changes.clone());
        JobKey { seed, changes, ..key }
    }

    /// The estimated CPU time of a whole job, and the size of its model at the start.
    pub(crate) fn footprint(&self, job: &Job) -> Footprint {
        self.footprints[job.dataset][job.method]
    }

    /// Whether the job runs any Python method or metric, and the run is to debug those.
    pub(crate) fn is_debugged(&self, job: &Job) -> bool {
        let Some(workers) = &self.registry.workers else { return false };
        let mut specs = self.methods[job.method].specs();
        self.experiment.options.debug
            && (!workers.metrics().is_empty() || specs.any(|spec| workers.runs(spec)))
    }

    /// The position of the job's rows among the streams.
    pub(crate) fn stream_of(&self, job: &Job) -> usize {
        self.streams.position(job.dataset, Some(job.seed))
    }

    /// What an observer is told of the job at `index` among those that run.
    pub(crate) fn describe(&self, index: usize, job: &Job) -> JobInfo<'_> {
        JobInfo {
            index,
            dataset: &self.plan.datasets[job.dataset].name,
            method: &self.plan.methods[job.method].name,
            seed: job.own_seed(),
            rows: self.streams[self.stream_of(job)].metadata.rows,
            cost: self.footprint(job).nanoseconds,
        }
    }
}

/// A source as the manifest holds it. A file's path starts from the experiment's folder.
fn published_source(source: &Source, base: &Path) -> String {
    match source {
        Source::File(path) => portable(&path.strip_prefix(base).unwrap_or(path).to_string_lossy()),
        other => other.to_string(),
    }
}

/// The known changes, once the stream has proved long enough for what the experiment says of it.
fn checked_changes(named: &NamedDataset<'_>, metadata: &Metadata) -> Result<Vec<Change>, String> {
    let (name, rows, warm_up) = (&named.name, metadata.rows as u64, named.protocol.warm_up);
    if warm_up >= rows {
        return Err(format!(
            "{name} has {rows} rows, so a warm-up of {warm_up} leaves none to score; shorten it"
        ));
    }
    let Some(mut given) = named.changes.clone() else {
        let width = |point| metadata.change_widths.get(point).map_or(0, |&width| width as u64);
        let change = |point| Change { width: width(point), point: *point as u64 };
        return Ok(metadata.change_points.iter().map(change).collect());
    };
    let beyond = given.split_off(given.partition_point(|change| change.point < rows));
    match beyond.first() {
        Some(Change { point, .. }) if metadata.limit != Some(metadata.rows) => Err(format!(
            "{name} has {rows} rows, so it cannot change after row {point}; mend `change_points`"
        )),
        _ => Ok(given),
    }
}

//! Joins a manifest with the records of its jobs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::folder::Found;
use super::{
    Absence, DatasetEntry, DatasetInfo, Folder, JobId, JobOutcome, JobRecord, Manifest,
    Measurements, MissingRun, Needs, Results, Run, RunEntry, StoreError,
};
use crate::metric::{
    self, AlarmTargets, CPU_SECONDS, DRIFT_LOSS, Drift, MODEL_BYTES, MetricInfo, RECOVERY_ROWS,
    WALL_SECONDS, is_alarm_metric,
};
use crate::stats;
use crate::words::counted;

impl Folder {
    /// The folder's present grid. Nothing in it is changed.
    pub(crate) fn load(&self) -> Result<Results, StoreError> {
        let manifest = Manifest::read(self.path())?;
        self.gather(&manifest, |_| true)
    }

    /// The grid of `manifest`, as far as its jobs have been stored and are `wanted`.
    pub(crate) fn gather(
        &self,
        manifest: &Manifest,
        wanted: impl Fn(JobId) -> bool,
    ) -> Result<Results, StoreError> {
        let (needs, mut seen) = (Needs::of(manifest), BTreeSet::new());
        let (mut records, mut warnings, mut unmet) = (Vec::new(), Vec::new(), Vec::new());
        let mut absences = BTreeMap::new();
        let jobs = manifest.runs.iter().filter(|run| wanted(run.stored_as));
        for &RunEntry { stored_as: id, dataset, .. } in
            jobs.filter(|run| seen.insert(run.stored_as))
        {
            match self.find(id, dataset, &needs)? {
                Found::Nothing => {}
                Found::Record(record) => {
                    unmet.extend(self.unmet(&record, dataset, &needs));
                    records.push(*record);
                }
                Found::Outdated(_) => _ = absences.insert(id, Absence::Outdated),
                Found::Damaged(how) => {
                    absences.insert(id, Absence::Damaged);
                    warnings.push(format!("{how}; `smile run` computes it again"));
                }
            }
        }
        if let Some(name) = unmet.first() {
            let jobs = counted(unmet.len(), "job");
            warnings.push(format!("`{name}` is missing from {jobs}; run the experiment again"));
        }
        let folder = Some(self.path().to_owned());
        Ok(Results { warnings, folder, ..Results::with_absences(manifest, &records, &absences) })
    }
}

/// A metric's name, and the key of its score in a job's file.
type Column = (Arc<str>, String);

impl Results {
    pub(crate) fn new(manifest: &Manifest, records: &[JobRecord]) -> Self {
        Self::with_absences(manifest, records, &BTreeMap::new())
    }

    fn with_absences(
        manifest: &Manifest,
        records: &[JobRecord],
        absences: &BTreeMap<JobId, Absence>,
    ) -> Self {
        let records: BTreeMap<JobId, &JobRecord> =
            records.iter().map(|record| (record.id, record)).collect();
        let results = Self::without_runs(manifest);
        let column = |metric: &MetricInfo| (metric.name.as_str().into(), metric.key());
        let columns: Vec<Column> = results.metrics.iter().map(column).collect();
        let (mut runs, mut missing) = (Vec::new(), unplanned_runs(manifest));
        for entry @ &RunEntry { dataset, method, seed, stored_as, .. } in &manifest.runs {
            match records.get(&stored_as) {
                Some(record) => runs.push(run(manifest, entry, record, &columns)),
                None => {
                    let absence = absences.get(&stored_as).copied().unwrap_or_default();
                    missing.push(MissingRun { dataset, method, seed, absence });
                }
            }
        }
        Self { runs, missing, ..results }
    }

    pub(crate) fn without_runs(manifest: &Manifest) -> Self {
        Self {
            name: manifest.name.clone(),
            datasets: manifest.datasets.iter().map(DatasetInfo::from).collect(),
            methods: manifest.methods.clone(),
            seeds: manifest.seeds.clone(),
            metrics: metric::columns(&manifest.metrics),
            published: manifest.published.clone(),
            tables: manifest.tables.clone(),
            report: manifest.report.clone(),
            left_out: manifest.left_out.clone(),
            ..Self::default()
        }
    }
}

/// The runs that a merged grid lacks because none of its parts had them.
fn unplanned_runs(manifest: &Manifest) -> Vec<MissingRun> {
    let mut missing = Vec::new();
    let mut cells =
        manifest.runs.chunk_by(|a, b| (a.dataset, a.method) == (b.dataset, b.method)).peekable();
    for dataset in 0..manifest.datasets.len() {
        for (method, entry) in manifest.methods.iter().enumerate() {
            let is_next =
                |cell: &&[RunEntry]| (cell[0].dataset, cell[0].method) == (dataset, method);
            let (cell, seeds) = (
                cells.next_if(is_next).unwrap_or_default(),
                entry.seeds.as_ref().unwrap_or(&manifest.seeds),
            );
            if cell.len() < seeds.len() && cell.iter().all(|run| run.job_id == run.stored_as) {
                let absent = seeds.iter().filter(|&&seed| cell.iter().all(|run| run.seed != seed));
                missing.extend(absent.map(|&seed| MissingRun {
                    dataset,
                    method,
                    seed,
                    absence: Absence::NotRun,
                }));
            }
        }
    }
    missing
}

fn run(manifest: &Manifest, entry: &RunEntry, record: &JobRecord, columns: &[Column]) -> Run {
    let (dataset, method) = (&manifest.datasets[entry.dataset], &manifest.methods[entry.method]);
    let run = Run {
        job_id: entry.job_id.to_string(),
        dataset: dataset.name.clone(),
        method: method.name.clone(),
        spec: method.spec.clone(),
        seed: entry.seed,
        deterministic: record.recipe.seed.is_none(),
        protocol: dataset.protocol,
        data_sha256: dataset.sha256_for(entry.seed).to_owned(),
        version: record.version.clone(),
        ..Run::default()
    };
    let measured = match &record.outcome {
        JobOutcome::Ok(measured) => measured,
        JobOutcome::Failed(reason) => return Run { error: Some(reason.clone()), ..run },
    };
    let found = columns.iter().map(|(name, key)| (Arc::clone(name), score(measured, dataset, key)));
    let chosen = measured.trials.iter().find(|trial| trial.is_chosen);
    Run {
        spec: chosen.map_or(run.spec, |trial| trial.spec.clone()),
        rows: measured.scores.rows,
        correct: measured.scores.correct,
        scores: found.clone().filter_map(|(name, score)| Some((name, score??))).collect(),
        unmeasured: found.filter_map(|(name, score)| score.is_none().then_some(name)).collect(),
        curve: measured.scores.curve.clone(),
        traces: measured.traces(),
        details: measured.details.clone(),
        drifts: measured.drifts(&dataset.changes()).unwrap_or_default().to_vec(),
        trials: measured.trials.clone(),
        predictions: measured.has_predictions.then_some(record.id),
        ..run
    }
}

/// `None` if it was not measured, and `Some(None)` if it is undefined.
fn score(measured: &Measurements, dataset: &DatasetEntry, key: &str) -> Option<Option<f64>> {
    let over_changes = |value: fn(&Drift) -> f64| {
        Some(stats::mean(measured.drifts(&dataset.changes())?.iter().map(value)))
    };
    match key {
        CPU_SECONDS => Some(Some(measured.cpu_seconds)),
        WALL_SECONDS => Some(Some(measured.wall_seconds)),
        MODEL_BYTES => Some(measured.model_bytes.map(|bytes| bytes as f64)),
        DRIFT_LOSS => over_changes(|drift| drift.loss),
        RECOVERY_ROWS => over_changes(|drift| drift.recovery_rows as f64),
        _ if is_alarm_metric(key) => {
            let DatasetEntry { alarm_window: window, protocol, rows, .. } = *dataset;
            let targets = AlarmTargets {
                changes: &dataset.changes(),
                window,
                warm_up: protocol.warm_up,
                rows,
            };
            Some(measured.alarms()?.score(key, targets))
        }
        _ => measured.scores.metrics.get(key).copied(),
    }
}

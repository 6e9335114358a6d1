//! Joins a manifest with the records of its jobs.

use std::collections::BTreeMap;
use std::path::Path;

use super::folder::Found;
use super::{
    DatasetEntry, DatasetInfo, Folder, Gap, JobOutcome, JobRecord, Manifest, MethodEntry,
    MethodInfo, Results, Run, RunEntry, StoreError, SweepPoint,
};

/// A grid, as far as it has results.
pub(crate) struct Stored {
    pub results: Results,
    /// About damaged job files, which count as gaps.
    pub warnings: Vec<String>,
    pub(super) manifest: Manifest,
    /// For each of the results' runs, its entry in the manifest.
    pub(super) entries: Vec<RunEntry>,
}

/// Reads the present grid of a results folder, and changes nothing in it.
pub(crate) fn load(folder: &Path) -> Result<Stored, StoreError> {
    Folder::at(folder).gather(Manifest::read(folder)?)
}

impl Folder {
    pub(crate) fn gather(&self, manifest: Manifest) -> Result<Stored, StoreError> {
        let ids: std::collections::BTreeSet<&str> =
            manifest.runs.iter().map(|run| run.stored_as.as_str()).collect();
        let (mut records, mut warnings) = (Vec::new(), Vec::new());
        for id in ids {
            match self.find(id)? {
                Found::Nothing => {}
                Found::Record(record) => records.push(*record),
                Found::Damaged(how) => {
                    warnings.push(format!("{how}; `smile run` computes it again"))
                }
            }
        }
        Ok(Stored { warnings, ..Stored::new(manifest, &records) })
    }
}

impl Stored {
    pub(crate) fn new(manifest: Manifest, records: &[JobRecord]) -> Self {
        let records: BTreeMap<&str, &JobRecord> =
            records.iter().map(|record| (record.id.as_str(), record)).collect();
        let mut results = Results {
            name: manifest.name.clone(),
            datasets: manifest.datasets.iter().map(dataset_info).collect(),
            methods: manifest.methods.iter().map(method_info).collect(),
            seeds: manifest.seeds.clone(),
            published: manifest.published.clone(),
            tables: manifest.tables.clone(),
            ..Results::default()
        };
        let mut entries = Vec::new();
        for entry in &manifest.runs {
            let (dataset, method) =
                (&manifest.datasets[entry.dataset], &manifest.methods[entry.method]);
            let Some(record) = records.get(entry.stored_as.as_str()) else {
                let (dataset, method) = (dataset.name.clone(), method.name.clone());
                results.gaps.push(Gap { dataset, method, seed: entry.seed });
                continue;
            };
            if let JobOutcome::Ok(evaluation) = &record.outcome {
                results.methods[entry.method].gene_names.clone_from(&evaluation.gene_names);
            }
            results.runs.push(run(entry, dataset, method, record));
            entries.push(entry.clone());
        }
        Self { results, warnings: Vec::new(), manifest, entries }
    }
}

fn dataset_info(dataset: &DatasetEntry) -> DatasetInfo {
    DatasetInfo {
        name: dataset.name.clone(),
        rows: dataset.rows,
        classes: dataset.classes,
        change_points: dataset.change_points.clone(),
    }
}

fn method_info(method: &MethodEntry) -> MethodInfo {
    let values = method.swept.iter().map(|swept| (swept.parameter.clone(), swept.text.clone()));
    MethodInfo {
        name: method.name.clone(),
        spec: method.spec.clone(),
        sweep: method.family.clone().map(|family| SweepPoint { family, values: values.collect() }),
        gene_names: Vec::new(),
    }
}

fn run(entry: &RunEntry, dataset: &DatasetEntry, method: &MethodEntry, record: &JobRecord) -> Run {
    let run = Run {
        job_id: entry.job_id.clone(),
        dataset: dataset.name.clone(),
        method: method.name.clone(),
        spec: method.spec.clone(),
        seed: entry.seed,
        deterministic: record.recipe.seed.is_none(),
        data_sha256: dataset.sha256.clone(),
        version: record.version.clone(),
        ..Run::default()
    };
    let evaluation = match &record.outcome {
        JobOutcome::Ok(evaluation) => evaluation,
        JobOutcome::Failed(reason) => return Run { error: Some(reason.clone()), ..run },
    };
    let scores = &evaluation.scores;
    Run {
        rows: scores.rows,
        correct: scores.correct,
        accuracy: Some(scores.accuracy),
        kappa: scores.kappa,
        kappa_t: scores.kappa_t,
        kappa_m: scores.kappa_m,
        macro_f1: Some(scores.macro_f1),
        cpu_seconds: Some(evaluation.cpu_seconds),
        wall_seconds: Some(evaluation.wall_seconds),
        model_bytes: evaluation.model_bytes,
        curve: scores.curve.clone(),
        generations: evaluation.generations.clone(),
        ..run
    }
}

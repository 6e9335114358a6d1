//! Joins a plan with the records of its jobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::folder::Found;
use super::{
    Absence, CoarseCurve, Folder, JobRecord, MissingRun, Needs, Results, Run, StoreError,
    coarse_curve,
};
use crate::config::Curves;
use crate::eval::Versions;
use crate::outcome::Outcome;
use crate::plan::{Implementation, Job, JobId, Plan};
use crate::words::counted;
use crate::{metric, parallel};

/// Under [`Curves::Bounded`], a grid with more points than this leaves its long curves in the folder.
const MAX_HELD_POINTS: u64 = 500_000;

impl Folder {
    /// The results of the folder's present plan. Nothing in the folder is changed.
    pub(crate) fn load(&self, curves: Curves) -> Result<Results, StoreError> {
        self.gather(&self.plan()?, |_| true, curves)
    }

    /// The results of `plan`, as far as its jobs have been stored and are `wanted`.
    pub(crate) fn gather(
        &self,
        plan: &Plan,
        wanted: impl Fn(JobId) -> bool,
        curves: Curves,
    ) -> Result<Results, StoreError> {
        let needs = Needs::of(plan);
        let points = plan.runs.iter().map(|job| plan.datasets[job.dataset].curve_points());
        let leaves_curves = curves == Curves::Bounded && points.sum::<u64>() > MAX_HELD_POINTS;
        let found =
            parallel::map(plan.distinct_jobs().filter(|job| wanted(job.stored_as)), |job| {
                let mut found = self.find(job, &needs)?;
                let coarse_curve = if leaves_curves { take_long_curves(&mut found) } else { None };
                Ok((job, found, coarse_curve))
            });
        let mut records = BTreeMap::new();
        let mut absences = BTreeMap::new();
        let mut warnings = Vec::new();
        let mut unmet = Vec::new();
        let mut versions = Versions::default();
        for found in found {
            let (job, found, coarse_curve) = found?;
            match found {
                Found::Nothing => {}
                Found::Record(record) => {
                    unmet.extend(self.unmet(&record, job, &needs));
                    versions.add(&plan.methods[job.method].name, &record.reads);
                    records.insert(record.id, SharedRecord { coarse_curve, ..(*record).into() });
                }
                Found::Outdated(_) => {
                    absences.insert(job.stored_as, Absence::Outdated);
                }
                Found::Damaged(how) => {
                    absences.insert(job.stored_as, Absence::Damaged);
                    warnings.push(format!("{how}; `smile run` computes it again"));
                }
            }
        }
        if let Some(name) = unmet.first() {
            let jobs = counted(unmet.len(), "job");
            warnings.push(format!("`{name}` is missing from {jobs}; run the experiment again"));
        }
        let outcomes = records.values().flat_map(|record| &record.outcome);
        let debugged = outcomes.filter(|outcome| outcome.is_debugged).count();
        if debugged > 0 {
            warnings.push(format!(
                "the tables show {} from a debug run, which the next run computes again",
                counted(debugged, "result")
            ));
        }
        for (method, input) in versions.mixed {
            warnings.push(format!(
                "{input} differed between the runs of {method}; run the experiment again"
            ));
        }
        let folder = Some(self.path().to_owned());
        Ok(Results { warnings, folder, ..Results::join(plan, &records, &absences) })
    }
}

/// Takes long curves out of a record, and returns what stands in for them.
fn take_long_curves(found: &mut Found) -> Option<Arc<CoarseCurve>> {
    let (Found::Record(record) | Found::Outdated(record)) = found else { return None };
    let outcome = record.outcome.as_mut().ok()?;
    if outcome.curve.len() <= coarse_curve::MAX_POINTS {
        return None;
    }
    let coarse = CoarseCurve::of(outcome);
    outcome.curve = Vec::new();
    outcome.times = Vec::new();
    outcome.windows.clear();
    Some(Arc::new(coarse))
}

/// What the runs of one job take from its record. Several seeds may share a job.
struct SharedRecord {
    version: String,
    implementation: Implementation,
    outcome: Result<Arc<Outcome>, String>,
    coarse_curve: Option<Arc<CoarseCurve>>,
}

impl From<JobRecord> for SharedRecord {
    fn from(JobRecord { key, version, outcome, .. }: JobRecord) -> Self {
        let implementation = Implementation::of(&key);
        Self { version, implementation, outcome: outcome.map(Arc::new), coarse_curve: None }
    }
}

impl Results {
    /// The results of a run that has no folder.
    pub(crate) fn new(plan: &Plan, records: Vec<JobRecord>) -> Self {
        let records = records.into_iter().map(|record| (record.id, record.into()));
        Self::join(plan, &records.collect(), &BTreeMap::new())
    }

    /// Joins a plan with records. A job with no record is missing, for the reason in `absences` or
    /// because it has not run.
    fn join(
        plan: &Plan,
        records: &BTreeMap<JobId, SharedRecord>,
        absences: &BTreeMap<JobId, Absence>,
    ) -> Self {
        let metrics = metric::columns(&plan.metrics);
        let names: Vec<Arc<str>> =
            metrics.iter().map(|metric| metric.name.as_str().into()).collect();
        let mut results =
            Self { plan: plan.clone(), metrics, missing: unplanned_runs(plan), ..Self::default() };
        for job @ &Job { dataset, method, seed, stored_as, .. } in &plan.runs {
            match records.get(&stored_as) {
                Some(record) => results.runs.push(results.run(job, record, &names)),
                None => {
                    let absence = absences.get(&stored_as).copied().unwrap_or_default();
                    results.missing.push(MissingRun { dataset, method, seed, absence });
                }
            }
        }
        results
    }

    /// Builds one run from its job's record. `names` are the metrics' names, which all the runs
    /// share.
    fn run(&self, job: &Job, record: &SharedRecord, names: &[Arc<str>]) -> Run {
        let dataset = &self.plan.datasets[job.dataset];
        let method = &self.plan.methods[job.method];
        let run = Run {
            job_id: job.job_id.to_string(),
            dataset: dataset.name.clone(),
            method: method.name.clone(),
            spec: method.spec.clone(),
            seed: job.seed,
            deterministic: job.is_deterministic(),
            stored_as: job.stored_as,
            implementation: record.implementation,
            version: record.version.clone(),
            ..Run::default()
        };
        let outcome = match &record.outcome {
            Ok(outcome) => Arc::clone(outcome),
            Err(reason) => return Run { error: Some(reason.clone()), ..run },
        };
        let scores = self.metrics.iter().zip(names).filter_map(|(metric, name)| {
            Some((Arc::clone(name), metric.score(&outcome, dataset.known_changes())?))
        });
        let chosen = outcome.trials.iter().find(|trial| trial.is_chosen);
        Run {
            spec: chosen.map_or(run.spec, |trial| trial.spec.clone()),
            rows: outcome.rows,
            correct: outcome.correct,
            curve: outcome.curve.clone(),
            coarse_curve: record.coarse_curve.clone(),
            traces: outcome.traces.clone(),
            scores: scores.collect(),
            outcome,
            ..run
        }
    }
}

/// The runs that a merged plan lacks because none of the merged folders had them.
fn unplanned_runs(plan: &Plan) -> Vec<MissingRun> {
    let place = |job: &Job| (job.dataset, job.method);
    let mut cells = plan.runs.chunk_by(|a, b| place(a) == place(b)).peekable();
    let mut missing = Vec::new();
    for dataset in 0..plan.datasets.len() {
        for (method, planned) in plan.methods.iter().enumerate() {
            let cell =
                cells.next_if(|cell| place(&cell[0]) == (dataset, method)).unwrap_or_default();
            let seeds = plan.seeds_of(planned);
            if cell.len() < seeds.len() && !cell.iter().any(Job::is_deterministic) {
                for &seed in seeds.iter().filter(|&&seed| cell.iter().all(|job| job.seed != seed)) {
                    missing.push(MissingRun { dataset, method, seed, absence: Absence::NotRun });
                }
            }
        }
    }
    missing
}

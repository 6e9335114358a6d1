//! The metrics and predictions that a plan requires of a stored result. A result that lacks any is
//! computed again.

use super::JobRecord;
use crate::metric::{self, MetricInfo};
use crate::plan::{Job, Plan};

pub(crate) struct Needs<'a> {
    plan: &'a Plan,
    metrics: Vec<MetricInfo>,
}

impl<'a> Needs<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Self {
        let mut metrics = metric::columns(&plan.metrics);
        metrics.retain(|metric| metric.is_required() || plan.report.metrics.contains(&metric.name));
        Self { plan, metrics }
    }

    /// The name of the first thing that a job's result lacks.
    pub(super) fn unmet(
        &self,
        record: &JobRecord,
        job: &Job,
        has_predictions_file: impl FnOnce() -> bool,
    ) -> Option<&str> {
        let outcome = record.outcome.as_ref().ok()?;
        let dataset = &self.plan.datasets[job.dataset];
        let lacks = |metric: &&MetricInfo| metric.score(outcome, dataset.known_changes()).is_none();
        if let Some(metric) = self.metrics.iter().find(lacks) {
            return Some(&metric.name);
        }
        // Stored predictions use one file's label names and row numbers, so they serve only that
        // file.
        let is_same_file = record.data_sha256 == dataset.sha256 || dataset.is_varied();
        let is_met = !self.plan.predictions
            || (outcome.has_predictions && is_same_file && has_predictions_file());
        (!is_met).then_some("predictions")
    }
}

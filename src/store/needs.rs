//! The metrics and attachments that a plan requires of a stored result. A result that lacks any is
//! computed again.

use super::JobRecord;
use crate::metric::{self, MetricInfo};
use crate::outcome::Attachment;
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
        is_attached: impl Fn(Attachment) -> bool,
    ) -> Option<&str> {
        let outcome = record.outcome.as_ref().ok()?;
        let dataset = &self.plan.datasets[job.dataset];
        let lacks = |metric: &&MetricInfo| metric.score(outcome, dataset.known_changes()).is_none();
        if let Some(metric) = self.metrics.iter().find(lacks) {
            return Some(&metric.name);
        }
        // An attachment uses one file's label names and row numbers, so it serves only that file.
        let is_same_file = record.data_sha256 == dataset.sha256 || dataset.is_varied();
        let lacks = |attachment| !(is_same_file && is_attached(attachment));
        if self.plan.predictions && lacks(Attachment::Predictions) {
            return Some("predictions");
        }
        (self.plan.keep_models && lacks(Attachment::Model)).then_some("keep_models")
    }
}

//! Chooses among a method's settings by how they do on the warm-up rows.

use crate::Spec;
use crate::eval::{Evaluation, TaskError};
use crate::metric::MetricInfo;
use crate::store::Trial;

/// Tries each candidate, and marks the first of the best. One that fails is only passed over.
pub(super) fn tune<'a>(
    candidates: &'a [(String, Spec)],
    metric: &MetricInfo,
    evaluate: impl Fn(&'a Spec) -> Result<Evaluation, TaskError>,
) -> Result<Vec<Trial>, TaskError> {
    let mut trials = Vec::new();
    for (setting, spec) in candidates {
        let (score, error, cpu_seconds) = match evaluate(spec) {
            Ok(done) => (done.scores.metrics[&metric.key()], None, Some(done.cpu.as_secs_f64())),
            Err(TaskError::Failed(reason)) => (None, Some(reason), None),
            Err(stopped) => return Err(stopped),
        };
        let (setting, spec, metric) = (setting.clone(), spec.stable(), metric.name.clone());
        trials.push(Trial { setting, spec, metric, score, error, cpu_seconds, is_chosen: false });
    }
    let sign = if metric.lower_is_better() { 1.0 } else { -1.0 };
    let scored =
        trials.iter().enumerate().filter_map(|(at, trial)| Some((at, sign * trial.score?)));
    let Some((best, _)) = scored.min_by(|a, b| a.1.total_cmp(&b.1)) else {
        return Err(TaskError::Failed(match &trials[0] {
            Trial { setting, error: Some(error), .. } => {
                format!("no setting could be tuned; with {setting}, {error}")
            }
            _ => format!(
                "no setting has a `{}` on the warm-up rows; lengthen those, or put another of \
                 `metrics` first",
                metric.name
            ),
        }));
    };
    trials[best].is_chosen = true;
    Ok(trials)
}

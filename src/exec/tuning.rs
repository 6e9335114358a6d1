//! Chooses among a method's settings by how they do on the warm-up rows.

use crate::Spec;
use crate::eval::TaskError;
use crate::metric::MetricInfo;
use crate::outcome::{Outcome, Trial};
use crate::planner::Candidate;

/// Evaluates each candidate and marks the best, or the first of several that tie. A candidate that
/// fails is skipped.
pub(super) fn tune<'a>(
    candidates: &'a [Candidate],
    metric: &MetricInfo,
    evaluate: impl Fn(&'a Spec) -> Result<Outcome, TaskError>,
) -> Result<Vec<Trial>, TaskError> {
    let mut trials = Vec::new();
    for Candidate { setting, spec } in candidates {
        let (score, error, cpu_seconds) = match evaluate(spec) {
            Ok(done) => (done.scores[&metric.key()], None, Some(done.cost.cpu_seconds)),
            Err(TaskError::Failed(reason)) => (None, Some(reason), None),
            Err(stopped) => return Err(stopped),
        };
        trials.push(Trial {
            setting: setting.clone(),
            spec: spec.stable(),
            metric: metric.name.clone(),
            score,
            error,
            cpu_seconds,
            is_chosen: false,
        });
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

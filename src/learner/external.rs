//! The parameters of `external`. It is a program and no learner, so the evaluator runs it.

use super::Method;
use crate::Param;

pub(crate) const EXTERNAL: &str = "external";

pub(super) fn method() -> Method {
    Method::without_learner(EXTERNAL, "Any program that writes one predicted class for each row.")
        .params([
            Param::text("command", "The program and its arguments. No shell reads them.")
                .list(1..=1000),
            Param::text("depends", "More files or folders whose edits make its results stale.")
                .list(0..=1000)
                .default("[]"),
            Param::real("timeout", 0.0, 0.0..=1e9, "Seconds until the job fails; 0 is no limit."),
        ])
        .footprint(|setup| setup.per_cell(500.0, 16.0))
}

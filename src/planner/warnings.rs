//! What a user should know before the first job starts.

use super::{Grid, NamedDataset};
use crate::metric;

pub(crate) fn warnings(grid: &Grid<'_>) -> Vec<String> {
    let Grid { plan, registry, .. } = grid;
    let options = &grid.experiment.options;
    let methods = || plan.methods.iter().zip(&grid.methods);
    let needs_scaling = |spec| registry.methods.needs_scaling(spec);
    let sensitive = methods().find(|(_, code)| code.specs().any(needs_scaling));
    let mut warnings = Vec::new();
    for (at, NamedDataset { name, protocol, changes, .. }) in grid.datasets.iter().enumerate() {
        let metadata = &grid.streams.first(at).metadata;
        let mut warn = |warning: &str| warnings.push(format!("{name}: {warning}"));
        metadata.warnings.iter().for_each(|warning| warn(warning));
        if let Some((method, _)) = sensitive.filter(|_| metadata.has_only_tiny_values()) {
            warn(&format!(
                "all numeric values are below 0.01, and a linear learner, as in {}, learns slowly \
                 from them; set {} to standard",
                method.name,
                options.wording.setting("scale"),
            ));
        }
        if protocol.delay >= metadata.rows as u64 {
            warn("the delay is as long as the stream, so no label arrives");
        }
        if changes.is_some() && metadata.unlabelled_rows > 0 {
            warn("`change_points` count only the rows that have a label, and some have none");
        }
    }
    let builtin = metric::columns(&[]);
    for name in registry.python_metrics().iter().map(|one| &one.metric.info.name) {
        if builtin.iter().any(|info| info.name == *name) {
            warnings.push(format!(
                "your metric `{name}` takes the column of the built-in one; give it another \
                 `name` to keep both"
            ));
        }
    }
    if options.out.is_some() {
        for (method, code) in methods() {
            let caution = code.specs().find_map(|spec| registry.runner(spec).caution(spec));
            warnings.extend(caution.map(|caution| format!("{} {caution}", method.name)));
        }
    } else if plan.predictions {
        warnings.push("`predictions` are kept in the results folder, and there is none".to_owned());
    }
    if options.debug && !plan.runs.iter().any(|job| grid.is_debugged(job)) {
        let debug = options.wording.setting("debug");
        warnings
            .push(format!("{debug} has no effect, since no method or metric is written in Python"));
    }
    warnings
}

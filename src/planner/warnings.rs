//! What a user should know before the first job starts.

use super::{Grid, NamedDataset};
use crate::plan::PlannedMethod;
use crate::{Spec, metric};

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
        if protocol.chunk > 1 && protocol.chunk >= metadata.rows as u64 {
            warn("the chunk is as long as the stream, so no label arrives before the last row");
        }
        if changes.is_some() && metadata.unlabelled_rows > 0 {
            warn("`change_points` count only the rows that have a label, and some have none");
        }
    }
    let has_budget = grid.datasets.iter().any(|named| named.protocol.label_budget.is_some());
    for (method, code) in methods() {
        let warning = code.specs().find_map(|spec| on_queries(grid, method, spec, has_budget));
        warnings.extend(warning.map(|warning| format!("{} {warning}", method.name)));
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

/// Says where a method that can ask for labels will not be asked, in words that can follow its name.
fn on_queries(
    grid: &Grid<'_>,
    method: &PlannedMethod,
    spec: &Spec,
    has_budget: bool,
) -> Option<String> {
    let queries = |spec: &Spec| grid.registry.methods.queries(spec);
    let asking = spec.parts().into_iter().find(|part| queries(part))?;
    if !has_budget {
        let budget = grid.experiment.options.wording.setting("label_budget");
        Some(format!("can ask for labels, but is never asked; set {budget}"))
    } else if !queries(spec) {
        Some(format!(
            "gets random labels, since only the outermost method is asked; put {} outermost",
            asking.name()
        ))
    } else {
        let warning = "gets random labels in the warm-up, so `tune` cannot compare ways of asking; \
                       `sweep` those";
        method.tuned_by.is_some().then(|| warning.to_owned())
    }
}

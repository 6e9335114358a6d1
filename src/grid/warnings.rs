//! What a user should know before the first job starts.

use super::Plan;
use crate::experiment::{Design, NamedDataset};
use crate::report;
use crate::store::Results;

pub(crate) fn warnings(plan: &Plan<'_>) -> Vec<String> {
    let Design { datasets, methods, experiment, .. } = &plan.design;
    let needs_scaling = |spec| plan.registry.methods.needs_scaling(spec);
    let sensitive = methods.iter().find(|method| method.specs().any(needs_scaling));
    let mut warnings = Vec::new();
    for (NamedDataset { name, protocol, changes, .. }, planned) in
        datasets.iter().zip(&plan.datasets)
    {
        let metadata = &plan.streams[planned.first_stream()].metadata;
        let mut warn = |warning: &str| warnings.push(format!("{name}: {warning}"));
        metadata.warnings.iter().for_each(|warning| warn(warning));
        if let Some(method) = sensitive.filter(|_| metadata.is_unscaled()) {
            warn(&format!(
                "the features are unscaled, and a linear learner, as in {}, can score far too low \
                 on them; set {} to minmax or standard",
                method.entry.name,
                experiment.options.wording.setting("scale"),
            ));
        }
        if protocol.delay >= metadata.rows as u64 {
            warn("the delay is as long as the stream, so no label arrives");
        }
        if changes.is_some() && metadata.unlabelled_rows > 0 {
            warn("`change_points` count only the rows that have a label, and some have none");
        }
    }
    for method in methods.iter().filter(|_| experiment.options.out.is_some()) {
        let caution = method.specs().find_map(|spec| plan.registry.runner(spec).caution(spec));
        warnings.extend(caution.map(|caution| format!("{} {caution}", method.entry.name)));
    }
    if plan.design.keeps_predictions && experiment.options.out.is_none() {
        warnings.push("`predictions` are kept in the results folder, and there is none".to_owned());
    }
    warnings.extend(report::dependent_datasets(&Results::without_runs(&plan.manifest)));
    warnings
}

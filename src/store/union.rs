//! The union of several plans, whose datasets and methods are matched by name.

use std::collections::{BTreeMap, BTreeSet};

use super::migration;
use super::tidy::distinct;
use crate::config::{ReportConfig, TableConfig};
use crate::plan::{Job, Plan, PlannedDataset, PlannedMethod, VERSION};

/// The plan of all the plans' runs. Everything is in the order of its first appearance.
pub(super) fn union(plans: &[&Plan]) -> Plan {
    let same_text = |plan: &&Plan| plan.file.as_ref().map(|file| file.text_sha256.clone());
    let is_one_file = distinct(plans.iter().copied(), same_text).len() == 1;
    let mut all = Plan {
        version: VERSION.to_owned(),
        name: distinct(plans.iter().map(|plan| &*plan.name), |name| *name).join(" + "),
        file: plans[0].file.clone().filter(|_| is_one_file),
        seeds: joined(plans, |plan| &plan.seeds, |&seed| seed),
        datasets: datasets(plans),
        methods: methods(plans),
        metrics: joined(plans, |plan| &plan.metrics, |metric| metric.name.clone()),
        report: report(&Vec::from_iter(plans.iter().map(|plan| &plan.report))),
        predictions: plans.iter().all(|plan| plan.predictions),
        keep_models: plans.iter().all(|plan| plan.keep_models),
        left_out: joined(plans, |plan| &plan.left_out, String::clone),
        ..Plan::default()
    };
    all.left_out.retain(|name| all.datasets.iter().all(|dataset| dataset.name != *name));
    all.runs = runs(plans, &all);

    let usual_seeds = BTreeSet::from_iter(all.seeds.iter().copied());
    let mut seeds = vec![BTreeSet::new(); all.methods.len()];
    for job in &all.runs {
        seeds[job.method].insert(job.seed);
    }
    for (method, seeds) in all.methods.iter_mut().zip(seeds) {
        method.seeds = (seeds != usual_seeds).then(|| seeds.into_iter().collect());
    }
    all
}

/// Concatenates one list of all the `parts`, and drops each item whose key has come before.
fn joined<P, T: Clone, K: Ord>(parts: &[&P], list: fn(&P) -> &Vec<T>, key: fn(&T) -> K) -> Vec<T> {
    distinct(parts.iter().flat_map(|part| list(part).clone()), key)
}

fn datasets(plans: &[&Plan]) -> Vec<PlannedDataset> {
    let mut datasets = joined(plans, |plan| &plan.datasets, |dataset| dataset.name.clone());
    for dataset in &mut datasets {
        let all = plans.iter().flat_map(|plan| &plan.datasets);
        let namesakes = Vec::from_iter(all.filter(|one| one.name == dataset.name));
        dataset.varied = joined(&namesakes, |one| &one.varied, |stream| stream.seed);
        dataset.changes = migration::fullest_changes(&namesakes);
    }
    datasets
}

/// The methods of all the plans. A method keeps its identity only if every plan that has the method
/// records it.
fn methods(plans: &[&Plan]) -> Vec<PlannedMethod> {
    let all = plans.iter().flat_map(|plan| &plan.methods);
    let unknown =
        BTreeSet::from_iter(all.filter(|one| one.identity.is_none()).map(|one| &one.name));
    let mut methods = joined(plans, |plan| &plan.methods, |method| method.name.clone());
    for method in methods.iter_mut().filter(|method| unknown.contains(&method.name)) {
        method.identity = None;
    }
    methods
}

fn report(reports: &[&ReportConfig]) -> ReportConfig {
    let mut all = ReportConfig {
        metrics: joined(reports, |report| &report.metrics, String::clone),
        control: reports.iter().find_map(|report| report.control.clone()),
        tables: joined(reports, |report| &report.tables, |table| table.name.clone()),
        ..reports[0].clone()
    };
    for (dataset, figures) in reports.iter().flat_map(|report| &report.published) {
        let known = all.published.entry(dataset.clone()).or_default();
        for (method, &percent) in figures {
            known.entry(method.clone()).or_insert(percent);
        }
    }
    for table in &mut all.tables {
        let tables = reports.iter().flat_map(|report| &report.tables);
        let namesakes = Vec::from_iter(tables.filter(|one| one.name == table.name));
        // An empty list of names stands for all, and so covers any other list.
        let names = |list: fn(&TableConfig) -> &Vec<String>| {
            if namesakes.iter().any(|one| list(one).is_empty()) {
                return Vec::new();
            }
            joined(&namesakes, list, String::clone)
        };
        table.methods = names(|one| &one.methods);
        table.datasets = names(|one| &one.datasets);
    }
    all
}

/// Every plan's jobs, renumbered and sorted by the datasets, methods and seeds of `all`.
fn runs(plans: &[&Plan], all: &Plan) -> Vec<Job> {
    let datasets = BTreeMap::from_iter(all.datasets.iter().map(|one| &one.name).zip(0..));
    let methods = BTreeMap::from_iter(all.methods.iter().map(|one| &one.name).zip(0..));
    let seeds = BTreeMap::from_iter(all.seeds.iter().zip(0_usize..));
    let mut runs = BTreeMap::new();
    for plan in plans {
        for job in &plan.runs {
            let dataset = datasets[&plan.datasets[job.dataset].name];
            let method = methods[&plan.methods[job.method].name];
            let place = (dataset, method, seeds.get(&job.seed), job.seed);
            runs.entry(place).or_insert(Job { dataset, method, ..*job });
        }
    }
    runs.into_values().collect()
}

//! Checks that the report's keys name metrics, methods and datasets that the experiment has.

use std::collections::BTreeSet;

use super::NamedDataset;
use super::directory::Directory;
use crate::config::{Checked, KeyPath, ReportConfig, TableConfig};
use crate::metric;
use crate::plan::Plan;

/// Returns `given` with each of its names trimmed.
pub(super) fn check(
    given: &ReportConfig,
    plan: &Plan,
    datasets: &[NamedDataset<'_>],
) -> Checked<ReportConfig> {
    let columns = metric::columns(&plan.metrics);
    let metrics = Directory::new("metric", columns.iter().map(|metric| &metric.name));
    let dataset_names = Directory::new("dataset", dataset_and_family_names(datasets));
    let methods = Directory::new("method", plan.methods.iter().map(|method| &method.name));
    let with_families = Directory::new("method", method_and_family_names(plan));

    let mut report = ReportConfig {
        metrics: metrics.check_all(&given.metrics, &KeyPath::of("metrics"))?,
        tables: tables(&given.tables, &dataset_names, &with_families)?,
        ..given.clone()
    };
    for table in &mut report.tables {
        table.datasets = members(&table.datasets, datasets);
    }
    if let Some(name) = &mut report.control {
        *name = methods.check(name.trim()).map_err(|it| KeyPath::of("control").problem(it))?;
    }
    for (dataset, figures) in std::mem::take(&mut report.published) {
        let at = KeyPath::of("published").key(&dataset);
        let dataset = dataset_names.check(dataset.trim()).map_err(|it| at.key_problem(it))?;
        let dataset = match &members(std::slice::from_ref(&dataset), datasets)[..] {
            all if all.contains(&dataset) => dataset,
            [only] => only.clone(),
            several => {
                return Err(at.key_problem(format!(
                    "a published figure holds for one of the listed values; name it, as in {:?}",
                    several[0]
                )));
            }
        };
        for (method, percent) in figures {
            let method =
                methods.check(method.trim()).map_err(|it| at.key(&method).key_problem(it))?;
            report.published.entry(dataset.clone()).or_default().insert(method, percent);
        }
    }
    Ok(report)
}

pub(super) fn method_and_family_names(plan: &Plan) -> impl Iterator<Item = &String> {
    let mut families = Vec::from_iter(plan.methods.iter().flat_map(|method| &method.family));
    families.dedup();
    families.into_iter().chain(plan.methods.iter().map(|method| &method.name))
}

pub(super) fn dataset_and_family_names<'a>(
    datasets: &'a [NamedDataset<'_>],
) -> impl Iterator<Item = &'a String> {
    let mut families = Vec::from_iter(datasets.iter().map(NamedDataset::family));
    families.dedup();
    let listed = datasets.iter().filter(|dataset| dataset.listed.is_some());
    families.into_iter().chain(listed.map(|dataset| &dataset.name))
}

/// The datasets that the names stand for. A plain name stands for one with each listed value.
pub(super) fn members(names: &[String], datasets: &[NamedDataset<'_>]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut members = Vec::new();
    for name in names {
        let named = datasets.iter().filter(|one| one.name == *name || one.family() == name);
        members.extend(named.map(|one| &one.name).filter(|&name| seen.insert(name)).cloned());
    }
    members
}

fn tables(
    given: &[TableConfig],
    datasets: &Directory<'_>,
    methods: &Directory<'_>,
) -> Checked<Vec<TableConfig>> {
    let mut tables: Vec<TableConfig> = Vec::new();
    for (position, table) in given.iter().enumerate() {
        let at = KeyPath::of("tables").item(position);
        if table.name.is_empty() {
            return Err(at.missing("name", "one such as \"Base learners\""));
        }
        let name = at.key("name").name(&table.name)?;
        if tables.iter().any(|earlier| earlier.name == name) {
            let message = format!("another table is named `{name}`; give each its own");
            return Err(at.key("name").problem(message));
        } else if table.methods.is_empty() && table.datasets.is_empty() {
            return Err(at.missing("methods", "a list of methods' names, or one of `datasets`"));
        }
        tables.push(TableConfig {
            name,
            methods: methods.check_all(&table.methods, &at.key("methods"))?,
            datasets: datasets.check_all(&table.datasets, &at.key("datasets"))?,
        });
    }
    Ok(tables)
}

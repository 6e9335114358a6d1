//! The check before a merge: a name must mean the same in every folder.

use std::collections::{BTreeMap, BTreeSet};

use super::Folder;
use super::folder::Found;
use super::migration::{self, Comparison, StoredKeys};
use crate::eval::Versions;
use crate::plan::{Plan, PlannedDataset, PlannedMethod};
use crate::words::quote;

/// A results folder with its plan.
pub(super) struct Part<'a> {
    pub folder: &'a Folder,
    pub plan: Plan,
}

impl Part<'_> {
    /// For each dataset, the key of one of the method's stored results.
    fn stored_keys(&self, method: &PlannedMethod) -> StoredKeys<'_> {
        let mut keys = StoredKeys::new();
        for job in &self.plan.runs {
            let dataset = &*self.plan.datasets[job.dataset].name;
            if self.plan.methods[job.method].name == method.name
                && !keys.contains_key(dataset)
                && let Ok(Found::Record(record)) = self.folder.result(job.stored_as)
            {
                keys.insert(dataset, record.key);
            }
        }
        keys
    }
}

/// A line for each dataset, method, metric or run whose name means two things.
pub(super) fn conflicts(parts: &[Part<'_>], warn: &mut dyn FnMut(&str)) -> Vec<String> {
    let mut lines = Vec::new();
    let mut report = |what: String, [one, other]: [&Part<'_>; 2], how: &str| {
        let [one, other] = [one, other].map(|part| part.folder.path().display());
        lines.push(format!("{what} has {how} in {other} than in {one}"));
    };
    let mut clashing = BTreeSet::new();
    let mut clash = |noun: &'static str, name: &str, parts: [&Part<'_>; 2], how: &str| {
        clashing.insert((noun, name.to_owned()));
        report(format!("the {noun} {}", quote(name)), parts, how);
    };
    for all in namesakes(parts, |plan| &plan.datasets, |dataset| &dataset.name) {
        for &(part, dataset) in &all[1..] {
            if let Some(how) = dataset_difference(all[0].1, dataset) {
                clash("dataset", &dataset.name, [all[0].0, part], how);
            }
        }
    }
    for all in namesakes(parts, |plan| &plan.methods, |method| &method.name) {
        if let Some((parts, how)) = method_difference(&all, warn) {
            clash("method", &all[0].1.name, parts, how);
        }
    }
    for all in namesakes(parts, |plan| &plan.metrics, |metric| &metric.name) {
        for &(part, metric) in all.iter().filter(|(_, one)| one.key() != all[0].1.key()) {
            let how = if metric.digest.is_some() { "other code" } else { "another revision" };
            clash("metric", &metric.name, [all[0].0, part], how);
        }
    }
    let mut runs = BTreeMap::new();
    for part in parts {
        for job in &part.plan.runs {
            let dataset = &part.plan.datasets[job.dataset].name;
            let method = &part.plan.methods[job.method].name;
            let (first, id) =
                *runs.entry((dataset, method, job.seed)).or_insert((part, job.job_id));
            if id != job.job_id
                && !clashing.contains(&("dataset", dataset.clone()))
                && !clashing.contains(&("method", method.clone()))
            {
                report(part.plan.describe(job), [first, part], "other data or other code");
            }
        }
    }
    lines.extend(mixed_versions(parts));
    lines
}

/// A line for each method whose runs found different contents in a variable or a file.
fn mixed_versions(parts: &[Part<'_>]) -> impl Iterator<Item = String> {
    let mut versions = Versions::default();
    for Part { folder, plan } in parts {
        for job in plan.distinct_jobs() {
            versions.add(&plan.methods[job.method].name, &folder.reads(job.stored_as));
        }
    }
    versions.mixed.into_iter().map(|(method, input)| {
        format!("the method {} reads {input}, which differed between its runs", quote(&method))
    })
}

/// Groups the items of one list of every part by name, and keeps the names that occur more than
/// once.
fn namesakes<'a, T: 'a>(
    parts: &'a [Part<'a>],
    list: fn(&Plan) -> &Vec<T>,
    name: fn(&T) -> &String,
) -> impl Iterator<Item = Vec<(&'a Part<'a>, &'a T)>> {
    let mut groups: BTreeMap<&String, Vec<_>> = BTreeMap::new();
    for part in parts {
        for item in list(&part.plan) {
            groups.entry(name(item)).or_default().push((part, item));
        }
    }
    groups.into_values().filter(|all| all.len() > 1)
}

fn dataset_difference(one: &PlannedDataset, other: &PlannedDataset) -> Option<&'static str> {
    let points =
        |dataset: &PlannedDataset| Vec::from_iter(dataset.changes.iter().map(|it| it.point));
    let differences = [
        (one.time != other.time, "another `time` or `label_time`"),
        (one.inject != other.inject, "another `inject`"),
        (!one.has_same_rows(other), "other rows"),
        (
            one.protocol != other.protocol,
            "another window, warm-up, delay, chunk, label budget or share of labels",
        ),
        (points(one) != points(other), "other change points"),
        (one.alarm_window != other.alarm_window, "another `alarm_window`"),
    ];
    differences.into_iter().find_map(|(differs, how)| differs.then_some(how))
}

/// Compares the methods of one name. Returns the first two parts in which they differ, and how.
fn method_difference<'a>(
    all: &[(&'a Part<'a>, &PlannedMethod)],
    warn: &mut dyn FnMut(&str),
) -> Option<([&'a Part<'a>; 2], &'static str)> {
    let needs_keys = all.iter().any(|(_, method)| method.identity.is_none());
    let mut keys = Vec::new();
    if needs_keys {
        keys.extend(all.iter().map(|(part, method)| part.stored_keys(method)));
    }
    let mut is_unchecked = false;
    for (at, &(part, method)) in all.iter().enumerate() {
        for (before, &(earlier_part, earlier)) in all[..at].iter().enumerate() {
            let is_spelt_alike = earlier.spec == method.spec && earlier.tuned == method.tuned;
            let is_same = match (&earlier.identity, &method.identity) {
                (Some(one), Some(other)) => one == other,
                _ => match migration::compare(&keys[before], &keys[at]) {
                    Comparison::Same => true,
                    Comparison::Different => false,
                    Comparison::NoResults => is_spelt_alike,
                    Comparison::UnknownCode => {
                        is_unchecked = true;
                        true
                    }
                },
            };
            if !is_same {
                let how = if is_spelt_alike { "other code" } else { "another spec" };
                return Some(([earlier_part, part], how));
            }
        }
    }
    if is_unchecked {
        warn(&format!(
            "a folder does not record the code of the method {}, so that it is one version goes \
             unchecked; run each folder's experiment again to record it",
            quote(&all[0].1.name)
        ));
    }
    None
}

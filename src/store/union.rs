//! One grid from several. A name must mean the same in all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::Found;
use super::{DatasetEntry, DatasetInfo, Folder, Manifest, MethodEntry, RunEntry, TableEntry};
use super::{FORMAT_VERSION, VERSION};
use crate::words::quote;

/// A results folder with its grid.
pub(super) struct Part<'a> {
    pub folder: &'a Folder,
    pub manifest: Manifest,
}

/// A dataset or a method of one part, by its position there.
type Origin<'a> = (&'a Part<'a>, usize);

/// The grid of all the parts' runs, in the order of their first appearance. Each name that means
/// two things adds a line to `conflicts`.
pub(super) fn union(parts: &[Part<'_>], conflicts: &mut Vec<String>) -> Manifest {
    let mut conflict = |what: String, [one, other]: [&Part<'_>; 2], how: &str| {
        let [one, other] = [one, other].map(|part| part.folder.path().display());
        conflicts.push(format!("{what} has {how} in {other} than in {one}"));
    };
    let mut all = settings(parts, &mut conflict);
    let (mut datasets, mut methods): (Vec<Origin<'_>>, Vec<Origin<'_>>) = Default::default();
    let mut runs: BTreeMap<_, (&Part<'_>, RunEntry)> = BTreeMap::new();
    for part in parts {
        let rows = places(&mut datasets, part, |grid| &grid.datasets, |one| &one.name);
        let columns = places(&mut methods, part, |grid| &grid.methods, |one| &one.name);
        let mut differing = (BTreeSet::new(), BTreeSet::new());
        for (dataset, &row) in part.manifest.datasets.iter().zip(&rows) {
            let (first, at) = datasets[row];
            if let Some(how) = difference(&first.manifest.datasets[at], dataset) {
                conflict(format!("the dataset {}", quote(&dataset.name)), [first, part], how);
                differing.0.insert(row);
            }
        }
        for (at, &column) in columns.iter().enumerate() {
            if !is_same_method(methods[column], (part, at)) {
                let name = quote(&part.manifest.methods[at].name);
                conflict(format!("the method {name}"), [methods[column].0, part], "another spec");
                differing.1.insert(column);
            }
        }
        for run in &part.manifest.runs {
            let (dataset, method) = (rows[run.dataset], columns[run.method]);
            let seed = all.seeds.iter().position(|&seed| seed == run.seed);
            let placed = (part, RunEntry { dataset, method, ..*run });
            let (first, known) = runs.entry((dataset, method, seed, run.seed)).or_insert(placed);
            let is_named = differing.0.contains(&dataset) || differing.1.contains(&method);
            if known.job_id != run.job_id && !is_named {
                conflict(part.manifest.describe(run), [first, part], "other data or other code");
            }
        }
    }
    all.datasets = datasets.iter().map(|&(part, at)| part.manifest.datasets[at].clone()).collect();
    all.methods = methods.iter().map(|&(part, at)| part.manifest.methods[at].clone()).collect();
    all.runs = runs.into_values().map(|(_, run)| run).collect();
    complete(&mut all, parts);
    all
}

/// All but the datasets, the methods and the runs.
fn settings(
    parts: &[Part<'_>],
    conflict: &mut impl FnMut(String, [&Part<'_>; 2], &str),
) -> Manifest {
    let grids = || parts.iter().map(|part| &part.manifest);
    let mut all = parts[0].manifest.clone();
    (all.format_version, all.version) = (FORMAT_VERSION, VERSION.to_owned());
    all.name = distinct(grids().map(|grid| &*grid.name), |name| *name).join(" + ");
    if grids().any(|grid| grid.experiment != all.experiment) {
        (all.experiment, all.file) = (String::new(), None);
    }
    all.seeds = distinct(grids().flat_map(|grid| grid.seeds.clone()), |&seed| seed);
    all.published = distinct(grids().flat_map(|grid| grid.published.clone()), |figure| {
        (figure.dataset.clone(), figure.method.clone())
    });
    all.left_out = distinct(grids().flat_map(|grid| grid.left_out.clone()), String::clone);
    all.predictions = grids().all(|grid| grid.predictions);
    all.report.metrics =
        distinct(grids().flat_map(|grid| grid.report.metrics.clone()), String::clone);
    all.report.control = grids().find_map(|grid| grid.report.control.clone());
    all.tables = distinct(grids().flat_map(|grid| grid.tables.clone()), |table| table.name.clone());
    for table in &mut all.tables {
        let namesakes =
            || grids().flat_map(|grid| &grid.tables).filter(|one| one.name == table.name);
        let names =
            |of: fn(&TableEntry) -> &Vec<String>| match namesakes().any(|one| of(one).is_empty()) {
                true => Vec::new(),
                false => distinct(namesakes().flat_map(|one| of(one).clone()), String::clone),
            };
        (table.methods, table.datasets) = (names(|one| &one.methods), names(|one| &one.datasets));
    }
    let mut metrics = Vec::new();
    for part in parts {
        for (at, place) in places(&mut metrics, part, |grid| &grid.metrics, |one| &one.name)
            .into_iter()
            .enumerate()
        {
            let ((first, known), metric) = (metrics[place], &part.manifest.metrics[at]);
            if first.manifest.metrics[known].revision != metric.revision {
                conflict(
                    format!("the metric {}", quote(&metric.name)),
                    [first, part],
                    "another revision",
                );
            }
        }
    }
    all.metrics = metrics.iter().map(|&(part, at)| part.manifest.metrics[at].clone()).collect();
    all
}

/// What follows from the runs of all the parts together.
fn complete(all: &mut Manifest, parts: &[Part<'_>]) {
    for dataset in &mut all.datasets {
        let namesakes = parts
            .iter()
            .flat_map(|part| &part.manifest.datasets)
            .filter(|one| one.name == dataset.name);
        let namesakes: Vec<&DatasetEntry> = namesakes.collect();
        dataset.varied =
            distinct(namesakes.iter().flat_map(|one| one.varied.clone()), |one| one.seed);
        // The first release stored no widths.
        let widths = namesakes.iter().map(|one| &one.change_widths).max_by_key(|all| all.len());
        dataset.change_widths = widths.cloned().unwrap_or_default();
    }
    all.left_out.retain(|name| all.datasets.iter().all(|dataset| dataset.name != *name));
    let mut seeds = vec![BTreeSet::new(); all.methods.len()];
    all.runs.iter().for_each(|run| _ = seeds[run.method].insert(run.seed));
    for (method, seeds) in all.methods.iter_mut().zip(seeds) {
        let is_usual = seeds == all.seeds.iter().copied().collect();
        method.seeds = (!is_usual).then(|| seeds.into_iter().collect());
    }
}

/// The position among `known` of each of a part's items, which adds those with a new name.
fn places<'a, T: 'a>(
    known: &mut Vec<Origin<'a>>,
    part: &'a Part<'a>,
    items: fn(&Manifest) -> &Vec<T>,
    name: fn(&T) -> &String,
) -> Vec<usize> {
    let names = known.iter().map(|&(part, at)| name(&items(&part.manifest)[at]));
    let mut positions: BTreeMap<&String, usize> = names.zip(0..).collect();
    let place = |(at, item)| {
        *positions.entry(name(item)).or_insert_with(|| {
            known.push((part, at));
            known.len() - 1
        })
    };
    items(&part.manifest).iter().enumerate().map(place).collect()
}

fn distinct<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(key(item))).collect()
}

fn difference(one: &DatasetEntry, other: &DatasetEntry) -> Option<&'static str> {
    let rows = |entry: &DatasetEntry| {
        let info = DatasetInfo::from(entry);
        (info.origin().to_owned(), info.kind(), info.metadata.shuffle, info.is_varied)
    };
    let differences = [
        (rows(one) != rows(other), "other rows"),
        (one.protocol != other.protocol, "another window, warm-up, delay or share of labels"),
        (one.change_points != other.change_points, "other change points"),
        (one.alarm_window != other.alarm_window, "another `alarm_window`"),
    ];
    differences.into_iter().find_map(|(differs, how)| differs.then_some(how))
}

/// By what a stored job says of each, since a later release may spell one spec at more length.
fn is_same_method(one: Origin<'_>, other: Origin<'_>) -> bool {
    let stored = |(part, method): Origin<'_>| {
        let mut runs = part.manifest.runs.iter().filter(|run| run.method == method);
        runs.find_map(|run| match part.folder.result(run.stored_as) {
            Ok(Found::Record(record)) => Some(record.recipe),
            _ => None,
        })
    };
    let written = |(part, method): Origin<'_>| {
        let MethodEntry { spec, tuned, .. } = &part.manifest.methods[method];
        (spec.clone(), tuned.clone())
    };
    if std::ptr::eq(one.0, other.0) {
        return true;
    }
    let identity =
        |origin| stored(origin).map(|job| (job.spec, job.revisions, job.marks, job.tuning));
    identity(one).zip(identity(other)).map_or(written(one) == written(other), |(a, b)| a == b)
}

//! The tables that rank nothing: the streams, the tuned settings and the classes.

use std::collections::BTreeMap;
use std::iter;

use super::layout::{DisplayTable, Entry};
use super::listed;
use super::measure::{fixed, short};
use super::render::Captioned;
use super::scores::RunGrid;
use super::words::list;
use crate::metric::ClassCounts;
use crate::outcome::Change;
use crate::plan::PlannedDataset;
use crate::setting::Delay;
use crate::stats;
use crate::store::{Results, distinct};

/// A dataset with more classes gets no table, and only `classes.parquet` has its scores.
const MAX_CLASSES: usize = 12;

/// The table of the streams. A dataset with lists has one row, whose cells hold all its values.
pub(super) fn datasets(results: &Results) -> Captioned {
    type Cell = fn(&PlannedDataset) -> Entry;
    let all = &results.plan.datasets;
    let uses = |test: fn(&PlannedDataset) -> bool| all.iter().any(test);
    let has_budget = uses(|one| one.protocol.label_budget.is_some());
    let columns: [(&str, bool, Cell); 14] = [
        ("Dataset", true, |one| Entry::label(listed::family(one))),
        ("Rows", true, |one| count(one.rows)),
        ("Features", true, |one| count(one.features.len() as u64)),
        ("Classes", true, |one| count(one.classes.len() as u64)),
        ("Scale", true, |one| Entry::label(&one.scale.to_string())),
        ("Order", true, |one| Entry::label(one.shuffle.map_or("as given", |_| "shuffled"))),
        ("Time", uses(|one| one.time.is_some()), |one| {
            Entry::label(one.time.as_ref().map_or("", |columns| &columns.time))
        }),
        ("Warm-up", true, |one| count(one.protocol.warm_up)),
        ("Delay", true, delay),
        ("Chunk", uses(|one| one.protocol.chunk > 1), |one| count(one.protocol.chunk)),
        ("Labelled", !has_budget || uses(|one| one.protocol.labelled < 1.0), |one| {
            Entry::number(short(one.protocol.labelled))
        }),
        ("Budget", has_budget, |one| {
            one.protocol.label_budget.map(short).map_or_else(Entry::default, Entry::number)
        }),
        ("Injected drift", uses(|one| one.inject.is_some()), |one| {
            Entry::label(
                &one.inject.as_ref().map(|drift| drift.kind.to_string()).unwrap_or_default(),
            )
        }),
        ("Known changes", true, |one| Entry::label(&list(one.changes.iter().map(change)))),
    ];
    let columns = Vec::from_iter(columns.into_iter().filter(|&(_, is_shown, _)| is_shown));
    let row = |d: usize| {
        let kin = Vec::from_iter(all.iter().filter(|one| listed::kin(one) == listed::kin(&all[d])));
        let cell = |of: Cell| match &distinct(kin.iter().map(|one| of(one)), |entry| {
            entry.text.clone()
        })[..]
        {
            [only] => only.clone(),
            several => Entry::label(&list(several.iter().map(|entry| &entry.text))),
        };
        columns.iter().map(|&(.., of)| cell(of)).collect()
    };
    let head = Vec::from_iter(columns.iter().map(|&(head, ..)| head));
    let table = DisplayTable::new(&head, listed::firsts(&results.plan).into_iter().map(row));
    Captioned::new("The streams.", DisplayTable { transposed_corner: Some("Dataset"), ..table })
}

fn count(count: u64) -> Entry {
    Entry::number(count.to_string())
}

fn delay(PlannedDataset { protocol, time, .. }: &PlannedDataset) -> Entry {
    match time.as_ref().and_then(|columns| columns.label_time.as_ref()) {
        Some(column) => Entry::label(&format!("until {column}")),
        None if protocol.is_timed() => {
            Entry::label(&Delay::Seconds(protocol.delay_seconds).to_string())
        }
        None => count(protocol.delay),
    }
}

fn change(change: &Change) -> String {
    match change.rows() {
        rows if rows.is_empty() => change.point.to_string(),
        rows => format!("{}–{}", rows.start, rows.end),
    }
}

/// The settings that tuning chose, if anything was tuned.
pub(super) fn tuning(grid: &RunGrid<'_>) -> Option<Captioned> {
    let mut rows = Vec::new();
    for (m, method) in grid.results.plan.methods.iter().enumerate() {
        for (d, dataset) in grid.results.plan.datasets.iter().enumerate() {
            let mut chosen: BTreeMap<&str, usize> = BTreeMap::new();
            let trials = grid.runs(d, m).iter().flat_map(|run| &run.outcome.trials);
            for trial in trials.filter(|trial| trial.is_chosen) {
                *chosen.entry(&trial.setting).or_default() += 1;
            }
            rows.extend(chosen.into_iter().map(|(setting, runs)| {
                let names = [&*method.name, &dataset.name, setting].map(Entry::label);
                [&names[..], &[Entry::number(runs.to_string())]].concat()
            }));
        }
    }
    let table = DisplayTable::new(&["Method", "Dataset", "Setting", "Runs"], rows);
    (table.rows.len() > 1).then(|| Captioned::new("The settings that the warm-up chose.", table))
}

/// Each method's precision, recall and F1 on each class of one dataset.
pub(super) fn classes(grid: &RunGrid<'_>, d: usize) -> Option<Captioned> {
    type Score = fn(&ClassCounts) -> Option<f64>;
    const SCORES: [(&str, Score); 3] = [
        ("precision", ClassCounts::precision),
        ("recall", ClassCounts::recall),
        ("F1", ClassCounts::f1),
    ];
    let dataset = &grid.results.plan.datasets[d];
    let methods = &grid.results.plan.methods;
    let labels = &dataset.classes;
    if labels.len() > MAX_CLASSES {
        return None;
    }
    let by_seed = |m| grid.runs(d, m).iter().map(|run| run.class_counts(dataset)).collect();
    let counts: Vec<Vec<Vec<ClassCounts>>> = (0..methods.len()).map(by_seed).collect();
    if counts.iter().flatten().all(Vec::is_empty) {
        return None;
    }

    let mut rows = Vec::new();
    for (class, label) in labels.iter().enumerate() {
        for (name, score) in SCORES {
            let cell = |seeds: &Vec<Vec<ClassCounts>>| {
                let mean =
                    stats::mean(seeds.iter().filter_map(|classes| score(classes.get(class)?)));
                mean.map_or_else(Entry::default, |mean| Entry::number(fixed(100.0 * mean, 2)))
            };
            let name = Entry::label(&format!("{label}: {name}"));
            rows.push(iter::once(name).chain(counts.iter().map(cell)).collect());
        }
    }
    let head =
        Vec::from_iter(iter::once("Class").chain(methods.iter().map(|method| &*method.name)));
    let table =
        DisplayTable { transposed_corner: Some("Method"), ..DisplayTable::new(&head, rows) };
    let caption = format!(
        "Each class of {}, in percent: the mean over the seeds for which the score is defined.",
        dataset.name
    );
    Some(Captioned::new(caption, table))
}

//! The tables that rank nothing: the streams, the tuned settings and the classes.

use std::collections::BTreeMap;
use std::iter;

use super::layout::{DisplayTable, Entry};
use super::measure::{fixed, short};
use super::render::Captioned;
use super::scores::RunGrid;
use super::words::list;
use crate::metric::ClassCounts;
use crate::outcome::Change;
use crate::plan::PlannedDataset;
use crate::stats;
use crate::store::Results;

/// A dataset with more classes gets no table, and only `classes.parquet` has its scores.
const MAX_CLASSES: usize = 12;

pub(super) fn datasets(results: &Results) -> Captioned {
    let change = |change: &Change| match change.rows() {
        rows if rows.is_empty() => change.point.to_string(),
        rows => format!("{}–{}", rows.start, rows.end),
    };
    let row = |dataset: &PlannedDataset| {
        let PlannedDataset { name, rows, protocol, .. } = dataset;
        let number = |number: u64| Entry::number(number.to_string());
        let order = match dataset.shuffle {
            None => "as given",
            Some(_) => "shuffled",
        };
        vec![
            Entry::label(name),
            number(*rows),
            number(dataset.features.len() as u64),
            number(dataset.classes.len() as u64),
            Entry::label(&dataset.scale.to_string()),
            Entry::label(order),
            number(protocol.warm_up),
            number(protocol.delay),
            Entry::number(short(protocol.labelled)),
            Entry::label(&list(dataset.changes.iter().map(change))),
        ]
    };
    let head = "Dataset,Rows,Features,Classes,Scale,Order,Warm-up,Delay,Labelled,Known changes";
    let table =
        DisplayTable::new(&Vec::from_iter(head.split(',')), results.plan.datasets.iter().map(row));
    Captioned::new("The streams.", DisplayTable { transposed_corner: Some("Dataset"), ..table })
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

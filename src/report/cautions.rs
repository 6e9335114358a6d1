//! What a reader should know before trusting the tables.

use std::collections::BTreeMap;

use super::listed;
use super::scores::RunGrid;
use super::subset::Subset;
use super::words::{list, list_in_full};
use crate::metric::{KAPPA, KAPPA_T, MetricInfo};
use crate::plan::{Plan, PlannedDataset};
use crate::store::{Absence, Results, Run};

/// A method whose kappa is no higher than this is at chance level.
const CHANCE_KAPPA: f64 = 0.01;

/// Warns of the methods that are at chance level or below `no_change`. The baselines themselves get
/// no warning.
pub(super) fn warnings(grid: &RunGrid<'_>) -> Vec<String> {
    let Plan { datasets, methods, .. } = &grid.results.plan;
    let kappa = grid.scores(KAPPA);
    let temporal = grid.scores(KAPPA_T);
    let learners = || {
        methods.iter().enumerate().filter(|(_, m)| !matches!(&*m.spec, "no_change" | "majority"))
    };
    // Each stream's faults, each with the datasets of the listed values for which it holds.
    let mut found: Vec<(usize, String, Vec<usize>)> = Vec::new();
    let firsts = listed::first_of_each(&grid.results.plan);
    for (d, &first) in firsts.iter().enumerate() {
        let at_chance = |m| kappa.oriented_mean(d, m).is_some_and(|kappa| kappa <= CHANCE_KAPPA);
        let below = |m| temporal.oriented_mean(d, m).is_some_and(|kappa| kappa < 0.0);
        let faults: [(&str, &dyn Fn(usize) -> bool); 2] = [
            ("at chance level, with a kappa of 1% or less", &at_chance),
            ("below no_change, which only repeats the last label", &below),
        ];
        for (fault, has_it) in faults {
            let names: Vec<_> =
                learners().filter(|(m, _)| has_it(*m)).map(|(_, m)| &m.name).collect();
            if !names.is_empty() {
                let verb = if names.len() == 1 { "is" } else { "are" };
                let fault = format!("{} {verb} {fault}", list_in_full(names));
                match found.iter_mut().find(|known| (known.0, &known.1) == (first, &fault)) {
                    Some((.., holding)) => holding.push(d),
                    None => found.push((first, fault, vec![d])),
                }
            }
        }
    }
    let warning = |(first, fault, holding): (usize, String, Vec<usize>)| {
        if let [only] = holding[..] {
            return format!("On {}, {fault}.", datasets[only].name);
        }
        let kin = (0..datasets.len()).filter(|&d| firsts[d] == first);
        let [some, all] = [holding, kin.collect()]
            .map(|datasets| Vec::from_iter(datasets.iter().map(|&d| &*grid.listed[d])));
        let values = listed::in_words(&some, &all);
        format!("On {} with {values}, {fault}.", listed::family(&datasets[first]))
    };
    found.into_iter().map(warning).collect()
}

/// What the reader warned of, as a sentence for each dataset and warning.
pub(super) fn about_data(plan: &Plan, subset: &Subset) -> Vec<String> {
    let mut sentences = Vec::new();
    for PlannedDataset { name, warnings, .. } in subset.planned_datasets(plan) {
        sentences.extend(warnings.iter().map(|warning| format!("Reading {name}: {warning}.")));
    }
    sentences
}

/// Explains why some finished runs have no score for these metrics.
pub(super) fn missing_scores(
    grid: &RunGrid<'_>,
    subset: &Subset,
    metrics: &[MetricInfo],
) -> Vec<String> {
    let runs = |m: usize| subset.datasets.iter().flat_map(move |&d| grid.runs(d, m));
    let methods = |test: &dyn Fn(&Run) -> bool| {
        let found = subset.methods.iter().filter(|&&m| runs(m).any(|run| test(run)));
        list(found.map(|&m| &grid.results.plan.methods[m].name))
    };
    let labels = |test: &dyn Fn(&MetricInfo) -> bool| {
        list(metrics.iter().filter(|metric| test(metric)).map(|metric| &metric.label))
    };
    let datasets = |test: fn(&PlannedDataset) -> bool| {
        let found = subset.planned_datasets(&grid.plain).filter(|one| test(one));
        list(found.map(|dataset| &dataset.name))
    };
    let any_run = |test: &dyn Fn(&Run) -> bool| {
        subset.methods.iter().flat_map(|&m| runs(m)).any(|run| test(run))
    };
    let gave_no_number = |metric: &MetricInfo, run: &Run| {
        let had_its_input = !(metric.needs_probabilities && run.outcome.gives_only_classes);
        metric.is_own && had_its_input && run.outcome.scores.get(&metric.key()) == Some(&None)
    };
    let reasons = [
        (
            "A method that gives only classes, and no probabilities, has no",
            labels(&|metric| {
                let is_null =
                    |run: &Run| run.outcome.gives_only_classes && run.score(&metric.name).is_none();
                metric.needs_probabilities && any_run(&is_null)
            }),
            methods(&|run| run.outcome.gives_only_classes),
            "",
        ),
        (
            "For some runs, no finite number came from",
            labels(&|metric| any_run(&|run| gave_no_number(metric, run))),
            methods(&|run| metrics.iter().any(|metric| gave_no_number(metric, run))),
            "",
        ),
        (
            "A stream with no known change points has no",
            labels(&|metric| metric.needs_changes),
            datasets(|dataset| dataset.changes.is_empty()),
            "",
        ),
        (
            "A stream that is changing in half of its rows or more has no",
            labels(&|metric| metric.needs_alarms),
            datasets(|dataset| dataset.known_changes().lacks_quiet_rows()),
            " Alarms at random would be hits there. To score them anyway, set `alarm_window`.",
        ),
        (
            "A method that raises no alarms has no",
            labels(&|metric| metric.needs_alarms),
            methods(&|run| run.outcome.alarms.as_ref().is_some_and(|alarms| !alarms.has_detector)),
            "",
        ),
        (
            "Some runs were stored before the program measured",
            labels(&|metric| any_run(&|run| run.predates(metric))),
            methods(&|run| metrics.iter().any(|metric| run.predates(metric))),
            " They are computed again once the experiment's `metrics` name what they lack.",
        ),
    ];
    let mut notes = Vec::new();
    for (reason, labels, names, hint) in reasons {
        if !labels.is_empty() && !names.is_empty() {
            notes.push(format!("{reason} {labels}: {names}.{hint}"));
        }
    }
    notes
}

/// Lists the runs that failed and then the runs that have no result. A line covers all the seeds of
/// one method and dataset that have the same reason.
pub(super) fn missing_runs(results: &Results) -> Vec<String> {
    let mut seeds: BTreeMap<_, Vec<u64>> = BTreeMap::new();
    for run in &results.runs {
        if let Some(error) = run.error.as_deref() {
            seeds.entry((None, &*run.dataset, &*run.method, error)).or_default().push(run.seed);
        }
    }
    for ((dataset, method, seed), run) in results.missing_runs().zip(&results.missing) {
        seeds.entry((Some(run.absence), dataset, method, "")).or_default().push(seed);
    }
    let line = |((absence, dataset, method, error), seeds): (_, Vec<u64>)| {
        let noun = if seeds.len() == 1 { "seed" } else { "seeds" };
        let state = match absence {
            None => "failed: ",
            Some(Absence::NotRun) => "not run",
            Some(Absence::Damaged) => "its stored result is damaged",
            Some(Absence::Outdated) => "its stored result is outdated, and yet to be recomputed",
        };
        format!("{method} on {dataset}, {noun} {}: {state}{error}", list(seeds))
    };
    seeds.into_iter().map(line).collect()
}

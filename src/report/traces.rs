//! Which traces get a figure, and which methods each figure shows.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::document::Document;
use super::figure::{self, ROW, has_rows};
use super::render::Block;
use super::scores::{RunGrid, Scores};
use super::subset::named_methods;
use super::words::list;
use super::{Options, RenderedFigure};
use crate::words::quote;
use crate::{Results, Trace};

/// A report has figures of this many traces.
const MAX_TRACES: usize = 12;

/// Adds a figure for each dataset and each trace that has a column of rows.
pub(super) fn add_figures(
    document: &mut Document,
    grid: &RunGrid<'_>,
    datasets: &[usize],
    options: &Options,
) {
    let names = names(grid.results, has_rows);
    let (shown, others) = names.split_at(names.len().min(MAX_TRACES));
    let scores = grid.scores(&options.metrics[0]);
    let mut figures = Vec::new();
    for &d in datasets {
        let methods = best_first(&scores, d);
        figures.extend(
            shown.iter().filter_map(|name| figure::trace(grid, name, d, &methods, options.width)),
        );
    }
    document.figures("Traces", figures);
    if !others.is_empty() {
        document.push(Block::Paragraph(format!("Traces left out: {}.", list(others))));
    }
}

/// The figure of one trace on the named dataset, or else on the first that has the trace.
pub(crate) fn trace_figure(
    results: &Results,
    name: &str,
    dataset: Option<&str>,
    methods: Option<&[String]>,
    options: &Options,
) -> Result<RenderedFigure, String> {
    let trace = quote(name);
    let known = names(results, |_| true);
    if !known.contains(&name) {
        return Err(format!("there is no trace {trace}; {}", did_you_mean(name, known)));
    } else if !names(results, has_rows).contains(&name) {
        return Err(format!(
            "the trace {trace} has no column `{ROW}` of numbers; add one with each entry's row in the stream"
        ));
    }
    let grid = RunGrid::new(results);
    let scores = grid.scores(&options.metrics[0]);
    let answers_to =
        |d: usize, name: &str| name == scores.datasets[d] || name == grid.plain.datasets[d].name;
    if let Some(name) = dataset
        && !(0..scores.datasets.len()).any(|d| answers_to(d, name))
    {
        let hint = did_you_mean(name, scores.datasets.iter().map(String::as_str));
        return Err(format!("there is no dataset {}; {hint}", quote(name)));
    }
    let named = methods.map(|names| named_methods(names, &results.plan.methods)).transpose()?;
    let datasets =
        (0..scores.datasets.len()).filter(|&d| dataset.is_none_or(|name| answers_to(d, name)));
    let mut figures = datasets.filter_map(|d| {
        let methods = named.clone().unwrap_or_else(|| best_first(&scores, d));
        figure::trace(&grid, name, d, &methods, options.width)
    });
    let absent =
        || format!("no run of the chosen dataset and methods has the trace {trace}; choose others");
    figures.next().map(Into::into).ok_or_else(absent)
}

fn names(results: &Results, is_wanted: fn(&Trace) -> bool) -> Vec<&str> {
    let traces = results.runs.iter().flat_map(|run| &run.traces).filter(|trace| is_wanted(trace));
    BTreeSet::from_iter(traces.map(Trace::name)).into_iter().collect()
}

/// Every method, with the best on this dataset first and those without a score last.
fn best_first(scores: &Scores, dataset: usize) -> Vec<usize> {
    let all = Vec::from_iter(0..scores.methods.len());
    let unscored = all.iter().filter(|&&m| scores.cells[dataset][m].values.is_empty());
    scores.best_first(dataset, &all).iter().chain(unscored).copied().collect()
}

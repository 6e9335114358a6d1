//! Which traces get a figure, and which methods each figure shows.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::figure::{self, Figure, ROW, has_rows};
use super::scores::{RunGrid, Scores};
use super::subset::named_methods;
use super::words::list;
use super::{Options, RenderedFigure};
use crate::config::Width;
use crate::words::quote;
use crate::{Results, Trace};

/// A report has figures of this many traces.
const MAX_TRACES: usize = 12;

/// The names of the traces that have a column of rows, of which a report draws the first few.
pub(super) struct ShownTraces<'a>(Vec<&'a str>);

impl<'a> ShownTraces<'a> {
    pub(super) fn of(results: &'a Results) -> Self {
        Self(names(results, has_rows))
    }

    /// The figures of dataset `d`. The `leading` scores decide which methods they show.
    pub(super) fn figures(
        &self,
        grid: &RunGrid<'_>,
        leading: &Scores,
        d: usize,
        width: Width,
    ) -> Vec<Figure> {
        let methods = leading.all_best_first(d);
        let shown = self.0.iter().take(MAX_TRACES);
        shown.filter_map(|name| figure::trace(grid, name, d, &methods, width)).collect()
    }

    /// Names the traces that get no figure, if there are any.
    pub(super) fn note(&self) -> Option<String> {
        let others = self.0.get(MAX_TRACES..).filter(|others| !others.is_empty())?;
        Some(format!("Traces left out: {}.", list(others)))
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
        let methods = named.clone().unwrap_or_else(|| scores.all_best_first(d));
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

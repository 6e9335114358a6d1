//! The tables and figures of the scores against listed values.

use smile_learn::internal::did_you_mean;

use super::document::Document;
use super::figure::{self, Figure};
use super::render::{Block, latex};
use super::scores::RunGrid;
use super::stems::Stems;
use super::subset::Subset;
use super::trend::{Means, Trend};
use super::{Options, export, listed};
use crate::store::distinct;
use crate::words::quote;

pub(super) struct Trends<'a> {
    grid: &'a RunGrid<'a>,
    options: &'a Options,
    all: Vec<Trend>,
}

impl<'a> Trends<'a> {
    pub(super) fn new(grid: &'a RunGrid<'a>, options: &'a Options) -> Self {
        let plan = &grid.results.plan;
        let tables = Subset::tables(plan);
        Self { grid, options, all: tables.iter().flat_map(|one| Trend::all(plan, one)).collect() }
    }

    /// The means of each of these trends that has any, by one metric.
    fn means<'t>(&self, trends: impl IntoIterator<Item = &'t Trend>, metric: &str) -> Vec<Means> {
        let options = self.options.for_metric(metric);
        let mut scores = self.grid.scores(metric);
        scores.measure.decimals = options.decimals.or(scores.measure.decimals);
        trends.into_iter().filter_map(|trend| Means::new(trend, &scores, &options)).collect()
    }

    fn metrics(&self) -> impl Iterator<Item = &String> {
        self.options.metrics.iter().filter(|_| !self.all.is_empty())
    }

    /// Each trend on each of its datasets alone. Tables with the same methods share one.
    fn singles(&self) -> Vec<Trend> {
        let singles = self.all.iter().flat_map(|one| (0..one.streams()).map(|at| one.on(&[at])));
        distinct(singles, |one| (one.steps[0].subset.datasets[0], one.methods().to_vec()))
    }

    fn figure(&self, means: &Means) -> Figure {
        figure::trend(self.grid, means, self.options)
    }

    /// The table of each trend's means, each followed by its figure if that is wanted.
    pub(super) fn blocks(&self, with_figures: bool) -> Vec<Block> {
        let mut blocks = Vec::new();
        for means in self.metrics().flat_map(|metric| self.means(&self.all, metric)) {
            blocks.push(means.table(self.grid).into());
            blocks.extend(with_figures.then(|| Block::Figure(self.figure(&means))));
        }
        blocks
    }

    pub(super) fn add_to(&self, document: &mut Document) {
        for metric in self.metrics() {
            let all = self.means(&self.all, metric);
            if !all.is_empty() {
                let label = &self.grid.metric(metric).label;
                document.heading(&format!("{label} against the listed values"));
            }
            for means @ Means { trend, rankings, .. } in &all {
                let name = [metric, "against", &trend.key, &trend.title()];
                document.table(
                    &name,
                    means.table(self.grid),
                    export::ranks_csv(&Vec::from_iter(rankings)),
                );
                if trend.streams() > 1 {
                    document.figure(self.figure(means));
                }
            }
            for means in self.means(&self.singles(), metric) {
                document.figure(self.figure(&means));
            }
        }
    }

    /// The means by the first metric of the trend with this title, or else of the first. With a
    /// `dataset` they are its own scores.
    fn chosen(&self, title: Option<&str>, dataset: Option<&str>) -> Result<Means, String> {
        if self.all.is_empty() {
            return Err(
                "the experiment has no list of two or more values of `delay`, `labelled`, \
                        `chunk` or `label_budget`"
                    .to_owned(),
            );
        }
        let has_title = |one: &&Trend| title.is_none_or(|title| title == one.title());
        let mut trends = Vec::from_iter(self.all.iter().filter(has_title).cloned());
        if let (Some(title), []) = (title, &trends[..]) {
            let known = Vec::from_iter(self.all.iter().map(Trend::title));
            let known = known.iter().map(String::as_str).filter(|it| !it.is_empty());
            return Err(format!(
                "there is no table {}; {}",
                quote(title),
                did_you_mean(title, known)
            ));
        }
        if let Some(name) = dataset {
            let datasets = &self.grid.results.plan.datasets;
            let family = |one: &Trend| listed::family(&datasets[one.steps[0].subset.datasets[0]]);
            let singles = trends.iter().flat_map(|one| (0..one.streams()).map(|at| one.on(&[at])));
            let singles = Vec::from_iter(singles);
            trends = singles.iter().filter(|one| family(one) == name).cloned().collect();
            if trends.is_empty() {
                let hint = did_you_mean(name, distinct(singles.iter().map(family), |&name| name));
                return Err(format!("no dataset with a list is named {}; {hint}", quote(name)));
            }
        }
        let means = self.means(&trends, &self.options.metrics[0]).into_iter().next();
        means.ok_or_else(|| "fewer than two of the listed values have scores".to_owned())
    }

    pub(super) fn chosen_figure(
        &self,
        title: Option<&str>,
        dataset: Option<&str>,
    ) -> Result<Figure, String> {
        Ok(self.figure(&self.chosen(title, dataset)?))
    }

    pub(super) fn chosen_latex(
        &self,
        title: Option<&str>,
        dataset: Option<&str>,
    ) -> Result<String, String> {
        let means = self.chosen(title, dataset)?;
        let (metric, trend) = (&self.options.metrics[0], &means.trend);
        let name = [metric, "against", &trend.key, &trend.title(), dataset.unwrap_or_default()];
        let label = Stems::default().unique_stem(&name);
        Ok(latex::render(&label, &means.table(self.grid), self.options.width))
    }
}

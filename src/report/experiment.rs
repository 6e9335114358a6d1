//! The report on an experiment.

use std::collections::BTreeSet;
use std::slice;

use smile_learn::internal::did_you_mean;

use super::figure::{self, Figure};
use super::findings::findings;
use super::overview::{Overview, ranks_and_tests};
use super::ranking::Ranking;
use super::render::{Block, terminal};
use super::scores::{RunGrid, Scores};
use super::section::Section;
use super::subset::{Subset, named_methods};
use super::trends::Trends;
use super::words::list;
use super::{
    Options, PaperTable, RenderedFigure, captions, cautions, listed, protocol_text, tables,
};
use crate::metric::MetricInfo;
use crate::parallel;
use crate::store::{ParquetTable, Results};
use crate::words::{counted, quote};

/// A table with published figures has as many decimals as the SMiLE paper prints, so that any
/// difference shows.
const PUBLISHED_DECIMALS: usize = 4;
pub(super) const MISSING: &str = "Runs without a result";
pub(super) const DATA: &str = "Warnings about the data";
const PROTOCOL: &str = "Protocol";

pub(crate) struct Report<'a> {
    pub(super) grid: RunGrid<'a>,
    pub(super) options: &'a Options,
    pub(super) whole: Subset,
    /// The whole grid, in a subset for each of the listed values.
    pub(super) by_listed: Vec<Subset>,
    pub(super) tables: Vec<Subset>,
    /// A section for each metric, table and listed value, in that order.
    pub(super) sections: Vec<Section>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(results: &'a Results, options: &'a Options) -> Self {
        let grid = RunGrid::new(results);
        let tables = Subset::tables(&results.plan);
        let subsets = Vec::from_iter(tables.iter().flat_map(|table| table.by_listed(&grid.listed)));
        let sections = options.metrics.iter().flat_map(|metric| {
            let scores = shown_scores(&grid, metric, options);
            parallel::map(&subsets, |subset| section(&grid, &scores, subset, options))
        });
        Self {
            sections: sections.collect(),
            whole: grid.whole(),
            by_listed: grid.by_listed(),
            grid,
            options,
            tables,
        }
    }

    /// The tables and the findings of the tests, for a terminal that is `width` columns wide.
    pub(crate) fn summary(&self, width: usize) -> String {
        let mut blocks = Vec::new();
        for section in &self.sections {
            blocks.push(tables::scores(section).into());
            blocks.push(Block::List(findings(&section.ranking)));
        }
        blocks.extend(self.trends().blocks(false));
        blocks.extend(self.remarks());
        terminal::render(&blocks, width)
    }

    pub(crate) fn overview(&self) -> Overview<'_> {
        let mut remarks = self.trends().blocks(true);
        remarks.extend(self.remarks());
        Overview { sections: &self.sections, width: self.options.width, remarks }
    }

    pub(super) fn trends(&self) -> Trends<'_> {
        Trends::new(&self.grid, self.options)
    }

    /// The figure of the scores against the listed values, on one dataset or as the mean over all.
    pub(crate) fn trend_figure(
        &self,
        table: Option<&str>,
        dataset: Option<&str>,
    ) -> Result<RenderedFigure, String> {
        self.trends().chosen_figure(table, dataset).map(Into::into)
    }

    /// The LaTeX table of the numbers in [`trend_figure`](Self::trend_figure).
    pub(crate) fn trend_latex(
        &self,
        table: Option<&str>,
        dataset: Option<&str>,
    ) -> Result<String, String> {
        self.trends().chosen_latex(table, dataset)
    }

    /// The table of this name, in which the chosen methods are ranked among themselves.
    pub(crate) fn paper_table(
        &self,
        table: Option<&str>,
        methods: Option<&[String]>,
    ) -> Result<PaperTable, String> {
        let usual = Section::named(&self.sections, table)?;
        let shown = match methods {
            None => usual.clone(),
            Some(names) => {
                let methods = named_methods(names, &self.grid.results.plan.methods)?;
                let subset = Subset { methods, ..usual.subset.clone() };
                let scores = shown_scores(&self.grid, &self.options.metrics[0], self.options);
                section(&self.grid, &scores, &subset, self.options)
            }
        };
        Ok(PaperTable::new(shown, &usual.ranking.scores.methods, self.options.width))
    }

    /// The whole protocol, as paragraphs of LaTeX.
    pub(crate) fn protocol_latex(&self) -> String {
        let mut evaluation = vec![format!("The experiment compares {}", scope(self.grid.results))];
        evaluation.extend(captions::in_full(&self.grid, &self.by_listed));
        let data = captions::about_data(&self.grid, &self.whole);
        protocol_text::render(evaluation, data, &self.sections)
    }

    /// The figure of a sweep on all the datasets. The default is the first sweep.
    pub(crate) fn sweep_figure(&self, name: Option<&str>) -> Result<RenderedFigure, String> {
        let mut figures = self.ablations(&self.options.metrics[0]);
        match figures.iter().position(|&(family, _)| name.is_none_or(|name| name == family)) {
            Some(at) => Ok(figures.swap_remove(at).1.into()),
            None if figures.is_empty() => {
                Err("the experiment has no sweep with scores on two or more datasets".to_owned())
            }
            None => {
                let name = name.unwrap_or_default();
                let hint = did_you_mean(name, figures.iter().map(|&(family, _)| family));
                Err(format!("there is no sweep {}; {hint}", quote(name)))
            }
        }
    }

    /// A figure for each sweep and listed value, with the sweep's name.
    pub(super) fn ablations(&self, metric: &str) -> Vec<(&str, Figure)> {
        let scores = self.grid.scores(metric);
        let figures = |subset| figure::ablations(&self.grid, &scores, subset, self.options);
        self.by_listed.iter().flat_map(figures).collect()
    }

    pub(crate) fn ranks_and_tests(&self) -> [ParquetTable; 2] {
        ranks_and_tests(&Vec::from_iter(&self.rankings()))
    }

    fn remarks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (heading, items) in self.lists() {
            if !items.is_empty() {
                blocks.extend([Block::Paragraph(format!("{heading}:")), Block::List(items)]);
            }
        }
        blocks
    }

    /// What every form of the report lists beside its tables, under these headings.
    pub(super) fn lists(&self) -> [(&'static str, Vec<String>); 3] {
        let results = self.grid.results;
        [
            (PROTOCOL, captions::in_full(&self.grid, &self.by_listed)),
            (DATA, captions::about_data(&self.grid, &self.whole)),
            (MISSING, cautions::missing_runs(results)),
        ]
    }

    /// Names the methods that do no better than a baseline would.
    pub(crate) fn warnings(&self) -> Vec<String> {
        cautions::warnings(&self.grid)
    }

    /// A ranking of all the methods for each metric and listed value, in that order.
    pub(super) fn rankings(&self) -> Vec<Ranking> {
        let by_metric = parallel::map(&self.grid.results.metrics, |MetricInfo { name, .. }| {
            let (scores, options) = (self.grid.scores(name), self.options.for_metric(name));
            parallel::map(&self.by_listed, |subset| {
                let ranking = Ranking::new(scores.select(subset), &options);
                if self.options.metrics.contains(name) {
                    ranking.with_posteriors()
                } else {
                    ranking
                }
            })
        });
        by_metric.into_iter().flatten().collect()
    }
}

/// The scores by one metric, with the decimals that its tables show.
fn shown_scores(grid: &RunGrid<'_>, metric: &str, options: &Options) -> Scores {
    let mut scores = grid.scores(metric);
    let published = scores.any(|cell| cell.published.is_some()).then_some(PUBLISHED_DECIMALS);
    let chosen = options.for_metric(metric).decimals;
    scores.measure.decimals = chosen.or(published).or(scores.measure.decimals);
    scores
}

fn section(grid: &RunGrid<'_>, scores: &Scores, subset: &Subset, options: &Options) -> Section {
    let metric = grid.metric(&scores.measure.key);
    let ranking = Ranking::new(scores.select(subset), &options.for_metric(&metric.name));
    Section {
        subset: subset.clone(),
        ranking: ranking.with_posteriors(),
        cautions: cautions::missing_scores(grid, subset, slice::from_ref(metric)),
        protocol: captions::for_table(grid, slice::from_ref(subset)),
        figure_protocol: captions::for_figure(grid, slice::from_ref(subset)),
    }
}

/// The numbers of methods and datasets, and the program's version, as the end of a sentence.
pub(super) fn scope(results: &Results) -> String {
    let methods = counted(results.plan.methods.len(), "method");
    let mut datasets = counted(listed::firsts(&results.plan).len(), "dataset");
    let values = BTreeSet::from_iter(results.plan.datasets.iter().map(listed::values));
    if values.len() > 1 {
        datasets += &format!(" under {} protocols", values.len());
    }
    let versions: BTreeSet<&str> = results.runs.iter().map(|run| &*run.version).collect();
    match versions.is_empty() {
        true => format!("{methods} on {datasets}."),
        false => format!("{methods} on {datasets}, run by smile-bench {}.", list(versions)),
    }
}

//! The report on an experiment.

use std::collections::BTreeSet;
use std::path::Path;

use super::document::Document;
use super::findings::{copies, findings};
use super::overview::{Overview, ranks_and_tests};
use super::ranking::Ranking;
use super::render::{Block, Captioned, terminal};
use super::scores::RunGrid;
use super::section::Section;
use super::subset::{Subset, named_methods};
use super::trends::Trends;
use super::words::list;
use super::{
    LatexChoices, Options, RenderedFigure, captions, cautions, export, figure, listed, protocol,
    run_tables, tables, traces,
};
use crate::metric::{ACCURACY, MetricInfo};
use crate::store::{ParquetTable, Results, StoreError};
use crate::words::counted;
use crate::{checksum, parallel};

/// A table with published figures has as many decimals as the SMiLE paper prints, so that any
/// difference shows.
const PUBLISHED_DECIMALS: usize = 4;
const MISSING: &str = "Runs without a result";
const DATA: &str = "Warnings about the data";
const FIRST_VALUES: &str = "Curves, traces and classes are shown with the first of each dataset's \
                            listed values. The Parquet tables have them for every value.";
const PROTOCOL: &str = "Protocol";

pub(crate) struct Report<'a> {
    grid: RunGrid<'a>,
    options: &'a Options,
    whole: Subset,
    /// The whole grid, in a subset for each of the listed values.
    by_listed: Vec<Subset>,
    tables: Vec<Subset>,
    /// The datasets whose curves, traces and classes are shown.
    detailed: Vec<usize>,
    /// A section for each metric, table and listed value, in that order.
    sections: Vec<Section>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(results: &'a Results, options: &'a Options) -> Self {
        let grid = RunGrid::new(results);
        let tables = Subset::tables(&results.plan);
        let subsets = Vec::from_iter(tables.iter().flat_map(|table| table.by_listed(&grid.listed)));
        let sections =
            options.metrics.iter().flat_map(|metric| sections(&grid, &subsets, metric, options));
        Self {
            sections: sections.collect(),
            whole: grid.whole(),
            by_listed: grid.by_listed(),
            detailed: listed::firsts(&results.plan),
            grid,
            options,
            tables,
        }
    }

    /// The tables and the findings of the tests, for a terminal that is `width` columns wide.
    pub(crate) fn summary(&self, width: usize) -> String {
        let mut blocks = Vec::new();
        for section in &self.sections {
            blocks.push(Block::Table(tables::scores(section)));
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

    fn trends(&self) -> Trends<'_> {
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

    /// The LaTeX of one table, in which the chosen methods are ranked among themselves.
    pub(crate) fn latex(&self, choices: &LatexChoices) -> Result<String, String> {
        let Section { subset, ranking, .. } = self.overview().section(choices.table.as_deref())?;
        let mut subset = subset.clone();
        if let Some(names) = &choices.methods {
            subset.methods = named_methods(names, &self.grid.results.plan.methods)?;
        }
        let shown = &sections(&self.grid, &[subset], &self.options.metrics[0], self.options)[0];
        Ok(choices.render(shown, &ranking.scores.methods, self.options.width))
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
    fn lists(&self) -> [(&'static str, Vec<String>); 3] {
        let results = self.grid.results;
        [
            (PROTOCOL, captions::for_page(&self.grid, &self.by_listed)),
            (DATA, captions::about_data(&self.grid, &self.whole)),
            (MISSING, cautions::missing_runs(results)),
        ]
    }

    /// Names the methods that do no better than a baseline would.
    pub(crate) fn warnings(&self) -> Vec<String> {
        cautions::warnings(&self.grid)
    }

    /// Writes the ranks, tests, documents and figures into the results folder.
    pub(crate) fn write(&self, dir: &Path) -> Result<(), StoreError> {
        let rankings = self.rankings();
        let [ranks, tests] = ranks_and_tests(&Vec::from_iter(&rankings));
        ranks.write(&dir.join("ranks.parquet"))?;
        tests.write(&dir.join("tests.parquet"))?;
        self.document(&rankings).write(dir, Some(&fingerprint(&self.grid)))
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

    pub(super) fn document(&self, rankings: &[Ranking]) -> Document {
        let results = self.grid.results;
        let mut document =
            Document::new(&results.plan.name, introduction(results), self.options.width);
        for (heading, items) in self.lists() {
            document.list(heading, items);
        }
        document.list("Warnings", self.warnings());
        self.trends().add_to(&mut document);
        for section in &self.sections {
            document.section(section, self.options.metrics.len() > 1);
        }
        self.add_figures(&mut document);
        self.add_classes(&mut document);

        document.heading("Every metric");
        for (at, subset) in self.by_listed.iter().enumerate() {
            let own = Vec::from_iter(rankings.iter().skip(at).step_by(self.by_listed.len()));
            let mut overview = Captioned { title: subset.title(), ..tables::overview(&own) };
            overview.notes.extend(cautions::missing_scores(&self.grid, subset, &results.metrics));
            overview.notes.extend(copies(own[0]));
            overview.protocol = captions::for_table(&self.grid, subset);
            document.table(&["metrics", &subset.listed], overview, export::ranks_csv(&own));
        }
        self.add_what_was_run(&mut document);
        document
    }

    fn add_what_was_run(&self, document: &mut Document) {
        let results = self.grid.results;
        document.heading("What was run");
        let protocol = captions::for_streams(&self.grid, &self.by_listed);
        document
            .plain_table(&["datasets"], Captioned { protocol, ..run_tables::datasets(results) });
        if let Some(table) = run_tables::tuning(&self.grid) {
            let protocol = [
                protocol::tuning_grids(&results.plan),
                captions::shared(&self.by_listed, |one| captions::for_table(&self.grid, one)),
            ]
            .concat();
            document.plain_table(&["tuning"], Captioned { protocol, ..table });
        }
        let datasets = self.detailed.iter().map(|&d| &self.grid.plain.datasets[d]);
        let generated = datasets.filter(|dataset| dataset.generator.is_some());
        let sources = generated.map(|dataset| (dataset.name.clone(), dataset.source.clone()));
        let specs =
            results.plan.methods.iter().map(|method| (method.name.clone(), method.spec.clone()));
        document.push(Block::Definitions(sources.chain(specs).collect()));
    }

    /// Adds the sweeps, curves, traces and cost figures. Accuracy gets its curves and its cost
    /// figure even if the report ranks by other metrics.
    fn add_figures(&self, document: &mut Document) {
        let grid = &self.grid;
        let Options { metrics, width, .. } = self.options;
        let sweeps =
            metrics.iter().flat_map(|metric| figure::sweeps(grid, &grid.scores(metric), *width));
        document.figures("Sweeps", sweeps.collect());
        let accuracy = (!metrics.iter().any(|metric| metric == ACCURACY)).then_some(ACCURACY);
        let metrics =
            || metrics.iter().map(String::as_str).chain(accuracy).map(|name| grid.metric(name));
        if self.detailed.len() < self.whole.datasets.len() {
            document.heading("The values shown below");
            document.push(Block::Paragraph(FIRST_VALUES.to_owned()));
        }
        for metric in metrics() {
            let curves = figure::curves(grid, metric, &self.detailed, &self.tables, *width);
            document.figures(&format!("{} over time", metric.label), curves);
        }
        traces::add_figures(document, grid, &self.detailed, self.options);
        document
            .figures("The champion's learners", figure::champions(grid, &self.detailed, *width));
        let scores = metrics().filter(|metric| !metric.is_cost());
        let costs = scores.flat_map(|metric| {
            let cost = |subset| figure::cost(grid, &metric.name, subset, self.options);
            self.by_listed.iter().filter_map(cost)
        });
        document.figures("Cost", costs.collect());
    }

    fn add_classes(&self, document: &mut Document) {
        let grid = &self.grid;
        let leading = grid.scores(&self.options.metrics[0]);
        if grid.results.runs.iter().any(|run| run.has_confusion()) {
            document.heading("Class by class");
        }
        for &d in &self.detailed {
            let own = Subset { datasets: vec![d], ..self.whole.clone() };
            if let Some(figure) = figure::confusion(grid, &leading, d, self.options.width) {
                document.figure(figure.stating(&captions::for_figure(grid, &own)));
            }
            if let Some(table) = run_tables::classes(grid, d) {
                let protocol = captions::for_table(grid, &own);
                document.plain_table(
                    &["classes", &leading.datasets[d]],
                    Captioned { protocol, ..table },
                );
            }
        }
    }
}

fn sections(
    grid: &RunGrid<'_>,
    subsets: &[Subset],
    metric: &str,
    options: &Options,
) -> Vec<Section> {
    let mut scores = grid.scores(metric);
    let options = options.for_metric(metric);
    let published = scores.any(|cell| cell.published.is_some()).then_some(PUBLISHED_DECIMALS);
    scores.measure.decimals = options.decimals.or(published).or(scores.measure.decimals);
    parallel::map(subsets, |subset| {
        let missing =
            cautions::missing_scores(grid, subset, std::slice::from_ref(grid.metric(metric)));
        Section {
            subset: subset.clone(),
            ranking: Ranking::new(scores.select(subset), &options).with_posteriors(),
            cautions: missing,
            protocol: captions::for_table(grid, subset),
            figure_protocol: captions::for_figure(grid, subset),
        }
    })
}

/// A hash of all that a report shows of these results. While it is unchanged, the files of an
/// earlier report are still valid.
fn fingerprint(RunGrid { results, origins, .. }: &RunGrid<'_>) -> String {
    let Results { plan, missing, .. } = results;
    let runs = results.runs.iter().map(|run| (&run.job_id, &run.dataset, &run.method, &run.scores));
    let runs: String = runs.map(|run| checksum::of_bytes(format!("{run:?}"))).collect();
    checksum::of_bytes(format!(
        "{:?}",
        (runs, origins, &plan.report.tables, &plan.report.published, &plan.left_out, missing)
    ))
}

fn introduction(results: &Results) -> String {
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

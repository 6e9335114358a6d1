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
use super::words::list;
use super::{
    LatexChoices, Options, cautions, export, figure, protocol, run_tables, tables, traces,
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
const PROTOCOL: &str = "Protocol";

pub(crate) struct Report<'a> {
    grid: RunGrid<'a>,
    options: &'a Options,
    whole: Subset,
    subsets: Vec<Subset>,
    /// A section for each metric and subset, ordered by metric first.
    sections: Vec<Section>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(results: &'a Results, options: &'a Options) -> Self {
        let grid = RunGrid::new(results);
        let subsets = Subset::all(&results.plan);
        let sections =
            options.metrics.iter().flat_map(|metric| sections(&grid, &subsets, metric, options));
        let whole = Subset::whole(results.plan.datasets.len(), results.plan.methods.len());
        Self { sections: sections.collect(), grid, options, whole, subsets }
    }

    /// The tables and the findings of the tests, for a terminal that is `width` columns wide.
    pub(crate) fn summary(&self, width: usize) -> String {
        let mut blocks = Vec::new();
        for section in &self.sections {
            blocks.push(Block::Table(tables::scores(section)));
            blocks.push(Block::List(findings(&section.ranking)));
        }
        blocks.extend(self.remarks());
        terminal::render(&blocks, width)
    }

    pub(crate) fn overview(&self) -> Overview<'_> {
        Overview { sections: &self.sections, width: self.options.width, remarks: self.remarks() }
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
        ranks_and_tests(&self.rankings())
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
            (PROTOCOL, protocol::in_full(&results.plan, &self.whole)),
            (DATA, cautions::about_data(&results.plan, &self.whole)),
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
        let [ranks, tests] = ranks_and_tests(&rankings);
        ranks.write(&dir.join("ranks.parquet"))?;
        tests.write(&dir.join("tests.parquet"))?;
        self.document(&rankings).write(dir, Some(&fingerprint(&self.grid)))
    }

    /// A ranking of all the methods by each metric.
    pub(super) fn rankings(&self) -> Vec<Ranking> {
        parallel::map(&self.grid.results.metrics, |MetricInfo { name, .. }| {
            let ranking = Ranking::new(self.grid.scores(name), &self.options.for_metric(name));
            if self.options.metrics.contains(name) { ranking.with_posteriors() } else { ranking }
        })
    }

    pub(super) fn document(&self, rankings: &[Ranking]) -> Document {
        let results = self.grid.results;
        let mut document =
            Document::new(&results.plan.name, introduction(results), self.options.width);
        for (heading, items) in self.lists() {
            document.list(heading, items);
        }
        document.list("Warnings", self.warnings());
        for section in &self.sections {
            document.section(section, self.options.metrics.len() > 1);
        }
        self.add_figures(&mut document);
        self.add_classes(&mut document);

        document.heading("Every metric");
        let mut overview = tables::overview(rankings);
        overview.notes.extend(cautions::missing_scores(&self.grid, &self.whole, &results.metrics));
        overview.notes.extend(copies(&rankings[0]));
        overview.protocol = protocol::for_caption(&results.plan, &self.whole);
        document.table(&["metrics"], overview, export::ranks_csv(rankings));
        self.add_what_was_run(&mut document);
        document
    }

    fn add_what_was_run(&self, document: &mut Document) {
        let results = self.grid.results;
        document.heading("What was run");
        let protocol = protocol::in_full(&results.plan, &self.whole);
        document
            .plain_table(&["datasets"], Captioned { protocol, ..run_tables::datasets(results) });
        if let Some(table) = run_tables::tuning(&self.grid) {
            let protocol = [
                protocol::tuning_grids(&results.plan),
                protocol::for_caption(&results.plan, &self.whole),
            ]
            .concat();
            document.plain_table(&["tuning"], Captioned { protocol, ..table });
        }
        let generated = results.plan.datasets.iter().filter(|dataset| dataset.generator.is_some());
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
        let sweeps = metrics
            .iter()
            .flat_map(|metric| figure::sweeps(grid.results, &grid.scores(metric), *width));
        document.figures("Sweeps", sweeps.collect());
        let accuracy = (!metrics.iter().any(|metric| metric == ACCURACY)).then_some(ACCURACY);
        let metrics =
            || metrics.iter().map(String::as_str).chain(accuracy).map(|name| grid.metric(name));
        for metric in metrics() {
            let curves = figure::curves(grid, metric, &self.subsets, *width);
            document.figures(&format!("{} over time", metric.label), curves);
        }
        traces::add_figures(document, grid, self.options);
        document.figures("The champion's learners", figure::champions(grid, *width));
        let scores = metrics().filter(|metric| !metric.is_cost());
        document.figures(
            "Cost",
            scores.filter_map(|one| figure::cost(grid, &one.name, self.options)).collect(),
        );
    }

    fn add_classes(&self, document: &mut Document) {
        let grid = &self.grid;
        let leading = grid.scores(&self.options.metrics[0]);
        if grid.results.runs.iter().any(|run| run.has_confusion()) {
            document.heading("Class by class");
        }
        for (d, dataset) in grid.results.plan.datasets.iter().enumerate() {
            if let Some(figure) = figure::confusion(grid, &leading, d, self.options.width) {
                document.figure(figure);
            }
            if let Some(table) = run_tables::classes(grid, d) {
                let own = Subset { datasets: vec![d], ..self.whole.clone() };
                let protocol = protocol::for_caption(&grid.results.plan, &own);
                document.plain_table(&["classes", &dataset.name], Captioned { protocol, ..table });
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
            protocol: protocol::for_caption(&grid.results.plan, subset),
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
    let datasets = counted(results.plan.datasets.len(), "dataset");
    let versions: BTreeSet<&str> = results.runs.iter().map(|run| &*run.version).collect();
    match versions.is_empty() {
        true => format!("{methods} on {datasets}."),
        false => format!("{methods} on {datasets}, run by smile-bench {}.", list(versions)),
    }
}

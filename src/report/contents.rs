//! What an experiment's written report holds, and in what order.

use std::path::Path;
use std::slice;

use super::by_dataset::ByDataset;
use super::document::Document;
use super::experiment::{DATA, MISSING, Report, scope};
use super::figure::{self, Figure};
use super::findings::copies;
use super::overview::ranks_and_tests;
use super::ranking::Ranking;
use super::render::{Block, BriefProtocol, Captioned};
use super::scores::RunGrid;
use super::{captions, cautions, export, listed, protocol, run_tables, tables};
use crate::checksum;
use crate::metric::ACCURACY;
use crate::store::{Results, StoreError, distinct};
use crate::words::counted;

impl Report<'_> {
    /// Writes the ranks, tests, documents and figures into the results folder.
    pub(crate) fn write(&self, dir: &Path) -> Result<(), StoreError> {
        let rankings = self.rankings();
        let [ranks, tests] = ranks_and_tests(&Vec::from_iter(&rankings));
        ranks.write(&dir.join("ranks.parquet"))?;
        tests.write(&dir.join("tests.parquet"))?;
        self.document(&rankings).write(dir, Some(&fingerprint(&self.grid)))
    }

    /// The whole report. The results come first, and how they were obtained follows.
    pub(super) fn document(&self, rankings: &[Ranking]) -> Document {
        let (grid, metrics) = (&self.grid, &self.options.metrics);
        let mut document =
            Document::new(&grid.results.plan.name, self.introduction(), self.options.width);
        document.protocol(self.protocol_latex());
        self.trends().add_to(&mut document);
        for section in &self.sections {
            document.section(section, metrics.len() > 1);
        }
        let ablations = metrics.iter().flat_map(|metric| self.ablations(metric));
        document.figures("Sweeps", ablations.map(|(_, figure)| figure).collect());
        self.add_every_metric(&mut document, rankings);
        document.figures("Cost", self.cost_figures());
        ByDataset::new(grid, &self.tables, self.options).add_to(&mut document);
        document.list("Warnings", self.warnings());
        for (heading, items) in self.lists() {
            document.list(heading, items);
        }
        self.add_what_was_run(&mut document);
        document
    }

    /// The size of the grid, and what a reader must know before the results.
    fn introduction(&self) -> String {
        let results = self.grid.results;
        let mut sentences = vec![scope(results)];
        sentences.extend(captions::for_figure(&self.grid, &self.by_listed));
        sentences.extend(protocol::left_out(&self.grid.plain, &self.whole));
        let failed = results.runs.iter().filter(|run| run.error.is_some()).count();
        if !results.is_complete() {
            let runs = counted(failed + results.missing.len(), "run");
            sentences.push(format!("The tables lack {runs}, as listed under “{MISSING}”."));
        }
        if !captions::about_data(&self.grid, &self.whole).is_empty() {
            sentences.push(format!("Read “{DATA}” before you rely on the scores."));
        }
        sentences.join(" ")
    }

    /// Adds a table of all the metrics for each listed value.
    fn add_every_metric(&self, document: &mut Document, rankings: &[Ranking]) {
        let grid = &self.grid;
        document.heading("Every metric");
        for (at, subset) in self.by_listed.iter().enumerate() {
            let own = Vec::from_iter(rankings.iter().skip(at).step_by(self.by_listed.len()));
            let leading = own.iter().find(|one| one.scores.measure.key == self.options.metrics[0]);
            let mut table = tables::overview(&own, leading.unwrap_or(&own[0]));
            table.title = subset.title();
            table.notes.extend(copies(own[0]));
            table.notes.extend(cautions::missing_scores(grid, subset, &grid.results.metrics));
            table.protocol = captions::for_table(grid, slice::from_ref(subset));
            document.table(&["metrics", &subset.listed], table, export::ranks_csv(&own));
        }
    }

    /// Accuracy gets its figure even if the report ranks by other metrics.
    fn cost_figures(&self) -> Vec<Figure> {
        let metrics = self.options.metrics.iter().map(String::as_str).chain([ACCURACY]);
        let scores = metrics.filter(|metric| !self.grid.metric(metric).is_cost());
        let figures = distinct(scores, |&metric| metric).into_iter().flat_map(|metric| {
            let cost = |subset| figure::cost(&self.grid, metric, subset, self.options);
            self.by_listed.iter().filter_map(cost)
        });
        figures.collect()
    }

    fn add_what_was_run(&self, document: &mut Document) {
        let results = self.grid.results;
        document.heading("What was run");
        let protocol = captions::for_table(&self.grid, &self.by_listed);
        // The cells of the table of the streams show the protocol.
        let notes_only = BriefProtocol { gist: None, ..protocol.clone() };
        let datasets = Captioned { protocol: notes_only, ..run_tables::datasets(results) };
        document.plain_table(&["datasets"], datasets);
        if let Some(table) = run_tables::tuning(&self.grid) {
            document.plain_table(&["tuning"], Captioned { protocol, ..table });
        }
        let datasets = listed::firsts(&results.plan).into_iter();
        let datasets = datasets.map(|d| &self.grid.plain.datasets[d]);
        let generated = datasets.filter(|dataset| dataset.generator.is_some());
        let sources = generated.map(|dataset| (dataset.name.clone(), dataset.source.clone()));
        let specs =
            results.plan.methods.iter().map(|method| (method.name.clone(), method.spec.clone()));
        document.fold("The specs in full", false, |document| {
            document.push(Block::Definitions(sources.chain(specs).collect()));
        });
    }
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

//! The figures and the table of classes that each dataset gets.

use super::document::Document;
use super::figure::{self, Figure};
use super::render::{Block, Captioned};
use super::scores::{RunGrid, Scores};
use super::subset::Subset;
use super::traces::ShownTraces;
use super::{Options, captions, listed, run_tables};
use crate::metric::ACCURACY;
use crate::parallel;

/// With more datasets than this, a page shows each dataset's part folded.
const MAX_UNFOLDED: usize = 4;
const FIRST_VALUES: &str = "Curves, traces and classes are shown with the first of each dataset's \
                            listed values. The Parquet tables have them for every value.";

pub(super) struct ByDataset<'a> {
    grid: &'a RunGrid<'a>,
    options: &'a Options,
    tables: &'a [Subset],
    /// The datasets whose curves, traces and classes are shown.
    detailed: Vec<usize>,
    /// The scores by each of the report's metrics, the leading one first.
    scores: Vec<Scores>,
    accuracy: Scores,
    traces: ShownTraces<'a>,
}

impl<'a> ByDataset<'a> {
    pub(super) fn new(grid: &'a RunGrid<'a>, tables: &'a [Subset], options: &'a Options) -> Self {
        Self {
            grid,
            options,
            tables,
            detailed: listed::firsts(&grid.results.plan),
            scores: options.metrics.iter().map(|metric| grid.scores(metric)).collect(),
            accuracy: grid.scores(ACCURACY),
            traces: ShownTraces::of(grid.results),
        }
    }

    pub(super) fn add_to(&self, document: &mut Document) {
        let datasets = &self.grid.results.plan.datasets;
        let mut parts = parallel::map(0..datasets.len(), |d| (d, self.figures(d), self.classes(d)));
        parts.retain(|(_, figures, classes)| !figures.is_empty() || classes.is_some());
        if parts.is_empty() {
            return;
        }
        document.heading("Dataset by dataset");
        if self.detailed.len() < datasets.len() {
            document.push(Block::Paragraph(FIRST_VALUES.to_owned()));
        }
        if let Some(note) = self.traces.note() {
            document.push(Block::Paragraph(note));
        }
        let is_open = parts.len() <= MAX_UNFOLDED;
        for (d, figures, classes) in parts {
            let name = &datasets[d].name;
            document.fold(name, is_open, |document| {
                for figure in figures {
                    document.figure(figure);
                }
                if let Some(table) = classes {
                    document.plain_table(&["classes", name], table);
                }
            });
        }
    }

    fn figures(&self, d: usize) -> Vec<Figure> {
        let (grid, width, leading) = (self.grid, self.options.width, &self.scores[0]);
        let mut figures =
            Vec::from_iter(self.scores.iter().flat_map(|one| figure::sweeps(grid, one, d, width)));
        if !self.detailed.contains(&d) {
            return figures;
        }
        // Accuracy gets its curves even if the report ranks by other metrics.
        let lacks_accuracy = self.options.metrics.iter().all(|metric| metric != ACCURACY);
        for scores in self.scores.iter().chain(lacks_accuracy.then_some(&self.accuracy)) {
            let most = figure::curve_figures_for_each(self.detailed.len());
            figures.extend(figure::curves(grid, scores, d, self.tables, most, width));
        }
        figures.extend(self.traces.figures(grid, leading, d, width));
        figures.extend(figure::champions(grid, &self.accuracy, d, width));
        figures.extend(figure::confusion(grid, leading, d, width));
        figures
    }

    fn classes(&self, d: usize) -> Option<Captioned> {
        let table = self.detailed.contains(&d).then(|| run_tables::classes(self.grid, d))??;
        let methods = self.scores[0].all_best_first(d);
        Some(Captioned {
            by_rank: Some(table.table.with_columns(&methods)),
            protocol: captions::for_table(self.grid, &[Subset::on(d, methods)]),
            ..table
        })
    }
}

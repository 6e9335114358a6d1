//! What a report holds, in what order, and the files that it becomes.

use std::path::Path;

use super::figure::{self, Figure};
use super::findings::findings;
use super::render::{Block, Captioned, html, latex, markdown};
use super::section::Section;
use super::stems::Stems;
use super::{export, pair_table, tables};
use crate::config::Width;
use crate::parallel;
use crate::store::StoreError;
use crate::store::derived::{self, Files};

/// This file lists the files that the last report wrote.
const REPORT_FILES: &str = ".report-files";

pub(super) struct Document {
    title: String,
    width: Width,
    blocks: Vec<Block>,
    files: Files,
    table_stems: Stems,
    figure_stems: Stems,
}

impl Document {
    pub(super) fn new(title: &str, introduction: String, width: Width) -> Self {
        Self {
            title: title.to_owned(),
            width,
            blocks: vec![Block::Heading(1, title.to_owned()), Block::Paragraph(introduction)],
            files: Files::new(),
            table_stems: Stems::default(),
            figure_stems: Stems::default(),
        }
    }

    pub(super) fn push(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.push(Block::Heading(2, text.to_owned()));
    }

    /// Adds a list under a heading. An empty list adds nothing.
    pub(super) fn list(&mut self, heading: &str, items: Vec<String>) {
        if !items.is_empty() {
            self.heading(heading);
            self.push(Block::List(items));
        }
    }

    /// Adds figures under a heading. With no figures it adds nothing.
    pub(super) fn figures(&mut self, heading: &str, figures: Vec<Figure>) {
        if !figures.is_empty() {
            self.heading(heading);
            for figure in figures {
                self.figure(figure);
            }
        }
    }

    pub(super) fn figure(&mut self, mut figure: Figure) {
        figure.name = self.figure_stems.unique_stem(&[&figure.name]);
        self.push(Block::Figure(figure));
    }

    /// Adds `tables/<stem>.csv`, and returns the stem.
    fn csv(&mut self, name: &[&str], csv: String) -> String {
        let stem = self.table_stems.unique_stem(name);
        self.files.insert(format!("tables/{stem}.csv"), csv.into());
        stem
    }

    /// Adds a table to the page, with a LaTeX file and a CSV file of its numbers. Returns the stem
    /// of those files.
    pub(super) fn table(&mut self, name: &[&str], table: Captioned, csv: String) -> String {
        let stem = self.csv(name, csv);
        self.files
            .insert(format!("tables/{stem}.tex"), latex::render(&stem, &table, self.width).into());
        self.push(table.into());
        stem
    }

    /// Adds a table as [`table`](Self::table) does, with a CSV file of just what the page shows.
    pub(super) fn plain_table(&mut self, name: &[&str], table: Captioned) {
        let csv = export::shown_csv(&table.table);
        self.table(name, table, csv);
    }

    /// Adds `tables/protocol.tex`. It comes before any table, whose name it could otherwise take.
    pub(super) fn protocol(&mut self, latex: String) {
        let stem = self.table_stems.unique_stem(&["protocol"]);
        self.files.insert(format!("tables/{stem}.tex"), latex.into());
    }

    /// Puts what `add` adds under a heading that a browser can fold away.
    pub(super) fn fold(&mut self, title: &str, is_open: bool, add: impl FnOnce(&mut Self)) {
        let start = self.blocks.len();
        add(self);
        let blocks = self.blocks.split_off(start);
        self.push(Block::Fold { title: title.to_owned(), is_open, blocks });
    }

    /// Adds a section. It opens with its result, in a sentence and in a figure.
    pub(super) fn section(&mut self, section: &Section, names_metric: bool) {
        let Section { subset, ranking, .. } = section;
        let name = &subset.title();
        let measure = &ranking.scores.measure;
        self.heading(&match name.is_empty() {
            true => measure.label.clone(),
            false if names_metric => format!("{name}: {}", measure.label),
            false => name.clone(),
        });
        let mut findings = findings(ranking);
        self.push(Block::Paragraph(findings.remove(0)));
        if let Some(figure) = figure::ranking(section, self.width) {
            self.figure(figure);
        }
        let scores = tables::scores(section);
        let stem = self.table(&[&measure.key, name], scores, export::means_csv(ranking));
        self.csv(&[&stem, "cells"], export::cells_csv(ranking));
        if !findings.is_empty() {
            self.push(Block::Heading(3, "What the tests allow".to_owned()));
            self.push(Block::List(findings));
        }
        if let Some(tests) = pair_table::tests(section) {
            self.table(&[&stem, "tests"], tests, export::tests_csv(ranking));
        }
    }

    pub(super) fn all_figures(&self) -> Vec<&Figure> {
        figures_in(&self.blocks)
    }

    /// Writes the report's files. `basis` identifies the results behind them, and the other files
    /// of an earlier report stay if it had the same basis.
    pub(super) fn write(mut self, dir: &Path, basis: Option<&str>) -> Result<(), StoreError> {
        let mut files = std::mem::take(&mut self.files);
        for (figure, formats) in parallel::map(self.all_figures(), |one| (one, one.formats())) {
            for (extension, bytes) in formats {
                files.insert(format!("figures/{}.{extension}", figure.name), bytes);
            }
        }
        files.insert("report.html".to_owned(), html::render(&self.title, &self.blocks).into());
        files.insert("summary.md".to_owned(), markdown::render(&self.blocks).into());
        derived::replace(dir, REPORT_FILES, basis, &files)
    }
}

fn figures_in(blocks: &[Block]) -> Vec<&Figure> {
    let figures = blocks.iter().flat_map(|block| match block {
        Block::Figure(figure) => vec![figure],
        Block::Fold { blocks, .. } => figures_in(blocks),
        _ => Vec::new(),
    });
    figures.collect()
}

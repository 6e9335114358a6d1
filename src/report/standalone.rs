//! The report on an imported table of scores.

use std::path::Path;
use std::slice;

use super::document::Document;
use super::findings::findings;
use super::overview::{Overview, ranks_and_tests};
use super::ranking::Ranking;
use super::render::{Block, Captioned, terminal};
use super::section::Section;
use super::subset::{Subset, named_methods};
use super::{LatexChoices, Options, Scores, export, pair_table, tables};
use crate::plan::PlannedMethod;
use crate::store::{ParquetTable, StoreError};
use crate::words::counted;

pub(crate) struct TableReport {
    section: Section,
    options: Options,
    /// How the table was read, where that is not plain to see.
    pub(crate) warnings: Vec<String>,
}

impl TableReport {
    pub(crate) fn new(mut scores: Scores, warnings: Vec<String>, options: &Options) -> Self {
        scores.measure.decimals = options.decimals.or(scores.measure.decimals);
        let subset = Subset::whole(scores.datasets.len(), scores.methods.len());
        Self { section: section(&scores, subset, options), options: options.clone(), warnings }
    }

    /// The tables and the findings of the tests, for a terminal that is `width` columns wide.
    pub(crate) fn summary(&self, width: usize) -> String {
        let ranking = &self.section.ranking;
        let mut blocks =
            vec![Block::Table(tables::scores(&self.section)), Block::List(findings(ranking))];
        if let Some(tests) = pair_table::tests(&self.section) {
            blocks.push(Block::Table(Captioned { notes: Vec::new(), ..tests }));
        }
        terminal::render(&blocks, width)
    }

    pub(crate) fn overview(&self) -> Overview<'_> {
        Overview {
            sections: slice::from_ref(&self.section),
            width: self.options.width,
            remarks: Vec::new(),
        }
    }

    /// The LaTeX of the table, in which the chosen methods are ranked among themselves.
    pub(crate) fn latex(&self, choices: &LatexChoices) -> Result<String, String> {
        let scores = &self.section.ranking.scores;
        let mut subset = self.section.subset.clone();
        if let Some(names) = &choices.methods {
            let method = |name: &String| PlannedMethod { name: name.clone(), ..Default::default() };
            subset.methods =
                named_methods(names, &Vec::from_iter(scores.methods.iter().map(method)))?;
        }
        let shown = section(scores, subset, &self.options);
        Ok(choices.render(&shown, &scores.methods, self.options.width))
    }

    pub(crate) fn ranks_and_tests(&self) -> [ParquetTable; 2] {
        ranks_and_tests(slice::from_ref(&self.section.ranking))
    }

    pub(crate) fn json(&self) -> serde_json::Value {
        export::json(&self.section.ranking)
    }

    /// Writes the documents, the tables and the figure into a folder.
    pub(crate) fn write(&self, title: &str, dir: &Path) -> Result<(), StoreError> {
        let Scores { methods, datasets, .. } = &self.section.ranking.scores;
        let sizes = format!(
            "{} on {}.",
            counted(methods.len(), "method"),
            counted(datasets.len(), "dataset")
        );
        let mut document = Document::new(title, sizes, self.options.width);
        document.list("Warnings", self.warnings.clone());
        document.section(&self.section, false);
        document.write(dir, None)
    }
}

fn section(scores: &Scores, subset: Subset, options: &Options) -> Section {
    let ranking = Ranking::new(scores.select(&subset), options).with_posteriors();
    Section { subset, ranking, cautions: Vec::new(), protocol: Vec::new() }
}

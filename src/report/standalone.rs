//! The report on an imported table of scores.

use std::path::Path;

use super::document::Document;
use super::findings::findings;
use super::overview::{Overview, ranks_and_tests};
use super::ranking::Ranking;
use super::render::{Block, BriefProtocol, Captioned, terminal};
use super::section::Section;
use super::subset::{Subset, named_methods};
use super::{Options, PaperTable, Scores, export, pair_table, protocol_text, tables};
use crate::plan::PlannedMethod;
use crate::store::{ParquetTable, StoreError};
use crate::words::counted;

pub(crate) struct TableReport {
    scores: Scores,
    /// A section for each of the listed values, or else just one.
    sections: Vec<Section>,
    options: Options,
    /// How the table was read, where that is not plain to see.
    pub(crate) warnings: Vec<String>,
}

impl TableReport {
    pub(crate) fn new(mut scores: Scores, warnings: Vec<String>, options: &Options) -> Self {
        scores.measure.decimals = options.decimals.or(scores.measure.decimals);
        let subset = Subset::whole(scores.datasets.len(), scores.methods.len());
        let subsets = subset.by_listed(&scores.listed).into_iter();
        let sections = subsets.map(|subset| section(&scores, subset, options)).collect();
        Self { scores, sections, options: options.clone(), warnings }
    }

    /// The tables and the findings of the tests, for a terminal that is `width` columns wide.
    pub(crate) fn summary(&self, width: usize) -> String {
        let mut blocks = Vec::new();
        for section in &self.sections {
            blocks.push(tables::scores(section).into());
            blocks.push(Block::List(findings(&section.ranking)));
            if let Some(tests) = pair_table::tests(section) {
                blocks.push(Captioned { notes: Vec::new(), ..tests }.into());
            }
        }
        terminal::render(&blocks, width)
    }

    pub(crate) fn overview(&self) -> Overview<'_> {
        Overview { sections: &self.sections, width: self.options.width, remarks: Vec::new() }
    }

    /// The table of this name, in which the chosen methods are ranked among themselves.
    pub(crate) fn paper_table(
        &self,
        table: Option<&str>,
        methods: Option<&[String]>,
    ) -> Result<PaperTable, String> {
        let scores = &self.scores;
        let usual = Section::named(&self.sections, table)?;
        let planned = |name: &String| PlannedMethod { name: name.clone(), ..Default::default() };
        let shown = match methods {
            None => usual.clone(),
            Some(names) => {
                let all = Vec::from_iter(scores.methods.iter().map(planned));
                let methods = named_methods(names, &all)?;
                section(scores, Subset { methods, ..usual.subset.clone() }, &self.options)
            }
        };
        Ok(PaperTable::new(shown, &scores.methods, self.options.width))
    }

    pub(crate) fn ranks_and_tests(&self) -> [ParquetTable; 2] {
        ranks_and_tests(&Vec::from_iter(self.sections.iter().map(|section| &section.ranking)))
    }

    /// The ranking or, with several listed values, the key `listed` with a ranking for each.
    pub(crate) fn json(&self) -> serde_json::Value {
        let entry = |one: &Section| (one.subset.listed.clone(), export::json(&one.ranking));
        match &self.sections[..] {
            [only] => export::json(&only.ranking),
            all => {
                serde_json::json!({ "listed": serde_json::Map::from_iter(all.iter().map(entry)) })
            }
        }
    }

    /// Writes the documents, the tables and the figure into a folder.
    pub(crate) fn write(&self, title: &str, dir: &Path) -> Result<(), StoreError> {
        let Scores { methods, datasets, .. } = &self.scores;
        let sizes = format!(
            "{} on {}.",
            counted(methods.len(), "method"),
            counted(datasets.len(), "dataset")
        );
        let mut document = Document::new(title, sizes, self.options.width);
        document.protocol(protocol_text::render(Vec::new(), Vec::new(), &self.sections));
        for section in &self.sections {
            document.section(section, false);
        }
        document.list("Warnings", self.warnings.clone());
        document.write(dir, None)
    }
}

fn section(scores: &Scores, subset: Subset, options: &Options) -> Section {
    let ranking = Ranking::new(scores.select(&subset), options).with_posteriors();
    Section {
        subset,
        ranking,
        cautions: Vec::new(),
        protocol: BriefProtocol::default(),
        figure_protocol: None,
    }
}

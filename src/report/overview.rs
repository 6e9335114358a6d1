//! The main tables and figures of a report, for a program that shows them and writes no folder.

use smile_learn::internal::did_you_mean;

use super::findings::findings;
use super::ranking::Ranking;
use super::render::{Block, html};
use super::section::Section;
use super::{export, figure, tables};
use crate::config::Width;
use crate::store::{ParquetTable, distinct};
use crate::words::quote;

pub(crate) struct Overview<'a> {
    pub(super) sections: &'a [Section],
    pub(super) width: Width,
    /// What follows the tables.
    pub(super) remarks: Vec<Block>,
}

impl<'a> Overview<'a> {
    /// An HTML fragment with each table, its figure and its findings.
    pub(crate) fn html(self) -> String {
        let mut blocks = Vec::new();
        for section in self.sections {
            blocks.push(tables::scores(section).into());
            blocks.extend(figure::ranking(section, self.width).map(Block::Figure));
            blocks.push(Block::List(findings(&section.ranking)));
        }
        blocks.extend(self.remarks);
        html::fragment(&blocks)
    }

    /// The section of the table with this name, or the first if no name is given.
    pub(super) fn section(&self, table: Option<&str>) -> Result<&'a Section, String> {
        let is_it = |one: &&Section| table.is_none_or(|name| name == one.subset.title());
        self.sections.iter().find(is_it).ok_or_else(|| {
            let name = table.unwrap_or_default();
            let titles = Vec::from_iter(self.sections.iter().map(|one| one.subset.title()));
            let known = distinct(titles.iter().map(String::as_str), |&title| title);
            let known = known.into_iter().filter(|title| !title.is_empty());
            format!("there is no table {}; {}", quote(name), did_you_mean(name, known))
        })
    }
}

/// The tables of `ranks.parquet` and `tests.parquet`.
pub(super) fn ranks_and_tests(rankings: &[&Ranking]) -> [ParquetTable; 2] {
    [export::ranks_parquet(rankings), export::tests_parquet(rankings)]
}

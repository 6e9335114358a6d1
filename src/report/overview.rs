//! The main tables and figures of a report, for a program that shows them and writes no folder.

use super::findings::findings;
use super::ranking::Ranking;
use super::render::{Block, html};
use super::section::Section;
use super::{export, figure, tables};
use crate::config::Width;
use crate::store::ParquetTable;

pub(crate) struct Overview<'a> {
    pub(super) sections: &'a [Section],
    pub(super) width: Width,
    /// What follows the tables.
    pub(super) remarks: Vec<Block>,
}

impl Overview<'_> {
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
}

/// The tables of `ranks.parquet` and `tests.parquet`.
pub(super) fn ranks_and_tests(rankings: &[&Ranking]) -> [ParquetTable; 2] {
    [export::ranks_parquet(rankings), export::tests_parquet(rankings)]
}

//! The main tables and figures of a report, for a program that shows them and writes no folder.

use smile_learn::internal::did_you_mean;

use super::findings::findings;
use super::ranking::Ranking;
use super::render::{Block, html, latex};
use super::section::Section;
use super::stems::Stems;
use super::{export, figure, tables};
use crate::config::Width;
use crate::store::ParquetTable;
use crate::words::quote;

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
            blocks.push(Block::Table(tables::scores(section)));
            blocks.extend(figure::ranking(section, self.width).map(Block::Figure));
            blocks.push(Block::List(findings(&section.ranking)));
        }
        blocks.extend(self.remarks);
        html::fragment(&blocks)
    }

    /// The LaTeX of the table with this name, or of the first table if no name is given.
    pub(crate) fn latex(&self, table: Option<&str>) -> Result<String, String> {
        let section = self.section(table)?;
        let name = [&*section.ranking.scores.measure.key, &section.subset.name];
        Ok(latex::render(
            &Stems::default().unique_stem(&name),
            &tables::scores(section),
            self.width,
        ))
    }

    /// The figure of the table with this name, as a file extension and the bytes for each format.
    pub(crate) fn diagram(
        &self,
        table: Option<&str>,
    ) -> Result<Vec<(&'static str, Vec<u8>)>, String> {
        let section = self.section(table)?;
        let figure = figure::ranking(section, self.width).ok_or_else(|| {
            format!("there is no diagram to draw. {}", findings(&section.ranking).join(" "))
        })?;
        Ok(figure.formats())
    }

    fn section(&self, table: Option<&str>) -> Result<&Section, String> {
        let is_it = |one: &&Section| table.is_none_or(|name| name == one.subset.name);
        self.sections.iter().find(is_it).ok_or_else(|| {
            let name = table.unwrap_or_default();
            let known =
                self.sections.iter().map(|one| &*one.subset.name).filter(|name| !name.is_empty());
            format!("there is no table {}; {}", quote(name), did_you_mean(name, known))
        })
    }
}

/// The tables of `ranks.parquet` and `tests.parquet`.
pub(super) fn ranks_and_tests(rankings: &[Ranking]) -> [ParquetTable; 2] {
    [export::ranks_parquet(rankings), export::tests_parquet(rankings)]
}

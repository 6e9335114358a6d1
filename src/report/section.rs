//! One table of a report, with its figures and tests.

use smile_learn::internal::did_you_mean;

use super::findings::notes;
use super::ranking::Ranking;
use super::render::BriefProtocol;
use super::subset::Subset;
use crate::store::distinct;
use crate::words::quote;

/// A part of the grid, ranked by one metric.
#[derive(Clone)]
pub(super) struct Section {
    /// The datasets and methods, by their positions in the experiment. A method's position decides
    /// its colour.
    pub subset: Subset,
    pub ranking: Ranking,
    /// What a reader of the table must know, beyond what the ranking left out.
    pub cautions: Vec<String>,
    pub protocol: BriefProtocol,
    /// What its figure says of the protocol, if anything.
    pub figure_protocol: Option<String>,
}

impl Section {
    /// What stands below each of the section's tables.
    pub(super) fn notes(&self) -> Vec<String> {
        [self.cautions.clone(), notes(&self.ranking)].concat()
    }

    /// The section of the table with this name, or the first if no name is given.
    pub(super) fn named<'a>(sections: &'a [Self], table: Option<&str>) -> Result<&'a Self, String> {
        let is_it = |one: &&Self| table.is_none_or(|name| name == one.subset.title());
        sections.iter().find(is_it).ok_or_else(|| {
            let name = table.unwrap_or_default();
            let titles = Vec::from_iter(sections.iter().map(|one| one.subset.title()));
            let known = distinct(titles.iter().map(String::as_str), |&title| title);
            let known = known.into_iter().filter(|title| !title.is_empty());
            format!("there is no table {}; {}", quote(name), did_you_mean(name, known))
        })
    }
}

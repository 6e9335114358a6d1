//! One table of a report, with its figures and tests.

use super::ranking::Ranking;
use super::render::BriefProtocol;
use super::subset::Subset;

/// A part of the grid, ranked by one metric.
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

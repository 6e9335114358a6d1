//! A table of scores as a user shapes it for a paper.

use super::render::latex;
use super::section::Section;
use super::stems::Stems;
use super::tables::{self, CellParts};
use super::words::list;
use crate::config::Width;

/// What a user asks of one LaTeX table.
pub struct LatexChoices {
    /// The title of one of the experiment's tables, with any listed values. The default is the first.
    pub table: Option<String>,
    /// The methods or sweeps to show and rank, in order. The default is the table's own.
    pub methods: Option<Vec<String>>,
    /// Replaces the description and the protocol. The notes on what was left out still follow.
    pub caption: Option<String>,
    /// Whether cells show standard deviations.
    pub deviations: bool,
    /// Whether cells show ranks.
    pub ranks: bool,
}

impl LatexChoices {
    /// Renders the `section` of the chosen methods. `usual` names those of the full table.
    pub(super) fn render(&self, section: &Section, usual: &[String], width: Width) -> String {
        let scores = &section.ranking.scores;
        let parts = CellParts { deviations: self.deviations, ranks: self.ranks };
        let mut table = tables::scores_with(section, parts);
        let left_out = list(usual.iter().filter(|name| !scores.methods.contains(name)));
        if let Some(caption) = &self.caption {
            table.title.clone_from(&section.subset.listed);
            table.protocol.clear();
            caption.trim().clone_into(&mut table.caption);
            let is_followed = !(left_out.is_empty() && table.notes.is_empty());
            if is_followed && !table.caption.is_empty() && !table.caption.ends_with(['.', '?', '!'])
            {
                table.caption.push('.');
            }
        }
        if !left_out.is_empty() {
            table.caption += &format!(" Methods left out of this table and its ranks: {left_out}.");
        }
        let label = Stems::default().unique_stem(&[&scores.measure.key, &section.subset.title()]);
        latex::render(&label, &table, width)
    }
}

//! A table of scores, and its diagram, as a user shapes them for a paper.

use clap::ArgAction;

use super::findings::findings;
use super::render::latex;
use super::section::Section;
use super::stems::Stems;
use super::tables::{self, CellParts};
use super::words::list;
use super::{RenderedFigure, figure};
use crate::config::Width;

/// What a user asks of one LaTeX table.
///
/// Each field is both a flag and an argument in Python, and its comment is the flag's help.
#[derive(Clone, Debug, clap::Args)]
pub struct LatexChoices {
    /// The name of one of the experiment's tables, or listed values, or both, as in
    /// "Trees, delay=100" [default: the first]
    #[arg(id = "table_name", long = "table", value_name = "NAME")]
    pub table: Option<String>,

    /// The methods or sweeps to show, in order. They are ranked among themselves. Separate them
    /// with commas, or repeat the flag
    #[arg(short, long, alias = "method", value_name = "NAMES", allow_hyphen_values = true)]
    pub methods: Option<Vec<String>>,

    /// The caption, as plain text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub caption: Option<String>,

    /// Leave the standard deviations out of the cells
    #[arg(long = "no-deviations", action = ArgAction::SetFalse)]
    pub deviations: bool,

    /// Leave the ranks out of the cells
    #[arg(long = "no-ranks", action = ArgAction::SetFalse)]
    pub ranks: bool,
}

/// One of a report's tables, with the methods that a user chose.
pub(crate) struct PaperTable {
    section: Section,
    /// A sentence on the methods of the full table that were not chosen, if there are any.
    left_out: Option<String>,
    width: Width,
}

impl PaperTable {
    /// `usual` names the methods of the full table.
    pub(super) fn new(section: Section, usual: &[String], width: Width) -> Self {
        let shown = &section.ranking.scores.methods;
        let names = list(usual.iter().filter(|name| !shown.contains(name)));
        let left_out = (!names.is_empty()).then(|| format!("Left out of the ranks: {names}."));
        Self { section, left_out, width }
    }

    pub(crate) fn latex(&self, choices: &LatexChoices) -> String {
        let Section { subset, ranking, .. } = &self.section;
        let parts = CellParts { deviations: choices.deviations, ranks: choices.ranks };
        let mut table = tables::scores_with(&self.section, parts);
        table.notes.splice(0..0, self.left_out.clone());
        if let Some(caption) = &choices.caption {
            table.title.clear();
            table.protocol.gist = None;
            table.legend.clear();
            table.legend.extend(ranking.scores.shared_values().map(|it| format!("With {it}.")));
            // The user's caption may speak of every detail, so none is dropped.
            table.leaner.clear();
            caption.trim().clone_into(&mut table.caption);
        }
        let label = Stems::default().unique_stem(&[&ranking.scores.measure.key, &subset.title()]);
        latex::render(&label, &table, self.width)
    }

    pub(crate) fn diagram(&self) -> Result<RenderedFigure, String> {
        let figure = figure::ranking(&self.section, self.width).ok_or_else(|| {
            format!("there is no diagram to draw. {}", findings(&self.section.ranking).join(" "))
        })?;
        Ok(figure.stating(self.left_out.clone()).into())
    }
}

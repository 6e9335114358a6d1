//! The flags with which `smile report` and `smile rank` print one LaTeX table.

use super::{Failure, print};
use crate::report::{LatexChoices, PaperTable};

#[derive(clap::Args)]
#[command(next_help_heading = "One LaTeX table")]
pub(super) struct LatexOptions {
    /// Print one table of scores as LaTeX, and write no report. Each of the flags below implies it
    #[arg(long)]
    latex: bool,

    #[command(flatten)]
    choices: LatexChoices,
}

impl LatexOptions {
    pub(super) fn is_wanted(&self) -> bool {
        let LatexChoices { table, methods, caption, deviations, ranks } = &self.choices;
        let is_named = table.is_some() || methods.is_some() || caption.is_some();
        self.latex || is_named || !deviations || !ranks
    }

    /// Prints the table that `choose` makes from a table's name and the methods' names.
    pub(super) fn print(
        &self,
        choose: impl FnOnce(Option<&str>, Option<&[String]>) -> Result<PaperTable, String>,
    ) -> Result<(), Failure> {
        let choices = &self.choices;
        let table = choose(choices.table.as_deref(), choices.methods.as_deref());
        print::out(table.map_err(Failure::new)?.latex(choices).trim_end())
    }
}

//! `smile report`.

use std::path::{Path, PathBuf};

use super::context::FLAGS;
use super::latex::LatexOptions;
use super::{CommandResult, Failure, Status, print};
use crate::report::{Options, Report, ReportChoices};
use crate::{Results, metric};

/// The width of a summary that goes to a log or a pipe.
const DEFAULT_WIDTH: usize = 120;

const EXAMPLES: &str = "\
Examples:
  smile report results/grid --width column          for one column of a paper
  smile report results/grid --post-hoc wilcoxon     Wilcoxon-Holm bars in the diagram
  smile report results/grid --methods mine,arf --no-ranks --caption 'Accuracy.' > table.tex";

/// Make the tables, statistics and figures again from stored results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder that `smile run` wrote
    dir: PathBuf,

    #[arg(long, value_name = "NAME", value_delimiter = ',', help = metric_help())]
    metric: Vec<String>,

    #[command(flatten)]
    tests: ReportChoices,

    #[command(flatten)]
    latex: LatexOptions,
}

fn metric_help() -> String {
    let names: Vec<String> = metric::columns(&[]).into_iter().map(|metric| metric.name).collect();
    format!(
        "What to rank by: {}, or a metric of your own. Repeat it for more [default: the \
         experiment's, or accuracy]",
        names.join(", ")
    )
}

pub(super) fn run(Args { dir, metric, tests, latex }: Args) -> CommandResult {
    let results = Results::load_bounded(&dir)?;
    let options = results.chosen_options(&metric, tests, FLAGS)?;
    if latex.is_wanted() {
        results.warnings().iter().for_each(print::warning);
        latex
            .print(|table, methods| Report::new(&results, &options).paper_table(table, methods))?;
    } else {
        publish(&results, &options, &dir)?;
    }
    Ok(if results.is_complete() { Status::Done } else { Status::Incomplete })
}

/// Prints the summary, and writes the tables and the report.
pub(super) fn publish(results: &Results, options: &Options, dir: &Path) -> Result<(), Failure> {
    for warning in results.warnings() {
        print::warning(warning);
    }
    let report = Report::new(results, options);
    // The report is written even if the summary cannot be printed, and the other way round.
    let printed = print::out(report.summary(terminal_width()));
    for warning in report.warnings() {
        print::warning(warning);
    }
    results.write_tables(dir)?;
    report.write(dir)?;
    announce(dir);
    printed
}

pub(super) fn announce(dir: &Path) {
    print::note(format!("The report is {}", dir.join("report.html").display()));
}

/// The value of `COLUMNS`, or else the width of the terminal on standard output.
pub(super) fn terminal_width() -> usize {
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || Some(usize::from(terminal_size::terminal_size_of(std::io::stdout())?.0.0));
    given.or_else(measured).unwrap_or(DEFAULT_WIDTH).max(40)
}

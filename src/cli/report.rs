//! `smile report`.

use std::path::{Path, PathBuf};

use super::context::FLAGS;
use super::{CommandResult, Failure, Status, print};
use crate::report::{Options, Report, ReportChoices};
use crate::{Results, metric};

/// The width of a summary that goes to a log or a pipe.
const DEFAULT_WIDTH: usize = 120;

/// Makes the tables, statistics and figures again from stored results
#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder that `smile run` wrote
    dir: PathBuf,

    #[arg(long, value_name = "NAME", value_delimiter = ',', help = metric_help())]
    metric: Vec<String>,

    #[command(flatten)]
    tests: ReportChoices,
}

fn metric_help() -> String {
    let names: Vec<String> = metric::columns(&[]).into_iter().map(|metric| metric.name).collect();
    format!(
        "What to rank by: {}, or a metric of your own. Repeat it for more [default: the \
         experiment's, or accuracy]",
        names.join(", ")
    )
}

pub(super) fn run(Args { dir, metric, tests }: Args) -> CommandResult {
    let results = Results::load_bounded(&dir)?;
    publish(&results, &results.chosen_options(&metric, tests, FLAGS)?, &dir)?;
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

//! `smile rank`.

use std::path::PathBuf;

use super::context::FLAGS;
use super::latex::LatexOptions;
use super::report::{announce, terminal_width};
use super::{CommandResult, Failure, Status, print};
use crate::report::{ReportChoices, TableOptions, rank_table};

/// Rank the methods in any table of scores, and test the differences
#[derive(clap::Args)]
pub(super) struct Args {
    /// CSV or Parquet, with a row for each dataset (its name first) and a column for each method,
    /// or with a row for each run, as runs.parquet; or a results folder; or - for standard input
    table: PathBuf,

    #[command(flatten)]
    tests: ReportChoices,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Also write report.html, summary.md, LaTeX, CSV and the critical-difference diagram here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    options: TableOptions,

    #[command(flatten)]
    latex: LatexOptions,
}

pub(super) fn run(args: Args) -> CommandResult {
    let Args { table, tests, json, out, options, latex } = args;
    if latex.is_wanted() && (json || out.is_some()) {
        return Err(Failure::new("the flags of one LaTeX table cannot go with --json or --out"));
    }
    if let Some(dir) = out.as_ref().filter(|dir| dir.join("runs.parquet").exists()) {
        let problem = "holds an experiment, whose report this would replace; choose another folder";
        return Err(Failure::new(format!("--out: {} {problem}", dir.display())));
    }
    let options = TableOptions { wording: FLAGS, ..options };
    let report = rank_table(&table, &options, tests)?;
    report.warnings.iter().for_each(print::warning);
    if latex.is_wanted() {
        latex.print(|table, methods| report.paper_table(table, methods))?;
    } else if json {
        print::out(report.json())?;
    } else {
        print::out(report.summary(terminal_width()))?;
    }
    if let Some(dir) = out {
        let table = if table.is_dir() { "runs".into() } else { table };
        report.write(&table.file_stem().unwrap_or_default().to_string_lossy(), &dir)?;
        announce(&dir);
    }
    Ok(Status::Done)
}

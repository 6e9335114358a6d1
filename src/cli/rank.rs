//! `smile rank`.

use std::path::PathBuf;

use super::context::FLAGS;
use super::read_options::READING;
use super::report::{announce, terminal_width};
use super::{Failure, Outcome, Status, print};
use crate::report::{ReportChoices, TableOptions, rank_table};
use crate::stream::{DialectOptions, Reading};

/// Ranks the methods in any table of scores, and tests the differences
#[derive(clap::Args)]
pub(super) struct Args {
    /// CSV or Parquet, with a row for each dataset (its name first) and a column for each method,
    /// or with a row for each run, as runs.parquet; or a results folder; or - for standard input
    table: PathBuf,

    /// The scores are errors, times or other costs
    #[arg(long)]
    lower_is_better: bool,

    /// The column of scores, where there is a row for each run [default: accuracy, or the only one]
    #[arg(long, value_name = "COLUMN")]
    metric: Option<String>,

    /// The column of datasets there [default: one named dataset, task or the like]
    #[arg(long, value_name = "NAME")]
    dataset_column: Option<String>,

    /// The column of methods there [default: one named method, model or the like]
    #[arg(long, value_name = "NAME")]
    method_column: Option<String>,

    /// The rows are methods, and the columns are datasets
    #[arg(long)]
    transpose: bool,

    /// Leave out a method, a dataset or a column; give it once for each
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    ignore: Vec<String>,

    #[command(flatten)]
    tests: ReportChoices,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Also write report.html, summary.md, LaTeX, CSV and the critical-difference diagram here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten, next_help_heading = READING)]
    dialect: DialectOptions,
}

pub(super) fn run(args: Args) -> Outcome {
    let Args { table, tests, json, out, .. } = args;
    if let Some(dir) = out.as_ref().filter(|dir| dir.join("runs.parquet").exists()) {
        let problem = "holds an experiment, whose report this would replace; choose another folder";
        return Err(Failure::new(format!("--out: {} {problem}", dir.display())));
    }
    let options = TableOptions {
        reading: Reading { dialect: args.dialect, ..Reading::default() },
        metric: args.metric,
        dataset_column: args.dataset_column,
        method_column: args.method_column,
        lower_is_better: args.lower_is_better,
        transpose: args.transpose,
        ignore: args.ignore,
        wording: FLAGS,
    };
    let (report, warnings) = rank_table(&table, &options, tests)?;
    warnings.iter().for_each(print::warning);
    print::out(if json { report.json().to_string() } else { report.summary(terminal_width()) })?;
    if let Some(dir) = out {
        let table = if table.is_dir() { "runs".into() } else { table };
        report.write(&table.file_stem().unwrap_or_default().to_string_lossy(), &dir)?;
        announce(&dir);
    }
    Ok(Status::Done)
}

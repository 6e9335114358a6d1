//! `smile merge`.

use std::path::PathBuf;

use super::{CommandResult, Failure, Status, print, report};
use crate::Results;
use crate::report::Options;
use crate::store::{self, Folder};
use crate::words::counted;

const EXAMPLES: &str = "\
Examples:
  smile merge laptop/grid cluster/grid --out results/grid
  smile merge results/rivals results/mine --out results/paper";

/// Make one results folder from several, with its report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Folders that `smile run` wrote
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,

    /// The folder to write. Any results that it has are merged too
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: &Args) -> CommandResult {
    let sources: Vec<Folder> = args.sources.iter().map(|path| Folder::at(path)).collect();
    let mut lines =
        store::merge(&sources, &Folder::at(&args.out), &mut |text| print::warning(text))?;
    if !lines.is_empty() {
        lines.push(format!(
            "{}, so nothing was merged. Where one name means two things, rename one and run its \
             experiment again, which computes nothing. Where one job has two results, delete the \
             wrong one from its folder's jobs/",
            counted(lines.len(), "conflict")
        ));
        return Err(Failure { lines, status: Status::BadInput });
    }
    let results = Results::load_bounded(&args.out)?;
    report::publish(&results, &Options::of(&results), &args.out).map(|()| Status::Done)
}

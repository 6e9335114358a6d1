//! The command line: it parses, calls and prints.

mod columns;
mod completions;
mod data;
mod dry_run;
mod eval;
mod generate;
mod grid_options;
mod init;
mod inspect;
mod methods;
mod outcome;
mod print;
mod progress;
mod rank;
mod read_options;
mod report;
mod run;
mod signals;
mod slurm;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::Registry;
use outcome::{Failure, Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  smile init && smile run quickstart.toml     a first grid, with its report
  smile eval data.csv -m ht -m smile_ga       two methods on your own stream
  smile inspect data.csv                      how that file is read
  smile methods smile_ga                      a method's parameters

Exit status: 0 when all is done, 1 when a job failed, 2 for bad input, 130 when interrupted.";

/// Benchmarks data-stream classifiers: grids of datasets, methods and seeds, into tables and ranks.
#[derive(Parser)]
#[command(name = "smile", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Look for catalogue streams here, as NAME.csv or NAME.arff, before the user's cache
    #[arg(long, global = true, env = "SMILE_DATA_DIR", value_name = "DIR", display_order = 900)]
    data_dir: Option<std::ffi::OsString>,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Run(run::Args),
    Eval(eval::Args),
    Report(report::Args),
    Rank(rank::Args),
    Inspect(inspect::Args),
    Methods(methods::Args),
    Data(data::Args),
    Generate(generate::Args),
    Slurm(slurm::Args),
    Completions(completions::Args),
}

/// What every command may need beside its own arguments.
struct Context {
    registry: Registry,
    data_dir: Option<PathBuf>,
}

impl Command {
    fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Init(args) => init::run(&args),
            Self::Run(args) => run::run(&args, context),
            Self::Eval(args) => eval::run(&args, context),
            Self::Report(args) => report::run(args),
            Self::Rank(args) => rank::run(args),
            Self::Inspect(args) => inspect::run(&args, context),
            Self::Methods(args) => methods::run(&args, context),
            Self::Data(args) => data::run(&args, context),
            Self::Generate(args) => generate::run(&args),
            Self::Slurm(args) => slurm::run(&args, context),
            Self::Completions(args) => completions::run(&args),
        }
    }
}

/// Runs the whole `smile` command line on the process's arguments, with the methods of `registry`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     smile_bench::cli::main(smile_bench::Registry::builtin())
/// }
/// ```
pub fn main(registry: Registry) -> ExitCode {
    let Cli { command, data_dir } = Cli::parse();
    let data_dir = data_dir.filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let status = command.run(&Context { registry, data_dir }).unwrap_or_else(Failure::report);
    ExitCode::from(status as u8)
}

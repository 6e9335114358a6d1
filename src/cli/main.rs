//! The commands, and the entry point that picks one.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::{
    CommandResult, Context, Failure, Interpreter, completions, data, eval, generate, init, inspect,
    merge, methods, print, rank, report, run, slurm,
};
use crate::{Registry, panics};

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
    Eval(Box<eval::Args>),
    Report(report::Args),
    Merge(merge::Args),
    Rank(rank::Args),
    Inspect(inspect::Args),
    Methods(methods::Args),
    Data(data::Args),
    Generate(generate::Args),
    Slurm(slurm::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Init(args) => init::run(&args),
            Self::Run(args) => run::run(&args, context),
            Self::Eval(args) => eval::run(&args, context),
            Self::Report(args) => report::run(args),
            Self::Merge(args) => merge::run(&args),
            Self::Rank(args) => rank::run(args),
            Self::Inspect(args) => inspect::run(&args, context),
            Self::Methods(args) => methods::run(&args, context),
            Self::Data(args) => data::run(&args, context),
            Self::Generate(args) => generate::run(&args),
            Self::Slurm(args) => slurm::run(&args, context),
            Self::Completions(args) => completions::run(&args, Cli::command()),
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
    hide_contained_panics();
    ExitCode::from(execute(Cli::parse(), registry, None))
}

/// Runs the command line inside an interpreter, and returns the exit status. The caller installs
/// the panic hook.
#[doc(hidden)]
pub fn main_in(interpreter: Interpreter, arguments: Vec<OsString>) -> u8 {
    let arguments = std::iter::once("smile".into()).chain(arguments);
    execute(Cli::parse_from(arguments), Registry::builtin(), Some(interpreter))
}

fn execute(cli: Cli, registry: Registry, interpreter: Option<Interpreter>) -> u8 {
    let Cli { command, data_dir } = cli;
    let data_dir = data_dir.filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let context = Context { registry, data_dir, interpreter };
    let status = command.run(&context).unwrap_or_else(|failure: Failure| {
        for line in &failure.lines {
            print::error(line);
        }
        failure.status
    });
    status as u8
}

/// Silences the panics that are caught and become errors, such as a decoder's on a damaged file.
#[doc(hidden)]
pub fn hide_contained_panics() {
    let show = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panics::is_contained() {
            show(panic);
        }
    }));
}

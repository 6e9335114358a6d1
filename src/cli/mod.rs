//! The command line: it parses, calls and prints.

mod columns;
mod completions;
mod context;
mod data;
mod debug;
mod dry_run;
mod eval;
mod failure;
mod generate;
mod grid_options;
mod init;
mod inspect;
mod latex;
mod main;
mod merge;
mod methods;
mod print;
mod progress;
mod rank;
mod read_options;
mod report;
mod run;
mod signals;
mod slurm;

use context::Context;
pub use context::Interpreter;
use failure::{CommandResult, Failure, Status};
pub use main::{hide_contained_panics, main, main_in};

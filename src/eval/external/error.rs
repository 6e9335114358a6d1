//! What can go wrong with an external program.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use crate::units::show_bytes;

#[derive(Debug, thiserror::Error)]
pub(super) enum ExternalError {
    #[error("cannot read {}, on which the program depends: {cause}", path.display())]
    Dependency { path: PathBuf, cause: io::Error },
    #[error(
        "cannot write the program's files to the temporary folder: {0}; free space or set TMPDIR"
    )]
    Scratch(#[from] io::Error),
    #[error(
        "cannot start `{program}`: {cause}; `command` lists the program and each argument apart"
    )]
    Start { program: String, cause: io::Error },
    #[error("{fault}{}", after_fault(stderr))]
    Failed { fault: Fault, stderr: String },
}

/// What a program did wrong.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("the program failed ({0})")]
    Crashed(ExitStatus),
    #[error("the program timed out, at its limit of {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error(
        "the program's predictions cannot be read ({0}); write them to its second-last argument"
    )]
    Unreadable(#[from] io::Error),
    #[error(
        "line {line} of the program's predictions is `{text}`, not a class number from 0 to {last}"
    )]
    Malformed { line: usize, text: String, last: usize },
    #[error(
        "the program wrote {found} predictions for {rows} rows; write one for each, the first too"
    )]
    Miscounted { found: usize, rows: usize },
    #[error(
        "the program's predictions passed the limit of {} for {rows} rows; write one class number \
         for each row, and nothing else",
        show_bytes(*most as f64)
    )]
    TooLarge { most: u64, rows: usize },
}

fn after_fault(stderr: &str) -> String {
    if stderr.is_empty() { String::new() } else { format!("; its standard error ends:\n{stderr}") }
}

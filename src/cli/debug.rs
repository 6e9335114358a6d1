//! The flag `--debug`, which hands the terminal and the signals to Python.

use std::io;
use std::path::PathBuf;

use super::progress::Progress;
use super::signals::Signals;
use super::{Context, Failure};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct DebugOption {
    /// Run the plugins' code in this process, one job at a time, so that `breakpoint()` and
    /// profilers work
    #[arg(long = "debug")]
    pub is_on: bool,
}

impl DebugOption {
    /// Refuses the flag where there is no Python method to debug.
    pub(super) fn check(self, plugins: &[PathBuf], context: &Context) -> Result<(), Failure> {
        let hint = match context.interpreter {
            _ if !self.is_on => return Ok(()),
            None => "install the Python package, and use its `smile` command",
            Some(_) if plugins.is_empty() => "name their file as a plugin, or leave the flag out",
            Some(_) => return Ok(()),
        };
        Err(Failure::new(format!("--debug is for methods that are written in Python; {hint}")))
    }

    pub(super) fn signals(self) -> io::Result<Signals> {
        if self.is_on { Ok(Signals::default()) } else { Signals::install() }
    }

    pub(super) fn progress(self) -> Progress {
        if self.is_on { Progress::without_bars() } else { Progress::default() }
    }
}

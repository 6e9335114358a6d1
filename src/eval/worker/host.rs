//! What a run needs from the language in which some of its methods are written.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Knows the hosted methods' code, and how to start a process that can run it.
pub trait Host: Send + Sync {
    /// Whether the registry's classifier or detector of this name is one of the host's.
    fn hosts(&self, is_detector: bool, name: &str) -> bool;

    /// Asked once for each hosted method that a run uses.
    fn code(&self, is_detector: bool, name: &str) -> Result<HostedCode, String>;

    /// A program that writes `greeting`, and then serves a [`Session`](super::Session) on its
    /// standard input and output. It writes its stack to `stack_file` on a crash or on SIGUSR1.
    fn worker(&self, greeting: &str, stack_file: &Path) -> Command;
}

/// One hosted method, as it was when the run began.
pub struct HostedCode {
    /// A hash of all that decides its behaviour, but for its parameters.
    pub digest: String,
    /// What a [`Guest`](super::Guest) loads.
    pub payload: Vec<u8>,
    /// The files and folders in the digest that the payload does not carry.
    pub inputs: Vec<PathBuf>,
    /// Set if it takes only two classes: a hint for a stream that has more.
    pub cure_for_more_classes: Option<String>,
}

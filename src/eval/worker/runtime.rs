//! What a run needs from Python in order to run the methods that are written in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::{Metric, Schema};

use super::Worker;

/// Knows the Python methods' code, and how to start a process that can run it.
pub trait PythonRuntime: Send + Sync {
    /// Whether the registry's classifier or detector of this name is written in Python.
    fn defines(&self, is_detector: bool, name: &str) -> bool;

    /// Returns a Python method's code. A run asks once for each method that it uses.
    fn code(&self, is_detector: bool, name: &str) -> Result<MethodCode, String>;

    /// Returns the Python metrics that the run lists.
    fn metrics(&self) -> &[PythonMetric];

    /// Returns the command that starts a worker. The worker writes `greeting`, and then serves a
    /// [`Session`](super::Session) on its standard input and output. It writes its stack to
    /// `stack.txt` in `scratch` on a crash or on SIGUSR1.
    fn worker(&self, greeting: &str, scratch: &Path) -> Command;

    /// Returns the command that starts a fork server, which imports `modules` and then forks such
    /// workers. It is `None` on a system that cannot fork safely.
    fn fork_server(&self, greeting: &str, modules: &[&str]) -> Option<Command>;

    /// Returns a worker for one job on the calling thread. It lets an exception unwind, and puts the
    /// interpreter's state back when it is dropped.
    fn local_worker(&self) -> Box<dyn Worker>;

    /// Runs the interpreter's handlers of the signals that have come. An exception unwinds.
    fn check_signals(&self);
}

/// A metric that is written in Python.
pub struct PythonMetric {
    /// The metric's declaration, from `Metric::python`.
    pub metric: Metric,
    /// The code that a worker loads to score it.
    pub code: Arc<MethodCode>,
}

/// One Python method or metric, as it was when the run began.
pub struct MethodCode {
    /// A hash of all that decides the method's behaviour, apart from its parameters.
    pub digest: String,
    /// The digest that an earlier results format gave to the same code, if that was another.
    pub former_digest: Option<String>,
    /// The bytes from which a [`Worker`](super::Worker) loads the method.
    pub payload: Vec<u8>,
    /// The files and folders in the digest that the payload does not carry.
    pub inputs: Vec<PathBuf>,
    /// The folders of the method's modules that may look for files beside them.
    pub folders: Vec<PathBuf>,
    /// The libraries' modules that a fork server may import for the method. It is `None` if the
    /// method's code has to run before any library is imported.
    pub preload: Option<Vec<String>>,
    /// The words in the method's code that may name other Python methods, which it builds as parts.
    pub part_names: Vec<String>,
    /// If the method takes only two classes, the hint to give for a stream that has more.
    pub binary_only_hint: Option<String>,
    /// Whether the method gets labels and features with the types that they have in the source.
    pub uses_types: bool,
}

impl MethodCode {
    /// Refuses a stream with too many classes, in words that can follow a name.
    pub(crate) fn check_schema(&self, schema: &Schema, dataset: &str) -> Result<(), String> {
        match (&self.binary_only_hint, schema.classes()) {
            (Some(hint), classes @ 3..) => {
                Err(format!("takes only two classes, and {dataset} has {classes}; {hint}"))
            }
            _ => Ok(()),
        }
    }
}

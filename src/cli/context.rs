//! What every command may need beside its own arguments.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;

use super::Failure;
use super::slurm::quoted;
use crate::Registry;
use crate::config::keys_of;
use crate::planner::NO_INTERPRETER;
use crate::stream::DatasetOptions;
use crate::words::{Value, Wording, quote};

/// Spells every setting as its flag.
pub(super) const FLAGS: Wording = Wording {
    setting: |name| match name {
        "offline" => "--offline or SMILE_OFFLINE".to_owned(),
        _ => flag(name),
    },
    set_to: |name, value| match value {
        Value::Bool(true) => flag(name),
        Value::Bool(false) => flag(&format!("no_{name}")),
        Value::Text(text) | Value::Item(text) => format!("{} {}", flag(name), quoted(text)),
    },
};

/// Spells settings for the commands that take an experiment file. They have no flags for how the
/// data is read, so those settings are spelled as the file's keys.
pub(super) const FLAGS_AND_KEYS: Wording = Wording {
    setting: |name| match name {
        "scale" => format!("the dataset's {}", quote(name)),
        _ => key_or_flag(name).setting(name),
    },
    set_to: |name, value| key_or_flag(name).set_to(name, value),
};

fn flag(name: &str) -> String {
    format!("--{}", name.replace('_', "-"))
}

fn key_or_flag(name: &str) -> Wording {
    let is_key = keys_of::<DatasetOptions>().iter().any(|key| key == name);
    if is_key { Wording::KEYS } else { FLAGS }
}

pub(super) struct Context {
    pub registry: Registry,
    pub data_dir: Option<PathBuf>,
    pub interpreter: Option<Interpreter>,
}

/// The Python interpreter, when the command runs inside the Python package.
#[doc(hidden)]
pub struct Interpreter {
    /// The program and the arguments that start the command again.
    pub program: Vec<OsString>,
    /// Makes a registry with the methods of some Python files, and those of their metrics that are
    /// named.
    pub load_plugins: fn(&[PathBuf], &[String]) -> Result<Registry, String>,
}

impl Context {
    pub(super) fn registry_with(
        &self,
        plugins: &[PathBuf],
        metrics: &[String],
    ) -> Result<Cow<'_, Registry>, Failure> {
        match &self.interpreter {
            _ if plugins.is_empty() => Ok(Cow::Borrowed(&self.registry)),
            Some(python) => {
                (python.load_plugins)(plugins, metrics).map(Cow::Owned).map_err(Failure::new)
            }
            None => Err(Failure::new(NO_INTERPRETER)),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Plugins {
    /// A Python file of your own methods, for the Python package's command. Repeat it for more
    #[arg(long = "plugin", value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

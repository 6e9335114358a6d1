//! The `smile` command, with plugins.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use smile_bench::Registry;
use smile_bench::cli::{Interpreter, main_in};

use crate::failure::guarded;
use crate::runtime;

/// Returns the exit status. `program` starts the command again. Under `--debug`, a method's
/// exception is raised.
#[pyfunction]
pub(crate) fn main(
    py: Python<'_>,
    program: Vec<OsString>,
    arguments: Vec<OsString>,
) -> PyResult<u8> {
    py.detach(|| guarded(|| main_in(Interpreter { program, load_plugins }, arguments)))
}

fn load_plugins(files: &[PathBuf], metrics: &[String]) -> Result<Registry, String> {
    Python::attach(|py| {
        let load = || {
            let loaded = py.import("smile_bench._plugins")?.call_method1("load", (files,))?;
            runtime::registry(py, loaded.extract()?, metrics)
        };
        load().map_err(|error| error.value(py).to_string())
    })
}

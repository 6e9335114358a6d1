//! The Python methods of a run: their code, and the commands that start workers for them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use smile_bench::Registry;
use smile_bench::bindings::{MethodCode, PythonMetric, PythonRuntime, Worker};

use crate::failure::or_unwind;
use crate::method::{key, method};
use crate::metric::{is_metric, metric};
use crate::worker::PythonWorker;

struct Runtime {
    definitions: BTreeMap<(bool, String), Py<PyAny>>,
    metrics: Vec<PythonMetric>,
    /// The interpreter, and the arguments that every worker and fork server gets.
    interpreter: Vec<OsString>,
    can_fork: bool,
}

/// An object of the class `Packed` in `_shipping.py`.
#[derive(FromPyObject)]
struct Packed {
    digest: String,
    payload: PyBackedBytes,
    inputs: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    preload: Option<Vec<String>>,
    part_names: Vec<String>,
    binary_only_hint: Option<String>,
}

/// Returns a registry of the built-in methods and these definitions, whose jobs run in workers.
/// A metric that is not among the `listed` ones is left out.
pub(crate) fn registry(
    py: Python<'_>,
    definitions: Vec<Bound<'_, PyAny>>,
    listed: &[String],
) -> PyResult<Registry> {
    let mut registry = Registry::builtin();
    let mut by_name = BTreeMap::new();
    let mut metrics = Vec::new();
    for definition in definitions {
        let key = key(&definition)?;
        if !is_metric(&definition)? {
            registry.register(method(&definition, py.None().bind(py))?);
            by_name.insert(key, definition.unbind());
        } else if listed.iter().any(|name| name.trim() == key.1) {
            metrics.push(metric(&definition, pack(&definition)?)?);
        }
    }
    let shipping = py.import("smile_bench._shipping")?;
    let interpreter = shipping.call_method0("interpreter_command")?.extract()?;
    let can_fork = shipping.getattr("CAN_FORK")?.extract()?;
    registry.set_python_runtime(Box::new(Runtime {
        definitions: by_name,
        metrics,
        interpreter,
        can_fork,
    }));
    Ok(registry)
}

fn pack(definition: &Bound<'_, PyAny>) -> PyResult<MethodCode> {
    let py = definition.py();
    let packed = py.import("smile_bench._shipping")?.call_method1("pack", (definition,))?;
    let Packed { digest, payload, inputs, folders, preload, part_names, binary_only_hint } =
        packed.extract()?;
    let former =
        py.import("smile_bench._format_1")?.call_method1("former_digest", (definition,))?;
    Ok(MethodCode {
        digest,
        former_digest: former.extract()?,
        payload: payload.to_vec(),
        inputs,
        folders,
        preload,
        part_names,
        binary_only_hint,
        uses_types: definition.getattr("uses_types")?.extract()?,
    })
}

impl PythonRuntime for Runtime {
    fn defines(&self, is_detector: bool, name: &str) -> bool {
        self.definitions.contains_key(&(is_detector, name.to_owned()))
    }

    fn code(&self, is_detector: bool, name: &str) -> Result<MethodCode, String> {
        let definition = &self.definitions[&(is_detector, name.to_owned())];
        Python::attach(|py| pack(definition.bind(py)).map_err(|error| error.value(py).to_string()))
    }

    fn metrics(&self) -> &[PythonMetric] {
        &self.metrics
    }

    fn worker(&self, greeting: &str, scratch: &Path) -> Command {
        let mut command = self.command("_worker");
        command.arg(greeting).arg(scratch);
        command
    }

    fn fork_server(&self, greeting: &str, modules: &[&str]) -> Option<Command> {
        let mut command = self.command("_fork_server");
        command.arg(greeting).arg(modules.join(","));
        self.can_fork.then_some(command)
    }

    fn local_worker(&self) -> Box<dyn Worker> {
        Box::new(or_unwind(PythonWorker::local))
    }

    fn check_signals(&self) {
        or_unwind(|py| py.check_signals());
    }
}

impl Runtime {
    /// Returns the command that runs `main` of one of the package's modules.
    fn command(&self, module: &str) -> Command {
        let mut command = Command::new(&self.interpreter[0]);
        command.args(&self.interpreter[1..]).arg(module);
        command
    }
}

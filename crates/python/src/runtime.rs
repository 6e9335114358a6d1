//! The Python methods of a run: their code, and the command that starts a worker for them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use smile_bench::Registry;
use smile_bench::bindings::{MethodCode, PythonRuntime};

use crate::method::{key, method};

struct Runtime {
    definitions: BTreeMap<(bool, String), Py<PyAny>>,
    /// The interpreter, and the arguments that every worker gets.
    worker: Vec<OsString>,
}

/// Returns a registry of the built-in methods and these definitions, whose jobs run in workers.
pub(crate) fn registry(py: Python<'_>, definitions: Vec<Bound<'_, PyAny>>) -> PyResult<Registry> {
    let mut registry = Registry::builtin();
    let mut by_name = BTreeMap::new();
    for definition in definitions {
        registry.register(method(&definition, py.None().bind(py))?);
        by_name.insert(key(&definition)?, definition.unbind());
    }
    let worker = py.import("smile_bench._shipping")?.call_method0("worker_command")?.extract()?;
    registry.set_python_runtime(Box::new(Runtime { definitions: by_name, worker }));
    Ok(registry)
}

impl PythonRuntime for Runtime {
    fn defines(&self, is_detector: bool, name: &str) -> bool {
        self.definitions.contains_key(&(is_detector, name.to_owned()))
    }

    fn code(&self, is_detector: bool, name: &str) -> Result<MethodCode, String> {
        let definition = &self.definitions[&(is_detector, name.to_owned())];
        let pack = |py: Python<'_>| -> PyResult<MethodCode> {
            let packed = py.import("smile_bench._shipping")?.call_method1("pack", (definition,))?;
            let (digest, payload, inputs, binary_only_hint): (_, PyBackedBytes, _, _) =
                packed.extract()?;
            let former =
                py.import("smile_bench._format_1")?.call_method1("former_digest", (definition,))?;
            let former_digest = former.extract()?;
            Ok(MethodCode {
                digest,
                former_digest,
                payload: payload.to_vec(),
                inputs,
                binary_only_hint,
                uses_types: definition.getattr(py, "uses_types")?.extract(py)?,
            })
        };
        Python::attach(|py| pack(py).map_err(|error| error.value(py).to_string()))
    }

    fn worker(&self, greeting: &str, stack_file: &Path) -> Command {
        let mut command = Command::new(&self.worker[0]);
        // No result may depend on the order of a set of texts.
        command.args(&self.worker[1..]).arg(greeting).arg(stack_file).env("PYTHONHASHSEED", "0");
        command
    }
}

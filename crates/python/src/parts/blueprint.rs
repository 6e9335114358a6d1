//! A parsed spec, from which any number of learners or detectors can be built.

use std::sync::{Arc, LazyLock};

use pyo3::prelude::*;
use smile_bench::{Schema, Spec, bindings};
use smile_learn::Registry;
use smile_learn::internal::Driver;

use super::invalid;
use crate::failure::{guarded, on_this_thread};
use crate::method::{key, method};

/// Asking the system for its memory takes longer than building a model of fewer bytes than this.
const SURE_TO_FIT: f64 = 1e7;

static BUILTIN: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(Registry::builtin()));

#[pyclass(frozen)]
pub(crate) struct Blueprint {
    registry: Arc<Registry>,
    pub(super) spec: Spec,
    /// Each classifier and detector in the spec: whether it is a detector, and its name.
    #[pyo3(get)]
    names: Vec<(bool, &'static str)>,
    pub(super) has_python: bool,
}

#[pymethods]
impl Blueprint {
    /// `stream` is the Python `Schema` that Python members get. A spec that `is_stored` comes from
    /// a pickle, and gets the defaults of its day.
    #[new]
    #[pyo3(signature = (text, definitions, stream, *, is_detector, is_stored))]
    fn new(
        text: &str,
        definitions: Vec<Bound<'_, PyAny>>,
        stream: &Bound<'_, PyAny>,
        is_detector: bool,
        is_stored: bool,
    ) -> PyResult<Self> {
        let mut registry = Arc::clone(&BUILTIN);
        let mut in_python = Vec::new();
        for definition in &definitions {
            Arc::make_mut(&mut registry).register(method(definition, stream)?);
            in_python.push(key(definition)?);
        }
        let former = is_stored.then(|| registry.with_former_defaults());
        let parser = former.as_ref().unwrap_or(&registry);
        let spec = if is_detector { parser.parse_detector(text) } else { parser.parse(text) };
        let spec = spec.map_err(invalid)?;

        let names =
            spec.names().into_iter().map(|(is_inner, name)| (is_detector || is_inner, name));
        let names = Vec::from_iter(names);
        let has_python = in_python.iter().any(|(kind, name)| names.contains(&(*kind, name)));
        // A pool may have thousands of blueprints, so they share one registry where they can.
        let registry = if has_python { registry } else { Arc::clone(&BUILTIN) };
        Ok(Self { registry, spec, names, has_python })
    }

    /// The canonical spec, which spells out every parameter.
    #[getter]
    fn text(&self) -> String {
        self.spec.to_string()
    }
}

impl Blueprint {
    pub(super) fn driver(&self, schema: &Schema, seed: u64) -> PyResult<Driver> {
        let Self { registry, spec, .. } = self;
        let bytes = guarded(|| registry.footprint(spec, schema).bytes)?;
        if bytes > SURE_TO_FIT {
            bindings::check_memory(bytes).map_err(|why| invalid(format!("`spec` {why}")))?;
        }
        let driver = on_this_thread(|| registry.driver(spec, schema, seed))?;
        Ok(if self.has_python { driver.without_blocks() } else { driver })
    }

    pub(super) fn detector(&self) -> PyResult<Box<dyn smile_bench::Detector>> {
        guarded(|| self.registry.build_detector(&self.spec))
    }
}

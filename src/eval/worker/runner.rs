//! The Python methods of one registry, and the workers that wait for their next job.

use std::collections::btree_map::{BTreeMap, Entry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::predictor::InWorker;
use super::process::WorkerProcess;
use super::{MethodCode, PythonRuntime};
use crate::eval::runner::Predictor;
use crate::eval::{Runner, Task, TaskError};
use crate::{Schema, Spec, checksum};

/// Runs jobs in worker processes, which end when it is dropped.
pub(crate) struct WorkerRunner {
    runtime: Box<dyn PythonRuntime>,
    /// Each method's code is taken once, so that a job's id and its worker get the same code.
    codes: Mutex<BTreeMap<(bool, &'static str), Arc<MethodCode>>>,
    /// Importing a library can take longer than a job, so a worker serves one after another.
    idle: Mutex<Vec<WorkerProcess>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WorkerRunner {
    pub(crate) fn new(runtime: Box<dyn PythonRuntime>) -> Self {
        Self { runtime, codes: Mutex::default(), idle: Mutex::default() }
    }

    pub(crate) fn runs(&self, spec: &Spec) -> bool {
        spec.names().into_iter().any(|(is_detector, name)| self.runtime.defines(is_detector, name))
    }

    /// Returns the code of each Python classifier in the spec and then of each Python detector, in
    /// the order of their names.
    fn codes(&self, spec: &Spec) -> Result<Vec<Arc<MethodCode>>, String> {
        let mut names = spec.names();
        names.retain(|&(is_detector, name)| self.runtime.defines(is_detector, name));
        let mut codes = lock(&self.codes);
        let code = |key @ (is_detector, name)| match codes.entry(key) {
            Entry::Occupied(known) => Ok(Arc::clone(known.get())),
            Entry::Vacant(new) => {
                Ok(Arc::clone(new.insert(Arc::new(self.runtime.code(is_detector, name)?))))
            }
        };
        names.into_iter().map(code).collect()
    }

    fn worker(&self) -> io::Result<WorkerProcess> {
        let idle = lock(&self.idle).pop();
        let alive = idle.and_then(|mut worker| worker.is_alive().then_some(worker));
        alive.map_or_else(|| WorkerProcess::start(&*self.runtime), Ok)
    }
}

impl Runner for WorkerRunner {
    fn code_digest(&self, spec: &Spec, _base: &Path) -> Result<Option<String>, String> {
        let digests: String = self.codes(spec)?.iter().map(|code| &*code.digest).collect();
        Ok(Some(checksum::of_bytes(digests)))
    }

    fn former_code_digest(&self, spec: &Spec) -> Option<String> {
        let codes = self.codes(spec).ok()?;
        let digests =
            codes.iter().map(|code| code.former_digest.as_deref().unwrap_or(&code.digest));
        let differs = codes.iter().any(|code| code.former_digest.is_some());
        differs.then(|| checksum::of_bytes(String::from_iter(digests)))
    }

    fn inputs(&self, spec: &Spec, _base: &Path) -> Vec<PathBuf> {
        self.codes(spec).iter().flatten().flat_map(|code| code.inputs.clone()).collect()
    }

    fn tells_labels(&self) -> bool {
        true
    }

    fn tells_types(&self, spec: &Spec) -> bool {
        self.codes(spec).iter().flatten().any(|code| code.uses_types)
    }

    fn check_schema(&self, spec: &Spec, schema: &Schema, dataset: &str) -> Result<(), String> {
        let (codes, classes) = (self.codes(spec)?, schema.classes());
        match codes.iter().find_map(|code| code.binary_only_hint.as_ref()) {
            Some(hint) if classes > 2 => {
                Err(format!("takes only two classes, and {dataset} has {classes}; {hint}"))
            }
            _ => Ok(()),
        }
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError> {
        let codes = self.codes(task.spec).map_err(TaskError::Failed)?;
        let payloads = codes.iter().map(|code| code.payload.clone()).collect();
        let unstarted = |cause| TaskError::Failed(format!("its worker cannot be started: {cause}"));
        let give_back = Box::new(|worker| lock(&self.idle).push(worker));
        Ok(Box::new(InWorker::new(task, self.worker().map_err(unstarted)?, payloads, give_back)?))
    }
}

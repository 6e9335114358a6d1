//! The Python methods of one registry, and the fork servers from which their workers come.

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::connection::{Connection, ProcessConnection};
use super::fork_server::ForkServer;
use super::local::LocalConnection;
use super::predictor::{self, InWorker};
use super::process::{GREETING, WorkerProcess};
use super::{MethodCode, PythonMetric, PythonRuntime};
use crate::eval::child::HASH_SEED;
use crate::eval::child_memory::MemoryMeter;
use crate::eval::runner::Predictor;
use crate::eval::{Runner, Task, TaskError};
use crate::{Schema, Spec, checksum};

/// Runs each job in a worker process of its own. The fork servers end when it is dropped.
pub(crate) struct WorkerRunner {
    runtime: Box<dyn PythonRuntime>,
    /// Each method's code is taken once, so that a job's id and its worker get the same code.
    codes: Mutex<BTreeMap<(bool, String), Arc<MethodCode>>>,
    /// Importing a library can take longer than a job, so each set of libraries has a server. It is
    /// `None` where workers cannot be forked.
    servers: Mutex<BTreeMap<BTreeSet<String>, Option<Arc<ForkServer>>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WorkerRunner {
    pub(crate) fn new(runtime: Box<dyn PythonRuntime>) -> Self {
        Self { runtime, codes: Mutex::default(), servers: Mutex::default() }
    }

    pub(crate) fn runtime(&self) -> &dyn PythonRuntime {
        &*self.runtime
    }

    pub(crate) fn runs(&self, spec: &Spec) -> bool {
        spec.names().into_iter().any(|(is_detector, name)| self.runtime.defines(is_detector, name))
    }

    pub(crate) fn metrics(&self) -> &[PythonMetric] {
        self.runtime.metrics()
    }

    /// Starts the fork server of the first of the specs that needs one, ahead of its first job.
    pub(crate) fn warm_up<'a>(&self, mut specs: impl Iterator<Item = &'a Spec>) {
        if let Some(Ok(codes)) = specs.find(|spec| self.runs(spec)).map(|spec| self.codes(spec)) {
            self.server(&codes);
        }
    }

    /// Starts a worker for a task, and has it import the codes.
    pub(super) fn load<'a>(
        &self,
        codes: &[Arc<MethodCode>],
        task: Task<'a>,
    ) -> Result<Connection<'a>, TaskError> {
        let mut connection = self.connect(codes, task)?;
        let payloads = codes.iter().map(|code| code.payload.clone()).collect();
        predictor::load(&mut connection, task, payloads)?;
        Ok(connection)
    }

    fn connect<'a>(
        &self,
        codes: &[Arc<MethodCode>],
        task: Task<'a>,
    ) -> Result<Connection<'a>, TaskError> {
        let unstarted = |cause| TaskError::Failed(format!("its worker cannot be started: {cause}"));
        if task.is_debugged {
            let local = LocalConnection::new(self.runtime.local_worker());
            return local.map(Connection::Local).map_err(unstarted);
        }
        let worker = WorkerProcess::start(&*self.runtime, self.server(codes), task.stop);
        let worker = worker.map_err(unstarted)?.ok_or(TaskError::Stopped { saved_at: None })?;
        let servers = lock(&self.servers).values().flatten().map(|server| server.held()).sum();
        let meter = MemoryMeter::new(task.memory, worker.id(), servers);
        Ok(Connection::Process(ProcessConnection::new(worker, meter, &task)))
    }

    /// Returns the code of each Python classifier and then of each Python detector, in the order of
    /// their names. They are those in the spec, and those that their code names, at any depth.
    fn codes(&self, spec: &Spec) -> Result<Vec<Arc<MethodCode>>, String> {
        let names = spec.names().into_iter();
        let mut waiting = Vec::from_iter(names.map(|(kind, name)| (kind, name.to_owned())));
        let (mut known, mut found) = (lock(&self.codes), BTreeMap::new());
        while let Some(key @ (is_detector, _)) = waiting.pop() {
            if found.contains_key(&key) || !self.runtime.defines(is_detector, &key.1) {
                continue;
            }
            let code = match known.entry(key.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Arc::new(self.runtime.code(is_detector, &key.1)?)),
            };
            for name in &code.part_names {
                waiting.extend([(false, name.clone()), (true, name.clone())]);
            }
            found.insert(key, Arc::clone(code));
        }
        Ok(found.into_values().collect())
    }

    /// Returns the fork server for a job's codes, and starts it on first use.
    ///
    /// The methods that use the same libraries share a server, which imports what any of them
    /// needs. Every code is taken before the first job, so no server depends on the jobs' order.
    fn server(&self, codes: &[Arc<MethodCode>]) -> Option<Arc<ForkServer>> {
        let is_preloaded = codes.iter().all(|code| code.preload.is_some());
        let libraries = if is_preloaded { libraries_of(codes) } else { BTreeSet::new() };
        let start = |libraries: &BTreeSet<String>| {
            let all = lock(&self.codes);
            let all = all.values().chain(self.metrics().iter().map(|metric| &metric.code));
            let modules = all.flat_map(|code| code.preload.iter().flatten());
            let modules = modules.filter(|module| libraries.contains(library(module)));
            let modules = Vec::from_iter(BTreeSet::from_iter(modules.map(String::as_str)));
            let mut command = self.runtime.fork_server(GREETING, &modules)?;
            command.env(HASH_SEED, "0");
            ForkServer::start(command).ok().map(Arc::new)
        };
        lock(&self.servers).entry(libraries).or_insert_with_key(start).clone()
    }
}

fn libraries_of(codes: &[Arc<MethodCode>]) -> BTreeSet<String> {
    let modules = codes.iter().flat_map(|code| code.preload.iter().flatten());
    modules.map(|module| library(module).to_owned()).collect()
}

/// Each module of our own package counts as a library, since each imports a different one.
fn library(module: &str) -> &str {
    match module.split_once('.') {
        None | Some(("smile_bench", _)) => module,
        Some((package, _)) => package,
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

    fn code_folders(&self, spec: &Spec) -> Vec<PathBuf> {
        self.codes(spec).iter().flatten().flat_map(|code| code.folders.clone()).collect()
    }

    fn tells_labels(&self) -> bool {
        true
    }

    fn tells_types(&self, spec: &Spec) -> bool {
        self.codes(spec).iter().flatten().any(|code| code.uses_types)
    }

    fn check_schema(&self, spec: &Spec, schema: &Schema, dataset: &str) -> Result<(), String> {
        self.codes(spec)?.iter().try_for_each(|code| code.check_schema(schema, dataset))
    }

    fn start<'a>(&'a self, task: Task<'a>) -> Result<Box<dyn Predictor + 'a>, TaskError> {
        let codes = self.codes(task.spec).map_err(TaskError::Failed)?;
        Ok(Box::new(InWorker::new(task, self.load(&codes, task)?)?))
    }
}

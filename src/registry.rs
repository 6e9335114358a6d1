//! The methods, detectors and metrics that a run knows.

use std::sync::Arc;

use crate::eval::worker::{PythonMetric, PythonRuntime, WorkerRunner};
use crate::eval::{Runner, external};
use crate::metric::{self, MetricInfo};
use crate::{Detector, Learner, Method, Metric, Schema, Spec, SpecError};

/// The built-in classifiers, drift detectors and metrics, and any that you add.
///
/// ```
/// use smile_bench::{Registry, Schema};
///
/// let mut learner = Registry::builtin().learner("majority", &Schema::numeric(1, 2), 1)?;
/// learner.learn(&[0.3], 1, 1.0);
/// let mut probabilities = [0.0; 2];
/// learner.predict(&[0.9], &mut probabilities);
/// assert_eq!(probabilities, [0.0, 1.0]);
/// # Ok::<(), smile_bench::SpecError>(())
/// ```
#[derive(Clone)]
pub struct Registry {
    pub(crate) methods: smile_learn::Registry,
    /// The runner of each method that is not a learner, by the method's name.
    runners: Vec<(&'static str, &'static dyn Runner)>,
    /// The runner of the specs that hold a Python method.
    pub(crate) workers: Option<Arc<WorkerRunner>>,
    /// The metrics that score the predictions. A built-in one is computed even where a user's
    /// metric has its name, so that every stored job has it.
    pub(crate) metrics: Vec<Metric>,
}

impl Registry {
    /// Everything that comes with the library.
    pub fn builtin() -> Self {
        let mut methods = smile_learn::Registry::builtin();
        methods.register(external::method().builtin());
        let runners: Vec<(_, &dyn Runner)> = vec![(external::NAME, &external::ProgramRunner)];
        let mut metrics = metric::builtin();
        metrics.retain(|metric| metric.build.is_some());
        Self { methods, runners, workers: None, metrics }
    }

    /// Adds a classifier or a detector. It replaces one of its kind with the same name, so that
    /// yours keeps working if a later release uses that name. The two never share stored results.
    pub fn register(&mut self, method: Method) {
        self.methods.register(method);
    }

    /// Adds a metric. It takes the place of one with the same name, as a method does.
    pub fn register_metric(&mut self, metric: Metric) {
        self.metrics.retain(|known| !known.info.is_own || known.info.name != metric.info.name);
        self.metrics.push(metric);
    }

    /// The names of the classifiers.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.methods.names()
    }

    /// The names of the drift detectors.
    pub fn detector_names(&self) -> impl Iterator<Item = &'static str> {
        self.methods.detector_names()
    }

    /// An untrained learner for a spec such as `ob(size=10, base=nb)`.
    pub fn learner(
        &self,
        spec: &str,
        schema: &Schema,
        seed: u64,
    ) -> Result<Box<dyn Learner>, SpecError> {
        self.methods.learner(spec, schema, seed)
    }

    /// A new drift detector for a spec such as `adwin(delta=0.01)`.
    pub fn detector(&self, spec: &str) -> Result<Box<dyn Detector>, SpecError> {
        self.methods.detector(spec)
    }

    /// Makes the jobs of Python methods run in worker processes, which end when the registry is
    /// dropped.
    #[doc(hidden)]
    pub fn set_python_runtime(&mut self, runtime: Box<dyn PythonRuntime>) {
        for PythonMetric { metric, .. } in runtime.metrics() {
            self.register_metric(metric.clone());
        }
        self.workers = Some(Arc::new(WorkerRunner::new(runtime)));
    }

    pub(crate) fn python_metrics(&self) -> &[PythonMetric] {
        self.workers.as_deref().map_or(&[], WorkerRunner::metrics)
    }

    pub(crate) fn python_runtime(&self) -> Option<&dyn PythonRuntime> {
        self.workers.as_deref().map(WorkerRunner::runtime)
    }

    pub(crate) fn runner(&self, spec: &Spec) -> &dyn Runner {
        if let Some(workers) = self.workers.as_deref().filter(|workers| workers.runs(spec)) {
            return workers;
        } else if self.methods.is_learner(spec) {
            return &self.methods;
        }
        let found = self.runners.iter().find(|(name, _)| *name == spec.name());
        found.expect("a method that is no learner comes with its runner").1
    }

    /// The metric of predictions whose column has this name.
    pub(crate) fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().rfind(|metric| metric.info.name == name)
    }

    pub(crate) fn own_metrics(&self) -> Vec<MetricInfo> {
        let infos = self.metrics.iter().map(|metric| &metric.info);
        infos.filter(|info| info.is_own).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_parameter() {
        let registry = Registry::builtin();
        let vocabulary = registry.methods.vocabulary();
        let signatures = [vocabulary.signatures, vocabulary.detectors].concat();
        crate::manual::assert_page_is_current("methods.md", signatures);
    }
}

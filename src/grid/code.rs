//! What a job's id needs to know of its method.

use smile_learn::internal::Identity;

use crate::eval::Inputs;
use crate::experiment::{Design, NamedMethod};
use crate::{Error, Registry, checksum};

pub(super) struct Code {
    pub identity: Identity,
    pub is_random: bool,
    /// Of any files outside this process.
    pub digest: Option<String>,
    /// Those of them that a job reads, if its result is to be stored.
    pub inputs: Inputs,
    pub is_told_labels: bool,
    /// Of the settings among which the warm-up chooses, and of the metric that decides.
    pub tuning: Option<String>,
}

impl Code {
    pub(super) fn new(
        method: &NamedMethod,
        design: &Design<'_>,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let (name, runner) = (&method.entry.name, registry.runner(&method.spec));
        for dataset in &design.datasets {
            let checked = runner.check(dataset.protocol, &dataset.name);
            checked.map_err(|reason| Error::input(format!("{name} {reason}")))?;
        }
        let mut codes = Vec::new();
        for spec in method.specs() {
            let digest = registry.runner(spec).code_digest(spec, design.experiment.base());
            let digest = digest.map_err(|cause| Error::input(format!("{name}: {cause}")))?;
            codes.push((registry.methods.identity(spec), digest));
        }
        let tuning = (!method.candidates.is_empty()).then(|| {
            let metric = registry.metric(design.leading_metric()).map(|metric| metric.info.key());
            let codes =
                codes.iter().map(|(one, files)| (&one.spec, &one.revisions, &one.marks, files));
            checksum::of_bytes(serde_json::json!([metric, Vec::from_iter(codes)]).to_string())
        });
        let is_random = method.specs().any(|spec| registry.methods.is_random(spec));
        let is_told_labels = method.specs().any(|spec| registry.runner(spec).tells_labels());
        let base = design.experiment.base();
        let roots = method.specs().flat_map(|spec| registry.runner(spec).inputs(spec, base));
        let out = design.experiment.options.out.as_deref();
        let inputs = out.map(|out| Inputs::read(roots.collect(), out)).unwrap_or_default();
        let (identity, digest) = codes.swap_remove(0);
        Ok(Self { identity, is_random, digest, inputs, is_told_labels, tuning })
    }
}

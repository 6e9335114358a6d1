//! The code behind one method: what may run, and all that its jobs' ids need to know of it.

use serde_json::json;
use smile_learn::internal::Identity;

use super::Candidate;
use crate::eval::{Inputs, Project};
use crate::plan::{BEHAVIOUR_VERSION, JobKey};
use crate::protocol::Protocol;
use crate::store::migration::revisions_and_qualifiers;
use crate::stream::Metadata;
use crate::{Experiment, Registry, Spec, checksum};

/// Numbers the way in which tuning treats late and missing labels.
const LATE_TUNING_REVISION: u32 = 1;

pub(crate) struct Code {
    pub candidates: Vec<Candidate>,
    pub is_random: bool,
    /// The files that a job reads as it runs. They are watched only if its result is stored.
    pub inputs: Inputs,
    /// The folders against which a stored job's reads are checked.
    pub project: Project,
    /// Each candidate's hash of its code outside this process, if it has any.
    pub(super) digests: Vec<Option<String>>,
    /// The digests that an earlier results format gave to the candidates, if any differs.
    pub(super) former_digests: Option<Vec<Option<String>>>,
    identities: Vec<Identity>,
    /// Whether the method is told the names of classes and categories.
    is_told_labels: bool,
    /// Whether the method is told the types that the source gives to its values.
    is_told_types: bool,
    /// The key of the metric that chooses among the candidates, if the method is tuned.
    tuned_by: Option<String>,
}

impl Code {
    pub(super) fn new(
        candidates: Vec<Candidate>,
        tuned_by: Option<String>,
        experiment: &Experiment,
        registry: &Registry,
    ) -> Result<Self, String> {
        let base = experiment.origin.base();
        let specs = || candidates.iter().map(|candidate| &candidate.spec);
        let digests = specs().map(|spec| registry.runner(spec).code_digest(spec, base));
        let digests: Vec<_> = digests.collect::<Result<_, _>>()?;
        let former = specs().map(|spec| registry.runner(spec).former_code_digest(spec));
        let former =
            Vec::from_iter(former.zip(&digests).map(|(former, now)| former.or(now.clone())));
        let files = specs().flat_map(|spec| registry.runner(spec).inputs(spec, base));
        let folders = specs().flat_map(|spec| registry.runner(spec).code_folders(spec));
        // The Python metrics run in every job, so what they read counts for every method.
        let metrics = || registry.python_metrics().iter().map(|metric| &metric.code);
        let files = files.chain(metrics().flat_map(|code| code.inputs.clone()));
        let folders = folders.chain(metrics().flat_map(|code| code.folders.clone()));
        let out = experiment.options.out.as_deref();
        Ok(Self {
            is_random: specs().any(|spec| registry.methods.is_random(spec)),
            inputs: out.map(|out| Inputs::read(files.collect(), out)).unwrap_or_default(),
            project: Project::new(folders.collect()),
            former_digests: (former != digests).then_some(former),
            digests,
            identities: specs().map(|spec| registry.methods.identity(spec)).collect(),
            is_told_labels: specs().any(|spec| registry.runner(spec).tells_labels()),
            is_told_types: specs().any(|spec| registry.runner(spec).tells_types(spec)),
            tuned_by,
            candidates,
        })
    }

    pub(crate) fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.candidates.iter().map(|candidate| &candidate.spec)
    }

    /// A hash of all that decides what the method does, whatever the dataset and the seed.
    pub(super) fn identity(&self) -> String {
        checksum::of_bytes(json!([self.identities, self.digests, self.tuned_by]).to_string())
    }

    /// The key of a job on a stream, with no seed and no changes yet.
    pub(super) fn key(
        &self,
        digests: &[Option<String>],
        protocol: Protocol,
        stream: &Metadata,
        fingerprint: &str,
    ) -> JobKey {
        let tuning = self.tuned_by.as_ref().map(|metric| {
            let candidates = self.identities.iter().zip(digests).map(|(identity, digest)| {
                let (revisions, qualifiers) =
                    revisions_and_qualifiers(identity, digest.is_some(), protocol);
                (&identity.spec, revisions, qualifiers, digest)
            });
            let mut tuning = vec![json!(metric), json!(Vec::from_iter(candidates))];
            if !protocol.is_immediate() {
                tuning.push(json!(LATE_TUNING_REVISION));
            }
            checksum::of_bytes(json!(tuning).to_string())
        });
        // A tuned method's first candidate may have no code outside this process while another has.
        let digest = digests[0].as_ref().or(tuning.as_ref().filter(|_| self.is_told_labels));
        let (revisions, qualifiers) =
            revisions_and_qualifiers(&self.identities[0], digests[0].is_some(), protocol);
        JobKey {
            behaviour: BEHAVIOUR_VERSION,
            revisions,
            stream: fingerprint.to_owned(),
            spec: self.identities[0].spec.clone(),
            program: digest.map(|digest| self.with_names(digest, stream)),
            protocol,
            seed: None,
            qualifiers,
            changes: None,
            tuning,
        }
    }

    /// A hash of outside code and of the names that it is told, on which its results may depend.
    fn with_names(&self, digest: &str, stream: &Metadata) -> String {
        let mut told =
            vec![json!(digest), stream.columns.iter().map(|it| json!(it.name)).collect()];
        if self.is_told_labels {
            told.push(json!(stream.classes));
            told.extend(stream.columns.iter().map(|column| json!(column.categories)));
        }
        if self.is_told_types {
            told.push(json!([stream.form.format, stream.form.value_types]));
        }
        checksum::of_bytes(json!(told).to_string())
    }
}

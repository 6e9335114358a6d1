//! The registry, which parses specs and builds the learners and detectors that they name.

use super::builtin;
use crate::contract::{Calls, Checked, Driver, Wrapped};
use crate::method::{Build, Factory, Footprint};
use crate::spec::{Signature, Vocabulary};
use crate::{Detector, Learner, Method, Schema, Setup, Spec, SpecError};

/// The built-in classifiers and drift detectors, and any that you add.
///
/// ```
/// use smile_learn::{Registry, Schema};
///
/// let mut learner = Registry::builtin().learner("majority", &Schema::numeric(1, 2), 1)?;
/// learner.learn(&[0.3], 1, 1.0);
/// let mut probabilities = [0.0; 2];
/// learner.predict(&[0.9], &mut probabilities);
/// assert_eq!(probabilities, [0.0, 1.0]);
/// # Ok::<(), smile_learn::SpecError>(())
/// ```
#[derive(Clone)]
pub struct Registry {
    classifiers: Vec<Method>,
    detectors: Vec<Method>,
}

impl Registry {
    /// Every method that comes with the library.
    pub fn builtin() -> Self {
        let mut registry = Self { classifiers: Vec::new(), detectors: Vec::new() };
        builtin::methods().into_iter().for_each(|method| registry.register(method.builtin()));
        registry
    }

    /// Adds a classifier or a detector. It takes the place of one of its kind with the same name,
    /// so that yours keeps working if a later release brings a namesake.
    pub fn register(&mut self, method: Method) {
        let is_detector = matches!(method.build, Build::Detector(_));
        let methods = if is_detector { &mut self.detectors } else { &mut self.classifiers };
        methods.retain(|known| known.signature.name != method.signature.name);
        methods.push(method);
    }

    /// The names of the classifiers.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.classifiers.iter().map(|method| method.signature.name)
    }

    /// The names of the drift detectors.
    pub fn detector_names(&self) -> impl Iterator<Item = &'static str> {
        self.detectors.iter().map(|method| method.signature.name)
    }

    /// An untrained learner for a spec such as `ob(size=10, base=nb)`.
    pub fn learner(
        &self,
        spec: &str,
        schema: &Schema,
        seed: u64,
    ) -> Result<Box<dyn Learner>, SpecError> {
        let parsed = self.parse(spec)?;
        self.require_learner(&parsed, spec)?;
        Ok(self.build(&parsed, schema, seed))
    }

    /// A new drift detector for a spec such as `adwin(delta=0.01)`.
    pub fn detector(&self, spec: &str) -> Result<Box<dyn Detector>, SpecError> {
        Ok(self.build_detector(&self.parse_detector(spec)?))
    }

    pub(super) fn classifier(&self, spec: &Spec) -> &Method {
        find(&self.classifiers, spec)
    }

    pub(super) fn detector_method(&self, spec: &Spec) -> &Method {
        find(&self.detectors, spec)
    }

    fn with_learners_inside(&self, spec: Spec, text: &str) -> Result<Spec, SpecError> {
        spec.parts()[1..].iter().try_for_each(|member| self.require_learner(member, text))?;
        Ok(spec)
    }

    fn require_learner(&self, spec: &Spec, text: &str) -> Result<(), SpecError> {
        if self.is_learner(spec) {
            return Ok(());
        }
        let name = spec.name();
        let message =
            format!("`{name}` runs a program and is no learner; run it as a method of its own");
        Err(SpecError::new(message, text.rfind(name).map_or(0..0, |at| at..at + name.len())))
    }
}

/// For the harness. Each `spec` is one that this registry parsed.
#[doc(hidden)]
impl Registry {
    pub fn vocabulary(&self) -> Vocabulary<'_> {
        let [signatures, detectors]: [Vec<&Signature>; 2] = [&self.classifiers, &self.detectors]
            .map(|methods| methods.iter().map(|method| &method.signature).collect());
        Vocabulary::new("method", signatures, detectors)
    }

    pub fn parse(&self, text: &str) -> Result<Spec, SpecError> {
        self.with_learners_inside(self.vocabulary().parse(text)?, text)
    }

    pub fn parse_detector(&self, text: &str) -> Result<Spec, SpecError> {
        self.vocabulary().of_detectors().parse(text)
    }

    /// Returns a registry that parses the canonical specs of any release. A parameter that one
    /// lacks came later, and gets the value that leaves the method as it was.
    #[must_use]
    pub fn with_former_defaults(&self) -> Self {
        let mut former = self.clone();
        let methods = former.classifiers.iter_mut().chain(&mut former.detectors);
        methods.for_each(|method| method.signature.restore_former_defaults());
        former
    }

    /// Returns `spec` with one parameter changed, as [`Vocabulary::set`] describes.
    pub fn set(&self, spec: &Spec, path: &str, text: &str) -> Result<Spec, SpecError> {
        self.with_learners_inside(self.vocabulary().set(spec, path, text)?, text)
    }

    /// Builds a learner, inside a driver that makes the fastest calls that suit it.
    pub fn driver(&self, spec: &Spec, schema: &Schema, seed: u64) -> Driver {
        Driver::new(self.build(spec, schema, seed), schema.classes(), self.calls(spec))
    }

    pub(crate) fn calls(&self, spec: &Spec) -> Calls {
        let arrivals = spec.parts().into_iter().any(|part| self.classifier(part).uses_arrivals());
        let blocks_when_late = !arrivals && self.takes_late_labels_in_blocks(spec);
        Calls { blocks_at_once: !self.observes(spec), blocks_when_late, arrivals }
    }

    /// Whether blocks are the faster way to give a learner late labels. They add calls of weight 0,
    /// which only the built-in methods are sure not to notice.
    fn takes_late_labels_in_blocks(&self, spec: &Spec) -> bool {
        self.classifier(spec).votes_to_learn
            && (spec.get("base").is_none() || self.takes_late_labels_in_blocks(spec.nested("base")))
            && spec.parts().into_iter().all(|part| self.classifier(part).is_builtin)
    }

    pub fn is_learner(&self, spec: &Spec) -> bool {
        matches!(self.classifier(spec).build, Build::Learner(_))
    }

    pub fn build(&self, spec: &Spec, schema: &Schema, seed: u64) -> Box<dyn Learner> {
        let Build::Learner(build) = &self.classifier(spec).build else {
            unreachable!("only learners are built");
        };
        build(&Setup { spec, schema, seed, factory: self })
    }

    pub fn build_detector(&self, spec: &Spec) -> Box<dyn Detector> {
        let Build::Detector(build) = &self.detector_method(spec).build else {
            unreachable!("only detectors are registered as such");
        };
        build(spec)
    }

    pub fn footprint(&self, spec: &Spec, schema: &Schema) -> Footprint {
        (self.classifier(spec).footprint)(&Setup { spec, schema, seed: 0, factory: self })
    }

    /// Whether the seed can change the result.
    pub fn is_random(&self, spec: &Spec) -> bool {
        spec.parts().into_iter().any(|part| (self.classifier(part).is_random)(part))
    }

    /// Whether the method, or a member of it, sees rows before their labels arrive.
    pub fn observes(&self, spec: &Spec) -> bool {
        spec.parts().into_iter().any(|part| self.classifier(part).observes)
    }

    /// Whether the method itself is known to ask for labels.
    pub fn queries(&self, spec: &Spec) -> bool {
        self.classifier(spec).queries
    }

    /// Whether the method, or a member of it, learns slowly from features that are all tiny.
    pub fn needs_scaling(&self, spec: &Spec) -> bool {
        spec.parts().into_iter().any(|part| self.classifier(part).needs_scaling)
    }
}

impl Factory for Registry {
    fn build(&self, spec: &Spec, schema: &Schema, seed: u64) -> Box<dyn Learner> {
        let base = Self::build(self, spec, schema, seed);
        let method = self.classifier(spec);
        // The conformance tests check the built-in methods, which so need no check for each row.
        if method.is_builtin {
            return base;
        }
        let wrapper =
            Checked { name: method.signature.name, uses_arrivals: method.uses_arrivals() };
        Box::new(Wrapped { base, wrapper })
    }

    fn footprint(&self, spec: &Spec, schema: &Schema) -> Footprint {
        Self::footprint(self, spec, schema)
    }

    fn build_detector(&self, spec: &Spec) -> Box<dyn Detector> {
        Self::build_detector(self, spec)
    }

    fn is_builtin_detector(&self, spec: &Spec) -> bool {
        self.detector_method(spec).is_builtin
    }
}

fn find<'a>(methods: &'a [Method], spec: &Spec) -> &'a Method {
    let found = methods.iter().find(|method| method.signature.name == spec.name());
    found.expect("a spec names only the methods of the registry that parsed it")
}

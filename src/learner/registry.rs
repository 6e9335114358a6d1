//! The methods that specs can name.

use super::method::Footprint;
use super::{
    Learner, Method, Setup, baseline, bayes, boosting, ensemble, external, knn, linear, smile, tree,
};
use crate::spec::Vocabulary;
use crate::{Schema, Spec, SpecError};

/// The built-in methods, and any that you add.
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
    methods: Vec<Method>,
}

impl Registry {
    /// Every method that comes with the library.
    pub fn builtin() -> Self {
        let methods = vec![
            bayes::method(),
            linear::perceptron::method(),
            linear::sgd::method(),
            tree::hoeffding::method(),
            tree::hoeffding::random_method(),
            tree::option::method(),
            tree::adaptive::method(),
            smile::plain::method(),
            smile::genetic::method(),
            ensemble::bagging::method(),
            ensemble::smooth_boost::method(),
            ensemble::nse::method(),
            ensemble::last_block::method(),
            boosting::method(),
            baseline::no_change(),
            baseline::majority(),
            ensemble::forest::random_forest(),
            ensemble::forest::random_patches(),
            ensemble::leveraging::method(),
            knn::method(),
            tree::fast::method(),
            linear::softmax::method(),
            linear::mlp::method(),
            linear::blend::method(),
            smile::plain::plus_method(),
            external::method(),
        ];
        Self { methods }
    }

    /// Adds a method. It takes the place of one with the same name, so that yours keeps working
    /// if a later release brings a namesake.
    pub fn register(&mut self, method: Method) {
        self.methods.retain(|known| known.signature.name != method.signature.name);
        self.methods.push(method);
    }

    /// The names of the methods.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.methods.iter().map(|method| method.signature.name)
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

    pub(crate) fn methods(&self) -> &[Method] {
        &self.methods
    }

    pub(crate) fn parse(&self, text: &str) -> Result<Spec, SpecError> {
        self.with_learners_inside(self.vocabulary().parse(text)?, text)
    }

    /// `spec` with one parameter changed, as [`Vocabulary::set`] describes.
    pub(crate) fn set(&self, spec: &Spec, path: &str, text: &str) -> Result<Spec, SpecError> {
        self.with_learners_inside(self.vocabulary().set(spec, path, text)?, text)
    }

    /// Builds any spec that this registry parsed, except `external`.
    pub(crate) fn build(&self, spec: &Spec, schema: &Schema, seed: u64) -> Box<dyn Learner> {
        let build = self.method(spec).build.as_ref().expect("only learners are built");
        build(&Setup { spec, schema, seed, registry: self })
    }

    pub(crate) fn footprint(&self, spec: &Spec, schema: &Schema) -> Footprint {
        (self.method(spec).footprint)(&Setup { spec, schema, seed: 0, registry: self })
    }

    /// Whether the seed can change the result.
    pub(crate) fn is_random(&self, spec: &Spec) -> bool {
        parts(spec).into_iter().any(|part| (self.method(part).is_random)(part))
    }

    /// Whether the method, or a member of it, suffers from features of very different sizes.
    pub(crate) fn needs_scaling(&self, spec: &Spec) -> bool {
        parts(spec).into_iter().any(|part| self.method(part).needs_scaling)
    }

    /// The revision of the method and of each one inside it, for a job's id.
    pub(crate) fn revisions(&self, spec: &Spec) -> Vec<u32> {
        parts(spec).into_iter().map(|part| self.method(part).revision).collect()
    }

    fn vocabulary(&self) -> Vocabulary<'_> {
        let signatures = self.methods.iter().map(|method| &method.signature).collect();
        Vocabulary { noun: "method", signatures }
    }

    fn method(&self, spec: &Spec) -> &Method {
        let found = self.methods.iter().find(|method| method.signature.name == spec.name());
        found.expect("a spec names only the methods of the registry that parsed it")
    }

    fn with_learners_inside(&self, spec: Spec, text: &str) -> Result<Spec, SpecError> {
        parts(&spec)[1..].iter().try_for_each(|member| self.require_learner(member, text))?;
        Ok(spec)
    }

    fn require_learner(&self, spec: &Spec, text: &str) -> Result<(), SpecError> {
        if self.method(spec).build.is_some() {
            return Ok(());
        }
        let name = spec.name();
        let message =
            format!("`{name}` runs a program and is no learner; run it as a method of its own");
        Err(SpecError::new(message, text.rfind(name).map_or(0..0, |at| at..at + name.len())))
    }
}

/// `spec` first, then every spec inside it.
fn parts(spec: &Spec) -> Vec<&Spec> {
    std::iter::once(spec).chain(spec.children().into_iter().flat_map(parts)).collect()
}

#[cfg(test)]
mod tests;

//! A named, parameterised recipe for a learner.

use std::sync::Arc;

use super::{Learner, Registry};
use crate::random::derive_seed;
use crate::spec::Signature;
use crate::{Param, Schema, Spec};

type Build = dyn Fn(&Setup<'_>) -> Box<dyn Learner> + Send + Sync;

/// A method that specs can name, once it is in a [`Registry`].
///
/// ```
/// use smile_bench::{Learner, Method, Param, Registry, Schema};
///
/// #[derive(Clone)]
/// struct Always(usize);
///
/// impl Learner for Always {
///     fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
///         probabilities.fill(0.0);
///         probabilities[self.0] = 1.0;
///     }
///
///     fn learn(&mut self, _features: &[f64], _label: usize, _weight: f64) {}
/// }
///
/// let always = Method::new("always", "Predicts one class.", |setup| {
///     Always(setup.spec.integer("class").min(setup.schema.classes() - 1))
/// });
/// let mut registry = Registry::builtin();
/// registry.register(always.params([Param::integer("class", 0, 0..=99, "Which.")]).deterministic());
///
/// let bag = registry.learner("ob(size=3, base=always(class=1))", &Schema::numeric(1, 2), 1)?;
/// let mut probabilities = [0.0; 2];
/// bag.predict(&[0.5], &mut probabilities);
/// assert_eq!(probabilities, [0.0, 1.0]);
/// # Ok::<(), smile_bench::SpecError>(())
/// ```
#[derive(Clone)]
pub struct Method {
    pub(crate) signature: Signature,
    pub(super) revision: u32,
    /// `None` for `external`, which is a program and no learner.
    pub(super) build: Option<Arc<Build>>,
    /// Whether the method itself draws random numbers, whatever its members do.
    pub(super) is_random: fn(&Spec) -> bool,
    pub(super) needs_scaling: bool,
    pub(super) footprint: fn(&Setup<'_>) -> Footprint,
}

/// A rough guess at what a learner will cost, made without building it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    /// CPU time for one row, to order jobs and balance shards.
    pub nanoseconds: f64,
    /// Memory once every class has been seen, before any tree grows.
    pub bytes: f64,
}

impl Footprint {
    /// The cost of a model with so many nanoseconds and bytes for each feature and class.
    pub(super) fn per_cell(width: usize, classes: usize, nanoseconds: f64, bytes: f64) -> Self {
        let cells = (width as f64 + 8.0) * classes as f64;
        Self { nanoseconds: 20.0 + nanoseconds * cells, bytes: 200.0 + bytes * cells }
    }

    /// The same with room for so many rows.
    pub(super) fn holding(self, rows: usize, width: usize) -> Self {
        Self { bytes: self.bytes + 8.0 * rows as f64 * (width + 2) as f64, ..self }
    }

    pub(super) fn times(self, copies: f64) -> Self {
        Self { nanoseconds: self.nanoseconds * copies, bytes: self.bytes * copies }
    }
}

impl std::iter::Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            nanoseconds: sum.nanoseconds + part.nanoseconds,
            bytes: sum.bytes + part.bytes,
        })
    }
}

impl Method {
    /// A method with a one-line summary, whose learners come from `build`.
    pub fn new<L: Learner>(
        name: &'static str,
        summary: &'static str,
        build: impl Fn(&Setup<'_>) -> L + Send + Sync + 'static,
    ) -> Self {
        let build: Arc<Build> = Arc::new(move |setup| Box::new(build(setup)));
        Self { build: Some(build), ..Self::without_learner(name, summary) }
    }

    pub(super) fn without_learner(name: &'static str, summary: &'static str) -> Self {
        Self {
            signature: Signature::new(name, summary, Vec::new()),
            revision: 0,
            build: None,
            is_random: |_| true,
            needs_scaling: false,
            footprint: |setup| setup.per_cell(1.0, 16.0),
        }
    }

    /// Declares parameters, which the learner reads from [`Setup::spec`].
    #[must_use]
    pub fn params(mut self, params: impl IntoIterator<Item = Param>) -> Self {
        self.signature.params.extend(params);
        self
    }

    /// Promises that the learner ignores its seed, so that a grid runs it once for all seeds.
    #[must_use]
    pub fn deterministic(self) -> Self {
        self.random_when(|_| false)
    }

    /// Numbers the code's behaviour, from 0. Raise it after a change, and the stored results of
    /// this method, alone or in an ensemble, are computed again.
    #[must_use]
    pub fn revision(self, revision: u32) -> Self {
        Self { revision, ..self }
    }

    pub(super) fn random_when(self, is_random: fn(&Spec) -> bool) -> Self {
        Self { is_random, ..self }
    }

    pub(super) fn reference(self, reference: &'static str) -> Self {
        Self { signature: Signature { reference: Some(reference), ..self.signature }, ..self }
    }

    pub(super) fn needs_scaling(self) -> Self {
        Self { needs_scaling: true, ..self }
    }

    pub(super) fn footprint(self, footprint: fn(&Setup<'_>) -> Footprint) -> Self {
        Self { footprint, ..self }
    }

    pub(super) fn check(self, check: fn(&Spec) -> Result<(), String>) -> Self {
        Self { signature: self.signature.with_check(check), ..self }
    }
}

/// All that a new learner may depend on.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Setup<'a> {
    /// The parameters' values.
    pub spec: &'a Spec,
    /// The stream's features and classes.
    pub schema: &'a Schema,
    /// The seed of every random number that the learner draws.
    pub seed: u64,
    pub(super) registry: &'a Registry,
}

impl<'a> Setup<'a> {
    /// Builds a member of an ensemble. Its seed follows from the ensemble's and its `position`.
    pub fn member(&self, spec: &Spec, schema: &Schema, position: usize) -> Box<dyn Learner> {
        self.registry.build(spec, schema, derive_seed(self.seed, position as u64))
    }

    pub(super) fn member_footprint(&self, spec: &Spec, schema: &Schema) -> Footprint {
        self.registry.footprint(spec, schema)
    }

    pub(super) fn per_cell(&self, nanoseconds: f64, bytes: f64) -> Footprint {
        self.per_input(self.schema.width(), nanoseconds, bytes)
    }

    pub(super) fn per_input(&self, inputs: usize, nanoseconds: f64, bytes: f64) -> Footprint {
        Footprint::per_cell(inputs, self.schema.classes(), nanoseconds, bytes)
    }

    pub(super) fn recipe(&self, spec: &Spec) -> Recipe {
        Recipe(Arc::new((self.registry.clone(), spec.clone(), self.schema.clone(), self.seed)))
    }
}

/// Builds members later on, for an ensemble that keeps growing.
#[derive(Clone)]
pub(super) struct Recipe(Arc<(Registry, Spec, Schema, u64)>);

impl Recipe {
    pub(super) fn member(&self, position: usize) -> Box<dyn Learner> {
        let (registry, spec, schema, seed) = &*self.0;
        Setup { spec, schema, seed: *seed, registry }.member(spec, schema, position)
    }
}

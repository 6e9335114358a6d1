//! The declaration of a method: its name, its parameters, and how to build its learner or detector.

use std::sync::Arc;

use super::{Footprint, Setup};
use crate::spec::Signature;
use crate::{Detector, Learner, Param, Spec};

type BuildLearner = dyn Fn(&Setup<'_>) -> Box<dyn Learner> + Send + Sync;
type BuildDetector = dyn Fn(&Spec) -> Box<dyn Detector> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Build {
    Learner(Arc<BuildLearner>),
    Detector(Arc<BuildDetector>),
    /// A classifier that the harness runs in a way of its own.
    Nothing,
}

/// A classifier or a drift detector that specs can name, once it is in a
/// [`Registry`](crate::Registry).
///
/// ```
/// use smile_learn::{Learner, Method, Param, Registry, Schema};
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
/// # Ok::<(), smile_learn::SpecError>(())
/// ```
#[derive(Clone)]
pub struct Method {
    pub(crate) signature: Signature,
    pub(crate) revision: u32,
    pub(crate) is_builtin: bool,
    pub(crate) build: Build,
    /// Whether the method itself draws random numbers, whatever its members do.
    pub(crate) is_random: fn(&Spec) -> bool,
    pub(crate) needs_scaling: bool,
    /// Whether the method predicts each row anyway in order to learn it, provided that its `base`
    /// does. Such a method loses nothing by taking late labels in blocks.
    pub(crate) votes_to_learn: bool,
    /// Whether the method itself needs `predict_on_arrival`. Unless it is declared, a user's method
    /// is assumed to and a built-in one is assumed not to.
    uses_arrivals: Option<bool>,
    /// Whether the learner has `observe`, and so needs each row's arrival in every run.
    pub(crate) observes: bool,
    /// Whether the learner is known to have `query`.
    pub(crate) queries: bool,
    pub(crate) footprint: fn(&Setup<'_>) -> Footprint,
}

impl Method {
    /// A classifier with a one-line summary, whose learners come from `build`.
    pub fn new<L: Learner>(
        name: &'static str,
        summary: &'static str,
        build: impl Fn(&Setup<'_>) -> L + Send + Sync + 'static,
    ) -> Self {
        Self::boxed(name, summary, move |setup| Box::new(build(setup)))
    }

    /// A classifier whose parameters choose among several types of learner.
    pub(crate) fn boxed(
        name: &'static str,
        summary: &'static str,
        build: impl Fn(&Setup<'_>) -> Box<dyn Learner> + Send + Sync + 'static,
    ) -> Self {
        Self { build: Build::Learner(Arc::new(build)), ..Self::without_learner(name, summary) }
    }

    /// A drift detector with a one-line summary. Every method that takes a detector takes it.
    pub fn detector<D: Detector>(
        name: &'static str,
        summary: &'static str,
        build: impl Fn(&Spec) -> D + Send + Sync + 'static,
    ) -> Self {
        let build = Build::Detector(Arc::new(move |spec| Box::new(build(spec))));
        Self { build, ..Self::without_learner(name, summary) }
    }

    #[doc(hidden)]
    pub fn without_learner(name: &'static str, summary: &'static str) -> Self {
        Self {
            signature: Signature::new(name, summary, Vec::new()),
            revision: 0,
            is_builtin: false,
            build: Build::Nothing,
            is_random: |_| true,
            needs_scaling: false,
            votes_to_learn: false,
            uses_arrivals: None,
            observes: false,
            queries: false,
            footprint: |setup| setup.per_cell(Footprint { nanoseconds: 1.0, bytes: 16.0 }),
        }
    }

    /// Declares parameters, whose values are in the [`Spec`] that the method is built from.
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

    /// Declares that the learner has [`observe`](Learner::observe), or needs its rows
    /// [announced](Learner::announce) even if every label comes at once. A run then makes a call
    /// for each row, where it would otherwise hand over blocks of them.
    #[must_use]
    pub fn observes(self) -> Self {
        Self { observes: true, ..self.with_arrivals(true) }
    }

    /// Numbers the code's behaviour, from 0. Raise it after a change, and the stored results and
    /// checkpoints of this method, alone or inside another, are computed again.
    #[must_use]
    pub fn revision(self, revision: u32) -> Self {
        Self { revision, ..self }
    }

    #[doc(hidden)]
    pub fn builtin(self) -> Self {
        Self { is_builtin: true, ..self }
    }

    #[doc(hidden)]
    pub fn footprint(self, footprint: fn(&Setup<'_>) -> Footprint) -> Self {
        Self { footprint, ..self }
    }

    #[doc(hidden)]
    pub fn with_arrivals(self, is_used: bool) -> Self {
        Self { uses_arrivals: Some(is_used), ..self }
    }

    #[doc(hidden)]
    pub fn with_queries(self, queries: bool) -> Self {
        Self { queries, ..self }
    }

    pub(crate) fn uses_arrivals(&self) -> bool {
        self.uses_arrivals.unwrap_or(!self.is_builtin)
    }

    pub(crate) fn random_when(self, is_random: fn(&Spec) -> bool) -> Self {
        Self { is_random, ..self }
    }

    pub(crate) fn reference(self, reference: &'static str) -> Self {
        Self { signature: Signature { reference: Some(reference), ..self.signature }, ..self }
    }

    pub(crate) fn needs_scaling(self) -> Self {
        Self { needs_scaling: true, ..self }
    }

    pub(crate) fn votes_to_learn(self) -> Self {
        Self { votes_to_learn: true, ..self }
    }

    pub(crate) fn check(self, check: fn(&Spec) -> Result<(), String>) -> Self {
        Self { signature: self.signature.with_check(check), ..self }
    }
}

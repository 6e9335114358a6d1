//! What a learner is built from.

use std::sync::Arc;

use dyn_clone::DynClone;

use super::Footprint;
use crate::random::derive_seed;
use crate::{Detector, Learner, Schema, Spec};

/// The part of the registry that a method needs to build its members and detectors.
pub(crate) trait Factory: DynClone + Send + Sync {
    fn build(&self, spec: &Spec, schema: &Schema, seed: u64) -> Box<dyn Learner>;

    fn footprint(&self, spec: &Spec, schema: &Schema) -> Footprint;

    fn build_detector(&self, spec: &Spec) -> Box<dyn Detector>;

    fn is_builtin_detector(&self, spec: &Spec) -> bool;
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
    pub(crate) factory: &'a (dyn Factory + 'static),
}

impl Setup<'_> {
    /// Builds a member of an ensemble. Its seed follows from the ensemble's and its `position`.
    pub fn member(&self, spec: &Spec, schema: &Schema, position: usize) -> Box<dyn Learner> {
        self.factory.build(spec, schema, derive_seed(self.seed, position as u64))
    }

    /// Builds the value of the [`Param::detector`](crate::Param::detector) with this name.
    pub fn detector(&self, name: &str) -> Box<dyn Detector> {
        self.factory.build_detector(self.spec.nested(name))
    }

    pub(crate) fn member_footprint(&self, spec: &Spec, schema: &Schema) -> Footprint {
        self.factory.footprint(spec, schema)
    }

    /// The cost of a model with one such cell for each feature and class. Learning a row in one
    /// class takes as long as a vote in four.
    #[doc(hidden)]
    pub fn per_cell(&self, cell: Footprint) -> Footprint {
        let (width, classes) = (self.schema.width(), self.schema.classes());
        let nanoseconds = 25.0 + cell.nanoseconds * (width * (classes + 4)) as f64;
        Footprint { nanoseconds, ..self.per_input(width, cell) }
    }

    pub(crate) fn per_input(&self, inputs: usize, cell: Footprint) -> Footprint {
        cell.in_grid(inputs, self.schema.classes())
    }

    pub(crate) fn member_factory(&self, spec: &Spec) -> MemberFactory {
        let factory = dyn_clone::clone_box(self.factory);
        MemberFactory(Arc::new((factory, spec.clone(), self.schema.clone(), self.seed)))
    }
}

/// Builds members later on, for an ensemble that keeps growing.
#[derive(Clone)]
pub(crate) struct MemberFactory(Arc<(Box<dyn Factory>, Spec, Schema, u64)>);

impl MemberFactory {
    pub(crate) fn member(&self, position: usize) -> Box<dyn Learner> {
        let (factory, spec, schema, seed) = &*self.0;
        Setup { spec, schema, seed: *seed, factory: &**factory }.member(spec, schema, position)
    }
}

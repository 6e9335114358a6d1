//! Standardises a model's inputs: each becomes its distance from the running mean, in standard
//! deviations, clipped to ±`clip`.

use serde::{Deserialize, Serialize};

use super::{Dense, Encoded};
use crate::contract::Vote;
use crate::kernel::{Moments, with_scratch};
use crate::{Param, Row, Setup};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Standardised<M> {
    moments: Moments,
    clip: f64,
    model: M,
}

pub(super) fn param() -> Param {
    Param::positive(
        "clip",
        4.0,
        1e6,
        "A standardised input is kept within so many standard deviations.",
    )
}

/// Builds a learner that encodes and standardises each row for a model. The closure `model` builds
/// that model from the number of inputs.
pub(super) fn learner<M: Dense>(
    setup: &Setup<'_>,
    model: impl FnOnce(usize) -> M,
) -> Encoded<Standardised<M>> {
    let clip = setup.spec.real("clip");
    Encoded::new(setup.schema, |width| Standardised {
        moments: Moments::new(width),
        clip,
        model: model(width),
    })
}

impl<M: Dense> Dense for Standardised<M> {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        with_scratch(inputs.len(), |scores| {
            self.moments.standardise(inputs, self.clip, scores);
            self.model.predict(scores, probabilities);
        });
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        with_scratch(row.features.len(), |scores| {
            self.moments.standardise(row.features, self.clip, scores);
            self.moments.learn(row.features, row.weight);
            self.model.advance::<VOTE>(Row { features: scores, ..row }, probabilities)
        })
    }

    fn heap_bytes(&self) -> usize {
        self.moments.heap_bytes() + self.model.heap_bytes()
    }
}

//! Multinomial logistic regression, `softmax`.
//!
//! Each class's score is a weighted sum of the standardised inputs, and the softmax of the scores
//! gives the probabilities. The weights start at 0, and each row takes one gradient step on the log
//! loss, with optional L2 shrinkage.

use serde::{Deserialize, Serialize};

use super::{Dense, encoded_width, standardised};
use crate::contract::Vote;
use crate::kernel::{Matrix, softmax, with_scratch};
use crate::method::Footprint;
use crate::{Method, Param, Row};

pub(crate) fn method() -> Method {
    Method::new(
        "softmax",
        "Multinomial logistic regression; it standardises its own input.",
        |setup| {
            standardised::learner(setup, |width| Softmax {
                units: Matrix::new(setup.schema.classes(), width, || 0.0),
                learning_rate: setup.spec.real("learning_rate"),
                l2: setup.spec.real("l2"),
            })
        },
    )
    .params(descent_params(0.02))
    .deterministic()
    .footprint(|setup| {
        setup.per_input(encoded_width(setup.schema), Footprint { nanoseconds: 0.4, bytes: 12.0 })
    })
}

/// The parameters that `softmax` and `mlp` share.
pub(super) fn descent_params(learning_rate: f64) -> [Param; 3] {
    [
        Param::positive("learning_rate", learning_rate, 10.0, "The step size."),
        Param::real(
            "l2",
            0.0,
            0.0..=0.1,
            "L2 penalty: each step shrinks the weights by the share learning_rate × l2.",
        ),
        standardised::param(),
    ]
}

/// Writes each output unit's step: `rate` times the negative gradient of the log loss with respect
/// to the unit's score.
#[inline]
pub(super) fn output_steps(probabilities: &[f64], label: usize, rate: f64, steps: &mut [f64]) {
    for (class, (step, probability)) in steps.iter_mut().zip(probabilities).enumerate() {
        *step = rate * (f64::from(class == label) - probability);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Softmax {
    units: Matrix,
    learning_rate: f64,
    l2: f64,
}

impl Dense for Softmax {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        self.units.apply(inputs, probabilities);
        softmax(probabilities);
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        self.predict(row.features, probabilities);
        with_scratch(probabilities.len(), |steps| {
            output_steps(probabilities, row.label, self.learning_rate * row.weight, steps);
            self.units.update(row.features, steps, 1.0 - self.learning_rate * self.l2);
        });
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.units.heap_bytes()
    }
}

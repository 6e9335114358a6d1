//! The sigmoid perceptron, `perceptron`.
//!
//! Each class has one unit, whose output is the sigmoid of a weighted sum of the inputs. The
//! weights start small and random. Each row takes one gradient step on every unit's squared error,
//! with a target of 1 for the true class and 0 for the others. The probabilities are the outputs
//! divided by their sum.

use serde::{Deserialize, Serialize};

use super::auto_scaled::{self, AutoScaled};
use super::{Dense, Encoded, encoded_width};
use crate::contract::Vote;
use crate::kernel::{Loss, Matrix, normalise, sigmoid_each};
use crate::learner::generator;
use crate::method::Footprint;
use crate::{Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    Method::new("perceptron", "One sigmoid unit for each class, trained on squared error.", build)
        .params([
            Param::positive("learning_rate", 1.0, 1e6, "The step size."),
            Param::real("initial_range", 0.1, 0.0..=1e6, "Weights start uniform within ± this."),
            generator::param(),
            auto_scaled::param(),
        ])
        .needs_scaling()
        .footprint(|setup| {
            setup
                .per_input(encoded_width(setup.schema), Footprint { nanoseconds: 0.25, bytes: 8.0 })
        })
}

fn build(setup: &Setup<'_>) -> AutoScaled<Encoded<Perceptron>> {
    let range = setup.spec.real("initial_range");
    let mut rng = generator::seeded(setup);
    let base = Encoded::new(setup.schema, |width| Perceptron {
        units: Matrix::new(setup.schema.classes(), width, || 2.0 * range * rng.uniform() - range),
        learning_rate: setup.spec.real("learning_rate"),
    });
    AutoScaled::new(setup, base)
}

#[derive(Clone, Serialize, Deserialize)]
struct Perceptron {
    units: Matrix,
    learning_rate: f64,
}

impl Dense for Perceptron {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        self.units.apply(inputs, probabilities);
        sigmoid_each(probabilities);
        normalise(probabilities);
    }

    #[inline]
    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, outputs: &mut [f64]) -> Vote {
        let rate = self.learning_rate * row.weight;
        self.units.descend(row.features, outputs, (Loss::Squared, row.label), rate, 1.0);
        Vote::Counts
    }

    fn heap_bytes(&self) -> usize {
        self.units.heap_bytes()
    }
}

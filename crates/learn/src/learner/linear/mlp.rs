//! A multilayer perceptron with one hidden layer, `mlp`.
//!
//! The standardised inputs feed a layer of rectified or tanh units, and these feed a softmax over
//! the classes. Each row takes one step of backpropagation on the log loss. The learning rate is
//! constant, so the network keeps adapting after a drift.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::softmax::{descent_params, output_steps};
use super::{Dense, encoded_width, standardised};
use crate::kernel::{Matrix, softmax, tanh_each, with_scratch};
use crate::learner::bayes::Vote;
use crate::method::Footprint;
use crate::random::Rng;
use crate::{Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "A network with one hidden layer; it standardises its own input.";
    Method::new("mlp", summary, |setup| {
        standardised::learner(setup, |width| Mlp::new(setup, width, ()))
    })
    .params(params())
    .footprint(footprint)
}

pub(super) fn params() -> impl Iterator<Item = Param> {
    let shape = [
        Param::integer("hidden", 32, 1..=10_000, "Units in the hidden layer."),
        Param::choice("activation", &["relu", "tanh"], "The hidden units' activation function."),
    ];
    shape.into_iter().chain(descent_params(0.02))
}

pub(super) fn footprint(setup: &Setup<'_>) -> Footprint {
    let connections = encoded_width(setup.schema) + setup.schema.classes();
    Footprint { nanoseconds: 0.3, bytes: 8.0 }.in_grid(connections, setup.spec.integer("hidden"))
}

/// Terms that the inputs add to the hidden units' sums besides the linear ones. `()` adds none.
pub(super) trait ExtraTerms:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    fn add(&self, _inputs: &[f64], _sums: &mut [f64]) {}

    /// Takes a gradient step. The arguments are those of [`Matrix::update`].
    fn update(&mut self, _inputs: &[f64], _steps: &[f64], _keep: f64) {}

    fn heap_bytes(&self) -> usize {
        0
    }
}

impl ExtraTerms for () {}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Mlp<T> {
    hidden: Matrix,
    output: Matrix,
    tanh: bool,
    learning_rate: f64,
    l2: f64,
    terms: T,
}

/// The cap on a rectified unit's output. Without one, too high a learning rate would make the
/// output overflow.
const MAX_ACTIVATION: f64 = 6.0;

impl<T: ExtraTerms> Mlp<T> {
    pub(super) fn new(setup: &Setup<'_>, width: usize, terms: T) -> Self {
        let units = setup.spec.integer("hidden");
        let mut rng = Rng::new(setup.seed);
        let mut layer = |units: usize, inputs: usize| {
            let std_dev = (inputs as f64).sqrt().recip();
            Matrix::new(units, inputs, || std_dev * rng.normal())
        };
        Self {
            hidden: layer(units, width),
            output: layer(setup.schema.classes(), units),
            tanh: setup.spec.choice("activation") == "tanh",
            learning_rate: setup.spec.real("learning_rate"),
            l2: setup.spec.real("l2"),
            terms,
        }
    }

    #[inline]
    fn forward(&self, inputs: &[f64], activations: &mut [f64], probabilities: &mut [f64]) {
        self.hidden.apply(inputs, activations);
        self.terms.add(inputs, activations);
        if self.tanh {
            tanh_each(activations);
        } else {
            for sum in &mut *activations {
                *sum = sum.clamp(0.0, MAX_ACTIVATION);
            }
        }
        self.output.apply(activations, probabilities);
        softmax(probabilities);
    }
}

impl<T: ExtraTerms> Dense for Mlp<T> {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        with_scratch(self.hidden.units(), |hidden| self.forward(inputs, hidden, probabilities));
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        let units = self.hidden.units();
        with_scratch(2 * units + probabilities.len(), |scratch| {
            let (activations, scratch) = scratch.split_at_mut(units);
            let (hidden_steps, steps) = scratch.split_at_mut(units);
            self.forward(row.features, activations, probabilities);
            output_steps(probabilities, row.label, self.learning_rate * row.weight, steps);
            self.output.apply_transposed(steps, hidden_steps);
            for (step, &a) in hidden_steps.iter_mut().zip(&*activations) {
                *step *= if self.tanh {
                    1.0 - a * a
                } else {
                    f64::from((a > 0.0) & (a < MAX_ACTIVATION))
                };
            }
            let keep = 1.0 - self.learning_rate * self.l2;
            self.output.update(activations, steps, keep);
            self.hidden.update(row.features, hidden_steps, keep);
            self.terms.update(row.features, hidden_steps, keep);
        });
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.hidden.heap_bytes() + self.output.heap_bytes() + self.terms.heap_bytes()
    }
}

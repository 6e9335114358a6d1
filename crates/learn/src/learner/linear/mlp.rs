//! A multilayer perceptron with one hidden layer, `mlp`.
//!
//! The standardised inputs feed a layer of rectified or tanh units, and these feed a softmax over
//! the classes. Each row takes one step of backpropagation on the log loss. The learning rate is
//! constant, so the network keeps adapting after a drift.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::averaged::{self, Averaged, Weights};
use super::softmax::{descent_params, output_steps};
use super::{Dense, encoded_width, standardised};
use crate::contract::Vote;
use crate::kernel::{Curves, Matrix, Network, Pass, PassShape, softmax, with_scratch};
use crate::method::Footprint;
use crate::random::Rng;
use crate::{Learner, Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let summary = "A network with one hidden layer; it standardises its own input.";
    Method::boxed("mlp", summary, |setup| learner(setup, ()))
        .params(params())
        .revision(1)
        .footprint(footprint)
}

pub(super) fn learner(setup: &Setup<'_>, curves: impl MaybeCurves) -> Box<dyn Learner> {
    let network = |width| Mlp::new(setup, width, curves);
    match setup.spec.integer("average") {
        0 => Box::new(standardised::learner(setup, network)),
        span => Box::new(standardised::learner(setup, |width| Averaged::new(network(width), span))),
    }
}

pub(super) fn params() -> impl Iterator<Item = Param> {
    let shape = [
        Param::integer("hidden", 32, 1..=10_000, "Units in the hidden layer."),
        Param::choice("activation", &["relu", "tanh"], "The hidden units' activation function."),
    ];
    shape.into_iter().chain(descent_params(0.02)).chain([averaged::param()])
}

pub(super) fn footprint(setup: &Setup<'_>) -> Footprint {
    let connections = encoded_width(setup.schema) + setup.schema.classes();
    Footprint { nanoseconds: 0.1, bytes: 4.0 }.in_grid(connections, setup.spec.integer("hidden"))
}

/// The curves that add to the hidden units' sums besides the linear terms. `()` has none.
pub(super) trait MaybeCurves:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    fn get(&self) -> Option<&Curves> {
        None
    }

    fn get_mut(&mut self) -> Option<&mut Curves> {
        None
    }
}

impl MaybeCurves for () {}

#[derive(Clone, Serialize, Deserialize)]
struct Mlp<C> {
    network: Network,
    tanh: bool,
    learning_rate: f64,
    l2: f64,
    curves: C,
}

impl<C: MaybeCurves> Mlp<C> {
    fn new(setup: &Setup<'_>, width: usize, curves: C) -> Self {
        let units = setup.spec.integer("hidden");
        let mut rng = Rng::new(setup.seed);
        let mut layer = |units: usize, inputs: usize| {
            let std_dev = (inputs as f64).sqrt().recip();
            Matrix::new(units, inputs, || std_dev * rng.normal())
        };
        Self {
            network: (layer(units, width), layer(setup.schema.classes(), units)).into(),
            tanh: setup.spec.choice("activation") == "tanh",
            learning_rate: setup.spec.real("learning_rate"),
            l2: setup.spec.real("l2"),
            curves,
        }
    }

    fn pass_shape(&self) -> PassShape {
        self.network.pass_shape(self.curves.get(), self.tanh)
    }

    #[inline]
    fn forward(&self, inputs: &[f64], pass: &mut Pass<'_>, probabilities: &mut [f64]) {
        self.network.forward(self.curves.get(), inputs, pass, probabilities);
        softmax(probabilities);
    }
}

impl<C: MaybeCurves> Weights for Mlp<C> {
    fn move_towards(&mut self, other: &Self, share: f64) {
        self.network.move_towards(&other.network, share);
        if let Some((own, other)) = self.curves.get_mut().zip(other.curves.get()) {
            own.move_towards(other, share);
        }
    }
}

impl<C: MaybeCurves> Dense for Mlp<C> {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        self.pass_shape().with_pass(|pass| self.forward(inputs, pass, probabilities));
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        self.pass_shape().with_pass(|pass| {
            self.forward(row.features, pass, probabilities);
            with_scratch(probabilities.len(), |steps| {
                output_steps(probabilities, row.label, self.learning_rate * row.weight, steps);
                let keep = 1.0 - self.learning_rate * self.l2;
                self.network.backward(self.curves.get_mut(), pass, steps, keep);
            });
        });
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.network.heap_bytes() + self.curves.get().map_or(0, Curves::heap_bytes)
    }
}

//! A linear classifier trained by stochastic gradient descent, `sgd`.
//!
//! Each class has a linear unit that tells it from the rest. Each row takes one gradient step on
//! the hinge loss, which makes a linear support vector machine, or on the log loss, which makes
//! logistic regression. The L2 shrinkage of the weights fades as 1/t with the step number t. With
//! `multiclass=binary` there is a single unit, as in MOA, which only tells class 0 from the rest.

use serde::{Deserialize, Serialize};

use super::auto_scaled::{self, AutoScaled};
use super::{Dense, Encoded, encoded_width};
use crate::contract::Vote;
use crate::kernel::{Loss, Matrix, normalise, sigmoid_each, softmax};
use crate::method::Footprint;
use crate::{Method, Param, Row, Setup, Spec};

pub(crate) fn method() -> Method {
    let multiclass =
        "One unit for each class, or the paper's single unit for class 0 against the rest.";
    Method::new("sgd", "A linear classifier trained by stochastic gradient descent.", build)
        .params([
            Param::choice("multiclass", &["one_against_all", "binary"], multiclass),
            Param::choice(
                "loss",
                &["hinge", "log"],
                "Hinge loss (linear SVM) or log loss (logistic regression).",
            ),
            Param::positive(
                "learning_rate",
                0.1,
                100.0,
                "The step size; 0.0001 with multiclass=binary.",
            )
            .special_default(|spec| is_binary(spec).then(|| "0.0001".to_owned())),
            Param::real(
                "l2",
                0.0001,
                0.0..=100.0,
                "L2 penalty: step t shrinks the weights by the share learning_rate × l2 / t.",
            ),
            auto_scaled::param(),
        ])
        .deterministic()
        .needs_scaling()
        .footprint(|setup| {
            setup.per_input(encoded_width(setup.schema), Footprint { nanoseconds: 0.2, bytes: 8.0 })
        })
}

fn is_binary(spec: &Spec) -> bool {
    spec.choice("multiclass") == "binary"
}

fn build(setup: &Setup<'_>) -> AutoScaled<Encoded<Sgd>> {
    let spec = setup.spec;
    let binary = is_binary(setup.spec);
    let base = Encoded::new(setup.schema, |width| Sgd {
        units: Matrix::new(if binary { 1 } else { setup.schema.classes() }, width, || 0.0),
        binary,
        log_loss: spec.choice("loss") == "log",
        learning_rate: spec.real("learning_rate"),
        l2: spec.real("l2"),
        steps_taken: 0.0,
    });
    AutoScaled::new(setup, base)
}

#[derive(Clone, Serialize, Deserialize)]
struct Sgd {
    units: Matrix,
    binary: bool,
    log_loss: bool,
    learning_rate: f64,
    l2: f64,
    steps_taken: f64,
}

impl Sgd {
    /// Turns the units' outputs, at the start of `scores`, into probabilities.
    #[inline]
    fn vote(&self, scores: &mut [f64]) {
        if self.binary {
            let class = usize::from(scores[0] > 0.0).min(scores.len() - 1);
            scores.fill(0.0);
            scores[class] = 1.0;
        } else if self.log_loss {
            sigmoid_each(scores);
            normalise(scores);
        } else {
            softmax(scores);
        }
    }
}

impl Dense for Sgd {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        self.units.apply(inputs, &mut probabilities[..self.units.units()]);
        self.vote(probabilities);
    }

    #[inline]
    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, scores: &mut [f64]) -> Vote {
        self.steps_taken += 1.0;
        let keep = (1.0 - self.learning_rate * self.l2 / self.steps_taken).max(0.0);
        let loss = if self.log_loss { Loss::Log } else { Loss::Hinge };
        // The binary model's only unit, number 0, is the target for every class except class 0.
        let target = if self.binary { usize::from(row.label == 0) } else { row.label };
        let outputs = &mut scores[..self.units.units()];
        let rate = self.learning_rate * row.weight;
        self.units.descend(row.features, outputs, (loss, target), rate, keep);
        if VOTE {
            self.vote(scores);
        }
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.units.heap_bytes()
    }
}

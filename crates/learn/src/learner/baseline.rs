//! Two classifiers that ignore the features. A method that cannot beat them has learned nothing.
//!
//! `majority` predicts the most frequent label so far, which is hard to beat when one class
//! dominates. `no_change` repeats the last label, which is hard to beat when labels come in runs.

use serde::{Deserialize, Serialize};

use crate::contract::save_with_serde;
use crate::method::Footprint;
use crate::{Learner, Method};

pub(crate) fn no_change() -> Method {
    Method::new("no_change", "Predicts the last label that it learned.", |_| NoChange(None))
        .deterministic()
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.0, bytes: 0.0 }))
}

pub(crate) fn majority() -> Method {
    Method::new("majority", "Predicts the most frequent label so far.", |setup| Majority {
        counts: vec![0.0; setup.schema.classes()],
    })
    .deterministic()
    .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.0, bytes: 0.0 }))
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct NoChange(Option<usize>);

impl Learner for NoChange {
    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        probabilities.fill(0.0);
        if let Some(label) = self.0 {
            probabilities[label] = 1.0;
        }
    }

    fn learn(&mut self, _features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            self.0 = Some(label);
        }
    }

    save_with_serde!();
}

#[derive(Clone, Serialize, Deserialize)]
struct Majority {
    counts: Vec<f64>,
}

impl Learner for Majority {
    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        let total: f64 = self.counts.iter().sum();
        for (probability, count) in probabilities.iter_mut().zip(&self.counts) {
            *probability = if total > 0.0 { count / total } else { 0.0 };
        }
    }

    fn learn(&mut self, _features: &[f64], label: usize, weight: f64) {
        self.counts[label] += weight;
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.counts)
    }

    save_with_serde!();
}

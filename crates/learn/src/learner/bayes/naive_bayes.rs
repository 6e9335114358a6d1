//! Naive Bayes, `nb`.
//!
//! It assumes that the features are independent within each class. A class's score is then its
//! count times one likelihood for each feature: a normal density for a numeric feature, and a
//! Laplace-smoothed frequency for a nominal one. Missing values are skipped. The scores are
//! computed as logarithms, so that the product over many features cannot underflow.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Columns, IN_ORDER, Statistics};
use crate::contract::{Vote, save_with_serde, vote_on_rows};
use crate::kernel::softmax;
use crate::method::Footprint;
use crate::{Block, Learner, Method, Row, Schema};

pub(crate) fn method() -> Method {
    let summary =
        "Naive Bayes: a normal density or smoothed frequencies for each feature and class.";
    Method::new("nb", summary, |setup| NaiveBayes::new(setup.schema))
        .deterministic()
        .revision(1)
        .footprint(|setup| setup.per_cell(Footprint { nanoseconds: 0.15, bytes: 40.0 }))
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NaiveBayes {
    counts: Vec<f64>,
    statistics: Statistics,
}

impl NaiveBayes {
    pub(crate) fn new(schema: &Schema) -> Self {
        let statistics = Statistics::new(Arc::new(Columns::all(schema)), schema.classes());
        Self { counts: vec![0.0; schema.classes()], statistics }
    }
}

impl Learner for NaiveBayes {
    #[inline]
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.statistics.log_joints(&self.counts, features, probabilities);
        softmax(probabilities);
    }

    #[inline]
    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            self.statistics.learn(&self.counts, Row { features, label, weight });
            self.counts[label] += weight;
        }
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        const RUN: usize = IN_ORDER.len();
        let classes = self.counts.len();
        for (run, scores) in block.pieces(RUN).zip(probabilities.chunks_mut(RUN * classes)) {
            self.statistics.step_run(&mut self.counts, run, &IN_ORDER[..run.len()], scores);
            vote_on_rows(classes, &mut scores[..run.len() * classes], |_, _| Vote::Logarithms);
        }
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.counts) + self.statistics.heap_bytes()
    }

    save_with_serde!();
}

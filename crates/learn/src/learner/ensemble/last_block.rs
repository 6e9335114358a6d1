//! `lnse_moa` is what MOA's Learn++.NSE computes, and so what the SMiLE paper's LNSE column holds.
//!
//! MOA's members are all one object, which makes the method a naive Bayes fitted to the last
//! complete block. It has no vote after a block on which it makes no mistake, or errs on over half
//! the weight.

use serde::{Deserialize, Serialize};

use super::nse::block_size_param;
use crate::contract::save_with_serde;
use crate::learner::bayes::NaiveBayes;
use crate::learner::buffer::Buffer;
use crate::method::Footprint;
use crate::{Learner, Method, Row, Schema, predicted_class};

pub(crate) fn method() -> Method {
    let summary = "MOA's Learn++.NSE, as in the paper: in effect, naive Bayes on the last block.";
    Method::new("lnse_moa", summary, |setup| LastBlock {
        schema: setup.schema.clone(),
        block_size: setup.spec.integer("block_size"),
        block: Buffer::new(setup.schema.width()),
        is_first: true,
        model: None,
    })
    .params([block_size_param()])
    .deterministic()
    .revision(1)
    .footprint(|setup| {
        setup
            .per_cell(Footprint { nanoseconds: 0.2, bytes: 40.0 })
            .plus(50.0)
            .holding(setup.spec.integer("block_size"), setup.schema.width())
    })
}

#[derive(Clone, Serialize, Deserialize)]
struct LastBlock {
    schema: Schema,
    block_size: usize,
    block: Buffer,
    is_first: bool,
    /// The model is `None` while there is no vote.
    model: Option<NaiveBayes>,
}

impl LastBlock {
    /// Fits a model to the block, and returns it if it errs on some but at most half the weight.
    fn fit(&self) -> Option<NaiveBayes> {
        let block = self.block.block();
        let mut model = NaiveBayes::new(&self.schema);
        block.rows().for_each(|row| model.learn(row.features, row.label, row.weight));

        let others = block.labels().iter().filter(|&&label| label != 0).count();
        let class_0_weight = if self.is_first { 1.0 } else { others as f64 / block.len() as f64 };
        let (mut wrong, mut total, mut vote) = (0.0, 0.0, vec![0.0; self.schema.classes()]);
        for row in block.rows() {
            model.predict(row.features, &mut vote);
            let weight = if row.label == 0 { class_0_weight } else { 1.0 };
            wrong += weight * f64::from(predicted_class(&vote) != row.label);
            total += weight;
        }
        (wrong > 0.0 && wrong / total <= 0.5).then_some(model)
    }
}

impl Learner for LastBlock {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        match &self.model {
            Some(model) => model.predict(features, probabilities),
            None => probabilities.fill(0.0),
        }
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        self.block.push(Row { features, label, weight });
        if self.block.len() == self.block_size {
            (self.model, self.is_first) = (self.fit(), false);
            self.block.clear();
        }
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>()
            + self.block.heap_bytes()
            + self.model.as_ref().map_or(0, Learner::model_bytes)
    }

    save_with_serde!();
}

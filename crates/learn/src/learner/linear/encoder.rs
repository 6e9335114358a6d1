//! Turns a row into numeric inputs for a model. A nominal feature becomes one-hot, and a missing
//! input is replaced by its running mean.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::contract::{Vote, save_with_serde, vote_on_rows};
use crate::kernel::{add_scaled, has_missing, with_scratch};
use crate::{Block, Feature, Learner, Row, Schema};

/// A model whose inputs are all numeric and never missing. It learns only rows of positive weight.
pub(crate) trait Dense:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]);

    /// Votes on a row and then learns it. If `VOTE` is false the caller wants no vote, and
    /// `probabilities` is only working space.
    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote;

    fn heap_bytes(&self) -> usize;
}

/// The number of inputs that a row of this schema becomes.
pub(crate) fn encoded_width(schema: &Schema) -> usize {
    schema.features().iter().map(|&feature| inputs_of(feature)).sum()
}

/// Returns the positions of the numeric features among the encoded inputs.
pub(super) fn numeric_inputs(schema: &Schema) -> Vec<usize> {
    let mut numeric = Vec::new();
    let mut start = 0;
    for &feature in schema.features() {
        if feature == Feature::Numeric {
            numeric.push(start);
        }
        start += inputs_of(feature);
    }
    numeric
}

fn inputs_of(feature: Feature) -> usize {
    match feature {
        Feature::Numeric => 1,
        Feature::Nominal(values) => values.max(1),
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Encoder {
    /// The kind of each feature. The list is empty if they are all numeric.
    features: Vec<Feature>,
    /// The weighted sum of each input's values.
    sums: Vec<f64>,
    /// The total weight of the rows learned.
    weight: f64,
    /// For each input, the weight of the rows in which it was missing.
    missed: Vec<f64>,
}

impl Encoder {
    fn needs_no_encoding(&self, row: &[f64]) -> bool {
        self.features.is_empty() && !has_missing(row)
    }

    /// Writes a row's encoded inputs, with NaN for each one that is missing.
    fn encode(&self, row: &[f64], inputs: &mut [f64]) {
        if self.features.is_empty() {
            inputs.copy_from_slice(row);
            return;
        }
        inputs.fill(0.0);
        let mut start = 0;
        for (&feature, &value) in self.features.iter().zip(row) {
            match feature {
                Feature::Numeric => inputs[start] = value,
                _ if value.is_nan() => inputs[start..][..inputs_of(feature)].fill(value),
                _ if (value as usize) < inputs_of(feature) => inputs[start + value as usize] = 1.0,
                _ => {}
            }
            start += inputs_of(feature);
        }
    }

    fn mean(&self, input: usize) -> f64 {
        let seen = self.weight - self.missed[input];
        if seen > 0.0 { self.sums[input] / seen } else { 0.0 }
    }

    fn impute(&self, inputs: &mut [f64]) {
        for (at, input) in inputs.iter_mut().enumerate().filter(|(_, input)| input.is_nan()) {
            *input = self.mean(at);
        }
    }

    #[inline]
    fn learn_complete(&mut self, inputs: &[f64], weight: f64) {
        add_scaled(&mut self.sums, weight, inputs);
        self.weight += weight;
    }

    /// Replaces each missing input by its mean so far, and adds the other inputs to their means.
    fn impute_and_learn(&mut self, inputs: &mut [f64], weight: f64) {
        if !has_missing(inputs) {
            self.learn_complete(inputs, weight);
            return;
        }
        for (at, input) in inputs.iter_mut().enumerate() {
            if input.is_nan() {
                *input = self.mean(at);
                self.missed[at] += weight;
            } else {
                self.sums[at] += weight * *input;
            }
        }
        self.weight += weight;
    }
}

/// Makes a [`Dense`] model a learner of any stream, by encoding the rows for it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "M: Dense")]
pub(crate) struct Encoded<M> {
    encoder: Encoder,
    classes: usize,
    model: M,
}

impl<M: Dense> Encoded<M> {
    /// The closure `model` builds the model from the number of encoded inputs.
    pub(crate) fn new(schema: &Schema, model: impl FnOnce(usize) -> M) -> Self {
        let width = encoded_width(schema);
        let numeric = schema.features().iter().all(|&feature| feature == Feature::Numeric);
        let features = if numeric { Vec::new() } else { schema.features().to_vec() };
        let encoder =
            Encoder { features, sums: vec![0.0; width], weight: 0.0, missed: vec![0.0; width] };
        Self { encoder, classes: schema.classes(), model: model(width) }
    }

    /// Encodes a row and passes it to the model. A caller that knows that the row
    /// `needs_no_encoding` saves the check.
    #[inline]
    fn advance<const VOTE: bool>(
        &mut self,
        row: Row<'_>,
        needs_no_encoding: bool,
        scores: &mut [f64],
    ) -> Vote {
        let Self { encoder, model, .. } = self;
        if needs_no_encoding || encoder.needs_no_encoding(row.features) {
            encoder.learn_complete(row.features, row.weight);
            return model.advance::<VOTE>(row, scores);
        }
        with_scratch(encoder.sums.len(), |inputs| {
            encoder.encode(row.features, inputs);
            encoder.impute_and_learn(inputs, row.weight);
            model.advance::<VOTE>(Row { features: inputs, ..row }, scores)
        })
    }

    #[inline]
    fn step_unfinished(
        &mut self,
        row: Row<'_>,
        needs_no_encoding: bool,
        scores: &mut [f64],
    ) -> Vote {
        if row.weight > 0.0 && self.encoder.weight > 0.0 {
            return self.advance::<true>(row, needs_no_encoding, scores);
        }
        self.predict(row.features, scores);
        self.learn(row.features, row.label, row.weight);
        Vote::Probabilities
    }
}

impl<M: Dense> Learner for Encoded<M> {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        if self.encoder.weight == 0.0 {
            probabilities.fill(0.0);
        } else if self.encoder.needs_no_encoding(features) {
            self.model.predict(features, probabilities);
        } else {
            with_scratch(self.encoder.sums.len(), |inputs| {
                self.encoder.encode(features, inputs);
                if has_missing(features) {
                    self.encoder.impute(inputs);
                }
                self.model.predict(inputs, probabilities);
            });
        }
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            let row = Row { features, label, weight };
            with_scratch(self.classes, |scratch| _ = self.advance::<false>(row, false, scratch));
        }
    }

    #[inline]
    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        self.step_unfinished(Row { features, label, weight }, false, probabilities)
            .finish(probabilities);
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let needs_no_encoding = block.is_within_unit()
            || !block.is_empty() && self.encoder.needs_no_encoding(block.features());
        vote_on_rows(self.classes, probabilities, |at, scores| {
            self.step_unfinished(block.row(at), needs_no_encoding, scores)
        });
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + 2 * size_of_val(&*self.encoder.sums) + self.model.heap_bytes()
    }

    save_with_serde!();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A model that returns its inputs as its "probabilities".
    #[derive(Clone, Serialize, Deserialize)]
    struct Mirror;

    impl Dense for Mirror {
        fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
            probabilities.copy_from_slice(inputs);
        }
        fn advance<const VOTE: bool>(&mut self, _: Row<'_>, _: &mut [f64]) -> Vote {
            Vote::Probabilities
        }
        fn heap_bytes(&self) -> usize {
            0
        }
    }

    #[test]
    fn a_category_is_one_hot_and_a_gap_is_the_mean_of_the_values_seen() {
        let schema = Schema::new(vec![Feature::Numeric, Feature::Nominal(3)], 2);
        let mut learner = Encoded::new(&schema, |_| Mirror);
        let missing = f64::NAN;
        for (row, weight) in [
            ([missing, 0.0], 1.0),
            ([2.0, missing], 1.0),
            ([missing, missing], 0.0),
            ([6.0, 2.0], 3.0),
        ] {
            learner.learn(&row, 0, weight);
        }
        let mut inputs = [0.0; 4];
        learner.predict(&[1.5, 1.0], &mut inputs);
        assert_eq!(inputs, [1.5, 0.0, 1.0, 0.0]);
        learner.predict(&[missing, missing], &mut inputs);
        assert_eq!(inputs, [5.0, 0.25, 0.0, 0.75]);
    }
}

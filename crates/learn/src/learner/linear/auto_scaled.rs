//! The `scale` parameter of `perceptron` and `sgd`.
//!
//! Both need inputs of about unit size. With `scale=auto`, a numeric feature is taken as it is for
//! as long as all its values have been in [0, 1]. From then on it is scaled by its minimum and
//! maximum over the rows learned and the present row.

use std::io;

use crate::kernel::{Extremes, with_scratch};
use crate::{Block, Learner, Param, Setup, StateReader, StateWriter};

/// A block is scaled in pieces of about this many values, which fit in the fastest cache.
const PIECE_VALUES: usize = 2048;

pub(super) fn param() -> Param {
    let help = "A feature that leaves [0, 1] is scaled by its running range, or never, as in MOA.";
    Param::choice("scale", &["auto", "none"], help).previously("none")
}

/// A learner with no members, whose features are scaled as its spec's `scale` says.
#[derive(Clone)]
pub(super) struct AutoScaled<L> {
    base: L,
    extremes: Option<Extremes>,
}

impl<L> AutoScaled<L> {
    pub(super) fn new(setup: &Setup<'_>, base: L) -> Self {
        let is_scaled = setup.spec.choice("scale") == "auto";
        Self { base, extremes: is_scaled.then(|| Extremes::new(setup.schema)) }
    }

    /// Calls `work` with the base and a row's scaled features, and then adds the row to the
    /// extremes if it was learned.
    #[inline]
    fn advance(&mut self, features: &[f64], weight: f64, work: impl FnOnce(&mut L, &[f64])) {
        let Self { base, extremes } = self;
        with_scaled(extremes.as_ref(), features, |scaled| work(base, scaled));
        if let Some(extremes) = extremes
            && weight > 0.0
        {
            extremes.learn(features);
        }
    }
}

#[inline]
fn with_scaled(extremes: Option<&Extremes>, features: &[f64], work: impl FnOnce(&[f64])) {
    match extremes.filter(|extremes| !extremes.stay_within_unit(features)) {
        None => work(features),
        Some(extremes) => with_scratch(features.len(), |scaled| {
            extremes.scale(features, scaled);
            work(scaled);
        }),
    }
}

impl<L: Learner + Clone> Learner for AutoScaled<L> {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        with_scaled(self.extremes.as_ref(), features, |scaled| {
            self.base.predict(scaled, probabilities);
        });
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        self.advance(features, weight, |base, scaled| base.learn(scaled, label, weight));
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        self.advance(features, weight, |base, scaled| {
            base.step(scaled, label, weight, probabilities);
        });
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let Self { base, extremes } = self;
        let Some(extremes) =
            extremes.as_mut().filter(|_| !block.is_empty() && !block.is_within_unit())
        else {
            return base.step_block(block, probabilities);
        };
        let (width, classes) = (block.width(), probabilities.len() / block.len());
        let rows = PIECE_VALUES.div_ceil(width).next_multiple_of(16);
        for (piece, votes) in block.pieces(rows).zip(probabilities.chunks_mut(rows * classes)) {
            if extremes.stay_within_unit(piece.features()) {
                extremes.learn_block(piece);
                base.step_block(piece, votes);
            } else {
                with_scratch(piece.features().len(), |scaled| {
                    extremes.scale_and_learn_block(piece, scaled);
                    base.step_block(piece.with_features(scaled, width), votes);
                });
            }
        }
    }

    fn model_bytes(&self) -> usize {
        self.base.model_bytes() + self.extremes.as_ref().map_or(0, Extremes::heap_bytes)
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.base.save(state)?;
        self.extremes.as_ref().map_or(Ok(()), |extremes| state.put(extremes))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.base.restore(state)?;
        if let Some(extremes) = &mut self.extremes {
            *extremes = state.take()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::sample::Sample;
    use crate::{Feature, Registry, Schema};

    const ROWS: usize = 900;

    fn schema() -> Schema {
        Schema::new([[Feature::Numeric; 5].as_slice(), &[Feature::Nominal(4)]].concat(), 3)
    }

    fn probabilities(spec: &str, sample: &Sample, features: &[f64]) -> Vec<f64> {
        let mut learner = Registry::builtin().learner(spec, &sample.schema, 1).unwrap();
        let mut found = vec![0.0; ROWS * 3];
        let block = crate::Block::new(features, sample.schema.width(), &sample.labels);
        learner.step_block(block, &mut found);
        found
    }

    /// Scales each numeric value by a search of its whole column up to its row.
    fn scaled_by_brute_force(features: &[f64]) -> Vec<f64> {
        let scaled = |(at, &value): (usize, &f64)| {
            let column = || features[at % 6..=at].iter().step_by(6).copied();
            let low = column().fold(f64::INFINITY, f64::min);
            let high = column().fold(f64::NEG_INFINITY, f64::max);
            match value {
                _ if at % 6 == 5 || value.is_nan() || (low >= 0.0 && high <= 1.0) => value,
                _ if low == high => 0.0,
                _ => (value - low) / (high - low),
            }
        };
        features.iter().enumerate().map(scaled).collect()
    }

    #[test]
    fn a_feature_is_scaled_by_its_running_range_from_the_row_at_which_it_leaves_the_unit_range() {
        // From `start` on, the columns are: in [0, 1], large, negative, constant, just above 1.
        for start in [0, 500] {
            let sample = Sample::new(schema(), ROWS, |rng, row, label, feature| {
                let unit = 0.2 + 0.2 * label as f64 + 0.3 * rng.uniform();
                match feature {
                    _ if rng.chance(0.03) => f64::NAN,
                    5 if row < start => rng.below(2) as f64,
                    5 => rng.below(4) as f64,
                    _ if row < start => unit,
                    _ => [unit, 1000.0 * unit, unit - 0.5, 7.0, unit + 0.11][feature],
                }
            });
            let expected = scaled_by_brute_force(&sample.features);
            for name in ["perceptron", "sgd"] {
                let unscaled = format!("{name}(scale=none)");
                let found = probabilities(name, &sample, &sample.features);
                assert_eq!(found, probabilities(&unscaled, &sample, &expected), "{name}");
                assert_ne!(found, probabilities(&unscaled, &sample, &sample.features), "{name}");
            }
        }
    }
}

//! The rotating hyperplane (Hulten, Spencer and Domingos, 2001).

use smile_learn::internal::Signature;

use super::params::{self, feature_count, label_noise};
use super::stream::{Concept, Stream, concept_rng, numeric_columns};
use crate::random::Rng;
use crate::stream::error::SourceError;
use crate::stream::limits;
use crate::{Param, Spec};

pub(super) fn signature() -> Signature {
    params::signature(
        "hyperplane",
        "Features in [0, 1); the class is the side of a slowly turning plane through their centre.",
        vec![
            feature_count(10),
            Param::integer("drifting", 2, 0..=10_000, "How many of the weights change, at most."),
            Param::real("speed", 0.001, 0.0..=1.0, "The change of such a weight with each row."),
            Param::real(
                "reversal",
                0.1,
                0.0..=1.0,
                "The chance, every `reversal_rows` rows, that it turns back.",
            ),
            Param::integer(
                "reversal_rows",
                1000,
                1..=limits::VALUES,
                "The rows from one such chance to the next; 1 in MOA.",
            )
            .previously(1000),
            label_noise(0.05),
        ],
    )
}

pub(super) fn build(spec: &Spec) -> Stream {
    Stream::of_concept(spec, numeric_columns(spec.integer("features")), 2, Hyperplane::new(spec))
}

struct Hyperplane {
    weights: Vec<f64>,
    /// The change in each drifting weight per row. The drifting weights come first.
    steps: Vec<f64>,
    reversal: f64,
    reversal_rows: usize,
    noise: f64,
    rows: usize,
    rng: Rng,
}

impl Hyperplane {
    fn new(spec: &Spec) -> Self {
        let width = spec.integer("features");
        let speed = spec.real("speed");
        let mut rng = concept_rng(spec);
        let weights = (0..width).map(|_| rng.uniform()).collect();
        let mut steps = vec![0.0; spec.integer("drifting").min(width)];
        steps.fill_with(|| if rng.chance(0.5) { speed } else { -speed });
        let reversal = spec.real("reversal");
        let reversal_rows = spec.integer("reversal_rows");
        Self { weights, steps, reversal, reversal_rows, noise: spec.real("noise"), rows: 0, rng }
    }
}

impl Concept for Hyperplane {
    fn draw(
        &mut self,
        _: usize,
        rng: &mut Rng,
        features: &mut [f64],
    ) -> Result<usize, SourceError> {
        features.fill_with(|| rng.uniform());
        let side: f64 =
            features.iter().zip(&self.weights).map(|(x, weight)| (x - 0.5) * weight).sum();
        Ok(usize::from((side >= 0.0) != rng.chance(self.noise)))
    }

    fn advance(&mut self) {
        self.rows += 1;
        let may_reverse = self.rows.is_multiple_of(self.reversal_rows);
        for (weight, step) in self.weights.iter_mut().zip(&mut self.steps) {
            *weight += *step;
            if may_reverse && self.rng.chance(self.reversal) {
                *step = -*step;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::generate::registry::parse;

    /// The mean square of the weights' displacements, in steps.
    fn displacement(options: &str, rows: usize) -> f64 {
        let spec = format!("hyperplane(features=4000, drifting=4000, speed=1, {options})");
        let mut plane = Hyperplane::new(&parse(&spec).unwrap());
        let start = plane.weights.clone();
        for _ in 0..rows {
            plane.advance();
        }
        start.iter().zip(&plane.weights).map(|(from, to)| (to - from).powi(2)).sum::<f64>() / 4000.0
    }

    #[test]
    fn the_weights_sweep_until_their_first_chance_to_turn_back() {
        assert_eq!(displacement("reversal=1", 1000).round(), 1e6);
        assert_eq!(displacement("reversal=1", 2000).round(), 0.0);
        assert_eq!(displacement("reversal=1, reversal_rows=7", 10).round(), 16.0);
    }

    #[test]
    fn with_a_chance_after_every_row_each_weight_is_a_persistent_random_walk() {
        // Steps k rows apart have the correlation r^k, with r = 1 - 2 × 0.1. Summed over all the
        // pairs of n steps, that is n(1 + r)/(1 - r) - 2r/(1 - r)², with a standard error of 2.2%.
        let ratio = displacement("reversal_rows=1", 1000) / (9.0 * 1000.0 - 40.0);
        assert!((ratio - 1.0).abs() < 0.08, "{ratio}");
    }
}

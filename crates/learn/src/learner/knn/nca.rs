//! Nearest neighbours with a learned distance, `nca`: an online, diagonal form of neighbourhood
//! components analysis.
//!
//! Each standardised input has a relevance, which is its weight in the squared distance. The `k`
//! nearest rows of a sliding window vote by a power of their inverse squared distance. After each
//! row, an AdaGrad step on the logarithms of the relevances raises the true class's share of that
//! vote. So inputs that separate the classes come to count more, and noise counts less.

use serde::{Deserialize, Serialize};

use super::window::{Neighbours, Window};
use super::{footprint, window_params};
use crate::contract::Vote;
use crate::kernel::{Moments, exp_each, normalise, with_scratch};
use crate::learner::linear::{Dense, Encoded};
use crate::{Method, Param, Row, Setup};

/// This is added to each squared distance, so that an identical row has a finite vote.
const LEAST_DISTANCE: f64 = 1e-9;
/// This is added to the true class's share in the objective, so that a noisy label has only a small
/// gradient.
const SHARE_FLOOR: f64 = 0.1;
/// The lowest relevance, as a share of the mean. From this floor an input can still recover after a
/// drift.
const LEAST_RELEVANCE: f64 = 1e-4;

pub(crate) fn method() -> Method {
    let summary = "Nearest neighbours that learn each standardised input's weight in the distance.";
    let power = "A neighbour's vote is its inverse squared distance to this power.";
    Method::new("nca", summary, |setup| Encoded::new(setup.schema, |width| Nca::new(setup, width)))
        .params(window_params())
        .params([
            Param::integer("power", 4, 1..=16, power),
            Param::real("learning_rate", 0.2, 0.0..=10.0, "AdaGrad's step size for a log weight."),
        ])
        .deterministic()
        .footprint(footprint)
}

#[derive(Clone, Serialize, Deserialize)]
struct Nca {
    rows: Window,
    moments: Moments,
    /// Each input's weight in the squared distance. The mean is about 1.
    relevances: Vec<f64>,
    /// AdaGrad's sum of squared gradients for each input.
    squares: Vec<f64>,
    /// The square root of each input's relevance, divided by its standard deviation.
    scales: Vec<f64>,
    k: usize,
    window: usize,
    power: usize,
    learning_rate: f64,
}

impl Nca {
    fn new(setup: &Setup<'_>, width: usize) -> Self {
        Self {
            rows: Window::new(width),
            moments: Moments::new(width),
            relevances: vec![1.0; width],
            squares: vec![0.01; width],
            scales: vec![0.0; width],
            k: setup.spec.integer("k"),
            window: setup.spec.integer("window"),
            power: setup.spec.integer("power"),
            learning_rate: setup.spec.real("learning_rate"),
        }
    }

    /// Returns each neighbour's class and the strength of its vote.
    fn votes<'a>(&'a self, nearest: &'a Neighbours) -> impl Iterator<Item = (usize, f64)> + 'a {
        nearest.iter().map(|&(distance, place)| {
            let (label, weight) = self.rows.labels[place];
            let closeness = (nearest[0].0 + LEAST_DISTANCE) / (distance + LEAST_DISTANCE);
            // This multiplies repeatedly, because `powi` may round differently on another platform.
            (label, (0..self.power).fold(weight, |vote, _| vote * closeness))
        })
    }

    fn vote(&self, inputs: &[f64], probabilities: &mut [f64]) -> Neighbours {
        let nearest = self.rows.nearest(inputs, &self.scales, self.k);
        probabilities.fill(0.0);
        for (label, vote) in self.votes(&nearest) {
            probabilities[label] += vote;
        }
        normalise(probabilities);
        nearest
    }

    /// Writes the gradient of ln(`share` + [`SHARE_FLOOR`]) with respect to the logarithm of each
    /// relevance. `share` is the true class's part of the vote.
    fn gradient(&self, row: Row<'_>, nearest: &Neighbours, share: f64, gradient: &mut [f64]) {
        let total: f64 = self.votes(nearest).map(|(_, vote)| vote).sum();
        gradient.fill(0.0);
        for (&(distance, place), (label, vote)) in nearest.iter().zip(self.votes(nearest)) {
            let excess = vote / total * (share - f64::from(label == row.label));
            let factor =
                self.power as f64 * excess / (share + SHARE_FLOOR) / (distance + LEAST_DISTANCE);
            for (input, derivative) in gradient.iter_mut().enumerate() {
                let offset = self.rows.points.get(place, input) - row.features[input];
                let scaled = offset * self.scales[input];
                *derivative += factor * scaled * scaled;
            }
        }
    }

    fn update_relevances(&mut self, row: Row<'_>, nearest: &Neighbours, share: f64) {
        with_scratch(self.relevances.len(), |steps| {
            self.gradient(row, nearest, share, steps);
            for (step, squares) in steps.iter_mut().zip(&mut self.squares) {
                let derivative = row.weight * *step;
                *squares += derivative * derivative;
                *step = self.learning_rate * derivative / squares.sqrt();
            }
            exp_each(steps);
            for (relevance, factor) in self.relevances.iter_mut().zip(steps) {
                *relevance *= *factor;
            }
        });
        let mean = self.relevances.iter().sum::<f64>() / self.relevances.len() as f64;
        for relevance in &mut self.relevances {
            *relevance = (*relevance / mean).max(LEAST_RELEVANCE);
        }
    }
}

impl Dense for Nca {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        self.vote(inputs, probabilities);
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        let nearest = self.vote(row.features, probabilities);
        let share = probabilities[row.label];
        if 0.0 < share && share < 1.0 {
            self.update_relevances(row, &nearest, share);
        }
        self.moments.learn(row.features, row.weight);
        let factors = self.relevances.iter().zip(self.moments.scales());
        for (scale, (relevance, standard)) in self.scales.iter_mut().zip(factors) {
            *scale = relevance.sqrt() * standard;
        }
        self.rows.push(row, self.window);
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.moments.heap_bytes() + 3 * size_of_val(&*self.scales)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schema;
    use crate::tests::sample::Sample;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let sample = Sample::new(Schema::numeric(3, 2), 9, |rng, _, _, _| rng.normal());
        let mut nca = Nca {
            rows: Window::new(3),
            moments: Moments::new(3),
            relevances: Vec::new(),
            squares: Vec::new(),
            scales: vec![0.5, 1.0, 2.0],
            k: 8,
            window: 8,
            power: 2,
            learning_rate: 0.0,
        };
        for row in sample.block().rows().skip(1) {
            nca.rows.push(row, 8);
        }
        let (row, mut vote, mut gradient) = (sample.block().row(0), [0.0; 2], [0.0; 3]);
        let nearest = nca.vote(row.features, &mut vote);
        nca.gradient(row, &nearest, vote[row.label], &mut gradient);
        for (input, derivative) in gradient.into_iter().enumerate() {
            let (mut moved, mut other) = (nca.clone(), [0.0; 2]);
            moved.scales[input] *= 1e-6_f64.exp().sqrt();
            moved.vote(row.features, &mut other);
            let rise = ((other[row.label] + SHARE_FLOOR) / (vote[row.label] + SHARE_FLOOR)).ln();
            assert!(
                derivative != 0.0 && (rise / 1e-6 - derivative).abs() < 1e-5,
                "{rise} and {derivative}"
            );
        }
    }

    #[test]
    fn it_learns_to_overlook_noise() {
        let sample = Sample::new(Schema::numeric(40, 2), 1500, |rng, _, label, feature| {
            if feature == 0 { label as f64 + 0.2 * rng.normal() } else { rng.normal() }
        });
        let [plain, learned] = ["nca(window=50, learning_rate=0)", "nca(window=50)"]
            .map(|spec| sample.accuracy_from(spec, 1000));
        assert!(plain < 0.85 && learned > 0.97, "{plain} and {learned}");
    }
}

//! The whole `smile` command line with one more method, from outside the library.
//!
//! ```sh
//! cargo run --release --example own_method -- eval rbf -m 'centroid(rate=0.02)' -m 'smile(pool=[centroid, ht])'
//! ```

use std::process::ExitCode;

use smile_bench::{Learner, Method, Param, Registry, Setup};

/// Predicts the class whose moving average lies nearest.
#[derive(Clone)]
struct Centroid {
    centres: Vec<Option<Vec<f64>>>,
    rate: f64,
}

impl Centroid {
    fn new(setup: &Setup<'_>) -> Self {
        Self { centres: vec![None; setup.schema.classes()], rate: setup.spec.real("rate") }
    }
}

impl Learner for Centroid {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        let distance = |centre: &[f64]| -> f64 {
            let offsets = centre.iter().zip(features).map(|(centre, value)| value - centre);
            offsets.filter(|offset| !offset.is_nan()).map(|offset| offset * offset).sum()
        };
        let seen = self.centres.iter().enumerate();
        let distances =
            seen.filter_map(|(class, centre)| Some((class, distance(centre.as_ref()?))));
        probabilities.fill(0.0);
        if let Some((nearest, _)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            probabilities[nearest] = 1.0;
        }
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight > 0.0 {
            let step = (self.rate * weight).min(1.0);
            let centre = self.centres[label].get_or_insert_with(|| features.to_vec());
            for (centre, &value) in centre.iter_mut().zip(features) {
                if centre.is_nan() {
                    *centre = value;
                } else if !value.is_nan() {
                    *centre += step * (value - *centre);
                }
            }
        }
    }
}

fn main() -> ExitCode {
    let rate = Param::real("rate", 0.05, 0.0..=1.0, "How far a row pulls its class's centre.");
    let centroid = Method::new("centroid", "The nearest moving class centre.", Centroid::new);
    let mut registry = Registry::builtin();
    registry.register(centroid.params([rate]).deterministic());
    smile_bench::cli::main(registry)
}

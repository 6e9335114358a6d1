//! The k-nearest-neighbour classifier on a sliding window, `knn`.
//!
//! It stores the latest `window` rows, so it forgets an old concept as those rows leave. To
//! predict, it finds the `k` stored rows that are nearest in Euclidean distance, and they vote for
//! their labels, equally or by inverse squared distance. By default each input is measured in its
//! running standard deviations, so that no feature dominates through its unit.

pub(crate) mod nca;
mod ranges;
pub(crate) mod self_adjusting;
mod window;

use serde::{Deserialize, Serialize};

use self::ranges::Ranges;
use self::window::Window;
use super::linear::{Dense, Encoded, encoded_width};
use crate::contract::Vote;
use crate::kernel::{Moments, normalise};
use crate::method::Footprint;
use crate::{Method, Param, Row, Setup};

pub(crate) fn method() -> Method {
    let scale = "A feature's unit: its running standard deviation, its own, or as in MOA its \
        range in the window.";
    Method::new("knn", "The vote of the nearest rows in a sliding window.", build)
        .params(window_params())
        .params([
            Param::choice(
                "weights",
                &["uniform", "distance"],
                "Equal votes, or votes by inverse squared distance.",
            ),
            Param::choice("scale", &["standard", "none", "range"], scale),
        ])
        .deterministic()
        .footprint(footprint)
}

fn window_params() -> [Param; 2] {
    [
        Param::integer("k", 10, 1..=1000, "Neighbours that vote."),
        Param::integer("window", 1000, 1..=10_000_000, "The latest rows that are kept."),
    ]
}

fn footprint(setup: &Setup<'_>) -> Footprint {
    Footprint { nanoseconds: 0.1, bytes: 8.0 }
        .in_grid(encoded_width(setup.schema), setup.spec.integer("window"))
}

fn build(setup: &Setup<'_>) -> Encoded<Knn> {
    let spec = setup.spec;
    Encoded::new(setup.schema, |width| Knn {
        rows: Window::new(width),
        scale: match spec.choice("scale") {
            "standard" => Scale::Standard(Moments::new(width)),
            "range" => Scale::Range(Ranges::new(setup.schema)),
            _ => Scale::Fixed(vec![1.0; width]),
        },
        k: spec.integer("k"),
        window: spec.integer("window"),
        by_distance: spec.choice("weights") == "distance",
    })
}

/// The source of the factors that multiply each input's difference in a distance.
#[derive(Clone, Serialize, Deserialize)]
enum Scale {
    Standard(Moments),
    Fixed(Vec<f64>),
    Range(Ranges),
}

#[derive(Clone, Serialize, Deserialize)]
struct Knn {
    rows: Window,
    scale: Scale,
    k: usize,
    window: usize,
    by_distance: bool,
}

impl Dense for Knn {
    fn predict(&self, inputs: &[f64], probabilities: &mut [f64]) {
        let scales = match &self.scale {
            Scale::Standard(moments) => moments.scales(),
            Scale::Fixed(scales) => scales,
            Scale::Range(ranges) => ranges.scales(),
        };
        let nearest = self.rows.nearest(inputs, scales, self.k);
        probabilities.fill(0.0);
        for &(distance, place) in &nearest {
            let (label, weight) = self.rows.labels[place];
            // Votes are relative to the nearest neighbour's, so that neighbours at distance 0 take
            // the whole vote.
            let is_discounted = self.by_distance && distance > 0.0;
            probabilities[label] +=
                weight * if is_discounted { nearest[0].0 / distance } else { 1.0 };
        }
        normalise(probabilities);
    }

    fn advance<const VOTE: bool>(&mut self, row: Row<'_>, probabilities: &mut [f64]) -> Vote {
        if VOTE {
            self.predict(row.features, probabilities);
        }
        match &mut self.scale {
            Scale::Standard(moments) => moments.learn(row.features, row.weight),
            Scale::Range(ranges) => {
                let Window { points, labels, next } = &self.rows;
                ranges.replace(points, labels.len(), *next, row.features)
            }
            Scale::Fixed(_) => {}
        }
        self.rows.push(row, self.window);
        Vote::Probabilities
    }

    fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes()
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Rng;
    use crate::{Feature, Registry, Schema};

    #[test]
    fn the_vote_is_that_of_sorting_the_window_by_distance() {
        let spec = "knn(k=5, window=37, scale=none)";
        let mut knn = Registry::builtin().learner(spec, &Schema::numeric(2, 3), 1).unwrap();
        let (mut rng, mut seen) = (Rng::new(1), Vec::<([f64; 2], usize)>::new());
        for _ in 0..300 {
            let (row, label) = ([rng.below(9) as f64, rng.below(9) as f64], rng.below(3));
            let mut window: Vec<_> = seen.iter().rev().take(37).collect();
            window.sort_by_key(|(x, _)| ((x[0] - row[0]).powi(2) + (x[1] - row[1]).powi(2)) as u64);
            window.truncate(5);
            let share = |class| {
                window.iter().filter(|row| row.1 == class).count() as f64
                    / window.len().max(1) as f64
            };
            let mut found = [0.0; 3];
            knn.step(&row, label, 1.0, &mut found);
            assert_eq!(found, [0, 1, 2].map(share));
            seen.push((row, label));
        }
    }

    #[test]
    fn abandoning_far_rows_of_a_wide_stream_loses_no_neighbour() {
        let spec = "knn(k=3, window=300, scale=none)";
        let mut knn = Registry::builtin().learner(spec, &Schema::numeric(60, 50), 1).unwrap();
        let (mut rng, mut seen) = (Rng::new(1), Vec::<([f64; 60], usize)>::new());
        for at in 0..700 {
            // The rows go round three clusters, so the nearest are among both new and old rows.
            let row = [(); 60].map(|()| f64::from(at / 70 % 3) + rng.uniform());
            let distance =
                |x: &[f64; 60]| x.iter().zip(row).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
            let mut window =
                Vec::from_iter(seen.iter().rev().take(300).map(|(x, y)| (distance(x), *y)));
            window.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (label, mut vote) = (rng.below(50), [0.0; 50]);
            knn.step(&row, label, 1.0, &mut vote);
            assert!(window.iter().take(3).all(|&(_, class)| vote[class] > 0.3));
            seen.push((row, label));
        }
    }

    #[test]
    fn a_range_is_that_of_the_rows_now_in_the_window_and_two_categories_are_one_apart() {
        let schema =
            Schema::new([[Feature::Numeric; 3].as_slice(), &[Feature::Nominal(2)]].concat(), 5);
        let spec = "knn(k=1, window=20, scale=range)";
        let mut knn = Registry::builtin().learner(spec, &schema, 1).unwrap();
        let (mut rng, mut seen) = (Rng::new(1), Vec::<([f64; 4], usize)>::new());
        for at in 0..1000 {
            let (trend, level) = (f64::from(at) + rng.uniform(), f64::from(at / 100));
            let row = [rng.normal().powi(3), trend, level, rng.below(2) as f64];
            let window = &seen[seen.len().saturating_sub(20)..];
            let term = |point: &[f64; 4], feature: usize| {
                let values = || window.iter().map(|(row, _)| row[feature]);
                let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
                if range > 0.0 { ((point[feature] - row[feature]) / range).powi(2) } else { 0.0 }
            };
            let distance = |point| (0..4).map(|feature| term(point, feature)).sum::<f64>();
            let nearest = window.iter().min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)));
            let (label, mut vote) = (rng.below(5), [0.0; 5]);
            knn.step(&row, label, 1.0, &mut vote);
            assert_eq!(vote.iter().position(|&share| share == 1.0), nearest.map(|row| row.1));
            seen.push((row, label));
        }
    }
}

//! Random radial basis functions that move (Bifet, Holmes, Pfahringer, Kirkby and Gavaldà, 2009).

use smile_learn::internal::Signature;

use super::params::{self, class_count, feature_count};
use super::stream::{Concept, Stream, concept_rng, fill_normal, numeric_columns};
use crate::random::Rng;
use crate::stream::error::SourceError;
use crate::{Param, Spec};

const MAX_COORDINATES: usize = 1_000_000;

pub(super) fn signature() -> Signature {
    params::signature(
        "rbf",
        "Round clouds, each of one class, whose centres move and bounce about the unit cube.",
        vec![
            feature_count(10),
            class_count(2),
            Param::integer(
                "centroids",
                50,
                1..=100_000,
                "The clusters; dealt in turns, each class has one at least.",
            ),
            Param::choice(
                "assign",
                &["turns", "random"],
                "The clusters take the classes in turns, or at random as in MOA, which may leave \
                 a class with none.",
            )
            .previously("turns"),
            Param::integer("drifting", 100_000, 0..=100_000, "How many of them move, at most."),
            Param::real("speed", 0.0001, 0.0..=1.0, "How far a centre moves with each row."),
        ],
    )
    .with_check(|spec| {
        if centroid_count(spec) * spec.integer("features") > MAX_COORDINATES {
            return Err(format!(
                "centroids × features may be {MAX_COORDINATES}; lower one of them"
            ));
        }
        Ok(())
    })
}

fn centroid_count(spec: &Spec) -> usize {
    let fewest = if is_random(spec) { 1 } else { spec.integer("classes") };
    spec.integer("centroids").max(fewest)
}

fn is_random(spec: &Spec) -> bool {
    spec.choice("assign") == "random"
}

struct Centroid {
    start: Vec<f64>,
    velocity: Vec<f64>,
    std_dev: f64,
    class: usize,
}

struct Mixture {
    centroids: Vec<Centroid>,
    cumulative_weights: Vec<f64>,
    total: f64,
    time: f64,
}

pub(super) fn build(spec: &Spec) -> Stream {
    let width = spec.integer("features");
    let classes = spec.integer("classes");
    let mut concept = concept_rng(spec);
    let mut centroids = Vec::new();
    let mut cumulative_weights = Vec::new();
    let mut total = 0.0;
    for index in 0..centroid_count(spec) {
        let speed = if index < spec.integer("drifting") { spec.real("speed") } else { 0.0 };
        let mut velocity = vec![0.0; width];
        fill_direction(&mut concept, &mut velocity, speed);
        let start = (0..width).map(|_| concept.uniform()).collect();
        centroids.push(Centroid {
            start,
            velocity,
            std_dev: concept.uniform(),
            class: index % classes,
        });
        total += concept.uniform();
        cumulative_weights.push(total);
    }
    if is_random(spec) {
        for centroid in &mut centroids {
            centroid.class = concept.below(classes);
        }
    }
    let mixture = Mixture { centroids, cumulative_weights, total, time: 0.0 };
    Stream::of_concept(spec, numeric_columns(width), classes, mixture)
}

impl Concept for Mixture {
    fn draw(
        &mut self,
        _: usize,
        rng: &mut Rng,
        features: &mut [f64],
    ) -> Result<usize, SourceError> {
        let pick = rng.uniform() * self.total;
        let index = self.cumulative_weights.partition_point(|&sum| sum < pick);
        let Centroid { start, velocity, std_dev, class } = &self.centroids[index];
        let distance = rng.normal() * std_dev;
        fill_direction(rng, features, distance);
        for ((value, start), velocity) in features.iter_mut().zip(start).zip(velocity) {
            *value += bounced(start + velocity * self.time);
        }
        Ok(*class)
    }

    fn advance(&mut self) {
        self.time += 1.0;
    }
}

/// Fills `vector` with a uniformly random direction of this length.
fn fill_direction(rng: &mut Rng, vector: &mut [f64], length: f64) {
    fill_normal(rng, vector);
    let norm = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
    let stretch = length / norm.max(f64::MIN_POSITIVE);
    for value in vector.iter_mut() {
        *value *= stretch;
    }
}

/// Reflects a position on a straight path into [0, 1]. A centre's position thus follows from the
/// time, and no centre is updated row by row.
fn bounced(position: f64) -> f64 {
    // Adding 2^52 rounds to a whole number, in a way that the compiler can vectorise.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let half_turns = position.abs() / 2.0;
    let nearest = half_turns + ROUNDER - ROUNDER;
    let whole = nearest - if nearest > half_turns { 1.0 } else { 0.0 };
    1.0 - (2.0 * (half_turns - whole) - 1.0).abs()
}

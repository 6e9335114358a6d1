//! Benchmarks of the numeric kernels, at the shapes of INSECTS and of SMiLE's upper layers with 24
//! classes.
//!
//! The kernels are private to the library, so this file compiles their source itself.

#![allow(dead_code, unused_imports, reason = "only some of the library's private items are timed")]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};

#[path = "../src/kernel/mod.rs"]
mod kernel;
#[path = "../src/schema.rs"]
mod schema;

use kernel::{Gaussians, Matrix, Points, softmax};
use schema::{Block, Feature, Row, Schema};
use smile_learn::interrupt;
use smile_learn::random::{self, Rng};

fn kernels(criterion: &mut Criterion) {
    for (width, classes) in [(33, 6), (168, 24)] {
        let mut rng = Rng::new(1);
        let rows: Vec<Vec<f64>> =
            (0..1000).map(|_| (0..width).map(|_| rng.uniform()).collect()).collect();
        let (mut fitted, mut points) = (Gaussians::new(classes), Points::new(width));
        for (place, row) in rows.iter().enumerate() {
            fitted.learn(row, place % classes, 1.0, 1.0);
            points.set(place, row);
        }
        let mut learning = fitted.clone();
        let mut matrix = Matrix::new(classes, width, || rng.normal());
        let (row, ones, mut scores) = (black_box(&rows[0]), vec![1.0; width], vec![0.0; classes]);
        let mut distances = vec![0.0; points.capacity()];

        let mut group = criterion.benchmark_group("kernel");
        let mut time = |name: &str, work: &mut dyn FnMut()| {
            let id = BenchmarkId::new(name, format!("{width}x{classes}"));
            group.bench_function(id, |bencher| bencher.iter(&mut *work));
        };
        time("bayes_vote", &mut || fitted.log_joints(&ones, row, &mut scores));
        time("bayes_learn", &mut || learning.learn(row, 0, 1.0, 1.0));
        time("softmax", &mut || softmax(&mut scores));
        time("gain_estimates", &mut || {
            fitted.estimate_gains(1.0, 0.01, 10, |found| _ = black_box(found))
        });
        time("matrix_apply", &mut || matrix.apply(row, &mut scores));
        time("matrix_update", &mut || matrix.update(row, &ones[..classes], 1.0));
        time("distances_1000", &mut || points.distances(row, &ones, f64::INFINITY, &mut distances));
    }
}

criterion_group!(benches, kernels);
criterion_main!(benches);

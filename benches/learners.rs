//! Each learner over a stream with the shape of INSECTS, and one chunk of the genetic algorithm.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use smile_bench::{Block, Registry, Schema};
use smile_learn::random;

const WIDTH: usize = 33;
const CLASSES: usize = 6;
const ROWS: usize = 10_000;

/// A stream of overlapping classes, each normally distributed around a random centre.
fn stream() -> (Vec<f64>, Vec<u32>) {
    let mut rng = random::Rng::new(1);
    let centres: Vec<f64> = (0..CLASSES * WIDTH).map(|_| rng.uniform()).collect();
    let labels: Vec<u32> = (0..ROWS).map(|_| rng.below(CLASSES) as u32).collect();
    let rows = labels.iter().flat_map(|&label| &centres[label as usize * WIDTH..][..WIDTH]);
    (rows.map(|centre| centre + 0.8 * rng.normal()).collect(), labels)
}

fn learners(criterion: &mut Criterion) {
    let registry = Registry::builtin();
    let schema = Schema::numeric(WIDTH, CLASSES);
    let (features, labels) = stream();
    let block = Block::new(&features, WIDTH, &labels);
    let mut out = vec![0.0; ROWS * CLASSES];
    let mut group = criterion.benchmark_group("learner");
    group.sample_size(10).throughput(Throughput::Elements(ROWS as u64));
    for name in registry.names().filter(|name| !["external", "smile_ga"].contains(name)) {
        let untrained = registry.learner(name, &schema, 1).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(
                || untrained.clone(),
                |learner| learner.step_block(block, &mut out),
                BatchSize::LargeInput,
            );
        });
    }
}

fn genetic_chunk(criterion: &mut Criterion) {
    const CHUNK: usize = 500;
    let (features, labels) = stream();
    let (past_labels, labels) = labels.split_at(ROWS - CHUNK);
    let (past_features, features) = features.split_at((ROWS - CHUNK) * WIDTH);
    let mut trained =
        Registry::builtin().learner("smile_ga", &Schema::numeric(WIDTH, CLASSES), 1).unwrap();
    trained.step_block(
        Block::new(past_features, WIDTH, past_labels),
        &mut vec![0.0; past_labels.len() * CLASSES],
    );

    let chunk = Block::new(features, WIDTH, labels);
    let mut out = vec![0.0; CHUNK * CLASSES];
    let mut group = criterion.benchmark_group("smile_ga");
    group.sample_size(20).throughput(Throughput::Elements(CHUNK as u64));
    group.bench_function("chunk", |bencher| {
        bencher.iter_batched_ref(
            || trained.clone(),
            |learner| learner.step_block(chunk, &mut out),
            BatchSize::LargeInput,
        );
    });
}

criterion_group!(benches, learners, genetic_chunk);
criterion_main!(benches);

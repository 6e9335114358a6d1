//! Clustering by k-means++ and Lloyd's rounds, for the many small clusters that `sam_knn` needs.

use crate::kernel::{add_scaled, assign_if_nearer, with_scratch};
use crate::learner::knn::window::Window;
use crate::random::Rng;
use crate::{Row, interrupt};

const MOST_ROUNDS: usize = 100;

/// Returns the centres of `count` clusters of some rows, which all have one label.
pub(super) fn centres(rows: &Window, count: usize, scales: &[f64], rng: &mut Rng) -> Window {
    let (width, label) = (scales.len(), rows.labels[0].0);
    let points = Vec::from_iter((0..rows.len()).flat_map(|place| rows.point(place)));
    let window_of = |centres: &mut dyn Iterator<Item = &[f64]>| {
        let mut window = Window::new(width);
        centres.for_each(|features| window.push(Row { features, label, weight: 1.0 }, usize::MAX));
        window
    };
    let (mut centres, mut assignment) = seed(rows, count, scales, rng);
    for _ in 0..MOST_ROUNDS {
        let has_moved = move_to_means(&mut centres, &points, &assignment.clusters);
        let moved = Vec::from_iter((0..count).filter(|&cluster| has_moved[cluster]));
        if moved.is_empty() {
            break;
        }
        let all = window_of(&mut centres.chunks(width));
        let only_moved = window_of(&mut moved.iter().map(|at| &centres[at * width..][..width]));
        let Assignment { clusters, distances } = &mut assignment;
        for ((point, cluster), distance) in points.chunks(width).zip(clusters).zip(distances) {
            interrupt::check_cancelled();
            // A row whose own centre stayed can only be won by a centre that moved.
            let rivals = if has_moved[*cluster] { &all } else { &only_moved };
            let Some(&(nearest, place)) = rivals.nearest(point, scales, 1).first() else {
                continue;
            };
            if has_moved[*cluster] {
                (*cluster, *distance) = (place, nearest);
            } else if nearest < *distance {
                (*cluster, *distance) = (moved[place], nearest);
            }
        }
    }
    window_of(&mut centres.chunks(width))
}

/// Each row's cluster, and its squared distance from that cluster's centre.
struct Assignment {
    clusters: Vec<usize>,
    distances: Vec<f64>,
}

/// Chooses rows as centres, each with a chance in proportion to its squared distance from those
/// that were chosen before.
fn seed(rows: &Window, count: usize, scales: &[f64], rng: &mut Rng) -> (Vec<f64>, Assignment) {
    let (mut clusters, mut distances) = (vec![0; rows.len()], vec![f64::INFINITY; rows.len()]);
    let (mut centres, mut lottery) = (Vec::new(), Lottery::default());
    with_scratch(rows.points.capacity(), |to_centre| {
        for cluster in 0..count {
            interrupt::check_cancelled();
            let drawn = if cluster > 0 { lottery.draw(&distances, rng) } else { None };
            let centre = rows.point(drawn.unwrap_or_else(|| rng.below(rows.len())));
            rows.points.distances(&centre, scales, f64::INFINITY, to_centre);
            assign_if_nearer(cluster, to_centre, &mut distances, &mut clusters);
            centres.extend(centre);
        }
    });
    (centres, Assignment { clusters, distances })
}

/// Draws indices in proportion to weights that only ever fall. It draws by the weights as they
/// were, and rejects a draw by the share that its weight has lost. Only then does it add them anew.
#[derive(Default)]
pub(super) struct Lottery {
    weights: Vec<f64>,
    running_sums: Vec<f64>,
}

impl Lottery {
    /// Returns `None` if all weights are 0.
    pub(super) fn draw(&mut self, weights: &[f64], rng: &mut Rng) -> Option<usize> {
        let stale =
            self.draw_stale(rng).filter(|&at| rng.uniform() * self.weights[at] < weights[at]);
        stale.or_else(|| {
            weights.clone_into(&mut self.weights);
            let mut sum = 0.0;
            self.running_sums.clear();
            self.running_sums.extend(weights.iter().map(|weight| {
                sum += weight;
                sum
            }));
            self.draw_stale(rng)
        })
    }

    fn draw_stale(&self, rng: &mut Rng) -> Option<usize> {
        let ticket = rng.uniform() * self.running_sums.last()?;
        Some(self.running_sums.partition_point(|&sum| sum <= ticket))
            .filter(|&at| at < self.weights.len())
    }
}

/// Moves each centre that has rows to their mean. Returns whether each one has changed.
fn move_to_means(centres: &mut [f64], points: &[f64], clusters: &[usize]) -> Vec<bool> {
    let width = points.len() / clusters.len();
    let (mut sums, mut sizes) = (vec![0.0; centres.len()], vec![0.0; centres.len() / width]);
    for (point, &cluster) in points.chunks(width).zip(clusters) {
        add_scaled(&mut sums[cluster * width..][..width], 1.0, point);
        sizes[cluster] += 1.0;
    }
    let with_sums = centres.chunks_mut(width).zip(sums.chunks_mut(width)).zip(sizes);
    let has_moved = with_sums.map(|((centre, mean), size)| {
        mean.iter_mut().for_each(|sum| *sum /= size);
        let has_moved = size > 0.0 && centre != mean;
        if has_moved {
            centre.copy_from_slice(mean);
        }
        has_moved
    });
    has_moved.collect()
}

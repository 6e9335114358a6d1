//! A sliding window of the latest rows, and the search for a query's nearest neighbours in it.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Row;
use crate::kernel::{Points, bound_on_nearest, with_scratch};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Window {
    pub points: Points,
    /// The label and weight of each point.
    pub labels: Vec<(usize, f64)>,
    /// The index for the next row. Once the window is full, the oldest row is there.
    pub next: usize,
}

/// Each neighbour's squared distance and its index in the window, nearest first.
pub(super) type Neighbours = SmallVec<[(f64, usize); 32]>;

impl Window {
    pub(super) fn new(width: usize) -> Self {
        Self { points: Points::new(width), labels: Vec::new(), next: 0 }
    }

    #[inline]
    pub(super) fn push(&mut self, row: Row<'_>, capacity: usize) {
        self.points.set(self.next, row.features);
        match self.labels.get_mut(self.next) {
            Some(oldest) => *oldest = (row.label, row.weight),
            None => self.labels.push((row.label, row.weight)),
        }
        self.next = (self.next + 1) % capacity;
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.points.heap_bytes() + size_of_val(&*self.labels)
    }

    #[inline]
    pub(super) fn nearest(&self, inputs: &[f64], scales: &[f64], k: usize) -> Neighbours {
        let mut nearest = Neighbours::new();
        with_scratch(self.points.capacity(), |distances| {
            self.points.distances(inputs, scales, distances);
            self.select(distances, k, &mut nearest);
        });
        nearest
    }

    /// Selects the `k` nearest rows by insertion sort. It goes from the newest row to the oldest,
    /// so that ties go to the newer.
    fn select(&self, distances: &[f64], k: usize, nearest: &mut Neighbours) {
        let mut radius = bound_on_nearest(&distances[..self.labels.len()], k).next_up();
        for places in [0..self.next, self.next..self.labels.len()] {
            for (place, &distance) in places.clone().zip(&distances[places]).rev() {
                if distance >= radius {
                    continue;
                }
                if nearest.len() < k {
                    nearest.push((distance, place));
                }
                let nearest = &mut nearest[..];
                let mut at = 0;
                for later in (1..nearest.len()).rev() {
                    if nearest[later - 1].0 <= distance {
                        at = later;
                        break;
                    }
                    nearest[later] = nearest[later - 1];
                }
                nearest[at] = (distance, place);
                radius = nearest.get(k - 1).map_or(radius, |farthest| farthest.0);
            }
        }
    }
}

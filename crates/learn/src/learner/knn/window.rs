//! A sliding window of the latest rows, and the search for a query's nearest neighbours in it.

use serde::{Deserialize, Serialize};
use smallvec::{Array, SmallVec};

use crate::Row;
use crate::kernel::{Points, bound_on_nearest, with_scratch, within_radius};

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

/// Inserts `new` into a sorted list, before each item that it `beats`, and keeps the first `k`.
#[inline(always)]
pub(super) fn insert_among_nearest<A: Array<Item: Copy>>(
    nearest: &mut SmallVec<A>,
    k: usize,
    new: A::Item,
    beats: impl Fn(A::Item) -> bool,
) {
    nearest.push(new);
    let sorted = &mut nearest[..];
    let mut at = sorted.len() - 1;
    while at > 0 && beats(sorted[at - 1]) {
        sorted[at] = sorted[at - 1];
        at -= 1;
    }
    sorted[at] = new;
    nearest.truncate(k);
}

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

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(super) fn point(&self, place: usize) -> SmallVec<[f64; 32]> {
        (0..self.points.width()).map(|input| self.points.get(place, input)).collect()
    }

    /// Copies a row to the end of a window with no capacity.
    fn push_from(&mut self, other: &Self, place: usize) {
        let (label, weight) = other.labels[place];
        self.push(Row { features: &other.point(place), label, weight }, usize::MAX);
    }

    /// Copies all rows to the end of a window with no capacity.
    pub(super) fn append(&mut self, other: &Self) {
        (0..other.len()).for_each(|place| self.push_from(other, place));
    }

    /// Returns a window with copies of the rows at some places.
    pub(super) fn select_rows(&self, is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut selected = Self::new(self.points.width());
        (0..self.len()).filter(|&at| is_wanted(at)).for_each(|at| selected.push_from(self, at));
        selected
    }

    /// Removes a row from a window with no capacity. The last row takes its place.
    pub(super) fn swap_remove(&mut self, place: usize) {
        self.next -= 1;
        self.points.set(place, &self.point(self.next));
        self.points.truncate(self.next);
        self.labels.swap_remove(place);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.points.heap_bytes() + size_of_val(&*self.labels)
    }

    #[inline]
    pub(super) fn nearest(&self, inputs: &[f64], scales: &[f64], k: usize) -> Neighbours {
        let mut nearest = Neighbours::new();
        with_scratch(self.points.capacity(), |distances| {
            let radius = self.points.probe(inputs, scales, k, self.next);
            self.points.distances(inputs, scales, radius, distances);
            let bound = bound_on_nearest(&distances[..self.labels.len()], k).min(radius);
            self.select(distances, k, bound, &mut nearest);
        });
        nearest
    }

    /// Selects the `k` nearest rows by insertion sort. Ties go to the newer row.
    fn select(&self, distances: &[f64], k: usize, bound: f64, nearest: &mut Neighbours) {
        const BATCH: usize = u64::BITS as usize;
        let rows = self.labels.len();
        let age = |place: usize| {
            if place < self.next { self.next - place } else { self.next + rows - place }
        };
        let mut radius = bound.next_up();
        for (first, batch) in (0..).step_by(BATCH).zip(distances.chunks(BATCH)) {
            let mut candidates = within_radius(batch.as_chunks().0, radius);
            while candidates != 0 {
                let place = first + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                if place >= rows {
                    break;
                }
                let distance = distances[place];
                insert_among_nearest(nearest, k, (distance, place), |other| {
                    (distance, age(place)) < (other.0, age(other.1))
                });
            }
            radius = nearest.get(k - 1).map_or(radius, |farthest| farthest.0.next_up());
        }
    }
}

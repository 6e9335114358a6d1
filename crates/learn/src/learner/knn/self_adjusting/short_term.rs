//! The short-term memory of `sam_knn`: the latest rows, and how well each could be predicted.
//!
//! One scan from the newest row to the oldest passes through a row's neighbours for every length
//! that the memory might be cut to. The row keeps the few lengths at which its prediction turns
//! from wrong to right or back, so no distance is ever needed again.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::neighbours::{Neighbour, Neighbours, nearest_in, predicts};
use crate::Row;
use crate::kernel::{with_scratch, within_radius};
use crate::learner::knn::window::{Window, insert_among_nearest};

/// The numbers of earlier rows with which a row's prediction changes, first to right.
pub(super) type Flips = SmallVec<[u32; 4]>;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShortTerm {
    /// The oldest row comes first.
    rows: Window,
    notes: Vec<Note>,
    /// The number of rows that each predictor got right.
    marks: [usize; 3],
    k: usize,
    oldest_wins_ties: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Note {
    /// Whether each predictor was right just before the row was learned.
    marks: [bool; 3],
    flips: Flips,
}

impl ShortTerm {
    pub(super) fn new(width: usize, k: usize, oldest_wins_ties: bool) -> Self {
        Self { rows: Window::new(width), notes: Vec::new(), marks: [0; 3], k, oldest_wins_ties }
    }

    pub(super) fn len(&self) -> usize {
        self.notes.len()
    }

    pub(super) fn marks(&self) -> [usize; 3] {
        self.marks
    }

    /// Whether the rows from `start` up to the one at `place` predict that one rightly.
    pub(super) fn is_right(&self, start: usize, place: usize) -> bool {
        let flips = self.notes[place].flips.iter();
        flips.take_while(|&&earlier| earlier as usize <= place - start).count() % 2 == 1
    }

    pub(super) fn push(&mut self, row: Row<'_>, marks: [bool; 3], flips: Flips) {
        self.rows.push(row, usize::MAX);
        self.notes.push(Note { marks, flips });
        self.marks.iter_mut().zip(marks).for_each(|(sum, mark)| *sum += usize::from(mark));
    }

    pub(super) fn split_off_oldest(&mut self, count: usize) -> Window {
        for Note { marks, .. } in self.notes.drain(..count) {
            self.marks.iter_mut().zip(marks).for_each(|(sum, mark)| *sum -= usize::from(mark));
        }
        let oldest = self.rows.select_rows(|place| place < count);
        self.rows = self.rows.select_rows(|place| place >= count);
        oldest
    }

    /// Lets the row at `place` remove the rows of another memory that contradict it.
    pub(super) fn clean(&self, place: usize, scales: &[f64], rows: &mut Window) {
        let inputs = self.rows.point(place);
        let peers = self.scan(&inputs, scales, Some(place), |_, _| {});
        let nearest = nearest_in(rows, &inputs, scales, self.k);
        self.remove_contradictions(self.rows.labels[place].0, &peers, &nearest, rows);
    }

    /// Removes those of a row's `nearest` in `rows` that have another class, and are no farther
    /// from it than one of its `peers` in this memory that has its own class.
    pub(super) fn remove_contradictions(
        &self,
        label: usize,
        peers: &[Neighbour],
        nearest: &[Neighbour],
        rows: &mut Window,
    ) {
        if peers.len() < self.k {
            return;
        }
        let reach = peers.iter().rfind(|peer| peer.label == label).map_or(0.0, |p| p.distance);
        let wrong = nearest.iter().filter(|near| near.label != label && near.distance <= reach);
        let mut places = SmallVec::<[usize; 8]>::from_iter(wrong.map(|near| near.place));
        places.sort_unstable();
        places.into_iter().rev().for_each(|place| rows.swap_remove(place));
    }

    /// Returns the nearest rows of a new row, and its flips. `votes` is working space.
    pub(super) fn scan_with_flips(
        &self,
        row: Row<'_>,
        scales: &[f64],
        votes: &mut [f64],
    ) -> (Neighbours, Flips) {
        let mut flips = Flips::new();
        let nearest = self.scan(row.features, scales, None, |place, nearest| {
            if predicts(nearest, row.label, votes) != (flips.len() % 2 == 1) {
                flips.push((self.len() - place) as u32);
            }
        });
        (nearest, flips)
    }

    /// Finds the nearest rows, going from the newest to the oldest. Whenever a row enters them and
    /// there are `k`, it calls `entered` with that row's place and the nearest so far.
    #[inline]
    pub(super) fn scan(
        &self,
        inputs: &[f64],
        scales: &[f64],
        skipped: Option<usize>,
        mut entered: impl FnMut(usize, &[Neighbour]),
    ) -> Neighbours {
        const BATCH: usize = u64::BITS as usize;
        let mut nearest = Neighbours::new();
        // An older row must be nearer than the limit of a newer one in order to pass it.
        let limit =
            |distance: f64| if self.oldest_wins_ties { distance.next_up() } else { distance };
        with_scratch(self.rows.points.capacity(), |distances| {
            self.rows.points.distances(inputs, scales, f64::INFINITY, distances);
            distances[self.len()..].fill(f64::NAN);
            if let Some(place) = skipped {
                distances[place] = f64::NAN;
            }
            let mut radius = f64::INFINITY;
            for (index, batch) in distances.chunks(BATCH).enumerate().rev() {
                let mut candidates = within_radius(batch.as_chunks().0, radius);
                while let Some(bit) = candidates.checked_ilog2() {
                    let (place, distance) = (index * BATCH + bit as usize, batch[bit as usize]);
                    let new = Neighbour { distance, label: self.rows.labels[place].0, place };
                    insert_among_nearest(&mut nearest, self.k, new, |newer| {
                        distance < limit(newer.distance)
                    });
                    candidates &= (1 << bit) - 1;
                    if let Some(farthest) = nearest.get(self.k - 1) {
                        radius = limit(farthest.distance);
                        candidates &= within_radius(batch.as_chunks().0, radius);
                        entered(place, &nearest);
                    }
                }
            }
        });
        nearest
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + size_of_val(&*self.notes)
    }
}

//! A row's neighbours in a memory of `sam_knn`, and their vote.

use smallvec::SmallVec;

use crate::learner::knn::window::Window;
use crate::predicted_class;

/// A neighbour votes by one over its distance, which counts as at least this.
const LEAST_DISTANCE: f64 = 1e-9;

/// A stored row near a query.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    /// The squared distance.
    pub distance: f64,
    pub label: usize,
    /// The row's index in its memory.
    pub place: usize,
}

/// The nearest comes first.
pub(super) type Neighbours = SmallVec<[Neighbour; 10]>;

pub(super) fn add_up_votes(nearest: &[Neighbour], votes: &mut [f64]) {
    votes.fill(0.0);
    for neighbour in nearest {
        votes[neighbour.label] += 1.0 / neighbour.distance.sqrt().max(LEAST_DISTANCE);
    }
}

/// Whether some neighbours predict this label. `votes` is working space.
pub(super) fn predicts(nearest: &[Neighbour], label: usize, votes: &mut [f64]) -> bool {
    let agreeing = nearest.iter().filter(|neighbour| neighbour.label == label).count();
    if agreeing == 0 || agreeing == nearest.len() {
        return agreeing > 0;
    }
    add_up_votes(nearest, votes);
    predicted_class(votes) == label
}

pub(super) fn nearest_in(rows: &Window, inputs: &[f64], scales: &[f64], k: usize) -> Neighbours {
    let neighbour = |(distance, place): (f64, usize)| Neighbour {
        distance,
        label: rows.labels[place].0,
        place,
    };
    rows.nearest(inputs, scales, k).into_iter().map(neighbour).collect()
}

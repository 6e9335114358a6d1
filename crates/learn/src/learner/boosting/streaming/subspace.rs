//! The random sets of features that the trees of a chain may split on.

use serde::{Deserialize, Serialize};

use crate::random::Rng;
use crate::{Feature, Schema};

/// Up to this many features, the sets are drawn without replacement from a list of them all.
const LISTED_WIDTH: usize = 20;

/// A tree's features, in the stream's order.
pub(super) type Subspace = Vec<Input>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    pub feature: u32,
    /// The number of one-hot columns that the feature stands for, or 0 if it is one column itself.
    pub categories: u32,
}

/// Draws `count` subspaces, each with the `share` of the features.
pub(super) fn draw(schema: &Schema, share: f64, count: usize, rng: &mut Rng) -> Vec<Subspace> {
    let width = schema.width();
    let rounded = (share * width as f64).round() as usize;
    let size = (rounded + usize::from(rounded < 2)).min(width);
    let input = |feature: usize| {
        let categories = match schema.features()[feature] {
            Feature::Nominal(values) if values > 2 => values as u32,
            _ => 0,
        };
        Input { feature: feature as u32, categories }
    };
    if width > LISTED_WIDTH {
        let subspace = |_| {
            let is_drawn = rng.distinct(size, size, width);
            (0..width).filter(|&feature| is_drawn[feature]).map(input).collect()
        };
        return (0..count).map(subspace).collect();
    }
    let all = Vec::from_iter((0..1_u32 << width).filter(|set| set.count_ones() as usize == size));
    let mut undrawn = all.repeat(count.div_ceil(all.len()));
    let subspace = |_| {
        let set = undrawn.swap_remove(rng.below(undrawn.len()));
        (0..width).filter(|feature| set >> feature & 1 == 1).map(input).collect()
    };
    (0..count).map(subspace).collect()
}

//! Stored points, laid out for measuring the distance to all of them at once.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::dispatch::kernel;
use super::lanes::{LANES, Quad};

/// Vectors of points that are measured side by side, so that no sum waits for another.
const GROUP: usize = 4;
const GROUP_POINTS: usize = GROUP * LANES;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Points {
    /// Group by group, and within a group feature by feature.
    values: Vec<[Quad; GROUP]>,
    width: usize,
}

impl Points {
    pub(crate) fn new(width: usize) -> Self {
        Self { values: Vec::new(), width }
    }

    /// The number of places, which is rounded up to whole groups.
    pub(crate) fn capacity(&self) -> usize {
        self.values.len() / self.width * GROUP_POINTS
    }

    /// Stores a point, and makes room for it if need be.
    pub(crate) fn set(&mut self, place: usize, point: &[f64]) {
        let start = place / GROUP_POINTS * self.width;
        if self.values.len() < start + self.width {
            self.values.resize(start + self.width, Default::default());
        }
        for (group, &value) in self.values[start..].iter_mut().zip(point) {
            group[place / LANES % GROUP].0[place % LANES] = value;
        }
    }

    #[inline]
    pub(crate) fn get(&self, place: usize, feature: usize) -> f64 {
        self.values[place / GROUP_POINTS * self.width + feature][place / LANES % GROUP].0
            [place % LANES]
    }

    /// The squared distance to each place, with each feature's difference times its scale.
    #[inline]
    pub(crate) fn distances(&self, query: &[f64], scales: &[f64], out: &mut [f64]) {
        distances(self, query, scales, out);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.values)
    }
}

kernel! {
    fn distances(simd, points: &Points, query: &[f64], scales: &[f64], out: &mut [f64]) {
        let outs = out.as_chunks_mut::<LANES>().0.as_chunks_mut::<GROUP>().0;
        for (group, out) in points.values.chunks_exact(points.width).zip(outs) {
            let mut sums = [f64x4::splat(simd, 0.0); GROUP];
            for ((quads, &value), &scale) in group.iter().zip(query).zip(scales) {
                for (sum, quad) in sums.iter_mut().zip(quads) {
                    let offset = (quad.load(simd) - value) * scale;
                    *sum = offset.mul_add_precise(offset, *sum);
                }
            }
            for (sum, out) in sums.into_iter().zip(out) {
                sum.store_array(out);
            }
        }
    }
}

//! Votes that skip the blocks in which a row is all zeros, as most inputs of a stack's later layers
//! are.
//!
//! Each class's squared distance from zero is kept for each block. Learning a row changes those of
//! one class, and a vote reads those of all, so this pays once there are many classes.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use super::class::{Class, MEAN, PRECISION};
use super::row::Shape;
use super::vote::{self, Sparsity};
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::{LANES, WIDE, fold_wide, sum_each};
use crate::kernel::with_scratch;

const FEWEST_BLOCKS: usize = 8;
const FEWEST_CLASSES: usize = 8;

/// The squared distances from zero, in every block but the last.
#[derive(Clone, Debug)]
pub(super) struct ZeroDistances {
    /// The distances are ordered by group of eight classes, and then by block.
    groups: Vec<[f64; WIDE]>,
    blocks: usize,
}

impl ZeroDistances {
    /// Computes the distances of these classes, if they are enough to gain from them.
    pub(super) fn of(seen: &[Class]) -> Option<Box<Self>> {
        let blocks = seen.first()?.stride().saturating_sub(1) / 2;
        if blocks < FEWEST_BLOCKS || seen.len() < FEWEST_CLASSES {
            return None;
        }
        let groups = vec![[0.0; WIDE]; seen.len().div_ceil(WIDE) * blocks];
        let mut distances = Self { groups, blocks };
        for place in 0..seen.len() {
            distances.refresh(seen, place);
        }
        Some(Box::new(distances))
    }

    /// Computes the distances of the class at `place` again.
    #[inline]
    pub(super) fn refresh(&mut self, seen: &[Class], place: usize) {
        let group = &mut self.groups[place / WIDE * self.blocks..][..self.blocks];
        refresh(&seen[place], group, place % WIDE);
    }

    /// Does what [`vote::score_all`] does, up to rounding.
    #[inline]
    pub(super) fn score_all(&self, seen: &[Class], row: &[f64], scores: &mut [f64]) -> bool {
        with_scratch(2 * self.blocks + seen.len().next_multiple_of(WIDE), |scratch| {
            score_all(self, seen, row, scratch, scores)
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.groups)
    }
}

kernel! {
    fn refresh(simd, class: &Class, group: &mut [[f64; WIDE]], lane: usize) {
        let blocks = class.blocks(group.len()).0;
        // The last four blocks may overlap those before.
        for start in (0..blocks.len()).step_by(LANES).map(|at| at.min(blocks.len() - LANES)) {
            let mut sums = [f64x4::splat(simd, 0.0); LANES];
            for (sum, block) in sums.iter_mut().zip(&blocks[start..start + LANES]) {
                let mean = f64x8::load_array_ref(simd, &block.as_chunks().0[MEAN]);
                let precision = f64x8::load_array_ref(simd, &block.as_chunks().0[PRECISION]);
                *sum = fold_wide(mean * precision * mean);
            }
            for (out, sum) in group[start..].iter_mut().zip(sum_each(sums).to_array()) {
                out[lane % WIDE] = sum;
            }
        }
    }
}

kernel! {
    fn score_all(
        simd,
        kept: &ZeroDistances,
        seen: &[Class],
        row: &[f64],
        scratch: &mut [f64],
        scores: &mut [f64],
    ) -> bool {
        let row = Shape::of(simd, row.len()).cut(row);
        let (lists, distances) = scratch.split_at_mut(2 * kept.blocks);
        let (zero, nonzero) = cast_slice_mut::<f64, u64>(lists).split_at_mut(kept.blocks);
        let mut zeros = 0;
        for (at, block) in row.body.iter().enumerate() {
            // The block is written to both lists, and only one of them grows.
            (zero[zeros], nonzero[at - zeros]) = (at as u64, at as u64);
            zeros += usize::from(f64x8::load_array_ref(simd, block).simd_eq(0.0).all_true());
        }
        for (group, out) in kept.groups.chunks_exact(kept.blocks).zip(distances.as_chunks_mut().0) {
            let mut sum = f64x8::splat(simd, 0.0);
            for &at in &zero[..zeros] {
                sum += f64x8::load_array_ref(simd, &group[at as usize]);
            }
            sum.store_array(out);
        }
        let nonzero_blocks = &nonzero[..kept.blocks - zeros];
        let sparsity = Sparsity { nonzero_blocks, distances: distances.as_chunks().0 };
        vote::score_all(seen, row, Some(sparsity), scores)
    }
}

#[cfg(test)]
mod tests {
    use crate::kernel::Gaussians;
    use crate::random::Rng;

    #[test]
    fn skipping_zeros_gives_the_scores_of_a_plain_vote_and_survives_saving() {
        let mut rng = Rng::new(1);
        for (width, classes) in [(65, 8), (100, 11), (168, 24)] {
            let (mut gaussians, counts) = (Gaussians::new(classes), vec![1.0; classes]);
            let mut compared = 0;
            for step in 0..60 * classes {
                let is_on = [(); 24].map(|()| rng.chance(0.5));
                let value = |at: usize| if is_on[at / 7] { rng.uniform() } else { 0.0 };
                let mut row = Vec::from_iter((0..width).map(value));
                if step % 300 == 299 {
                    row[3] = f64::NAN;
                }
                let mut plain = gaussians.clone();
                compared += usize::from(plain.zero_distances.take().is_some());
                let saved = postcard::from_bytes(&postcard::to_stdvec(&gaussians).unwrap());
                let [found, expected, restored] =
                    [&gaussians, &plain, &saved.unwrap()].map(|one| {
                        let mut scores = vec![0.0; classes];
                        one.log_joints(&counts, &row, &mut scores);
                        scores
                    });
                assert_eq!(found, restored);
                for (found, expected) in found.into_iter().zip(expected) {
                    let error = (found - expected).abs() / (1.0 + expected.abs());
                    assert!(found == expected || error < 1e-12, "{found} and {expected}");
                }
                gaussians.learn(&row, rng.below(classes), 1.0, 1.0);
            }
            assert!(compared > 50 * classes);
        }
    }
}

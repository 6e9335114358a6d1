//! Turns scores into probabilities. One row at a time and many rows together give the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, mask64x8};

use super::dispatch::kernel;
use super::lanes::{LANES, Padded, WIDE, for_lanes, greater, load_last, map_lanes, store_last};
use super::math::exp;
use super::with_scratch;

kernel! {
    /// Turns logarithms of votes into probabilities, or into zeros if all are -∞.
    pub(crate) fn softmax(simd, scores: &mut [f64]) {
        if scores.len() <= LANES {
            // A few scores stay in one register throughout.
            let x = load_last(simd, scores, f64::NEG_INFINITY);
            let votes = exp(x - highest_lane(greater(x, f64::MIN)));
            return store_last(votes * (1.0 / votes.reduce_sum().max(1.0)), scores);
        }
        let mut highest = f64x4::splat(simd, f64::MIN);
        for_lanes!(simd, (_index, x) in Padded::new(simd, scores, f64::NEG_INFINITY) => {
            highest = greater(highest, x);
        });
        let highest = highest_lane(highest);
        let mut sums = f64x4::splat(simd, 0.0);
        map_lanes!(simd, x in scores, f64::NEG_INFINITY => {
            let vote = exp(x - highest);
            sums += vote;
            vote
        });
        let unit = 1.0 / sums.reduce_sum().max(1.0);
        map_lanes!(simd, vote in scores, 0.0 => { vote * unit });
    }
}

#[inline(always)]
fn highest_lane<S: Simd>(lanes: f64x4<S>) -> f64 {
    let (first, second) = lanes.split();
    let [first, second] = greater(first, second).to_array();
    if first > second { first } else { second }
}

kernel! {
    /// Divides votes by their sum, unless all are 0, and returns the sum.
    pub(crate) fn normalise(simd, votes: &mut [f64]) -> f64 {
        let mut sums = f64x4::splat(simd, 0.0);
        for_lanes!(simd, (_index, vote) in Padded::new(simd, votes, 0.0) => { sums += vote; });
        let sum = sums.reduce_sum();
        if sum > 0.0 {
            map_lanes!(simd, vote in votes, 0.0 => { vote / sum });
        }
        sum
    }
}

/// Marks which of up to 64 rows hold scores that are not yet probabilities. Each row has one bit,
/// and the first row has the lowest.
#[derive(Clone, Copy, Default)]
pub(crate) struct UnfinishedVotes {
    /// The rows that need [`softmax`]. They must hold no NaN.
    pub logarithms: u64,
    /// The rows that need [`normalise`].
    pub counts: u64,
}

impl UnfinishedVotes {
    pub(crate) const ROWS: usize = u64::BITS as usize;
    /// Rows are finished fastest in whole groups of this many.
    pub(crate) const GROUP: usize = WIDE;

    /// Turns the marked rows of `scores` into probabilities.
    #[inline]
    pub(crate) fn finish(self, scores: &mut [f64], classes: usize) {
        finish_rows(scores, classes, self);
    }
}

/// Applies [`normalise`] to each row of `votes`.
pub(crate) fn normalise_rows(votes: &mut [f64], classes: usize) {
    if votes.len() == classes {
        normalise(votes);
        return;
    }
    for votes in votes.chunks_mut(UnfinishedVotes::ROWS * classes) {
        UnfinishedVotes { logarithms: 0, counts: u64::MAX }.finish(votes, classes);
    }
}

kernel! {
    /// Finishes eight rows at a time, one in each lane, so that no lane is idle and no step waits
    /// for the one before.
    fn finish_rows(simd, scores: &mut [f64], classes: usize, unfinished: UnfinishedVotes) {
        let UnfinishedVotes { mut logarithms, mut counts } = unfinished;
        let mut groups = scores.chunks_exact_mut(WIDE * classes);
        with_scratch(classes * WIDE, #[inline(always)] |columns| {
            for rows in &mut groups {
                let kinds = [logarithms as u8, counts as u8];
                // When the compiler knows that there are two classes, the transposition becomes a
                // few shuffles.
                match (kinds, classes) {
                    ([0, 0], _) => {}
                    (_, 2) => finish_group(simd, rows, &mut [[0.0; WIDE]; 2], kinds),
                    _ => finish_group(simd, rows, columns.as_chunks_mut().0, kinds),
                }
                (logarithms, counts) = (logarithms >> WIDE, counts >> WIDE);
            }
        });
        for (at, row) in groups.into_remainder().chunks_exact_mut(classes).enumerate() {
            if logarithms >> at & 1 == 1 {
                softmax(row);
            } else if counts >> at & 1 == 1 {
                normalise(row);
            }
        }
    }
}

#[inline(always)]
fn finish_group<S: Simd>(
    simd: S,
    mut scores: &mut [f64],
    columns: &mut [[f64; WIDE]],
    [logarithms, counts]: [u8; 2],
) {
    let mut rows = [(); WIDE].map(|()| scores.split_off_mut(..columns.len()).expect("eight rows"));
    let (mut highest, zero) = (f64x8::splat(simd, f64::MIN), f64x8::splat(simd, 0.0));
    for (class, column) in columns.iter_mut().enumerate() {
        let x = f64x8::from_fn(simd, |row| rows[row][class]);
        highest = greater(highest, x);
        x.store_array(column);
    }
    let (is_logarithm, mut sums) = (mask64x8::from_bitmask(simd, logarithms.into()), [zero; LANES]);
    for column in &mut *columns {
        let mut vote = f64x8::load_array_ref(simd, column);
        if logarithms != 0 {
            vote = is_logarithm.select(exp(vote - highest), vote);
            vote.store_array(column);
        }
        // Rotating the four sums keeps the same pairs in the addition below, so the bits match
        // those of a single row.
        sums = [sums[1], sums[2], sums[3], sums[0] + vote];
    }
    let (sum, one) = ((sums[0] + sums[2]) + (sums[1] + sums[3]), f64x8::splat(simd, 1.0));
    let unit = is_logarithm.select(one / greater(sum, one), one);
    let divisor =
        (mask64x8::from_bitmask(simd, counts.into()) & sum.simd_gt(zero)).select(sum, one);
    for (class, column) in columns.iter().enumerate() {
        let shares = f64x8::load_array_ref(simd, column) * unit;
        let shares = if counts == 0 { shares } else { shares / divisor };
        for (row, share) in rows.iter_mut().zip(shares.to_array()) {
            row[class] = share;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn softmax_survives_huge_scores_and_gives_no_vote_for_impossible_ones() {
        let mut scores = [-1e6, f64::NEG_INFINITY, -1e6 + 1.0, -2e6, -1e6];
        softmax(&mut scores);
        let low = 1.0 / (2.0 + std::f64::consts::E);
        for (found, expected) in scores.into_iter().zip([low, 0.0, 1.0 - 2.0 * low, 0.0, low]) {
            assert!((found - expected).abs() < 1e-15);
        }
        let mut scores = [f64::NEG_INFINITY; 3];
        softmax(&mut scores);
        assert_eq!(scores, [0.0; 3]);
    }

    #[test]
    fn rows_finished_together_have_the_bits_of_rows_finished_alone() {
        let mut rng = Rng::new(1);
        for (classes, rows) in (1..12).flat_map(|classes| [(classes, 21), (classes, 64)]) {
            let (mut unfinished, mut together, mut alone) =
                (UnfinishedVotes::default(), vec![], vec![]);
            for at in 0..rows {
                let (kind, is_blank) = (rng.below(3), rng.chance(0.1));
                let blank = if kind == 0 { f64::NEG_INFINITY } else { 0.0 };
                let draw = |_| if is_blank { blank } else { 9.0 * rng.uniform() };
                let mut row = Vec::from_iter((0..classes).map(draw));
                together.extend(&row);
                unfinished.logarithms |= u64::from(kind == 0) << at;
                unfinished.counts |= u64::from(kind == 1) << at;
                match kind {
                    0 => softmax(&mut row),
                    1 => _ = normalise(&mut row),
                    _ => {}
                }
                alone.extend(row);
            }
            unfinished.finish(&mut together, classes);
            assert_eq!(together, alone);
        }
    }
}

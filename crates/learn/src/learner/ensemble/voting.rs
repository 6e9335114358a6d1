//! Sums of votes, for a row and for a block. Both add in the members' order, so they give the same
//! bits.

use crate::kernel::{add_scaled, normalise, normalise_rows, with_scratch};
use crate::{Block, parallel, predicted_class};

/// Writes the normalised sum of what `vote` writes for each member.
#[inline]
pub(super) fn sum_votes<M>(
    members: impl IntoIterator<Item = M>,
    probabilities: &mut [f64],
    mut vote: impl FnMut(M, &mut [f64]),
) {
    probabilities.fill(0.0);
    with_scratch(probabilities.len(), |votes| {
        for member in members {
            vote(member, votes);
            probabilities.iter_mut().zip(&*votes).for_each(|(sum, vote)| *sum += vote);
        }
    });
    normalise(probabilities);
}

/// Gives all of `weight` to the class that a member predicts, if it has a vote.
#[inline]
pub(crate) fn add_hard_vote(sums: &mut [f64], weight: f64, vote: &[f64]) {
    let class = predicted_class(vote);
    sums[class] += weight * f64::from(vote[class] > 0.0);
}

/// Splits a block and its output into pieces that are long enough to keep a member in cache, and
/// short enough that all the members' votes stay small.
pub(crate) fn pieces<'a, 'b>(
    block: Block<'a>,
    members: usize,
    probabilities: &'b mut [f64],
) -> impl Iterator<Item = (Block<'a>, &'b mut [f64])> {
    const VOTES_AT_ONCE: usize = 1 << 19;
    let classes = (probabilities.len() / block.len().max(1)).max(1);
    let rows = (VOTES_AT_ONCE / (members * classes)).clamp(16, 2000);
    block.pieces(rows).zip(probabilities.chunks_mut(rows * classes))
}

/// Lets each member write its votes for `rows` rows, in parallel, and sums them row by row.
pub(super) fn sum_block_votes<M: Send>(
    members: impl ExactSizeIterator<Item = M>,
    rows: usize,
    probabilities: &mut [f64],
    vote: impl Fn(M, &mut [f64]) + Sync,
) {
    let len = probabilities.len();
    with_scratch(members.len() * len, |votes| {
        parallel::for_each(members.zip(votes.chunks_mut(len)), |(member, votes)| {
            vote(member, votes)
        });
        probabilities.fill(0.0);
        votes.chunks(len).for_each(|votes| add_scaled(probabilities, 1.0, votes));
    });
    normalise_rows(probabilities, len / rows);
}

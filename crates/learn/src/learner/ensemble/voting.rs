//! Sums of votes, for a row and for a block. Both add in the members' order, so they give the same
//! bits.

use crate::contract::{Vote, vote_on_rows};
use crate::kernel::{
    UnfinishedVotes, add_scaled, copy_short, normalise, normalise_rows, with_scratch,
};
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

/// The members' votes on one row. They are finished together, which is quicker than one by one.
#[derive(Clone)]
pub(super) struct Ballots {
    scores: Vec<f64>,
    forms: Vec<Vote>,
    classes: usize,
}

impl Ballots {
    pub(super) fn new(members: usize, classes: usize) -> Self {
        let places = members.next_multiple_of(UnfinishedVotes::GROUP);
        let forms = vec![Vote::Probabilities; places];
        Self { scores: vec![0.0; places * classes], forms, classes }
    }

    /// Lets `step` write a member's unfinished vote, and passes on the rest of its result.
    #[inline]
    pub(super) fn cast<R>(
        &mut self,
        member: usize,
        step: impl FnOnce(&mut [f64]) -> (Vote, R),
    ) -> R {
        let (form, rest) = step(&mut self.scores[member * self.classes..][..self.classes]);
        self.forms[member] = form;
        rest
    }

    /// Finishes the votes, and returns a function that copies a member's probabilities.
    #[inline]
    pub(super) fn finish(&mut self) -> impl Fn(usize, &mut [f64]) {
        let Self { scores, forms, classes } = self;
        vote_on_rows(*classes, scores, |member, _| forms[member]);
        |member, out| copy_short(&scores[member * out.len()..][..out.len()], out)
    }
}

/// Gives all of `weight` to the class that a member predicts, if it has a vote.
#[inline]
pub(crate) fn add_hard_vote(sums: &mut [f64], weight: f64, vote: &[f64]) {
    let class = predicted_class(vote);
    sums[class] += weight * f64::from(vote[class] > 0.0);
}

/// Splits a block and its output into pieces for one member after another. A long piece lets a
/// member stay in cache. The pieces are short enough for their features to stay small, and also
/// the votes of so many `members`, which the caller holds at once.
pub(crate) fn pieces<'a, 'b>(
    block: Block<'a>,
    members: usize,
    probabilities: &'b mut [f64],
) -> impl Iterator<Item = (Block<'a>, &'b mut [f64])> {
    const VALUES_AT_ONCE: usize = 1 << 19;
    let classes = (probabilities.len() / block.len().max(1)).max(1);
    let longest = (VALUES_AT_ONCE / block.width()).max(2000);
    let rows = (VALUES_AT_ONCE / (members * classes)).clamp(16, longest);
    block.pieces(rows).zip(probabilities.chunks_mut(rows * classes))
}

/// Lets each member write its votes for `rows` rows, in parallel, and sums them row by row.
pub(super) fn sum_block_votes<M: Send>(
    members: impl Iterator<Item = M>,
    rows: usize,
    probabilities: &mut [f64],
    vote: impl Fn(M, &mut [f64]) + Sync,
) {
    let len = probabilities.len();
    probabilities.fill(0.0);
    let votes_of = |member| {
        let mut votes = vec![0.0; len];
        vote(member, &mut votes);
        votes
    };
    parallel::map_into(members, votes_of, |votes| add_scaled(probabilities, 1.0, &votes));
    normalise_rows(probabilities, len / rows);
}

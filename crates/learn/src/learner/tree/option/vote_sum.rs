//! The sum of several leaves' raw votes: class counts, or the classes' shares times their
//! likelihoods. They span many magnitudes, so they are gathered as logarithms.

use crate::kernel::{ln_each, softmax, with_scratch};
use crate::learner::bayes::Vote;
use crate::learner::tree::growth::{Growth, LeafVote};
use crate::learner::tree::leaf::Leaf;

/// What makes a leaf's vote a raw one, as the leaf stands before it learns the row.
#[derive(Clone, Copy)]
pub(super) struct VoteScale {
    total: f64,
    /// Until its first row, a leaf's vote is that of naive Bayes with the prior alone.
    is_prior: bool,
}

impl VoteScale {
    pub(super) const PRIOR: Self = Self { total: 1.0, is_prior: true };

    #[inline]
    pub(super) fn of(leaf: &Leaf, growth: &Growth) -> Self {
        let is_prior = leaf.statistics.is_none() && growth.leaf_vote != LeafVote::Majority;
        Self { total: leaf.running_total(), is_prior }
    }
}

pub(super) struct VoteSum<'a> {
    /// The places that are still empty. They fill from the back.
    unfilled: &'a mut [f64],
    classes: usize,
    /// The vote of a lone voter, which stays as it is.
    only_vote: Option<Vote>,
}

impl VoteSum<'_> {
    /// `vote` must cast a ballot for each of the `voters`, the last one first.
    #[inline(always)]
    pub(super) fn compute(
        voters: usize,
        scores: &mut [f64],
        vote: impl FnOnce(&mut VoteSum<'_>),
    ) -> Vote {
        let classes = scores.len();
        with_scratch(
            if voters == 1 { 0 } else { voters * classes },
            #[inline(always)]
            |logarithms| {
                let unfilled = if voters == 1 { &mut *scores } else { &mut *logarithms };
                let only_vote = (voters == 1).then_some(Vote::Counts);
                let mut sum = VoteSum { unfilled, classes, only_vote };
                vote(&mut sum);
                sum.only_vote.unwrap_or_else(|| add_up(logarithms, scores))
            },
        )
    }

    #[inline(always)]
    pub(super) fn add(&mut self, scale: VoteScale, vote: impl FnOnce(&mut [f64]) -> Vote) {
        let scores = self.unfilled.split_off_mut(self.unfilled.len() - self.classes..);
        let scores = scores.expect("there is a place for each voter");
        let vote = vote(scores);
        if self.only_vote.is_some() {
            self.only_vote = Some(vote);
        } else if vote == Vote::Logarithms {
            let log_total = libm::log(scale.total);
            for score in scores {
                *score -= log_total;
            }
        } else {
            if scale.is_prior {
                vote.finish(scores);
            }
            ln_each(scores);
        }
    }
}

fn add_up(logarithms: &mut [f64], sums: &mut [f64]) -> Vote {
    if !logarithms.is_empty() {
        softmax(logarithms);
    }
    let classes = sums.len();
    for (class, sum) in sums.iter_mut().enumerate() {
        *sum = logarithms.chunks_exact(classes).fold(0.0, |sum, votes| sum + votes[class]);
    }
    Vote::Counts
}

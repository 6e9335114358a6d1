//! The sum of the votes of all the leaves that a row reaches in an option tree.
//!
//! The votes are added without normalising them first. Each is a leaf's class counts, or its class
//! priors times the likelihoods. They span many orders of magnitude, so they are collected as
//! logarithms.

use crate::kernel::{ln_each, softmax, with_scratch};
use crate::learner::bayes::Vote;
use crate::learner::tree::growth::{Growth, LeafVote};
use crate::learner::tree::leaf::Leaf;

/// What is needed to put a leaf's vote on the common scale. It is read before the leaf learns the
/// row.
#[derive(Clone, Copy)]
pub(super) struct VoteScale {
    /// The leaf's total weight, which turns its class counts into priors.
    total: f64,
    /// Whether the vote is the class priors alone, as naive Bayes' is before the leaf's first row.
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

/// Collects the leaves' votes for one row.
pub(super) struct VoteSum<'a> {
    /// The room for the votes that are yet to come. It fills from the back.
    unfilled: &'a mut [f64],
    classes: usize,
    /// This is set if only one leaf votes. Its vote is then passed on unchanged.
    only_vote: Option<Vote>,
}

impl VoteSum<'_> {
    /// Writes the sum of the votes to `scores`. The closure `vote` must call [`add`](Self::add)
    /// once for each of the `voters`, the last voter first.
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

//! The sum of the votes of all the leaves that a row reaches in an option tree.
//!
//! The votes are added without normalising them first. Each is a leaf's class counts, or its class
//! priors times the likelihoods. They span many orders of magnitude, so they are compared as
//! logarithms. A row's votes are added in the order of their leaves' indices, and a lone vote is
//! passed on unchanged.

use smallvec::SmallVec;

use crate::contract::Vote;
use crate::kernel::{copy_short, exp_each, ln_each, with_class_count, with_scratch};
use crate::learner::tree::growth::{Growth, LeafVote};
use crate::learner::tree::leaf::Leaf;

/// What is needed to put a leaf's vote on the common scale. It is read before the leaf learns the
/// row.
#[derive(Clone, Copy)]
pub(super) struct VoteScale {
    /// The leaf's total weight, which turns its class counts into priors.
    pub total: f64,
    /// Whether the vote is the class priors alone, as naive Bayes' is before the leaf's first row.
    pub is_prior: bool,
}

impl VoteScale {
    pub(super) const PRIOR: Self = Self { total: 1.0, is_prior: true };

    #[inline]
    pub(super) fn of(leaf: &Leaf, growth: &Growth) -> Self {
        let is_prior = leaf.statistics.is_none() && growth.leaf_vote != LeafVote::Majority;
        Self { total: leaf.running_totals()(0.0), is_prior }
    }
}

/// One leaf's vote on one row, apart from its scores.
#[derive(Clone, Copy)]
pub(super) struct Ballot {
    row: u16,
    form: Vote,
    /// The weight of the vote in the sum.
    factor: f64,
}

impl Ballot {
    #[inline]
    pub(super) fn new(row: u16, form: Vote, scale: VoteScale, scores: &[f64]) -> Self {
        let total = match form {
            Vote::Logarithms => scale.total,
            _ if scale.is_prior => scores.iter().sum(),
            _ => 1.0,
        };
        Self { row, form, factor: 1.0 / total.max(f64::MIN_POSITIVE) }
    }
}

/// What [`add_up`] knows of one row.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    ballots: u32,
    highest: f64,
    /// The form of the row's sum.
    pub form: Vote,
}

impl Tally {
    pub(super) const EMPTY: Self = Self { ballots: 0, highest: f64::MIN, form: Vote::Counts };
}

/// Adds up each row's ballots, in the `order` of these indices. `scores` has those of one ballot
/// after another, and is used up. A row with no ballot keeps its sums and its tally.
#[inline(always)]
pub(super) fn add_up(
    ballots: &[Ballot],
    scores: &mut [f64],
    order: impl Iterator<Item = usize>,
    tallies: &mut [Tally],
    sums: &mut [f64],
) {
    ballots.iter().for_each(|ballot| tallies[usize::from(ballot.row)].ballots += 1);
    with_class_count(
        sums.len() / tallies.len(),
        #[inline(always)]
        |classes| {
            let mut is_summed = false;
            for (ballot, scores) in ballots.iter().zip(scores.chunks_exact_mut(classes)) {
                let (row, tally) = (usize::from(ballot.row), &mut tallies[usize::from(ballot.row)]);
                if tally.ballots == 1 {
                    tally.form = ballot.form;
                    copy_short(scores, &mut sums[row * classes..][..classes]);
                    continue;
                }
                sums[row * classes..][..classes].fill(0.0);
                if ballot.form != Vote::Logarithms {
                    ln_each(scores);
                }
                let higher =
                    |highest: f64, &score: &f64| if score > highest { score } else { highest };
                (tally.highest, is_summed) = (scores.iter().fold(tally.highest, higher), true);
            }
            if !is_summed {
                return;
            }
            for (ballot, scores) in ballots.iter().zip(scores.chunks_exact_mut(classes)) {
                let highest = tallies[usize::from(ballot.row)].highest;
                scores.iter_mut().for_each(|score| *score -= highest);
            }
            exp_each(scores);
            for at in order.filter(|&at| tallies[usize::from(ballots[at].row)].ballots > 1) {
                let Ballot { row, factor, .. } = ballots[at];
                let sums = &mut sums[usize::from(row) * classes..][..classes];
                for (sum, score) in sums.iter_mut().zip(&scores[at * classes..][..classes]) {
                    *sum += factor * score;
                }
            }
        },
    );
}

/// Collects the leaves' votes on a single row.
pub(super) struct RowBallots<'a> {
    ballots: SmallVec<[Ballot; 8]>,
    /// Each ballot's leaf and index.
    order: SmallVec<[(usize, usize); 8]>,
    scores: &'a mut [f64],
    classes: usize,
}

impl RowBallots<'_> {
    /// Writes the sum of the votes to `sums`. The closure `vote` must call [`cast`](Self::cast)
    /// once for each of the `voters`.
    #[inline(always)]
    pub(super) fn count(
        voters: usize,
        sums: &mut [f64],
        vote: impl FnOnce(&mut RowBallots<'_>),
    ) -> Vote {
        let classes = sums.len();
        with_scratch(
            voters * classes,
            #[inline(always)]
            |scores| {
                let mut all = RowBallots {
                    ballots: SmallVec::new(),
                    order: SmallVec::new(),
                    scores,
                    classes,
                };
                vote(&mut all);
                sums.fill(0.0);
                all.order.sort_unstable();
                let (order, mut tally) = (all.order.iter().map(|&(_, at)| at), [Tally::EMPTY]);
                add_up(&all.ballots, all.scores, order, &mut tally, sums);
                tally[0].form
            },
        )
    }

    #[inline(always)]
    pub(super) fn cast(
        &mut self,
        node: usize,
        scale: VoteScale,
        vote: impl FnOnce(&mut [f64]) -> Vote,
    ) {
        let at = self.ballots.len();
        let scores = &mut self.scores[at * self.classes..][..self.classes];
        let form = vote(scores);
        self.ballots.push(Ballot::new(0, form, scale, scores));
        self.order.push((node, at));
    }
}

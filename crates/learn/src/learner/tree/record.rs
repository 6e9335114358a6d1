//! A leaf's running totals: which of its two votes has done better, and when it is next due.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::growth::{Growth, LeafVote};
use crate::kernel::copy_short;
use crate::learner::bayes::{Contest, Vote};
use crate::{Row, predicted_class};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    /// The class with the highest count.
    pub majority: usize,
    majority_right: f64,
    bayes_right: f64,
    /// The sum of the counts at the last try to split, and the weight learned since.
    pub total_at_try: f64,
    pub since_try: f64,
}

impl Record {
    pub(super) fn new(counts: &Counts) -> Self {
        let (majority, total_at_try) = (predicted_class(&counts.weights), counts.total());
        Self { majority, majority_right: 0.0, bayes_right: 0.0, total_at_try, since_try: 0.0 }
    }

    #[inline(always)]
    pub(super) fn trusts_bayes(&self, growth: &Growth) -> bool {
        match growth.leaf_vote {
            LeafVote::Adaptive => self.majority_right <= self.bayes_right,
            LeafVote::NaiveBayes => true,
            LeafVote::Majority => false,
        }
    }
}

/// A leaf's record and counts, lent out so that a run of rows can keep them in registers. A row of
/// weight 0 changes nothing.
pub(super) struct Tally<'a> {
    pub record: &'a mut Record,
    pub weights: &'a mut [f64],
    pub span: &'a mut u32,
}

impl Tally<'_> {
    /// Given naive Bayes' `scores`, chooses the vote and credits the row.
    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        growth: &Growth,
        row: Row<'_>,
        scores: &mut [f64],
    ) -> (Vote, Contest) {
        let contest = Contest::of(scores, row.label);
        let bayes_is_right = if contest.own == contest.rival {
            predicted_class(scores) == row.label
        } else {
            contest.own > contest.rival
        };
        let mut vote = Vote::Logarithms;
        if !self.record.trusts_bayes(growth) {
            copy_short(self.weights, scores);
            vote = Vote::Counts;
        }
        self.credit(row, bayes_is_right);
        (vote, contest)
    }

    /// Credits each vote that had the row right, and counts it.
    #[inline(always)]
    pub(super) fn credit(&mut self, Row { label, weight, .. }: Row<'_>, bayes_is_right: bool) {
        let Record { majority, majority_right, bayes_right, since_try, .. } = &mut *self.record;
        *majority_right += f64::from((*self.span > 0) & (*majority == label)) * weight;
        *bayes_right += f64::from(bayes_is_right) * weight;
        let (new, top) = (self.weights[label] + weight, self.weights[*majority]);
        self.weights[label] = new;
        *self.span = (*self.span).max((label as u32 + 1) * u32::from(weight > 0.0));
        *since_try += weight;
        let overtakes = (new > top) | ((new == top) & (label < *majority));
        *majority = select_unpredictable(overtakes, label, *majority);
    }
}

//! A leaf's running totals: which of its two votes has done better, and when it is next due.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::growth::{Growth, LeafVote};
use crate::kernel::copy_short;
use crate::learner::bayes::{Margin, Vote};
use crate::{Row, predicted_class};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct LeafTotals {
    /// The class with the highest count.
    pub majority: usize,
    majority_correct: f64,
    bayes_correct: f64,
    /// The sum of the counts at the last try to split, and the weight learned since.
    pub weight_at_attempt: f64,
    pub since_attempt: f64,
}

impl LeafTotals {
    pub(super) fn new(counts: &Counts) -> Self {
        let majority = predicted_class(&counts.weights);
        let weight_at_attempt = counts.total();
        Self {
            majority,
            majority_correct: 0.0,
            bayes_correct: 0.0,
            weight_at_attempt,
            since_attempt: 0.0,
        }
    }

    #[inline(always)]
    pub(super) fn votes_with_bayes(&self, growth: &Growth) -> bool {
        match growth.leaf_vote {
            LeafVote::Adaptive => self.majority_correct <= self.bayes_correct,
            LeafVote::NaiveBayes => true,
            LeafVote::Majority => false,
        }
    }
}

/// A leaf's record and counts, lent out so that a run of rows can keep them in registers. A row of
/// weight 0 changes nothing.
pub(super) struct LeafUpdater<'a> {
    pub totals: &'a mut LeafTotals,
    pub weights: &'a mut [f64],
    pub span: &'a mut u32,
}

impl LeafUpdater<'_> {
    /// Given naive Bayes' `scores`, chooses the vote and credits the row.
    #[inline(always)]
    pub(super) fn vote_and_count(
        &mut self,
        growth: &Growth,
        row: Row<'_>,
        scores: &mut [f64],
    ) -> (Vote, Margin) {
        let margin = Margin::of(scores, row.label);
        let bayes_is_correct = if margin.label_score == margin.best_other {
            predicted_class(scores) == row.label
        } else {
            margin.label_score > margin.best_other
        };
        let mut vote = Vote::Logarithms;
        if !self.totals.votes_with_bayes(growth) {
            copy_short(self.weights, scores);
            vote = Vote::Counts;
        }
        self.count_row(row, bayes_is_correct);
        (vote, margin)
    }

    /// Credits each vote that had the row right, and counts it.
    #[inline(always)]
    pub(super) fn count_row(&mut self, Row { label, weight, .. }: Row<'_>, bayes_is_correct: bool) {
        let LeafTotals { majority, majority_correct, bayes_correct, since_attempt, .. } =
            &mut *self.totals;
        *majority_correct += f64::from((*self.span > 0) & (*majority == label)) * weight;
        *bayes_correct += f64::from(bayes_is_correct) * weight;
        let (new, top) = (self.weights[label] + weight, self.weights[*majority]);
        self.weights[label] = new;
        *self.span = (*self.span).max((label as u32 + 1) * u32::from(weight > 0.0));
        *since_attempt += weight;
        let overtakes = (new > top) | ((new == top) & (label < *majority));
        *majority = select_unpredictable(overtakes, label, *majority);
    }
}

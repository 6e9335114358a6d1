//! A leaf's running totals. They say whether naive Bayes or the majority class has predicted
//! better, and when the next split attempt is due.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::growth::{Growth, LeafVote};
use crate::contract::{Margin, Vote};
use crate::kernel::copy_short;
use crate::{Row, predicted_class};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct LeafTotals {
    /// The class with the highest count.
    pub majority: usize,
    /// The weight of the rows that the majority class predicted correctly.
    majority_correct: f64,
    /// The weight of the rows that naive Bayes predicted correctly.
    bayes_correct: f64,
    /// The sum of the class counts at the last split attempt.
    pub weight_at_attempt: f64,
    /// The weight learned since the last split attempt.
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

/// Updates a leaf's totals and class counts. It borrows them separately, so that a loop over many
/// rows can keep them in registers. A row of weight 0 changes nothing.
pub(super) struct LeafUpdater<'a> {
    pub totals: &'a mut LeafTotals,
    pub weights: &'a mut [f64],
    pub span: &'a mut u32,
}

impl LeafUpdater<'_> {
    /// Takes naive Bayes' `scores` for a row, replaces them by the class counts if the leaf votes
    /// with those, and then counts the row.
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

    /// Adds the row to the class counts, and to the total of each predictor that had it right.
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

//! A leaf: class counts, statistics of the features, and a vote by whichever has done better.

use serde::{Deserialize, Serialize};

use super::growth::{Growth, LeafVote, Watch};
use crate::kernel::{normalise, softmax};
use crate::learner::bayes::Statistics;
use crate::{Row, predicted_class};

/// The weight of each class at a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub weights: Vec<f64>,
    /// One more than the highest class that has a count, be it a count of 0.
    span: usize,
}

impl Counts {
    pub(super) fn empty(classes: usize) -> Self {
        Self { weights: vec![0.0; classes], span: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, class: usize, weight: f64) {
        self.weights[class] += weight;
        self.span = self.span.max(class + 1);
    }

    pub(super) fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Writes the classes' shares, and returns the total.
    #[inline]
    pub(super) fn vote(&self, probabilities: &mut [f64]) -> f64 {
        probabilities.copy_from_slice(&self.weights);
        normalise(probabilities)
    }

    /// The Hoeffding bound on the information gain, where `confidence` is ln(1/δ).
    pub(super) fn bound(&self, confidence: f64) -> f64 {
        let range = libm::log2(self.span.max(2) as f64);
        (range * range * confidence / (2.0 * self.total())).sqrt()
    }
}

/// The sum of a vote before it was normalised, as `sum × e^exponent`.
#[derive(Clone, Copy)]
pub(super) struct Mass {
    pub exponent: f64,
    pub sum: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leaf {
    pub counts: Counts,
    /// `None` until the first row, and again once the leaf has split.
    pub statistics: Option<Statistics>,
    /// The class with the highest count.
    majority: usize,
    majority_right: f64,
    bayes_right: f64,
    /// The sum of the counts at the last try to split, and the weight learned since.
    total_at_try: f64,
    since_try: f64,
}

impl Leaf {
    pub(super) fn new(counts: Counts) -> Self {
        let (majority, total_at_try) = (predicted_class(&counts.weights), counts.total());
        let (majority_right, bayes_right, since_try) = (0.0, 0.0, 0.0);
        Self {
            counts,
            statistics: None,
            majority,
            majority_right,
            bayes_right,
            total_at_try,
            since_try,
        }
    }

    pub(super) fn empty(classes: usize) -> Self {
        Self::new(Counts::empty(classes))
    }

    pub(super) fn majority(&self) -> usize {
        self.majority
    }

    #[inline]
    pub(super) fn predict(
        &self,
        growth: &Growth,
        features: &[f64],
        probabilities: &mut [f64],
    ) -> Mass {
        if self.votes_by_bayes(growth) {
            self.bayes_scores(features, probabilities);
        }
        self.finish_vote(growth, probabilities)
    }

    /// The first half of learning, and of a vote: leaves naive Bayes' log scores in `scores`, and
    /// returns its class.
    #[inline]
    pub(super) fn consult(&self, growth: &Growth, features: &[f64], scores: &mut [f64]) -> usize {
        if self.statistics.is_none() || growth.leaf_vote == LeafVote::Majority {
            return self.majority;
        }
        self.bayes_scores(features, scores);
        predicted_class(scores)
    }

    /// Turns what [`consult`](Self::consult) left into the leaf's probabilities.
    #[inline]
    pub(super) fn finish_vote(&self, growth: &Growth, scores: &mut [f64]) -> Mass {
        if self.votes_by_bayes(growth) {
            let (exponent, sum) = softmax(scores);
            Mass { exponent, sum: sum / (self.total_at_try + self.since_try) }
        } else {
            let total = self.counts.vote(scores);
            // A prior alone is a naive Bayes vote, of mass 1.
            let as_prior = self.statistics.is_none() && growth.leaf_vote != LeafVote::Majority;
            Mass { exponent: 0.0, sum: if as_prior && total > 0.0 { 1.0 } else { total } }
        }
    }

    /// The class that the leaf predicts, given the one that [`consult`](Self::consult) returned.
    #[inline]
    pub(super) fn choose(&self, growth: &Growth, bayes_class: usize) -> usize {
        if self.votes_by_bayes(growth) { bayes_class } else { self.majority }
    }

    /// The second half of learning.
    #[inline]
    pub(super) fn learn(&mut self, watch: &mut Watch, row: Row<'_>, bayes_class: usize) {
        let majority_is_right = self.counts.span > 0 && self.majority == row.label;
        self.majority_right += f64::from(majority_is_right) * row.weight;
        self.bayes_right += f64::from(bayes_class == row.label) * row.weight;
        self.count(row);
        let counts = &self.counts.weights;
        let statistics =
            self.statistics.get_or_insert_with(|| Statistics::new(watch.next(), counts.len()));
        statistics.learn(row.features, row.label, row.weight, counts[row.label]);
    }

    /// Adds a row to the class counts alone.
    #[inline]
    pub(super) fn count(&mut self, row: Row<'_>) {
        self.counts.add(row.label, row.weight);
        self.since_try += row.weight;
        let (new, top) = (self.counts.weights[row.label], self.counts.weights[self.majority]);
        let overtakes = (new > top) | ((new == top) & (row.label < self.majority));
        self.majority = std::hint::select_unpredictable(overtakes, row.label, self.majority);
    }

    /// Whether the leaf has grown by `period` and holds two classes. A new period then begins.
    #[inline]
    pub(super) fn is_due(&mut self, period: f64) -> bool {
        // The counts' own sum decides, to the last bit; the running one only saves adding them up.
        self.since_try >= period - 0.01 && self.start_period(period)
    }

    fn start_period(&mut self, period: f64) -> bool {
        let total = self.counts.total();
        if total - self.total_at_try < period {
            return false;
        }
        (self.total_at_try, self.since_try) = (total, 0.0);
        self.counts.weights.iter().filter(|&&weight| weight > 0.0).count() > 1
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.counts.weights)
            + self.statistics.as_ref().map_or(0, Statistics::heap_bytes)
    }

    #[inline]
    fn votes_by_bayes(&self, growth: &Growth) -> bool {
        self.statistics.is_some()
            && match growth.leaf_vote {
                LeafVote::Adaptive => self.majority_right <= self.bayes_right,
                LeafVote::NaiveBayes => true,
                LeafVote::Majority => false,
            }
    }

    #[inline]
    fn bayes_scores(&self, features: &[f64], scores: &mut [f64]) {
        if let Some(statistics) = &self.statistics {
            statistics.log_joints(&self.counts.weights, features, scores);
        }
    }
}

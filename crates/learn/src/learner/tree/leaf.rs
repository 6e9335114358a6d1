//! A leaf: class counts, statistics of the features, and a vote by whichever has done better.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use triomphe::Arc;

use super::growth::{FeatureSubset, Growth, LeafVote};
use crate::kernel::{copy_short, ln_each};
use crate::learner::bayes::{Contest, Statistics, Vote};
use crate::{Row, predicted_class};

/// The weight of each class at a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub weights: SmallVec<[f64; 2]>,
    /// One more than the highest class that has a count, be it a count of 0.
    span: u32,
}

impl Counts {
    pub(super) fn empty(classes: usize) -> Self {
        Self { weights: smallvec![0.0; classes], span: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, class: usize, weight: f64) {
        self.weights[class] += weight;
        self.span = self.span.max(class as u32 + 1);
    }

    pub(super) fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    #[inline]
    pub(super) fn vote(&self, probabilities: &mut [f64]) -> Vote {
        copy_short(&self.weights, probabilities);
        Vote::Counts
    }

    /// The Hoeffding bound on the information gain, where `confidence` is ln(1/δ).
    pub(super) fn bound(&self, confidence: f64) -> f64 {
        let range = libm::log2(self.span.max(2).into());
        (range * range * confidence / (2.0 * self.total())).sqrt()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leaf {
    pub counts: Counts,
    /// `None` until the first row, and again once the leaf has split. Copies of a tree share
    /// them until one learns a row here.
    pub statistics: Option<Arc<Statistics>>,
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
    pub(super) fn vote(&self, growth: &Growth, features: &[f64], scores: &mut [f64]) -> Vote {
        match &self.statistics {
            Some(statistics) if self.trusts_bayes(growth) => {
                statistics.log_joints(&self.counts.weights, features, scores);
                Vote::Logarithms
            }
            _ => self.counts.vote(scores),
        }
    }

    /// Votes, and also returns naive Bayes' class, which [`learn`](Self::learn) needs.
    #[inline]
    pub(super) fn consult(
        &self,
        growth: &Growth,
        features: &[f64],
        scores: &mut [f64],
    ) -> (Vote, usize) {
        let statistics =
            self.statistics.as_ref().filter(|_| growth.leaf_vote != LeafVote::Majority);
        let Some(statistics) = statistics else { return (self.counts.vote(scores), self.majority) };
        statistics.log_joints(&self.counts.weights, features, scores);
        let bayes_class = predicted_class(scores);
        (
            if self.trusts_bayes(growth) { Vote::Logarithms } else { self.counts.vote(scores) },
            bayes_class,
        )
    }

    /// Turns a vote into the logarithms of the raw one: the class counts, or the classes' shares
    /// times their likelihoods.
    pub(super) fn raw_logarithms(&self, growth: &Growth, vote: Vote, scores: &mut [f64]) {
        let total = self.total_at_try + self.since_try;
        if vote == Vote::Logarithms {
            let log_total = libm::log(total);
            return scores.iter_mut().for_each(|score| *score -= log_total);
        }
        // Until its first row, a leaf's vote is that of naive Bayes with the prior alone.
        if self.statistics.is_none() && growth.leaf_vote != LeafVote::Majority {
            vote.finish(scores);
        }
        ln_each(scores);
    }

    /// The class that the leaf predicts, given what [`consult`](Self::consult) returned.
    #[inline]
    pub(super) fn predicted(&self, (vote, bayes_class): (Vote, usize)) -> usize {
        if vote == Vote::Logarithms { bayes_class } else { self.majority }
    }

    #[inline]
    pub(super) fn learn(&mut self, subset: &mut FeatureSubset, row: Row<'_>, bayes_class: usize) {
        let counts = &self.counts.weights;
        let new = || Arc::new(Statistics::new(subset.next(), counts.len()));
        Arc::make_mut(self.statistics.get_or_insert_with(new)).learn(counts, row);
        self.tally(row, bayes_class == row.label);
    }

    /// Learns a row at a node that has split, and will never vote again.
    #[inline(always)]
    pub(super) fn accumulate(&mut self, row: Row<'_>) {
        if let Some(statistics) = &mut self.statistics {
            Arc::make_mut(statistics).accumulate(row);
        }
        self.count(row);
    }

    /// Votes on a row and learns it. With `rescore` it may also tell how naive Bayes now fares on
    /// that row.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        (growth, subset): (&Growth, &mut FeatureSubset),
        row: Row<'_>,
        scores: &mut [f64],
        rescore: bool,
    ) -> (Vote, Option<Contest>) {
        let trusts_bayes = self.trusts_bayes(growth);
        let statistics =
            self.statistics.as_mut().filter(|_| growth.leaf_vote != LeafVote::Majority);
        let Some(statistics) = statistics else {
            let vote = self.counts.vote(scores);
            self.learn(subset, row, self.majority);
            return (vote, None);
        };
        let new_score = Arc::make_mut(statistics).step(&self.counts.weights, row, scores, rescore);
        let mut contest = Contest::of(scores, row.label);
        let is_tied = contest.own == contest.rival;
        let bayes_is_right = if is_tied {
            predicted_class(scores) == row.label
        } else {
            contest.own > contest.rival
        };
        let vote = if trusts_bayes { Vote::Logarithms } else { self.counts.vote(scores) };
        self.tally(row, bayes_is_right);
        contest.own = new_score.unwrap_or_default();
        (vote, new_score.map(|_| contest))
    }

    /// Whether the leaf's vote misses a row that it has just learned, if that is plain from what
    /// [`step`](Self::step) told.
    #[inline]
    pub(super) fn still_misses(
        &self,
        growth: &Growth,
        label: usize,
        bayes: Option<Contest>,
    ) -> Option<bool> {
        self.statistics.as_ref()?;
        if self.trusts_bayes(growth) { bayes? } else { Contest::of(&self.counts.weights, label) }
            .is_lost()
    }

    #[inline(always)]
    fn tally(&mut self, row: Row<'_>, bayes_is_right: bool) {
        let majority_is_right = (self.counts.span > 0) & (self.majority == row.label);
        self.majority_right += f64::from(majority_is_right) * row.weight;
        self.bayes_right += f64::from(bayes_is_right) * row.weight;
        self.count(row);
    }

    /// Adds a row to the class counts alone.
    #[inline(always)]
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
        let weights = &self.counts.weights;
        let statistics = self.statistics.as_ref();
        (if weights.spilled() { size_of_val(&weights[..]) } else { 0 })
            + statistics.map_or(0, |statistics| size_of::<Statistics>() + statistics.heap_bytes())
    }

    #[inline]
    fn trusts_bayes(&self, growth: &Growth) -> bool {
        match growth.leaf_vote {
            LeafVote::Adaptive => self.majority_right <= self.bayes_right,
            LeafVote::NaiveBayes => true,
            LeafVote::Majority => false,
        }
    }
}

//! A leaf of a Hoeffding tree: its class counts, its statistics of the features, and its vote.
//!
//! A leaf can vote with its class counts or with naive Bayes. An adaptive leaf scores both on each
//! row that it learns, and uses naive Bayes unless the majority class has done better.

use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::counts::Counts;
use super::growth::{FeatureSubset, Growth, LeafVote};
use super::totals::{LeafTotals, LeafUpdater};
use crate::contract::{Margin, Vote};
use crate::kernel::{copy_short, with_class_count, with_scratch};
use crate::learner::bayes::Statistics;
use crate::{Block, Row, predicted_class};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leaf {
    pub counts: Counts,
    /// The statistics are `None` until the first row, and again after a split unless the variant
    /// still needs them. Copies of a tree share them until one copy learns a row at this leaf.
    pub statistics: Option<Arc<Statistics>>,
    totals: LeafTotals,
}

impl Leaf {
    pub(super) fn new(counts: Counts) -> Self {
        Self { totals: LeafTotals::new(&counts), counts, statistics: None }
    }

    pub(super) fn empty(classes: usize) -> Self {
        Self::new(Counts::empty(classes))
    }

    pub(super) fn majority(&self) -> usize {
        self.totals.majority
    }

    /// Returns a function that follows the sum of the class counts, up to rounding.
    /// It takes the weight of one row after another, and gives the sum before that row.
    pub(super) fn running_totals(&self) -> impl FnMut(f64) -> f64 + use<> {
        let LeafTotals { weight_at_attempt, mut since_attempt, .. } = self.totals;
        move |weight| {
            let total = weight_at_attempt + since_attempt;
            since_attempt += weight;
            total
        }
    }

    #[inline]
    pub(super) fn vote(&self, growth: &Growth, features: &[f64], scores: &mut [f64]) -> Vote {
        match &self.statistics {
            Some(statistics) if self.totals.votes_with_bayes(growth) => {
                statistics.log_joints(&self.counts.weights, features, scores);
                Vote::Logarithms
            }
            _ => self.counts.vote(scores),
        }
    }

    /// Votes, and also returns the class that naive Bayes predicts, which [`learn`](Self::learn)
    /// needs in order to score naive Bayes.
    #[inline(always)]
    pub(super) fn vote_and_bayes_class(
        &self,
        growth: &Growth,
        features: &[f64],
        scores: &mut [f64],
    ) -> (Vote, usize) {
        let statistics = self.statistics.as_ref().filter(|_| uses_bayes(growth));
        let Some(statistics) = statistics else {
            return (self.counts.vote(scores), self.majority());
        };
        statistics.log_joints(&self.counts.weights, features, scores);
        let bayes_class = predicted_class(scores);
        let votes_with_bayes = self.totals.votes_with_bayes(growth);
        (if votes_with_bayes { Vote::Logarithms } else { self.counts.vote(scores) }, bayes_class)
    }

    /// Returns the class that the leaf predicts, given the results of
    /// [`vote_and_bayes_class`](Self::vote_and_bayes_class).
    #[inline]
    pub(super) fn predicted(&self, vote: Vote, bayes_class: usize) -> usize {
        if vote == Vote::Logarithms { bayes_class } else { self.majority() }
    }

    #[inline]
    pub(super) fn learn(&mut self, subset: &mut FeatureSubset, row: Row<'_>, bayes_class: usize) {
        let counts = &self.counts.weights;
        let new = || Arc::new(Statistics::new(subset.next(), counts.len()));
        Arc::make_mut(self.statistics.get_or_insert_with(new)).learn(counts, row);
        self.updater().count_row(row, bayes_class == row.label);
    }

    /// Learns a row at a node that has split, and which will never vote as a leaf again.
    #[inline(always)]
    pub(super) fn accumulate(&mut self, row: Row<'_>) {
        if let Some(statistics) = &mut self.statistics {
            Arc::make_mut(statistics).accumulate(row);
        }
        self.counts.add(row.label, row.weight);
        self.totals.since_attempt += row.weight;
    }

    /// Does [`accumulate`](Self::accumulate) for the listed `rows` of a block.
    pub(super) fn accumulate_run(&mut self, block: Block<'_>, rows: &[u16]) {
        if let Some(statistics) = &mut self.statistics {
            Arc::make_mut(statistics).accumulate_run(block, rows);
        }
        let (mut span, mut since_attempt) = (self.counts.span, self.totals.since_attempt);
        let labelled = rows.iter().map(|&at| {
            let (label, weight) = (block.labels()[usize::from(at)], block.weight(at.into()));
            span = span.max((label + 1) * u32::from(weight > 0.0));
            since_attempt += weight;
            (label, weight)
        });
        match &mut self.counts.weights[..] {
            // Two counts stay in registers, where no row waits for the last one's store.
            [first, second] => {
                (*first, *second) = labelled.fold((*first, *second), |sums, (label, weight)| {
                    let own = weight * f64::from(label);
                    (sums.0 + (weight - own), sums.1 + own)
                });
            }
            weights => labelled.for_each(|(label, weight)| weights[label as usize] += weight),
        }
        (self.counts.span, self.totals.since_attempt) = (span, since_attempt);
    }

    /// Returns the listed `rows` of a block up to the first that may complete a `period`, if any.
    #[inline]
    pub(super) fn until_due<'a>(
        &self,
        period: f64,
        block: Block<'_>,
        rows: &'a [u16],
    ) -> Option<&'a [u16]> {
        let mut since_attempt = self.totals.since_attempt;
        let last = rows.iter().position(|&at| {
            since_attempt += block.weight(at.into());
            may_be_due(since_attempt, period)
        })?;
        Some(&rows[..=last])
    }

    /// Votes on a row and learns it. With `rescore`, it also returns naive Bayes' margin on the row
    /// after learning, if that is known without a second vote.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        growth: &Growth,
        subset: &mut FeatureSubset,
        row: Row<'_>,
        scores: &mut [f64],
        rescore: bool,
    ) -> (Vote, Option<Margin>) {
        let Some(statistics) = self.statistics.as_mut().filter(|_| uses_bayes(growth)) else {
            let vote = self.counts.vote(scores);
            self.learn(subset, row, self.majority());
            return (vote, None);
        };
        let new_score = Arc::make_mut(statistics).step(&self.counts.weights, row, scores, rescore);
        let (vote, margin) = self.updater().vote_and_count(growth, row, scores);
        (vote, new_score.map(|label_score| margin.with_label_score(label_score)))
    }

    /// Votes on and learns the listed `rows` of a block, and returns how many it took. It stops
    /// after a row that may make a split attempt due. It takes no row while the leaf has no naive
    /// Bayes model.
    pub(super) fn step_run(
        &mut self,
        growth: &Growth,
        block: Block<'_>,
        rows: &[u16],
        scores: &mut [f64],
        votes: &mut [Option<Vote>],
    ) -> usize {
        let rows = self.until_due(growth.grace_period, block, rows).unwrap_or(rows);
        let Self { counts: Counts { weights, span }, statistics, totals } = self;
        let Some(statistics) = statistics.as_mut().filter(|_| uses_bayes(growth)) else { return 0 };
        with_scratch(weights.len(), |counts| {
            copy_short(weights, counts);
            Arc::make_mut(statistics).step_run(counts, block, rows, scores);
        });
        let (mut own_totals, mut own_span) = (*totals, *span);
        with_class_count(
            weights.len(),
            #[inline(always)]
            |classes| {
                let weights = &mut weights[..classes];
                let mut updater =
                    LeafUpdater { totals: &mut own_totals, weights, span: &mut own_span };
                for at in rows.iter().map(|&at| usize::from(at)) {
                    let scores = &mut scores[at * classes..][..classes];
                    votes[at] = Some(updater.vote_and_count(growth, block.row(at), scores).0);
                }
            },
        );
        (*totals, *span) = (own_totals, own_span);
        rows.len()
    }

    /// Tells whether the leaf still misclassifies the row that it has just learned. `bayes` is the
    /// margin from [`step`](Self::step). The result is `None` if only a second vote can tell.
    #[inline]
    pub(super) fn still_misses(
        &self,
        growth: &Growth,
        label: usize,
        bayes: Option<Margin>,
    ) -> Option<bool> {
        self.statistics.as_ref()?;
        if self.totals.votes_with_bayes(growth) {
            bayes?.is_wrong()
        } else {
            Margin::of(&self.counts.weights, label).is_wrong()
        }
    }

    /// Tells whether a split attempt is due: the leaf's weight has grown by `period`, and it holds
    /// at least two classes. A period that is complete starts a new one.
    #[inline]
    pub(super) fn is_due(&mut self, period: f64) -> bool {
        may_be_due(self.totals.since_attempt, period) && self.start_period(period)
    }

    fn start_period(&mut self, period: f64) -> bool {
        let total = self.counts.total();
        if total - self.totals.weight_at_attempt < period {
            return false;
        }
        (self.totals.weight_at_attempt, self.totals.since_attempt) = (total, 0.0);
        self.counts.weights.iter().filter(|&&weight| weight > 0.0).count() > 1
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let statistics = self.statistics.as_ref();
        self.counts.heap_bytes()
            + statistics.map_or(0, |statistics| size_of::<Statistics>() + statistics.heap_bytes())
    }

    #[inline(always)]
    fn updater(&mut self) -> LeafUpdater<'_> {
        let Self { counts: Counts { weights, span }, totals, .. } = self;
        LeafUpdater { totals, weights, span }
    }
}

#[inline(always)]
fn uses_bayes(growth: &Growth) -> bool {
    growth.leaf_vote != LeafVote::Majority
}

/// A quick test on the running total, with slack for its rounding errors. The exact sum of the
/// class counts makes the final decision.
#[inline(always)]
fn may_be_due(since_attempt: f64, period: f64) -> bool {
    since_attempt >= period - 0.01
}

//! A leaf: class counts, statistics of the features, and a vote by whichever has done better.

use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::counts::Counts;
use super::growth::{FeatureSubset, Growth, LeafVote};
use super::record::{Record, Tally};
use crate::kernel::{copy_short, with_class_count, with_scratch};
use crate::learner::bayes::{Contest, Statistics, Vote};
use crate::{Block, Row, predicted_class};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leaf {
    pub counts: Counts,
    /// `None` until the first row, and again once the leaf has split. Copies of a tree share them
    /// until one learns a row here.
    pub statistics: Option<Arc<Statistics>>,
    record: Record,
}

impl Leaf {
    pub(super) fn new(counts: Counts) -> Self {
        Self { record: Record::new(&counts), counts, statistics: None }
    }

    pub(super) fn empty(classes: usize) -> Self {
        Self::new(Counts::empty(classes))
    }

    pub(super) fn majority(&self) -> usize {
        self.record.majority
    }

    /// The sum of the counts, but for rounding.
    pub(super) fn running_total(&self) -> f64 {
        self.record.total_at_try + self.record.since_try
    }

    #[inline]
    pub(super) fn vote(&self, growth: &Growth, features: &[f64], scores: &mut [f64]) -> Vote {
        match &self.statistics {
            Some(statistics) if self.record.trusts_bayes(growth) => {
                statistics.log_joints(&self.counts.weights, features, scores);
                Vote::Logarithms
            }
            _ => self.counts.vote(scores),
        }
    }

    /// Votes, and also returns naive Bayes' class, which [`learn`](Self::learn) needs.
    #[inline(always)]
    pub(super) fn consult(
        &self,
        growth: &Growth,
        features: &[f64],
        scores: &mut [f64],
    ) -> (Vote, usize) {
        let statistics = self.statistics.as_ref().filter(|_| asks_bayes(growth));
        let Some(statistics) = statistics else {
            return (self.counts.vote(scores), self.majority());
        };
        statistics.log_joints(&self.counts.weights, features, scores);
        let bayes_class = predicted_class(scores);
        let trusts_bayes = self.record.trusts_bayes(growth);
        (if trusts_bayes { Vote::Logarithms } else { self.counts.vote(scores) }, bayes_class)
    }

    /// The class that the leaf predicts, given what [`consult`](Self::consult) returned.
    #[inline]
    pub(super) fn predicted(&self, (vote, bayes_class): (Vote, usize)) -> usize {
        if vote == Vote::Logarithms { bayes_class } else { self.majority() }
    }

    #[inline]
    pub(super) fn learn(&mut self, subset: &mut FeatureSubset, row: Row<'_>, bayes_class: usize) {
        let counts = &self.counts.weights;
        let new = || Arc::new(Statistics::new(subset.next(), counts.len()));
        Arc::make_mut(self.statistics.get_or_insert_with(new)).learn(counts, row);
        self.tally().credit(row, bayes_class == row.label);
    }

    /// Learns a row at a node that has split, and which will never vote as a leaf again.
    #[inline(always)]
    pub(super) fn accumulate(&mut self, row: Row<'_>) {
        if let Some(statistics) = &mut self.statistics {
            Arc::make_mut(statistics).accumulate(row);
        }
        self.counts.add(row.label, row.weight);
        self.record.since_try += row.weight;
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
        let Some(statistics) = self.statistics.as_mut().filter(|_| asks_bayes(growth)) else {
            let vote = self.counts.vote(scores);
            self.learn(subset, row, self.majority());
            return (vote, None);
        };
        let new_score = Arc::make_mut(statistics).step(&self.counts.weights, row, scores, rescore);
        let (vote, contest) = self.tally().conclude(growth, row, scores);
        (vote, new_score.map(|own| contest.with_own(own)))
    }

    /// Steps through the first of some `rows` of a block, up to one after which it may be due for a
    /// try to split, and counts them. It takes none while it has no naive Bayes.
    pub(super) fn step_run(
        &mut self,
        growth: &Growth,
        block: Block<'_>,
        rows: &[u16],
        scores: &mut [f64],
        votes: &mut [Option<Vote>],
    ) -> usize {
        let Self { counts: Counts { weights, span }, statistics, record } = self;
        let Some(statistics) = statistics.as_mut().filter(|_| asks_bayes(growth)) else { return 0 };
        let mut since_try = record.since_try;
        let last = rows.iter().position(|&at| {
            since_try += block.weight(at.into());
            may_be_due(since_try, growth.grace_period)
        });
        let rows = last.map_or(rows, |last| &rows[..=last]);
        with_scratch(weights.len(), |counts| {
            copy_short(weights, counts);
            Arc::make_mut(statistics).step_run(counts, block, rows, scores);
        });
        let (mut own_record, mut own_span) = (*record, *span);
        with_class_count(
            weights.len(),
            #[inline(always)]
            |classes| {
                let weights = &mut weights[..classes];
                let mut tally = Tally { record: &mut own_record, weights, span: &mut own_span };
                for at in rows.iter().map(|&at| usize::from(at)) {
                    let scores = &mut scores[at * classes..][..classes];
                    votes[at] = Some(tally.conclude(growth, block.row(at), scores).0);
                }
            },
        );
        (*record, *span) = (own_record, own_span);
        rows.len()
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
        if self.record.trusts_bayes(growth) {
            bayes?.is_lost()
        } else {
            Contest::of(&self.counts.weights, label).is_lost()
        }
    }

    /// Whether the leaf has grown by `period` and holds two classes. A new period then begins.
    #[inline]
    pub(super) fn is_due(&mut self, period: f64) -> bool {
        may_be_due(self.record.since_try, period) && self.start_period(period)
    }

    fn start_period(&mut self, period: f64) -> bool {
        let total = self.counts.total();
        if total - self.record.total_at_try < period {
            return false;
        }
        (self.record.total_at_try, self.record.since_try) = (total, 0.0);
        self.counts.weights.iter().filter(|&&weight| weight > 0.0).count() > 1
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let statistics = self.statistics.as_ref();
        self.counts.heap_bytes()
            + statistics.map_or(0, |statistics| size_of::<Statistics>() + statistics.heap_bytes())
    }

    #[inline(always)]
    fn tally(&mut self) -> Tally<'_> {
        let Self { counts: Counts { weights, span }, record, .. } = self;
        Tally { record, weights, span }
    }
}

#[inline(always)]
fn asks_bayes(growth: &Growth) -> bool {
    growth.leaf_vote != LeafVote::Majority
}

/// The counts' own sum decides, to the last bit; the running one only saves adding them up.
#[inline(always)]
fn may_be_due(since_try: f64, period: f64) -> bool {
    since_try >= period - 0.01
}

//! Which part of a grid can be ranked, and the statistics on that part.

use std::collections::{BTreeMap, BTreeSet};

use super::Options;
use super::scores::{Scores, SeedScores};
use crate::config::PostHoc;
use crate::stats::{self, Adjusted, Comparison, Pair, Posterior, RankTests, Ranks};

/// With no control, the Bayesian test runs on up to this many pairs × streams, which take about a
/// third of a second.
const MAX_BAYESIAN_WORK: usize = 3000;

/// The ranks and tests of the complete part of a table of scores.
///
/// A "column" is a position in `methods`. `ranks`, `comparison` and `control` refer to methods by
/// column.
#[derive(Clone)]
pub(super) struct Ranking {
    pub scores: Scores,
    /// The ranked datasets and methods, as rising positions in `scores`.
    pub datasets: Vec<usize>,
    pub methods: Vec<usize>,
    /// The ranked datasets, with the copies of one stream in one group. Means, mean ranks and tests
    /// count each group once, as the mean of its scores.
    pub streams: Vec<Vec<usize>>,
    /// The ranks on the `streams`.
    pub ranks: Ranks,
    pub comparison: Comparison,
    /// The columns from best to worst. The order does not depend on how the methods were listed.
    pub order: Vec<usize>,
    /// The method that the user named, if it is ranked.
    pub control: Option<usize>,
    pub post_hoc: PostHoc,
    pub alpha: f64,
    /// The half-width of the region of practical equivalence, in the stored unit.
    pub rope: f64,
    /// The Bayesian test of pairs of columns. It is empty before `with_posteriors`.
    posteriors: BTreeMap<(usize, usize), Posterior>,
    /// The ranks that the table shows, on each of the `datasets`.
    shown_ranks: Ranks,
    /// A row for each stream, in which a higher score is better.
    table: Vec<Vec<f64>>,
}

impl Ranking {
    pub(super) fn new(scores: Scores, options: &Options) -> Self {
        let (datasets, methods) = complete_part(&scores);
        let streams = streams(&scores, &datasets);
        let row = |copies: &[usize]| {
            let mean =
                |&m: &usize| stats::mean(copies.iter().filter_map(|&d| scores.oriented_mean(d, m)));
            Vec::from_iter(methods.iter().filter_map(mean))
        };
        let shown_ranks = Ranks::new(&Vec::from_iter(datasets.iter().map(|&d| row(&[d]))));
        let table = Vec::from_iter(streams.iter().map(|copies| row(copies)));
        let ranks = Ranks::new(&table);
        let name = |column: usize| &scores.methods[methods[column]];
        let mean = |column| stats::mean(table.iter().map(|row| row[column])).unwrap_or(0.0);
        let mut order: Vec<usize> = (0..methods.len()).collect();
        order.sort_by(|&a, &b| {
            let by_rank = ranks.mean(a).total_cmp(&ranks.mean(b));
            by_rank.then_with(|| mean(b).total_cmp(&mean(a)).then(name(a).cmp(name(b))))
        });
        let control = order.iter().copied().find(|&it| Some(name(it)) == options.control.as_ref());
        let rope = options.rope.map(|rope| rope / scores.measure.factor);
        Self {
            comparison: Comparison::new(&table, &ranks, &order, control, options.alpha),
            post_hoc: options.post_hoc,
            alpha: options.alpha,
            rope: rope.unwrap_or_else(|| default_rope(&scores, &table)),
            posteriors: BTreeMap::new(),
            scores,
            datasets,
            methods,
            streams,
            ranks,
            order,
            control,
            shown_ranks,
            table,
        }
    }

    /// Adds the Bayesian signed-rank test of the main pairs. It is the only slow test.
    pub(super) fn with_posteriors(mut self) -> Self {
        let pairs = Vec::from_iter(self.main_pairs().map(|pair| (pair.a, pair.b)));
        let is_affordable = pairs.len() <= self.methods.len()
            || pairs.len() * self.streams.len() <= MAX_BAYESIAN_WORK;
        if is_affordable && !pairs.is_empty() && self.streams.len() >= self.fewest_for_bayes() {
            let posteriors = stats::signed_rank_posteriors(&self.table, pairs.clone(), self.rope);
            self.posteriors = pairs.into_iter().zip(posteriors).collect();
        }
        self
    }

    /// The Bayesian test would be 95% sure after two wins out of two, which chance gives one time
    /// in four. So it needs as many streams as Wilcoxon's test does.
    pub(super) fn fewest_for_bayes(&self) -> usize {
        stats::datasets_to_reject(1, self.alpha)
    }

    /// How many streams Wilcoxon's test needs to separate any pair, if it has fewer.
    pub(super) fn needed_by_wilcoxon(&self) -> Option<usize> {
        let needed = stats::datasets_to_reject(self.comparison.pairs.len(), self.alpha);
        (self.streams.len() < needed).then_some(needed)
    }

    /// Whether Friedman's test rejects, and whether Iman and Davenport's does. Where the second
    /// test is undefined, the first stands in for it.
    pub(super) fn rejections(&self, tests: &RankTests) -> [bool; 2] {
        [tests.friedman, tests.iman_davenport.unwrap_or(tests.friedman)]
            .map(|test| test.p <= self.alpha)
    }

    /// Whether a pair may be called different. Among three or more methods, both tests of the whole
    /// table must reject first. That keeps the chance of any false finding near `alpha`.
    pub(super) fn allows_differences(&self) -> bool {
        self.comparison.rank_tests.iter().all(|tests| self.rejections(tests) == [true; 2])
    }

    pub(super) fn separates(&self, test: Option<Adjusted>) -> bool {
        self.allows_differences() && test.is_some_and(|test| test.p_adjusted <= self.alpha)
    }

    /// The groups of methods, by their places in `order`, within which the post-hoc test separates
    /// no pair. Every pair that it does not separate shares a group.
    pub(super) fn tied_groups(&self) -> Vec<Vec<usize>> {
        let test = |pair: &Pair| match self.post_hoc {
            PostHoc::Nemenyi => pair.nemenyi,
            PostHoc::Wilcoxon => Some(pair.wilcoxon),
        };
        let apart = self.comparison.pairs.iter().filter(|pair| self.separates(test(pair)));
        let apart = BTreeSet::from_iter(apart.flat_map(|it| [(it.a, it.b), (it.b, it.a)]));
        let are_tied = |a: usize, b: usize| !apart.contains(&(self.order[a], self.order[b]));
        stats::covering_cliques(self.order.len(), are_tied)
    }

    pub(super) fn post_hoc_name(&self) -> &'static str {
        match self.post_hoc {
            PostHoc::Nemenyi => "Nemenyi's test",
            PostHoc::Wilcoxon => "Wilcoxon's signed-rank test with Holm's correction",
        }
    }

    /// Every method's position in `scores`, from the best to the worst and then the unranked.
    pub(super) fn best_first(&self) -> Vec<usize> {
        let ranked = self.order.iter().map(|&column| self.methods[column]);
        ranked.chain(self.methods_left_out()).collect()
    }

    /// Whether the report may say that the pair's first method is better, equivalent and worse. The
    /// Bayesian test has no correction for many pairs, so a difference needs a corrected test too.
    pub(super) fn bayesian_claims(&self, pair: &Pair) -> Option<[bool; 3]> {
        let Posterior { better, equivalent, worse } = self.posterior(pair)?;
        let corrected = [pair.nemenyi, pair.holm, Some(pair.wilcoxon)];
        let differs = corrected.into_iter().any(|test| self.separates(test));
        let is_sure = |chance: f64| chance >= 1.0 - self.alpha;
        Some([differs && is_sure(better), is_sure(equivalent), differs && is_sure(worse)])
    }

    pub(super) fn name(&self, column: usize) -> &str {
        &self.scores.methods[self.methods[column]]
    }

    pub(super) fn rank(&self, dataset: usize, method: usize) -> Option<f64> {
        let row = self.datasets.binary_search(&dataset).ok()?;
        Some(self.shown_ranks.by_dataset[row][self.methods.binary_search(&method).ok()?])
    }

    pub(super) fn mean_rank(&self, method: usize) -> Option<f64> {
        Some(self.ranks.mean(self.methods.binary_search(&method).ok()?))
    }

    /// The mean over the streams, if the method has a `value` on each ranked dataset.
    pub(super) fn mean_of(
        &self,
        method: usize,
        value: fn(&SeedScores) -> Option<f64>,
    ) -> Option<f64> {
        self.mean_over_streams(|d| value(&self.scores.cells[d][method]))
    }

    /// The mean over the streams of a `value` that each ranked dataset must have.
    pub(super) fn mean_over_streams(&self, value: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        let mean = |values: Option<Vec<f64>>| stats::mean(values?);
        let of_stream = |copies: &Vec<usize>| mean(copies.iter().map(|&d| value(d)).collect());
        mean(self.streams.iter().map(of_stream).collect())
    }

    /// A column's scores on the first stream: those of its seeds, or the means of its copies.
    pub(super) fn first_stream_scores(&self, column: usize) -> SeedScores {
        let cell = |&d: &usize| &self.scores.cells[d][self.methods[column]];
        match &self.streams[0][..] {
            [only] => cell(only).clone(),
            copies => {
                let values = copies.iter().filter_map(|d| cell(d).mean()).collect();
                SeedScores { values, ..SeedScores::default() }
            }
        }
    }

    /// What the values of [`first_stream_scores`](Self::first_stream_scores) vary over.
    pub(super) fn first_stream_repeats(&self) -> &'static str {
        if self.streams[0].len() > 1 { "copies" } else { "seeds" }
    }

    pub(super) fn mean_score(&self, method: usize) -> Option<f64> {
        self.mean_of(method, SeedScores::mean)
    }

    /// The pairs that hold the control, or all the pairs if none is named.
    pub(super) fn main_pairs(&self) -> impl Iterator<Item = &Pair> + Clone {
        self.comparison.pairs.iter().filter(|pair| self.control.is_none_or(|it| pair.a == it))
    }

    pub(super) fn posterior(&self, pair: &Pair) -> Option<Posterior> {
        self.posteriors.get(&(pair.a, pair.b)).copied()
    }

    pub(super) fn datasets_left_out(&self) -> impl Iterator<Item = usize> {
        (0..self.scores.datasets.len()).filter(|d| self.datasets.binary_search(d).is_err())
    }

    pub(super) fn methods_left_out(&self) -> impl Iterator<Item = usize> {
        (0..self.scores.methods.len()).filter(|m| self.methods.binary_search(m).is_err())
    }
}

/// The datasets and methods that form a table with no missing score, which ranks need. Datasets
/// with no score at all are dropped first. A method stays if it has a score on more than half of
/// the rest, and a dataset stays if it has a score from every method that stays.
fn complete_part(scores: &Scores) -> (Vec<usize>, Vec<usize>) {
    let scored = |d: usize, m: usize| !scores.cells[d][m].values.is_empty();
    let mut methods: Vec<usize> = (0..scores.methods.len()).collect();
    let mut datasets: Vec<usize> = (0..scores.datasets.len()).collect();
    datasets.retain(|&d| methods.iter().any(|&m| scored(d, m)));
    methods.retain(|&m| 2 * datasets.iter().filter(|&&d| scored(d, m)).count() > datasets.len());
    datasets.retain(|&d| methods.iter().all(|&m| scored(d, m)));
    if datasets.is_empty() || methods.is_empty() { Default::default() } else { (datasets, methods) }
}

/// Groups the `datasets` by their origin, in the order of each group's first dataset.
fn streams(scores: &Scores, datasets: &[usize]) -> Vec<Vec<usize>> {
    let mut by_origin: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for &d in datasets {
        by_origin.entry(&scores.origins[d]).or_default().push(d);
    }
    let mut streams = Vec::from_iter(by_origin.into_values());
    streams.sort();
    streams
}

/// The default region of practical equivalence. It is one point where the scores look like
/// percentages or fractions, and otherwise 1% of their median size.
fn default_rope(scores: &Scores, table: &[Vec<f64>]) -> f64 {
    let mut sizes: Vec<f64> = table.iter().flatten().map(|score| score.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let is_quality = !scores.measure.lower_is_better;
    match sizes.last() {
        None => 0.0,
        Some(_) if scores.measure.is_percent() => 0.01,
        Some(0.1..=1.0) if is_quality => 0.01,
        Some(10.0..=100.0) if is_quality => 1.0,
        Some(_) => sizes[sizes.len() / 2] / 100.0,
    }
}

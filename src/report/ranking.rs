//! Which part of a grid can be ranked, and the statistics on that part.

use super::Options;
use super::scores::{Scores, SeedScores};
use crate::stats::{self, Comparison, Pair, Posterior, Ranks};

/// The ranks and tests of the complete part of a table of scores.
///
/// A "column" is a position in `methods`. `ranks`, `comparison` and `control` refer to methods by
/// column.
pub(super) struct Ranking {
    pub scores: Scores,
    /// The ranked datasets and methods, as rising positions in `scores`.
    pub datasets: Vec<usize>,
    pub methods: Vec<usize>,
    pub ranks: Ranks,
    pub comparison: Comparison,
    /// The columns from best to worst. The order does not depend on how the methods were listed.
    pub order: Vec<usize>,
    pub control: usize,
    pub control_is_named: bool,
    pub alpha: f64,
    /// The half-width of the region of practical equivalence, in the stored unit.
    pub rope: f64,
    /// The Bayesian test of the control against each column. It is empty before `with_posteriors`,
    /// and if there are no pairs to test.
    pub posteriors: Vec<Posterior>,
    table: Vec<Vec<f64>>,
}

impl Ranking {
    pub(super) fn new(scores: Scores, options: &Options) -> Self {
        let (datasets, methods) = complete_part(&scores);
        let row = |&d: &usize| methods.iter().filter_map(|&m| scores.oriented_mean(d, m)).collect();
        let table: Vec<Vec<f64>> = datasets.iter().map(row).collect();
        let ranks = Ranks::new(&table);
        let name = |column: usize| &scores.methods[methods[column]];
        let mean = |column| stats::mean(table.iter().map(|row| row[column])).unwrap_or(0.0);
        let mut order: Vec<usize> = (0..methods.len()).collect();
        order.sort_by(|&a, &b| {
            let by_rank = ranks.mean(a).total_cmp(&ranks.mean(b));
            by_rank.then_with(|| mean(b).total_cmp(&mean(a)).then(name(a).cmp(name(b))))
        });
        let named = order.iter().find(|&&column| Some(name(column)) == options.control.as_ref());
        let control = named.or(order.first()).copied().unwrap_or(0);
        let mut control_first = order.clone();
        control_first.sort_by_key(|&column| column != control);
        let rope = options.rope.map(|rope| rope / scores.measure.factor);
        Self {
            comparison: Comparison::new(&table, &ranks, &control_first, options.alpha),
            control_is_named: named.is_some(),
            alpha: options.alpha,
            rope: rope.unwrap_or_else(|| default_rope(&scores, &table)),
            posteriors: Vec::new(),
            scores,
            datasets,
            methods,
            ranks,
            order,
            control,
            table,
        }
    }

    /// Adds the Bayesian signed-rank test, which is the only slow one.
    pub(super) fn with_posteriors(mut self) -> Self {
        if !self.comparison.pairs.is_empty() {
            self.posteriors = stats::signed_rank_posterior(&self.table, self.control, self.rope);
        }
        self
    }

    pub(super) fn name(&self, column: usize) -> &str {
        &self.scores.methods[self.methods[column]]
    }

    pub(super) fn rank(&self, dataset: usize, method: usize) -> Option<f64> {
        let row = self.datasets.binary_search(&dataset).ok()?;
        Some(self.ranks.by_dataset[row][self.methods.binary_search(&method).ok()?])
    }

    pub(super) fn mean_rank(&self, method: usize) -> Option<f64> {
        Some(self.ranks.mean(self.methods.binary_search(&method).ok()?))
    }

    /// The mean over the ranked datasets, if the method has a `value` on each of them.
    pub(super) fn mean_of(
        &self,
        method: usize,
        value: fn(&SeedScores) -> Option<f64>,
    ) -> Option<f64> {
        let values = self.datasets.iter().map(|&d| value(&self.scores.cells[d][method]));
        stats::mean(values.collect::<Option<Vec<f64>>>()?)
    }

    pub(super) fn mean_score(&self, method: usize) -> Option<f64> {
        self.mean_of(method, SeedScores::mean)
    }

    /// The pairs of the control and each other method, from the best of those methods to the worst.
    pub(super) fn against_control(&self) -> impl Iterator<Item = &Pair> {
        self.comparison.pairs.iter().filter(|pair| pair.a == self.control)
    }

    pub(super) fn posterior(&self, pair: &Pair) -> Option<Posterior> {
        self.posteriors.get(pair.b).copied().filter(|_| pair.a == self.control)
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

//! The exact computation of each feature's best candidate split in a leaf.
//!
//! A column is a feature's index among the leaf's numeric features, or among its nominal ones.

use crate::kernel::{threshold, with_scratch};
use crate::learner::bayes::Statistics;
use crate::learner::tree::growth::Growth;
use crate::learner::tree::leaf::Leaf;
use crate::learner::tree::split::{Criterion, Rule, divide_numeric, weighted_entropy};

/// If a nominal column's values run beyond this number, the search considers only the values that
/// the leaf has seen.
const FEW_VALUES: usize = 64;

/// A feature's best split. If several have the same merit, it is the first of them.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub merit: f64,
    pub feature: u32,
    /// The feature's index among the leaf's numeric or nominal features.
    pub column: usize,
    pub rule: Rule,
}

pub(super) fn merit_of(candidate: Option<Candidate>) -> f64 {
    candidate.map_or(f64::NEG_INFINITY, |candidate| candidate.merit)
}

/// The splits that one leaf could make.
#[derive(Clone, Copy)]
pub(super) struct Candidates<'a> {
    pub statistics: &'a Statistics,
    pub criterion: Criterion,
    /// The number of thresholds to try in each numeric feature.
    pub points: usize,
}

/// A nominal column's contingency table, with a row for each value and a count for each class.
struct Contingency<'a> {
    counts: &'a [f64],
    /// The values that have a row in `counts`. `None` means every value below `span`.
    listed: Option<Vec<u32>>,
    /// One more than the highest value seen.
    span: usize,
}

impl<'a> Candidates<'a> {
    pub(super) fn of(leaf: &'a Leaf, growth: &Growth) -> Option<Self> {
        let criterion = Criterion::new(&leaf.counts, growth.min_branch_share);
        Some(Self { statistics: leaf.statistics.as_ref()?, criterion, points: growth.split_points })
    }

    /// Returns the numbers of numeric and of nominal columns.
    pub(super) fn columns(&self) -> (usize, usize) {
        (self.statistics.columns.numeric.len(), self.statistics.columns.nominal.len())
    }

    /// Returns the minimum and the maximum that the leaf has seen in a numeric column.
    pub(super) fn range(&self, column: usize) -> (f64, f64) {
        let nothing = (f64::INFINITY, f64::NEG_INFINITY);
        let seen = self.statistics.numeric.feature(column);
        seen.fold(nothing, |(low, high), (_, class)| (low.min(class.min), high.max(class.max)))
    }

    /// Finds the best of a numeric column's evenly spaced thresholds. It tries only those whose
    /// index passes `wanted`.
    pub(super) fn numeric(
        &self,
        column: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Candidate> {
        let points = (0..self.points).filter(|&point| wanted(point));
        self.among(column, |low, high| {
            points.map(move |point| threshold(low, high, point, self.points))
        })
    }

    /// Finds the best of the thresholds that the closure `thresholds` gives for the column's
    /// [`range`](Self::range).
    pub(super) fn among<I: Iterator<Item = f64>>(
        &self,
        column: usize,
        thresholds: impl FnOnce(f64, f64) -> I,
    ) -> Option<Candidate> {
        let classes = self.statistics.numeric.classes();
        let (low, high) = self.range(column);
        with_scratch(2 * classes, |sides| {
            let splits = thresholds(low, high).filter(|&at| low < at && at < high).map(|at| {
                sides.fill(0.0);
                divide_numeric(self.statistics, column, at, |side, class, weight| {
                    sides[side * classes + class] = weight;
                });
                (self.criterion.merit(sides.chunks(classes)), Rule::AtMost(at))
            });
            first_best(splits, self.statistics.columns.numeric[column], column)
        })
    }

    /// Finds a nominal column's best split: the multiway split, or one value against the rest.
    pub(super) fn nominal(&self, column: usize) -> Option<Candidate> {
        let Statistics { columns, numeric, nominal } = self.statistics;
        let classes = numeric.classes();
        let declared = columns.nominal[column];
        self.with_contingency(column, |Contingency { counts, listed, span }| {
            with_scratch(2 * classes, |scratch| {
                let (totals, rest) = scratch.split_at_mut(classes);
                totals.fill(0.0);
                for (class, total, _) in nominal.totals(column) {
                    totals[class] = total;
                }
                let multiway = self.criterion.merit(counts.chunks(classes));
                // With only two values, one value against the rest is the multiway split again.
                let singles = counts.chunks(classes).enumerate().filter(|_| span > 2);
                let binary = singles.map(|(at, chosen)| {
                    for ((rest, total), chosen) in rest.iter_mut().zip(&*totals).zip(chosen) {
                        *rest = total - chosen;
                    }
                    let value = listed.as_ref().map_or(at as u32, |listed| listed[at]);
                    (self.criterion.merit([chosen, rest].into_iter()), Rule::Equals(value))
                });
                let splits = [(multiway, Rule::Each(declared.values))].into_iter().chain(binary);
                first_best(splits, declared.feature, column)
            })
        })?
    }

    /// Writes the merit that [`nominal`](Self::nominal) would find in each column, up to rounding.
    /// Merging branches never raises the gain, so the multiway split is the best wherever it is
    /// allowed.
    pub(super) fn estimate_nominal(&self, merits: &mut [f64]) {
        let Statistics { columns, numeric, nominal } = self.statistics;
        let all_at_once = nominal.with_entropies(|weights, bits| {
            for (merit, column) in merits.iter_mut().zip(&columns.nominal) {
                let places = column.offset as usize..(column.offset + column.values) as usize;
                let branches = places.map(|place| (weights[place], bits[place]));
                *merit = estimate(branches.filter(|&(weight, _)| weight > 0.0), self.criterion);
            }
        });
        let multiway = |table: Contingency<'_>| {
            estimate(table.counts.chunks(numeric.classes()).map(weighted_entropy), self.criterion)
        };
        for (column, merit) in merits.iter_mut().enumerate() {
            if all_at_once.is_none() {
                *merit = self.with_contingency(column, multiway).unwrap_or(f64::NEG_INFINITY);
            }
            if merit.is_nan() {
                *merit = merit_of(self.nominal(column));
            }
        }
    }

    /// Calls `work` with a nominal column's contingency table, or returns `None` if the leaf has
    /// seen no value there. Unseen values may be left out, as they add nothing to a merit.
    fn with_contingency<R>(
        &self,
        column: usize,
        work: impl FnOnce(Contingency<'_>) -> R,
    ) -> Option<R> {
        let Statistics { columns, numeric, nominal } = self.statistics;
        let classes = numeric.classes();
        let declared = columns.nominal[column];
        let span = nominal.totals(column).map(|(.., span)| span).max().filter(|&span| span > 0)?;
        let listed = (span > FEW_VALUES).then(|| {
            let mut listed = Vec::new();
            nominal.for_each_count(declared, |_, value, count| {
                if count > 0.0 {
                    listed.push(value as u32);
                }
            });
            listed.sort();
            listed.dedup();
            listed
        });
        Some(with_scratch(listed.as_ref().map_or(span, Vec::len) * classes, |counts| {
            counts.fill(0.0);
            nominal.for_each_count(declared, |class, value, count| {
                let at = match &listed {
                    Some(listed) if count > 0.0 => listed.partition_point(|&v| v < value as u32),
                    None if value < span => value,
                    _ => return,
                };
                counts[at * classes + class] = count;
            });
            work(Contingency { counts, listed, span })
        }))
    }
}

/// Returns the merit of a multiway split, or NaN if only merging some branches could allow one.
fn estimate(branches: impl Iterator<Item = (f64, f64)>, criterion: Criterion) -> f64 {
    let mut count = 0;
    let merit = criterion.merit_of_entropies(branches.inspect(|_| count += 1));
    if merit == f64::NEG_INFINITY && count > 2 { f64::NAN } else { merit }
}

fn first_best(
    splits: impl Iterator<Item = (f64, Rule)>,
    feature: u32,
    column: usize,
) -> Option<Candidate> {
    let (merit, rule) = splits.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    Some(Candidate { merit, feature, column, rule })
}

//! The search for the split that most reduces the variance of a leaf's targets.
//!
//! All trees share one history of the rows, and a leaf holds only its rows' numbers and targets.

use serde::{Deserialize, Serialize};

use super::subspace::Input;
use crate::Block;
use crate::kernel::{RANK_BATCH, sums_at_or_below, with_scratch};

/// A split with fewer rows than this on either side has no merit.
const LEAST_SIDE: f64 = 5.0;
/// The targets' deviations become whole numbers up to this size. Their sums are then exact, so
/// that no merit depends on the order of equal values.
const RESOLUTION: f64 = (1 << 26) as f64;
/// A column of up to this many rows is searched without sorting.
const SHORT_COLUMN: usize = 400;
/// Each deviation of a short column gains this much, so that one sum also counts the rows.
const ONE_ROW: f64 = 1024.0 * RESOLUTION;

/// The features of every row that was learned.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct History {
    features: Vec<f64>,
    width: usize,
}

impl History {
    pub(super) fn new(width: usize) -> Self {
        Self { features: Vec::new(), width }
    }

    pub(super) fn len(&self) -> u32 {
        (self.features.len() / self.width) as u32
    }

    /// Adds the rows of positive weight.
    pub(super) fn extend(&mut self, block: Block<'_>) {
        for row in block.rows().filter(|row| row.weight > 0.0) {
            self.features.extend_from_slice(row.features);
        }
    }

    #[inline]
    pub(super) fn row(&self, number: u32) -> &[f64] {
        &self.features[number as usize * self.width..][..self.width]
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.features)
    }
}

/// A test of one column, which is a feature or the indicator of one of its categories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Split {
    pub feature: u32,
    pub category: Option<u32>,
    pub threshold: f64,
}

impl Split {
    /// Returns the column's value in a row, which is NaN if it is missing.
    #[inline]
    pub(super) fn value(&self, row: &[f64]) -> f64 {
        let value = row[self.feature as usize];
        match self.category {
            Some(category) if !value.is_nan() => f64::from(value == f64::from(category)),
            _ => value,
        }
    }

    /// Returns 0 for a row that goes left and 1 for the others, a missing value included.
    #[inline]
    pub(super) fn side(&self, row: &[f64]) -> usize {
        1 - usize::from(self.value(row) <= self.threshold)
    }
}

/// The best split among the columns that have a value, and the merit of the runner-up.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Ranking {
    pub best: Option<(Split, f64)>,
    pub second: Option<f64>,
}

impl Ranking {
    /// Adds a column's best split. Among equal merits, the last one wins.
    fn offer(&mut self, feature: u32, category: Option<u32>, best: Option<Offer>) {
        let Some((threshold, merit)) = best else { return };
        let beaten = match self.best {
            Some((_, leader)) if merit < leader => Some(merit),
            _ => self.best.replace((Split { feature, category, threshold }, merit)).map(|b| b.1),
        };
        self.second = [self.second, beaten].into_iter().flatten().reduce(f64::max);
    }
}

/// A number of rows, and the sum of their deviations.
#[derive(Clone, Copy, Default)]
struct Group {
    rows: f64,
    sum: f64,
}

impl Group {
    #[inline]
    fn add(&mut self, deviation: f64) {
        self.rows += 1.0;
        self.sum += deviation;
    }

    /// Returns the merit of splitting these rows off from the `whole`.
    #[inline]
    fn merit(self, whole: Self) -> f64 {
        let other_rows = whole.rows - self.rows;
        let excess = self.sum * whole.rows - whole.sum * self.rows;
        let is_allowed = (self.rows >= LEAST_SIDE) & (other_rows >= LEAST_SIDE);
        if is_allowed { excess * excess / (self.rows * other_rows) } else { 0.0 }
    }
}

/// A threshold and its merit.
type Offer = (f64, f64);

/// Returns the offer with the most merit, and among equals the one with the lowest threshold.
#[inline]
fn best_offer(offers: impl Iterator<Item = Offer>) -> Option<Offer> {
    let mut best = (f64::INFINITY, -1.0);
    for (threshold, merit) in offers {
        if merit >= best.1 && !threshold.is_nan() && (merit > best.1 || threshold < best.0) {
            best = (threshold, merit);
        }
    }
    Some(best).filter(|best| best.1 >= 0.0)
}

/// Ranks the columns by their best splits of a leaf's rows. The merits have an arbitrary unit.
pub(super) fn rank(history: &History, inputs: &[Input], rows: &[u32], targets: &[f64]) -> Ranking {
    let mut ranking = Ranking::default();
    let padded = rows.len().next_multiple_of(RANK_BATCH);
    with_scratch(2 * padded + 2 * rows.len(), |scratch| {
        let (column, rest) = scratch.split_at_mut(padded);
        let (merits, rest) = rest.split_at_mut(padded);
        let (deviations, packed) = rest.split_at_mut(rows.len());
        write_deviations(targets, deviations);
        packed.iter_mut().zip(&*deviations).for_each(|(packed, own)| *packed = ONE_ROW + own);
        let whole = Group { rows: rows.len() as f64, sum: deviations.iter().sum() };
        for &Input { feature, categories } in inputs {
            for (value, &row) in column.iter_mut().zip(rows) {
                *value = history.row(row)[feature as usize];
            }
            let present = || {
                let pairs = column.iter().copied().zip(deviations.iter().copied());
                pairs.filter(|(value, _)| !value.is_nan())
            };
            if categories > 0 {
                for (category, offer) in (0..).zip(category_offers(present(), categories, whole)) {
                    ranking.offer(feature, Some(category), offer);
                }
            } else if rows.len() <= SHORT_COLUMN {
                ranking.offer(feature, None, short_offer(column, packed, whole, merits));
            } else {
                ranking.offer(feature, None, long_offer(present().collect(), whole));
            }
        }
    });
    ranking
}

/// Writes how far each target is from the first, as a whole number.
fn write_deviations(targets: &[f64], deviations: &mut [f64]) {
    let first = targets[0];
    let reach = targets.iter().fold(0.0, |reach, target| (target - first).abs().max(reach));
    let unit = if reach > 0.0 { RESOLUTION / reach } else { 0.0 };
    for (deviation, target) in deviations.iter_mut().zip(targets) {
        *deviation = f64::from(((target - first) * unit) as i32);
    }
}

/// Finds a padded column's best threshold by comparing all pairs of its values.
#[inline]
fn short_offer(column: &[f64], packed: &[f64], whole: Group, merits: &mut [f64]) -> Option<Offer> {
    // Adding 1.5 × 2^52 times a unit, and subtracting it again, rounds to a multiple of that unit.
    const ROUNDER: f64 = 6_755_399_441_055_744.0 * ONE_ROW;
    sums_at_or_below(column, packed, merits);
    let merits = &mut merits[..packed.len()];
    for merit in &mut *merits {
        let rows = (*merit + ROUNDER) - ROUNDER;
        *merit = Group { rows: rows / ONE_ROW, sum: *merit - rows }.merit(whole);
    }
    best_offer(column.iter().copied().zip(merits.iter().copied()))
}

/// Finds a column's best threshold by sorting its values, each with its row's deviation.
fn long_offer(mut pairs: Vec<(f64, f64)>, whole: Group) -> Option<Offer> {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = Group::default();
    best_offer(pairs.chunk_by(|a, b| a.0 == b.0).map(|equals| {
        equals.iter().for_each(|&(_, deviation)| left.add(deviation));
        (equals[0].0, left.merit(whole))
    }))
}

/// Yields the best threshold for the indicator of each category.
fn category_offers(
    pairs: impl Iterator<Item = (f64, f64)>,
    categories: u32,
    whole: Group,
) -> impl Iterator<Item = Option<Offer>> {
    let (mut groups, mut all) = (vec![Group::default(); categories as usize], Group::default());
    for (value, deviation) in pairs {
        all.add(deviation);
        if let Some(group) = groups.get_mut(value as usize) {
            group.add(deviation);
        }
    }
    groups.into_iter().map(move |own| {
        let others = Group { rows: all.rows - own.rows, sum: all.sum - own.sum };
        let at_zero = (others.rows > 0.0).then(|| (0.0, others.merit(whole)));
        let at_one = (own.rows > 0.0).then(|| (1.0, all.merit(whole)));
        best_offer(at_zero.into_iter().chain(at_one))
    })
}

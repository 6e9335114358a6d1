//! The search for a leaf's best split.
//!
//! Candidates are first screened with a known error. Only those that could matter are then computed
//! exactly, so the outcome is that of computing them all.

mod offers;
#[cfg(test)]
mod tests;

use self::offers::{Offer, Offers, merit_of};
use super::growth::Growth;
use super::leaf::Leaf;
use super::split::{Rule, Split};
use crate::kernel::{Estimates, screen_error, threshold, with_scratch};
use crate::random::Rng;

/// What the best feature's merit must exceed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Bar {
    Nothing,
    /// The second-best feature's merit, by this much.
    Lead(f64),
    Merit(f64),
}

impl Bar {
    /// The Hoeffding tree's rule.
    pub(super) fn hoeffding(leaf: &Leaf, growth: &Growth) -> Self {
        let bound = leaf.counts.bound(growth.confidence);
        if bound < growth.tie_threshold { Self::Nothing } else { Self::Lead(bound) }
    }

    fn is_cleared(self, best: f64, second: f64) -> bool {
        match self {
            Self::Nothing => true,
            Self::Lead(lead) => best - second > lead,
            Self::Merit(merit) => best > merit,
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    /// No feature has two distinct values to tell apart.
    NoCandidate,
    Wait,
    Split(Split),
}

pub(super) fn search(leaf: &Leaf, growth: &Growth, bar: Bar) -> Verdict {
    let Some(offers) = Offers::of(leaf, growth) else { return Verdict::NoCandidate };
    let Offers { statistics, criterion, points } = offers;
    statistics.numeric.screen(criterion.entropy, criterion.min_share, points, |estimates| {
        let (numeric, nominal) = offers.columns();
        with_scratch(numeric + nominal, |merits| {
            estimate_columns(offers, estimates, merits);
            decide(offers, estimates, merits, bar)
        })
    })
}

/// The same with one threshold for each numeric feature, drawn uniformly from its range.
pub(super) fn search_at_random(leaf: &Leaf, growth: &Growth, bar: Bar, rng: &mut Rng) -> Verdict {
    let Some(offers) = Offers::of(leaf, growth) else { return Verdict::NoCandidate };
    let (numeric, nominal) = offers.columns();
    let drawn = |column| {
        offers.among(column, |low, high| std::iter::once(low + rng.uniform() * (high - low)))
    };
    let nominal = (0..nominal).filter_map(|column| offers.nominal(column));
    judge(offers, (0..numeric).filter_map(drawn).chain(nominal), bar)
}

/// The best merit that one feature has in a leaf, computed exactly.
pub(super) fn feature_merit(leaf: &Leaf, growth: &Growth, feature: u32) -> f64 {
    let Some(offers) = Offers::of(leaf, growth) else { return f64::NEG_INFINITY };
    let columns = &offers.statistics.columns;
    merit_of(match columns.numeric.binary_search(&feature) {
        Ok(column) => offers.numeric(column, |_| true),
        Err(_) => (columns.nominal.iter().position(|column| column.feature == feature))
            .and_then(|column| offers.nominal(column)),
    })
}

/// Estimates the best merit of each numeric column, and then of each nominal one.
fn estimate_columns(offers: Offers<'_>, estimates: &Estimates<'_>, merits: &mut [f64]) {
    let (numeric, nominal) = merits.split_at_mut(offers.columns().0);
    for (column, merit) in numeric.iter_mut().enumerate() {
        *merit = estimates.best(column);
        if merit.is_nan() {
            let estimate = |point| estimates.at(column, point);
            let unsure = merit_of(offers.numeric(column, |point| estimate(point).is_nan()));
            *merit = (0..offers.points).map(estimate).fold(unsure, f64::max);
        }
    }
    for (column, merit) in nominal.iter_mut().enumerate() {
        *merit = offers.estimate_nominal(column);
    }
}

fn decide(offers: Offers<'_>, estimates: &Estimates<'_>, merits: &[f64], mut bar: Bar) -> Verdict {
    let [best, second] = top_two(merits.iter().copied());
    let error = screen_error(offers.statistics.numeric.classes());
    if best.is_finite() && !bar.is_cleared(best + error, second - error) {
        return Verdict::Wait;
    }
    let is_sure = best.is_finite() && bar.is_cleared(best - error, second + error);
    if is_sure {
        bar = Bar::Nothing;
    }
    let needs_second = matches!(bar, Bar::Lead(_)) && second.is_finite();
    let floor = if needs_second { second } else { best } - 2.0 * error;
    let mut columns = (0..merits.len()).filter(|&column| merits[column] >= floor);
    let may_matter = |column: usize, point: usize| {
        let estimate = estimates.at(column, point);
        estimate.is_nan() || estimate >= merits[column] - 2.0 * error
    };

    let numeric = offers.columns().0;
    // A sure winner with no rival needs no merit.
    if is_sure
        && second < floor
        && let Some(column) = columns.clone().next().filter(|&column| column < numeric)
        && let mut points = (0..offers.points).filter(|&point| may_matter(column, point))
        && let (Some(point), None) = (points.next(), points.next())
    {
        let (low, high) = offers.range(column);
        let rule = Rule::AtMost(threshold(low, high, point, offers.points));
        return Verdict::Split(Split::new(offers.statistics, column, rule));
    }
    let exact = |column: usize| match column.checked_sub(numeric) {
        None => offers.numeric(column, |point| may_matter(column, point)),
        Some(column) => offers.nominal(column),
    };
    judge(offers, columns.by_ref().filter_map(exact), bar)
}

fn top_two(merits: impl Iterator<Item = f64>) -> [f64; 2] {
    // No merit is NaN, and these are single instructions.
    let (max, min) = (|a, b| if a > b { a } else { b }, |a, b| if a < b { a } else { b });
    merits.fold([f64::NEG_INFINITY; 2], |[best, second], merit| {
        [max(merit, best), max(min(merit, best), second)]
    })
}

/// Ties go to the last feature.
fn judge(offers: Offers<'_>, entries: impl Iterator<Item = Offer>, bar: Bar) -> Verdict {
    let (mut best, mut second) = (None::<Offer>, f64::NEG_INFINITY);
    for offer in entries {
        let wins = |best: &Offer| (offer.merit, offer.feature) > (best.merit, best.feature);
        let loser = if best.as_ref().is_none_or(wins) { best.replace(offer) } else { Some(offer) };
        second = second.max(merit_of(loser));
    }
    match best {
        None => Verdict::NoCandidate,
        Some(best) if bar.is_cleared(best.merit, second) => {
            Verdict::Split(Split::new(offers.statistics, best.column, best.rule))
        }
        Some(_) => Verdict::Wait,
    }
}

//! The search for a leaf's best split. A split's merit is its information gain.
//!
//! The merits are first estimated, with a known bound on the error. Only the candidates that could
//! affect the decision are then computed exactly, so the decision is the one that computing them
//! all would give.

mod candidates;
#[cfg(test)]
mod tests;

use self::candidates::{Candidate, Candidates, merit_of};
use super::growth::Growth;
use super::leaf::Leaf;
use super::split::{Rule, Split};
use crate::kernel::{GainEstimates, gain_error_bound, threshold, with_scratch};
use crate::random::Rng;

/// What the best candidate has to achieve for the leaf to split.
#[derive(Clone, Copy, Debug)]
pub(super) enum SplitCondition {
    /// Any candidate will do. This is how a tie is broken.
    Always,
    /// The merit must exceed the second-best feature's by more than this.
    LeadAbove(f64),
    /// The merit must exceed this.
    MeritAbove(f64),
}

impl SplitCondition {
    /// The Hoeffding tree's condition: a lead above the bound, unless the bound is small enough to
    /// call a tie.
    pub(super) fn hoeffding(leaf: &Leaf, growth: &Growth) -> Self {
        let bound = leaf.counts.bound(growth.confidence);
        if bound < growth.tie_threshold { Self::Always } else { Self::LeadAbove(bound) }
    }

    fn is_met(self, best: f64, second: f64) -> bool {
        match self {
            Self::Always => true,
            Self::LeadAbove(lead) => best - second > lead,
            Self::MeritAbove(merit) => best > merit,
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum SplitDecision {
    /// No feature has two distinct values to tell apart.
    NoCandidate,
    Wait,
    Split(Split),
}

/// Finds the leaf's best split, and decides whether it meets the `condition`.
pub(super) fn search(leaf: &Leaf, growth: &Growth, condition: SplitCondition) -> SplitDecision {
    let Some(candidates) = Candidates::of(leaf, growth) else { return SplitDecision::NoCandidate };
    let Candidates { statistics, criterion, points } = candidates;
    statistics.numeric.estimate_gains(criterion.entropy, criterion.min_share, points, |estimates| {
        let (numeric, nominal) = candidates.columns();
        with_scratch(numeric + nominal, |merits| {
            estimate_columns(candidates, estimates, merits);
            decide(candidates, estimates, merits, condition)
        })
    })
}

/// Like [`search`], but tries one threshold for each numeric feature, drawn uniformly from the
/// feature's range.
pub(super) fn search_at_random(
    leaf: &Leaf,
    growth: &Growth,
    condition: SplitCondition,
    rng: &mut Rng,
) -> SplitDecision {
    let Some(candidates) = Candidates::of(leaf, growth) else { return SplitDecision::NoCandidate };
    let (numeric, nominal) = candidates.columns();
    let drawn = |column| {
        candidates.among(column, |low, high| std::iter::once(low + rng.uniform() * (high - low)))
    };
    let nominal = (0..nominal).filter_map(|column| candidates.nominal(column));
    choose_best(candidates, (0..numeric).filter_map(drawn).chain(nominal), condition)
}

/// Computes the exact merit of one feature's best split.
pub(super) fn feature_merit(leaf: &Leaf, growth: &Growth, feature: u32) -> f64 {
    let Some(candidates) = Candidates::of(leaf, growth) else { return f64::NEG_INFINITY };
    let columns = &candidates.statistics.columns;
    if let Ok(column) = columns.numeric.binary_search(&feature) {
        return merit_of(candidates.numeric(column, |_| true));
    }
    let column = columns.nominal.iter().position(|column| column.feature == feature);
    merit_of(column.and_then(|column| candidates.nominal(column)))
}

/// Estimates the best merit of each numeric column, and then of each nominal one.
fn estimate_columns(candidates: Candidates<'_>, estimates: &GainEstimates<'_>, merits: &mut [f64]) {
    let (numeric, nominal) = merits.split_at_mut(candidates.columns().0);
    for (column, merit) in numeric.iter_mut().enumerate() {
        *merit = estimates.best(column);
        if merit.is_nan() {
            let estimate = |point| estimates.at(column, point);
            let unsure = merit_of(candidates.numeric(column, |point| estimate(point).is_nan()));
            *merit = (0..candidates.points).map(estimate).fold(unsure, f64::max);
        }
    }
    candidates.estimate_nominal(nominal);
}

/// Decides from the columns' estimated `merits` where it can, and otherwise computes the contenders
/// exactly.
fn decide(
    candidates: Candidates<'_>,
    estimates: &GainEstimates<'_>,
    merits: &[f64],
    mut condition: SplitCondition,
) -> SplitDecision {
    let [best, second] = top_two(merits.iter().copied());
    let error = gain_error_bound(candidates.statistics.numeric.classes());
    if best.is_finite() && !condition.is_met(best + error, second - error) {
        return SplitDecision::Wait;
    }
    let is_sure = best.is_finite() && condition.is_met(best - error, second + error);
    if is_sure {
        condition = SplitCondition::Always;
    }
    let needs_second = matches!(condition, SplitCondition::LeadAbove(_)) && second.is_finite();
    let floor = if needs_second { second } else { best } - 2.0 * error;
    let mut columns = (0..merits.len()).filter(|&column| merits[column] >= floor);
    let may_matter = |column: usize, point: usize| {
        let estimate = estimates.at(column, point);
        estimate.is_nan() || estimate >= merits[column] - 2.0 * error
    };

    let numeric = candidates.columns().0;
    // If the split is certain and only one threshold can be the best, no exact merit is needed.
    if is_sure
        && second < floor
        && let Some(column) = columns.clone().next().filter(|&column| column < numeric)
        && let mut points = (0..candidates.points).filter(|&point| may_matter(column, point))
        && let (Some(point), None) = (points.next(), points.next())
    {
        let (low, high) = candidates.range(column);
        let rule = Rule::AtMost(threshold(low, high, point, candidates.points));
        return SplitDecision::Split(Split::new(candidates.statistics, column, rule));
    }
    let exact = |column: usize| match column.checked_sub(numeric) {
        None => candidates.numeric(column, |point| may_matter(column, point)),
        Some(column) => candidates.nominal(column),
    };
    choose_best(candidates, columns.by_ref().filter_map(exact), condition)
}

fn top_two(merits: impl Iterator<Item = f64>) -> [f64; 2] {
    // No merit is NaN, so plain comparisons will do. Each compiles to one instruction.
    let (max, min) = (|a, b| if a > b { a } else { b }, |a, b| if a < b { a } else { b });
    merits.fold([f64::NEG_INFINITY; 2], |[best, second], merit| {
        [max(merit, best), max(min(merit, best), second)]
    })
}

/// Splits on the best candidate if it meets the `condition`. Ties go to the last feature.
fn choose_best(
    candidates: Candidates<'_>,
    entries: impl Iterator<Item = Candidate>,
    condition: SplitCondition,
) -> SplitDecision {
    let (mut best, mut second) = (None::<Candidate>, f64::NEG_INFINITY);
    for candidate in entries {
        let wins =
            |best: &Candidate| (candidate.merit, candidate.feature) > (best.merit, best.feature);
        let loser =
            if best.as_ref().is_none_or(wins) { best.replace(candidate) } else { Some(candidate) };
        second = second.max(merit_of(loser));
    }
    match best {
        None => SplitDecision::NoCandidate,
        Some(best) if condition.is_met(best.merit, second) => {
            SplitDecision::Split(Split::new(candidates.statistics, best.column, best.rule))
        }
        Some(_) => SplitDecision::Wait,
    }
}

//! A leaf of a regression tree: its rows, and the rule that decides when it splits.

use serde::{Deserialize, Serialize};

use super::search::{self, History, Ranking, Split};
use super::subspace::Input;
use crate::Spec;
use crate::random::Rng;

/// The chance that a try splits a leaf whose targets are all equal. In MOA rounding errors make
/// such splits, and they help a booster whose class has not come yet.
const BLIND_SPLIT_CHANCE: f64 = 0.2;

/// The parameters that all trees share.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Growth {
    pub grace_period: usize,
    /// This is ln(1 / delta) / 2, the square of the Hoeffding bound after one row.
    bound_factor: f64,
    tie_threshold: f64,
    inherits_mean: bool,
    pub promotes_to_root: bool,
}

impl Growth {
    pub(super) fn new(spec: &Spec) -> Self {
        Self {
            grace_period: spec.integer("grace_period"),
            bound_factor: -libm::log(spec.real("delta")) / 2.0,
            tie_threshold: spec.real("tie_threshold"),
            inherits_mean: spec.choice("new_leaf") == "mean",
            promotes_to_root: spec.choice("promoted") == "root",
        }
    }
}

/// What a tree needs from its booster in order to learn.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub history: &'a History,
    pub subspace: &'a [Input],
    pub growth: &'a Growth,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Leaf {
    /// The mean of the targets, or while there are none, the prediction that the leaf started with.
    pub mean: f64,
    /// The rows' numbers in the history.
    rows: Vec<u32>,
    targets: Vec<f64>,
    rows_at_last_try: usize,
    /// The sum of the rows' normalised errors, which the split that replaces the leaf inherits.
    pub errors: f64,
}

impl Leaf {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(super) fn push(&mut self, number: u32, target: f64) {
        // A running mean of equal targets stays exact, which a sum divided by the count would not.
        let earlier = if self.rows.is_empty() { target } else { self.mean };
        self.rows.push(number);
        self.targets.push(target);
        self.mean = earlier + (target - earlier) / self.len() as f64;
    }

    #[inline]
    pub(super) fn is_due(&self, growth: &Growth) -> bool {
        self.len() - self.rows_at_last_try >= growth.grace_period
    }

    /// Returns the split that the leaf should make now, if any. With `blind`, a leaf whose targets
    /// are all equal may split at random.
    pub(super) fn try_split(
        &mut self,
        context: Context<'_>,
        blind: Option<&mut Rng>,
    ) -> Option<Split> {
        self.rows_at_last_try = self.len();
        let is_pure = self.targets.iter().all(|&target| target == self.targets[0]);
        if is_pure
            && let Some(rng) = blind
            && rng.chance(BLIND_SPLIT_CHANCE)
        {
            return self.random_split(context, rng);
        }
        let Context { history, subspace, growth } = context;
        let bound = (growth.bound_factor / self.len() as f64).sqrt();
        let is_tie = bound < growth.tie_threshold;
        if is_pure && !is_tie && subspace.len() > 1 {
            return None;
        }
        let Ranking { best, second } = search::rank(history, subspace, &self.rows, &self.targets);
        let (split, merit) = best?;
        let is_clear = second.is_none_or(|second| second / merit < 1.0 - bound);
        (is_clear || is_tie).then_some(split)
    }

    fn random_split(&self, context: Context<'_>, rng: &mut Rng) -> Option<Split> {
        let columns = |input: &Input| {
            let Input { feature, categories } = *input;
            (0..categories.max(1)).map(move |at| (feature, (categories > 0).then_some(at)))
        };
        let mut columns = context.subspace.iter().flat_map(columns);
        let (feature, category) = columns.nth(rng.below(columns.clone().count()))?;
        let column = Split { feature, category, threshold: 0.0 };
        let threshold = column.value(context.history.row(self.rows[rng.below(self.len())]));
        (!threshold.is_nan()).then_some(Split { threshold, ..column })
    }

    /// Returns the empty leaves on the two sides of a split.
    pub(super) fn children(&self, split: &Split, context: Context<'_>) -> [Self; 2] {
        let mut sides = [(0.0, 0.0); 2];
        for (&row, target) in self.rows.iter().zip(&self.targets) {
            let (rows, deviations) = &mut sides[split.side(context.history.row(row))];
            *rows += 1.0;
            *deviations += target - self.mean;
        }
        sides.map(|(rows, deviations): (f64, f64)| {
            // A side with no rows gets the mean of the whole leaf.
            let mean = self.mean + deviations / rows.max(1.0);
            Self { mean: if context.growth.inherits_mean { mean } else { 0.0 }, ..Self::default() }
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.targets)
    }
}

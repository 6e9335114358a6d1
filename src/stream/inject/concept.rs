//! How the rows are changed between two injected points, and how each change is drawn.

use std::cmp::Reverse;

use super::setting::DriftKind;
use crate::random::Rng;
use crate::stream::error::SourceError;
use crate::stream::table::Table;

/// The share of a thinned class's rows that stay.
pub(super) const KEPT_SHARE: f64 = 0.25;

/// What is done to a row of the source. Classes are numbered as in the source.
#[derive(Clone)]
pub(super) struct Concept {
    /// The label that each class gets.
    pub labels: Vec<u32>,
    /// For each feature, the feature whose value it gets.
    pub sources: Vec<usize>,
    pub is_thinned: Vec<bool>,
}

/// Draws the changes of one kind for one table.
pub(super) struct Changer {
    kind: DriftKind,
    /// The rows of each class in the whole table.
    pub counts: Vec<usize>,
    /// The positions of the numeric features.
    numeric: Vec<usize>,
    features: usize,
    rng: Rng,
}

impl Changer {
    /// Refuses a table to which nothing of this kind can be done.
    pub(super) fn new(kind: DriftKind, table: &Table, rng: Rng) -> Result<Self, SourceError> {
        let features = table.columns.len();
        let numeric = Vec::from_iter((0..features).filter(|&at| table.columns[at].is_numeric()));
        let counts = table.class_counts();
        let (needed, found, hint) = match kind {
            DriftKind::PermuteFeatures => ("numeric features", numeric.len(), "use swap_labels"),
            _ => ("classes", occurring(&counts).count(), "check the target, or read more rows"),
        };
        if found < 2 {
            return Err(SourceError::new(format!(
                "{kind} needs two {needed}, and the stream has {found}; {hint}"
            )));
        }
        Ok(Self { kind, counts, numeric, features, rng })
    }

    /// The concept that leaves every row as it is.
    pub(super) fn original(&self) -> Concept {
        Concept {
            labels: (0..self.counts.len() as u32).collect(),
            sources: (0..self.features).collect(),
            is_thinned: vec![false; self.counts.len()],
        }
    }

    /// Draws the concept that follows `before`. `counts` has each class's rows while it lasts.
    pub(super) fn next(&mut self, before: &Concept, counts: &[usize]) -> Concept {
        let mut after = before.clone();
        match self.kind {
            DriftKind::SwapLabels => {
                let mut classes = self.common_classes(counts, 2);
                let one = classes.remove(self.rng.below(classes.len()));
                after.labels.swap(one, classes[self.rng.below(classes.len())]);
            }
            DriftKind::PermuteFeatures => self.derange(&mut after.sources),
            DriftKind::ThinClass => match &self.thinnable(before, counts)[..] {
                [] => after.is_thinned.fill(false),
                classes => after.is_thinned[classes[self.rng.below(classes.len())]] = true,
            },
        }
        after
    }

    /// The classes of which one is thinned next, the commonest first. If there is none, every class
    /// gets its rows back: thinning the last one too would give the same shares, in fewer rows.
    pub(super) fn thinnable(&self, before: &Concept, counts: &[usize]) -> Vec<usize> {
        let is_whole = |class: &usize| !before.is_thinned[*class];
        let mut classes = self.common_classes(counts, 1);
        classes.retain(|class| {
            is_whole(class) && occurring(&self.counts).filter(is_whole).count() > 1
        });
        classes
    }

    /// The classes that have at least half of an equal share, the commonest first, but no fewer
    /// than `least`. A change to rarer ones could go unseen.
    fn common_classes(&self, counts: &[usize], least: usize) -> Vec<usize> {
        let mut classes = Vec::from_iter(occurring(&self.counts));
        classes.sort_by_key(|&class| Reverse((counts[class], self.counts[class])));
        let rows: usize = counts.iter().sum();
        let common = classes.partition_point(|&class| 2 * classes.len() * counts[class] >= rows);
        classes.truncate(common.max(least));
        classes
    }

    /// Moves every numeric feature. With more than two, none returns to its original place either.
    fn derange(&mut self, sources: &mut [usize]) {
        let before = sources.to_vec();
        let has_moved = |sources: &[usize], at: usize| {
            sources[at] != before[at] && (sources[at] != at || self.numeric.len() == 2)
        };
        // About one order in seven will do, however many features there are.
        while !self.numeric.iter().all(|&at| has_moved(sources, at)) {
            for last in (1..self.numeric.len()).rev() {
                sources.swap(self.numeric[last], self.numeric[self.rng.below(last + 1)]);
            }
        }
    }
}

fn occurring(counts: &[usize]) -> impl Iterator<Item = usize> {
    (0..counts.len()).filter(|&class| counts[class] > 0)
}

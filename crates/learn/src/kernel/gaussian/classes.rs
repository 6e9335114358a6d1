//! All the classes' distributions, and the choice of kernel for a row.

use smallvec::SmallVec;

use super::class::{Class, FIELDS, Gaussian, place_of};
use super::row::Blocks;
use super::{learn, vote};
use crate::kernel::dispatch::kernel;
use crate::kernel::lanes::WIDE;

/// A class takes no memory until its first row. The class counts are the caller's, because a
/// leaf inherits counts for rows that its statistics never saw.
#[derive(Clone, Debug)]
pub(crate) struct Gaussians {
    /// In the order of their labels.
    pub(super) seen: SmallVec<[Class; 2]>,
    classes: usize,
}

impl Gaussians {
    pub(crate) fn new(classes: usize) -> Self {
        Self { seen: SmallVec::new(), classes }
    }

    pub(crate) fn classes(&self) -> usize {
        self.classes
    }

    /// Adds a row. `prior` is the class's count with this row, which the vote folds in.
    #[inline(always)]
    pub(crate) fn learn(&mut self, row: &[f64], label: usize, weight: f64, prior: f64) {
        let place = self.place_of(label).unwrap_or_else(|| self.add_class(label, row.len()));
        if row.is_empty() {
            self.seen[place].log_scale = libm::log(prior);
        } else {
            learn::learn(&mut self.seen[place], row, weight, prior);
        }
    }

    /// For each class, ln(its count × the product of its densities at `row`). Missing values are
    /// skipped, and a feature that a class has never seen has density 0.
    #[inline(always)]
    pub(crate) fn log_joints(&self, counts: &[f64], row: &[f64], scores: &mut [f64]) {
        if row.is_empty() {
            vote::priors(&self.seen, counts, scores);
        } else if !vote::complete(&self.seen, row, scores) {
            vote::with_missing(&self.seen, counts, row, scores);
        }
    }

    /// [`log_joints`](Self::log_joints) and then [`learn`](Self::learn). With `rescore` it gives
    /// the label's new score, unless the others may have changed too.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        counts: &[f64],
        row: &[f64],
        (label, weight): (usize, f64),
        scores: &mut [f64],
        rescore: bool,
    ) -> Option<f64> {
        let prior = counts[label] + weight;
        if !row.is_empty()
            && let Some(score) = step_complete(self, label, row, scores, (weight, prior), rescore)
        {
            return (!score.is_nan()).then_some(score);
        }
        self.step_separately(counts, row, (label, weight), scores)
    }

    #[inline(never)]
    fn step_separately(
        &mut self,
        counts: &[f64],
        row: &[f64],
        (label, weight): (usize, f64),
        scores: &mut [f64],
    ) -> Option<f64> {
        self.log_joints(counts, row, scores);
        self.learn(row, label, weight, counts[label] + weight);
        self.place_of(label).filter(|_| row.is_empty()).map(|place| self.seen[place].log_scale)
    }

    /// Adds a row for the search for splits alone, after which there can be no more votes.
    #[inline(always)]
    pub(crate) fn accumulate(&mut self, row: &[f64], label: usize, weight: f64) {
        let place = self.place_of(label).unwrap_or_else(|| self.add_class(label, row.len()));
        if !row.is_empty() {
            learn::accumulate(&mut self.seen[place], row, weight);
        }
    }

    /// Each class that has seen a value of the feature, with its distribution.
    pub(crate) fn feature(&self, feature: usize) -> impl Iterator<Item = (usize, Gaussian)> {
        self.seen.iter().filter_map(move |class| Some((class.label(), class.feature(feature)?)))
    }

    /// Reads a word from each cache line of each class's first block. The result means nothing.
    #[inline]
    pub(crate) fn prefetch(&self) -> u64 {
        let lines =
            self.seen.iter().flat_map(|class| class.blocks(0).1.iter().step_by(WIDE).take(FIELDS));
        lines.fold(0, |sum, value| sum ^ value.to_bits())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let list = if self.seen.len() > self.seen.inline_size() { &self.seen[..] } else { &[] };
        size_of_val(list) + self.seen.iter().map(Class::heap_bytes).sum::<usize>()
    }

    #[inline(always)]
    fn place_of(&self, label: usize) -> Option<usize> {
        place_of(&self.seen, self.classes, label)
    }

    #[cold]
    fn add_class(&mut self, label: usize, width: usize) -> usize {
        if self.seen.len() == self.seen.capacity() {
            self.seen.grow((3 * self.seen.len()).min(self.classes));
        }
        let place = self.seen.partition_point(|class| class.label() < label);
        self.seen.insert(place, Class::new(label, width));
        place
    }
}

kernel! {
    /// Both halves of a step on one reading of the row, or `None` and nothing learned if the
    /// class is new or a missing value is involved. The new score is NaN if it is not wanted.
    fn step_complete(
        simd,
        gaussians: &mut Gaussians,
        label: usize,
        row: &[f64],
        scores: &mut [f64],
        weight_and_prior: (f64, f64),
        rescore: bool,
    ) -> Option<f64> {
        let (weight, prior) = weight_and_prior;
        let (place, seen) = (gaussians.place_of(label)?, &mut gaussians.seen[..]);
        Blocks::with(simd, row, #[inline(always)] |row| {
            if seen[place].has_own_weights() || !vote::score_all(seen, row, scores) {
                return None;
            }
            learn::learn_complete::<S, true>(&mut seen[place], row, weight, prior);
            Some(if rescore { vote::score_one(&seen[place], row) } else { f64::NAN })
        })
    }
}

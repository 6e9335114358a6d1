//! The normal distributions of all classes, and the choice of the kernel that handles a row.

use smallvec::SmallVec;

use super::class::{Class, Gaussian, place_of};
use super::row::Blocks;
use super::zeros::ZeroDistances;
use super::{learn, vote};
use crate::kernel::dispatch::kernel;
use crate::kernel::prefetch;

/// Each class's normal distribution in each numeric feature. A class takes no memory until its
/// first row. The caller keeps the class counts, because a leaf inherits counts for rows that its
/// statistics never saw.
#[derive(Clone, Debug)]
pub(crate) struct Gaussians {
    /// The classes that have learned a row, in the order of their labels.
    pub(super) seen: SmallVec<[Class; 2]>,
    pub(super) zero_distances: Option<Box<ZeroDistances>>,
    classes: usize,
}

impl Gaussians {
    pub(crate) fn new(classes: usize) -> Self {
        Self { seen: SmallVec::new(), zero_distances: None, classes }
    }

    pub(crate) fn classes(&self) -> usize {
        self.classes
    }

    /// Learns a row. `prior` is the class's count including this row, and becomes part of the
    /// constant that votes use.
    #[inline(always)]
    pub(crate) fn learn(&mut self, row: &[f64], label: usize, weight: f64, prior: f64) {
        let place = self.place_of(label).unwrap_or_else(|| self.add_class(label, row.len()));
        if row.is_empty() {
            self.seen[place].log_scale = libm::log(prior);
        } else {
            learn::learn(&mut self.seen[place], row, weight, prior);
        }
        if let Some(distances) = &mut self.zero_distances {
            distances.refresh(&self.seen, place);
        }
    }

    /// Writes, for each class, the logarithm of its count times its densities at `row`. Missing
    /// values are skipped, and a feature that a class has never seen has density 0.
    #[inline(always)]
    pub(crate) fn log_joints(&self, counts: &[f64], row: &[f64], scores: &mut [f64]) {
        if row.is_empty() {
            return vote::priors(&self.seen, counts, scores);
        }
        let is_complete = match &self.zero_distances {
            Some(distances) => distances.score_all(&self.seen, row, scores),
            None => vote::complete(&self.seen, row, scores),
        };
        if !is_complete {
            vote::with_missing(&self.seen, counts, row, scores);
        }
    }

    /// Does [`log_joints`](Self::log_joints) and then [`learn`](Self::learn). With `rescore` it
    /// returns the label's score after learning, or `None` if the other classes' scores may have
    /// changed too.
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
            && self.zero_distances.is_none()
            && let Some(score) = step_complete(self, label, row, scores, (weight, prior), rescore)
        {
            return (!score.is_nan()).then_some(score);
        }
        self.step_separately(counts, row, (label, weight), scores, rescore)
    }

    #[inline(never)]
    fn step_separately(
        &mut self,
        counts: &[f64],
        row: &[f64],
        (label, weight): (usize, f64),
        scores: &mut [f64],
        rescore: bool,
    ) -> Option<f64> {
        self.log_joints(counts, row, scores);
        self.learn(row, label, weight, counts[label] + weight);
        let class = &self.seen[self.place_of(label).filter(|_| rescore)?];
        if row.is_empty() {
            return Some(class.log_scale);
        }
        (!class.has_own_weights()).then(|| vote::complete_one(class, row))
    }

    /// Learns only what the split search needs from a row. The distributions cannot vote
    /// afterwards.
    #[inline(always)]
    pub(crate) fn accumulate(&mut self, row: &[f64], label: usize, weight: f64) {
        let place = self.place_of(label).unwrap_or_else(|| self.add_class(label, row.len()));
        if !row.is_empty() {
            learn::accumulate(&mut self.seen[place], row, weight);
        }
    }

    /// Returns each class that has seen a value of the feature, with its distribution.
    pub(crate) fn feature(&self, feature: usize) -> impl Iterator<Item = (usize, Gaussian)> {
        self.seen.iter().filter_map(move |class| Some((class.label(), class.feature(feature)?)))
    }

    /// Starts to load the classes' statistics into the CPU's cache.
    #[inline]
    pub(crate) fn prefetch(&self) {
        self.seen.iter().for_each(|class| prefetch(class.blocks(0).1));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let list = if self.seen.len() > self.seen.inline_size() { &self.seen[..] } else { &[] };
        size_of_val(list)
            + self.seen.iter().map(Class::heap_bytes).sum::<usize>()
            + self.zero_distances.as_ref().map_or(0, |distances| distances.heap_bytes())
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
        self.zero_distances = ZeroDistances::of(&self.seen);
        place
    }
}

kernel! {
    /// Votes and learns with one reading of the row. If the class is new or a missing value is
    /// involved, it learns nothing and returns `None`. Otherwise it returns the label's new score,
    /// which is NaN without `rescore`.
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
            if seen[place].has_own_weights() || !vote::score_all(seen, row, None, scores) {
                return None;
            }
            learn::learn_complete::<S, true>(&mut seen[place], row, weight, prior);
            Some(if rescore { vote::score_one(&seen[place], row) } else { f64::NAN })
        })
    }
}

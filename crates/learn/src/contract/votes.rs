//! Votes whose conversion to probabilities is put off.
//!
//! A learner first writes an unfinished vote, such as class counts or logarithms. Finishing it
//! turns it into probabilities, which is cheaper for many rows together than for one at a time.

use crate::interrupt;
use crate::kernel::{UnfinishedVotes, normalise, softmax, with_scratch};

/// The most probable class. Ties go to the lowest, so no vote at all means class 0.
///
/// ```
/// assert_eq!(smile_learn::predicted_class(&[0.2, 0.4, 0.4]), 1);
/// ```
#[inline]
pub fn predicted_class(probabilities: &[f64]) -> usize {
    let mut best = (0, f64::NEG_INFINITY);
    for (class, &probability) in probabilities.iter().enumerate() {
        best = std::hint::select_unpredictable(probability > best.1, (class, probability), best);
    }
    best.0
}

/// The form of the scores that a learner has written to the caller's buffer.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub enum Vote {
    Probabilities,
    Counts,
    Logarithms,
}

impl Vote {
    /// Turns scores of this form into probabilities.
    #[inline]
    pub(crate) fn finish(self, scores: &mut [f64]) {
        match self {
            Self::Probabilities => {}
            Self::Counts => _ = normalise(scores),
            Self::Logarithms => softmax(scores),
        }
    }

    /// Tells whether the finished vote would predict a class other than `label`.
    #[inline]
    pub(crate) fn misses(self, scores: &[f64], label: usize) -> bool {
        Margin::of(scores, label).is_wrong().unwrap_or_else(|| self.finished_class(scores) != label)
    }

    #[cold]
    fn finished_class(self, scores: &[f64]) -> usize {
        with_scratch(scores.len(), |probabilities| {
            probabilities.copy_from_slice(scores);
            self.finish(probabilities);
            predicted_class(probabilities)
        })
    }
}

/// The score of a row's true class, and the best score among the other classes.
#[derive(Clone, Copy)]
pub(crate) struct Margin {
    pub label_score: f64,
    pub best_other: f64,
    label: usize,
}

impl Margin {
    #[inline]
    pub(crate) fn of(scores: &[f64], label: usize) -> Self {
        let mut best_other = f64::NEG_INFINITY;
        for (class, &score) in scores.iter().enumerate() {
            // The array lookup avoids an `if`, which would compile to a branch on the label.
            let score = score + [0.0, f64::NEG_INFINITY][usize::from(class == label)];
            best_other = if score > best_other { score } else { best_other };
        }
        Self { label_score: scores[label], best_other, label }
    }

    #[inline]
    pub(crate) fn with_label_score(self, label_score: f64) -> Self {
        Self { label_score, ..self }
    }

    /// Tells whether the row is misclassified. The result is `None` if the scores are so close that
    /// rounding the probabilities could decide it.
    #[inline]
    pub(crate) fn is_wrong(self) -> Option<bool> {
        let lead = self.label_score - self.best_other;
        // With every class impossible there is no vote, which counts as class 0.
        let is_wrong = (lead < 0.0) | (lead.is_nan() & (self.label != 0));
        let is_close = lead.abs() < 1e-9 * (1.0 + self.label_score.abs());
        (!is_close).then_some(is_wrong)
    }
}

/// Calls `step` with each row's index and its part of `probabilities`, and finishes the votes that
/// it writes. Learning never needs a finished vote, so they are finished in batches, and the next
/// row does not wait for them.
#[inline]
pub(crate) fn vote_on_rows(
    classes: usize,
    probabilities: &mut [f64],
    mut step: impl FnMut(usize, &mut [f64]) -> Vote,
) {
    for (batch, scores) in probabilities.chunks_mut(UnfinishedVotes::ROWS * classes).enumerate() {
        interrupt::check_cancelled();
        let mut unfinished = UnfinishedVotes::default();
        for (at, out) in scores.chunks_exact_mut(classes).enumerate() {
            let vote = step(batch * UnfinishedVotes::ROWS + at, out);
            unfinished.logarithms |= u64::from(vote == Vote::Logarithms) << at;
            unfinished.counts |= u64::from(vote == Vote::Counts) << at;
        }
        unfinished.finish(scores, classes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_vote_misses_exactly_when_the_finished_one_does() {
        let logarithms = [f64::NEG_INFINITY, -800.0, -1e-17, 0.0, 1e-17, 1e-8, 3.0];
        let counts = [0.0, 1e-40, 2e-40, 0.3, 0.1 + 0.2, 1e9, 1e9 + 1e-7];
        for (vote, values) in [(Vote::Logarithms, logarithms), (Vote::Counts, counts)] {
            for (case, label) in (0..7 * 7 * 7).flat_map(|case| [0, 1, 2].map(|at| (case, at))) {
                let scores = [case % 7, case / 7 % 7, case / 49].map(|at| values[at]);
                let expected = vote.finished_class(&scores) != label;
                assert_eq!(vote.misses(&scores, label), expected, "{scores:?} {label}");
            }
        }
    }
}

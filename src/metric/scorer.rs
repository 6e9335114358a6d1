//! What every metric's running score promises.

use std::io;

use crate::{StateReader, StateWriter};

/// What a method said of one row, beside the truth.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Prediction<'a> {
    /// The true class.
    pub label: usize,
    /// The most probable class.
    pub class: usize,
    /// A probability for each class. They sum to 1, or are all zero for no vote. The slice is empty
    /// unless the metric [needs probabilities](crate::Metric::needs_probabilities).
    pub probabilities: &'a [f64],
}

impl Prediction<'_> {
    /// The probability of a class, where no vote counts as an equal one for each.
    #[inline]
    pub fn probability(&self, class: usize) -> f64 {
        let has_vote = self.probabilities[self.class] > 0.0;
        if has_vote { self.probabilities[class] } else { 1.0 / self.probabilities.len() as f64 }
    }
}

/// The running score of one [`Metric`](crate::Metric) on one stream.
pub trait Scorer: 'static {
    /// Takes the next row.
    fn update(&mut self, prediction: Prediction<'_>);

    /// Takes consecutive rows, and the labels that arrive among them. The loop is compiled once
    /// for each scorer, so that a row costs no dynamic call.
    #[doc(hidden)]
    fn update_block(&mut self, block: Predictions<'_>) {
        let Some(LateLabels { counts, labels }) = block.late_labels else {
            for row in block.rows() {
                self.update(row);
                self.label_arrived(row.label);
            }
            return;
        };
        let mut labels = labels.iter();
        for (row, &count) in block.rows().zip(counts) {
            self.update(row);
            for &label in labels.by_ref().take(count as usize) {
                self.label_arrived(label as usize);
            }
        }
    }

    /// Takes a label at the moment that the method gets it, for a baseline that must know no more
    /// than the method does.
    fn label_arrived(&mut self, _label: usize) {}

    /// The score of all the rows so far, or `None` where it is undefined.
    fn score(&self) -> Option<f64>;

    /// The score of the rows since the last call. It is asked of a
    /// [windowed](crate::Metric::windowed) metric at each point of the curve.
    fn end_window(&mut self) -> Option<f64> {
        None
    }

    /// Writes the state for a checkpoint. The default is [`io::ErrorKind::Unsupported`], and then
    /// every interrupted job starts again from its first row.
    fn save(&self, _state: &mut StateWriter<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Reads what [`save`](Self::save) wrote, into a new scorer for the same stream.
    fn restore(&mut self, _state: &mut StateReader<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The [`Prediction`]s for consecutive rows.
#[derive(Clone, Copy)]
pub struct Predictions<'a> {
    pub labels: &'a [u32],
    pub classes: &'a [u32],
    /// The probabilities of one row after another, or nothing if the metric does not need them.
    pub probabilities: &'a [f64],
    /// The labels that arrive during these rows. `None` means that each row's own comes at once.
    pub late_labels: Option<LateLabels<'a>>,
}

/// The labels that a method got while it predicted consecutive rows.
#[derive(Clone, Copy)]
pub struct LateLabels<'a> {
    /// For each row, the number of labels that arrived between its prediction and the next.
    pub counts: &'a [u32],
    /// The labels, in the order of their arrival.
    pub labels: &'a [u32],
}

impl LateLabels<'_> {
    /// Removes the labels that arrived during the first so many rows, and returns them.
    pub(crate) fn split_off(&mut self, rows: usize) -> Self {
        let (counts, labels);
        (counts, self.counts) = self.counts.split_at(rows);
        (labels, self.labels) = self.labels.split_at(counts.iter().sum::<u32>() as usize);
        Self { counts, labels }
    }
}

impl<'a> Predictions<'a> {
    pub(crate) fn rows(self) -> impl Iterator<Item = Prediction<'a>> {
        let width = self.probabilities.len() / self.labels.len().max(1);
        self.labels.iter().zip(self.classes).enumerate().map(move |(at, (&label, &class))| {
            let probabilities = &self.probabilities[at * width..][..width];
            Prediction { label: label as usize, class: class as usize, probabilities }
        })
    }
}

//! How often each class was the label and the prediction, and the scorer of the metrics that are
//! computed from those counts.

use std::io;

use serde::{Deserialize, Serialize};

use super::{Direction, Metric, Prediction, Scorer};
use crate::{StateReader, StateWriter};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ClassCounts {
    pub labels: u64,
    pub predictions: u64,
    pub correct: u64,
}

impl ClassCounts {
    pub(crate) fn precision(&self) -> Option<f64> {
        share(self.correct, self.predictions)
    }

    pub(crate) fn recall(&self) -> Option<f64> {
        share(self.correct, self.labels)
    }

    pub(crate) fn f1(&self) -> Option<f64> {
        share(2 * self.correct, self.labels + self.predictions)
    }

    fn add(&mut self, other: Self) {
        self.labels += other.labels;
        self.predictions += other.predictions;
        self.correct += other.correct;
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The mean over the classes for which `value` is defined.
pub(super) fn mean_over_classes<T>(
    classes: &[T],
    value: impl Fn(&T) -> Option<f64>,
) -> Option<f64> {
    let values = classes.iter().filter_map(value);
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

type Formula = fn(&[ClassCounts]) -> Option<f64>;

/// Declares a metric that `formula` computes from the counts. It is a fraction, and higher is
/// better.
pub(super) fn from_class_counts(name: &str, formula: Formula) -> Metric {
    let scorer = move |schema: &crate::Schema| {
        let blank = vec![ClassCounts::default(); schema.classes()];
        FromClassCounts { formula, earlier: blank.clone(), window: blank }
    };
    Metric::new(name, Direction::HigherIsBetter, scorer).windowed().percent()
}

struct FromClassCounts {
    formula: Formula,
    /// The counts of the rows before the present window.
    earlier: Vec<ClassCounts>,
    window: Vec<ClassCounts>,
}

impl Scorer for FromClassCounts {
    fn update(&mut self, row: Prediction<'_>) {
        self.window[row.label].labels += 1;
        self.window[row.class].predictions += 1;
        self.window[row.label].correct += u64::from(row.class == row.label);
    }

    fn score(&self) -> Option<f64> {
        let mut all = self.earlier.clone();
        for (total, &window) in all.iter_mut().zip(&self.window) {
            total.add(window);
        }
        (self.formula)(&all)
    }

    fn end_window(&mut self) -> Option<f64> {
        let score = (self.formula)(&self.window);
        for (earlier, window) in self.earlier.iter_mut().zip(&mut self.window) {
            earlier.add(std::mem::take(window));
        }
        score
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&(&self.earlier, &self.window))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        (self.earlier, self.window) = state.take()?;
        Ok(())
    }
}

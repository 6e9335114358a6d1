//! The metrics, from counts alone. `docs/results.md` defines each.

use serde::{Deserialize, Serialize};

use super::Protocol;

/// How well a stream was predicted. A kappa is `None` where its baseline is never wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub rows: u64,
    pub correct: u64,
    pub accuracy: f64,
    pub kappa: Option<f64>,
    pub kappa_t: Option<f64>,
    pub kappa_m: Option<f64>,
    pub macro_f1: f64,
    pub curve: Vec<CurvePoint>,
}

/// The scores at the end of one window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CurvePoint {
    /// How many rows have been scored.
    pub row: u64,
    pub accuracy: f64,
    pub window_accuracy: f64,
}

/// Counts the predictions for a stream, from its first row on.
#[derive(Serialize, Deserialize)]
pub(super) struct Scorer {
    protocol: Protocol,
    seed: u64,
    rows: usize,
    classes: Vec<ClassCounts>,
    /// The rows and the right predictions so far, at the end of each whole window.
    windows: Vec<(u64, u64)>,
    correct: u64,
    no_change: Baseline,
    majority: Baseline,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct ClassCounts {
    actual: u64,
    predicted: u64,
    correct: u64,
    /// Labels that have arrived, which are all that the baselines know.
    arrived: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Baseline {
    prediction: usize,
    correct: u64,
}

impl Scorer {
    pub(super) fn new(classes: usize, protocol: Protocol, seed: u64) -> Self {
        Self {
            protocol,
            seed,
            rows: 0,
            classes: vec![ClassCounts::default(); classes],
            windows: Vec::new(),
            correct: 0,
            no_change: Baseline::default(),
            majority: Baseline::default(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// Scores the next rows. `labels` are those of the whole stream.
    pub(super) fn extend(&mut self, labels: &[u32], predictions: &[u32]) {
        let window = self.protocol.window;
        let mut window_end = (self.rows as u64 / window + 1) * window;
        for &predicted in predictions {
            self.count(labels[self.rows] as usize, predicted as usize);
            if let Some(row) = self.protocol.arrival(self.rows, self.seed) {
                self.teach_baselines(labels[row] as usize);
            }
            self.rows += 1;
            if self.rows as u64 == window_end {
                self.windows.push((window_end, self.correct));
                window_end += window;
            }
        }
    }

    fn count(&mut self, label: usize, predicted: usize) {
        let hit = u64::from(label == predicted);
        self.correct += hit;
        self.classes[label].correct += hit;
        self.classes[label].actual += 1;
        self.classes[predicted].predicted += 1;
        self.no_change.correct += u64::from(self.no_change.prediction == label);
        self.majority.correct += u64::from(self.majority.prediction == label);
    }

    fn teach_baselines(&mut self, label: usize) {
        self.no_change.prediction = label;
        self.classes[label].arrived += 1;
        let leader = self.majority.prediction;
        // A tie goes to the lower class, as it does for a learner.
        if self.classes[label].arrived + u64::from(label < leader) > self.classes[leader].arrived {
            self.majority.prediction = label;
        }
    }

    pub(super) fn scores(&self) -> Scores {
        let rows = self.rows as f64;
        let correct = self.correct as f64;
        let kappa =
            |baseline: f64| (baseline < rows).then(|| (correct - baseline) / (rows - baseline));
        let by_chance = |class: &ClassCounts| class.actual as f64 * (class.predicted as f64 / rows);
        Scores {
            rows: self.rows as u64,
            correct: self.correct,
            accuracy: correct / rows,
            kappa: kappa(self.classes.iter().map(by_chance).sum()),
            kappa_t: kappa(self.no_change.correct as f64),
            kappa_m: kappa(self.majority.correct as f64),
            macro_f1: self.macro_f1(),
            curve: self.curve(),
        }
    }

    fn macro_f1(&self) -> f64 {
        let present = self.classes.iter().filter(|class| class.actual + class.predicted > 0);
        let f1 = |class: &ClassCounts| {
            2.0 * class.correct as f64 / (class.actual + class.predicted) as f64
        };
        present.clone().map(f1).sum::<f64>() / present.count() as f64
    }

    fn curve(&self) -> Vec<CurvePoint> {
        let rows = self.rows as u64;
        let partial = (!rows.is_multiple_of(self.protocol.window)).then_some((rows, self.correct));
        let mut before = (0, 0);
        let point = |(row, correct): (u64, u64)| {
            let window_accuracy = (correct - before.1) as f64 / (row - before.0) as f64;
            before = (row, correct);
            CurvePoint { row, accuracy: correct as f64 / row as f64, window_accuracy }
        };
        self.windows.iter().copied().chain(partial).map(point).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(classes: usize, labels: &[u32], predictions: &[u32]) -> Scores {
        let mut scorer = Scorer::new(classes, Protocol { window: 4, ..Protocol::default() }, 1);
        predictions.chunks(3).for_each(|piece| scorer.extend(labels, piece));
        scorer.scores()
    }

    #[test]
    fn a_worked_example_gives_every_metric() {
        let scores = scores(4, &[0, 0, 1, 1, 1, 2, 0, 1, 1, 1], &[0, 1, 1, 1, 0, 1, 0, 1, 1, 1]);
        let near = |found: Option<f64>, exact: f64| assert!((found.unwrap() - exact).abs() < 1e-12);
        assert_eq!((scores.rows, scores.correct, scores.accuracy), (10, 7, 0.7));
        // Chance agrees on (3·3 + 6·7) / 100 of the rows.
        near(scores.kappa, (0.7 - 0.51) / 0.49);
        // The last label is right on rows 1, 2, 4, 5, 9 and 10, and the majority on 1, 2, 9 and 10.
        near(scores.kappa_t, 0.1 / 0.4);
        near(scores.kappa_m, 0.3 / 0.6);
        // Class 3 is neither seen nor predicted, so it is left out.
        near(Some(scores.macro_f1), (4.0 / 6.0 + 10.0 / 13.0 + 0.0) / 3.0);
        let curve = scores.curve.iter().map(|at| (at.row, at.accuracy, at.window_accuracy));
        assert_eq!(curve.collect::<Vec<_>>(), [(4, 0.75, 0.75), (8, 0.625, 0.5), (10, 0.7, 1.0)]);
    }

    #[test]
    fn a_stream_of_one_class_has_no_kappa() {
        let scores = scores(1, &[0; 8], &[0; 8]);
        assert_eq!([scores.kappa, scores.kappa_t, scores.kappa_m], [None; 3]);
        assert_eq!((scores.accuracy, scores.macro_f1, scores.curve.len()), (1.0, 1.0, 2));
    }
}

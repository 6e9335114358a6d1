//! Adaptive XGBoost, `axgb` (Montiel et al., 2020).
//!
//! Each class has a boosted ensemble of regression trees that tells it from the rest, and the sum
//! of their outputs is the class's margin. Rows collect in a window. When that is full, each
//! ensemble fits one new tree to the gradients of the logistic loss. A full ensemble overwrites its
//! trees in a cycle, or drops its oldest, and so forgets old concepts. The window starts small and
//! doubles up to `max_window`, so that the model can predict early. An optional drift detector
//! makes the window small again.

use std::io;

use serde::{Deserialize, Serialize};

use super::fit::{Derivatives, FitSettings, SortedWindow, fit};
use super::regression_tree::RegressionTree;
use crate::detector::ErrorMonitor;
use crate::kernel::{sigmoid_each, softmax, with_scratch};
use crate::learner::buffer::Buffer;
use crate::method::Footprint;
use crate::{
    Block, Learner, Method, Param, Row, Setup, Signal, Spec, StateReader, StateWriter, parallel,
    predicted_class,
};

pub(crate) fn method() -> Method {
    let summary = "Adaptive XGBoost: each window of rows fits one boosted tree for each class.";
    let combine =
        "Predicts the largest margin, or as in the paper the lowest class with a positive one.";
    Method::new("axgb", summary, AdaptiveBoosting::new)
        .reference("Montiel et al., 2020")
        .params([
            Param::integer("size", 30, 1..=10_000, "Trees for each class."),
            Param::integer(
                "min_window",
                1,
                1..=10_000_000,
                "Rows in the first window; each next one doubles.",
            ),
            Param::integer("max_window", 1000, 1..=10_000_000, "The most rows in a window."),
            Param::integer("max_depth", 6, 1..=30, "The depth of a tree."),
            Param::positive("learning_rate", 0.3, 1.0, "Shrinks each tree's output."),
            Param::real("l2", 1.0, 0.0..=1e9, "The L2 penalty on a leaf's output."),
            Param::real(
                "min_child_hessian",
                1.0,
                1e-6..=1e9,
                "The least sum of hessians in a leaf.",
            ),
            Param::choice(
                "update",
                &["replace", "push"],
                "A new tree takes the next slot in a cycle, or pushes out the oldest.",
            ),
            Param::choice("combine", &["margin", "first_positive"], combine),
            Param::detector(
                "detector",
                "none",
                "Sends the window size and the slot back to the start.",
            ),
        ])
        .check(check_windows)
        .deterministic()
        .footprint(|setup| {
            setup
                .per_cell(Footprint { nanoseconds: 8.0, bytes: 1000.0 })
                .plus(400.0)
                .holding(3 * setup.spec.integer("max_window"), setup.schema.width())
        })
}

fn check_windows(spec: &Spec) -> Result<(), String> {
    if spec.integer("min_window") > spec.integer("max_window") {
        return Err("`min_window` exceeds `max_window`; lower the one or raise the other".into());
    }
    Ok(())
}

#[derive(Clone, Serialize, Deserialize)]
struct AdaptiveBoosting {
    /// Each class's ensemble.
    trees: Vec<Vec<RegressionTree>>,
    window: Buffer,
    window_size: usize,
    /// The index that the next tree takes with `update=replace`.
    slot: usize,
    #[serde(skip)]
    detector: ErrorMonitor,
    #[serde(skip)]
    alarm: Signal,
    settings: FitSettings,
    size: usize,
    min_window: usize,
    max_window: usize,
    push: bool,
    first_positive: bool,
}

fn margins(trees: &[RegressionTree], block: Block<'_>) -> Vec<f64> {
    let mut margins = vec![0.0; block.len()];
    for tree in trees {
        tree.add_to(block, &mut margins);
    }
    margins
}

impl AdaptiveBoosting {
    fn new(setup: &Setup<'_>) -> Self {
        let spec = setup.spec;
        Self {
            trees: vec![Vec::new(); setup.schema.classes()],
            window: Buffer::new(setup.schema.width()),
            window_size: spec.integer("min_window"),
            slot: 0,
            detector: ErrorMonitor::new(setup, "detector"),
            alarm: Signal::Quiet,
            settings: FitSettings {
                max_depth: spec.integer("max_depth"),
                learning_rate: spec.real("learning_rate"),
                l2: spec.real("l2"),
                min_child_hessian: spec.real("min_child_hessian"),
            },
            size: spec.integer("size"),
            min_window: spec.integer("min_window"),
            max_window: spec.integer("max_window"),
            push: spec.choice("update") == "push",
            first_positive: spec.choice("combine") == "first_positive",
        }
    }

    /// Turns the classes' margins into probabilities.
    fn combine(&self, margins: &mut [f64]) {
        if self.trees[0].is_empty() {
            margins.fill(0.0);
        } else if self.first_positive {
            let class = margins.iter().position(|&margin| margin > 0.0).unwrap_or(0);
            margins.fill(0.0);
            margins[class] = 1.0;
        } else {
            softmax(margins);
        }
    }

    fn collect(&mut self, row: Row<'_>) {
        self.window.push(row);
        if self.window.len() >= self.window_size {
            self.fit_window();
            self.window.clear();
            self.window_size = self.max_window.min(2 * self.window_size);
            self.slot = (self.slot + 1) % self.size;
        }
    }

    fn fit_window(&mut self) {
        let block = self.window.block();
        let sorted = SortedWindow::new(block);
        parallel::for_each(self.trees.iter_mut().enumerate(), |(class, trees)| {
            let place = if self.push { trees.len() } else { self.slot };
            let mut probabilities = margins(&trees[..place], block);
            sigmoid_each(&mut probabilities);
            let differentiate = |(row, p): (Row<'_>, f64)| Derivatives {
                gradient: row.weight * (p - f64::from(row.label == class)),
                hessian: row.weight * p * (1.0 - p),
            };
            let derivatives: Vec<Derivatives> =
                block.rows().zip(probabilities).map(differentiate).collect();
            let tree = fit(&sorted, &derivatives, self.settings);
            match trees.get_mut(place) {
                Some(old) => *old = tree,
                None => trees.push(tree),
            }
            if trees.len() > self.size {
                trees.remove(0);
            }
        });
    }
}

impl Learner for AdaptiveBoosting {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        for (margin, trees) in probabilities.iter_mut().zip(&self.trees) {
            *margin = trees.iter().fold(0.0, |sum, tree| sum + tree.predict(features));
        }
        self.combine(probabilities);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        if !self.detector.is_none() {
            let wrong = with_scratch(self.trees.len(), |vote| {
                self.predict(features, vote);
                predicted_class(vote) != label
            });
            if self.detector.error_rose(wrong) {
                self.window_size = self.min_window;
                self.slot = 0;
                self.alarm = Signal::Drift;
            }
        }
        self.collect(Row { features, label, weight });
    }

    /// The trees do not change until the window fills, so the rows up to then are predicted
    /// together. A detector can end a window at any row, so with a detector the rows go one by one.
    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        let mut outputs = probabilities.chunks_mut(self.trees.len());
        let mut start = 0;
        while start < block.len() {
            let rows =
                if self.detector.is_none() { self.window_size - self.window.len() } else { 1 };
            let piece = block.slice(start..block.len().min(start + rows));
            start += piece.len();
            let by_class = (piece.len() > 1)
                .then(|| parallel::map(&self.trees, |trees| margins(trees, piece)));
            for ((at, row), out) in piece.rows().enumerate().zip(&mut outputs) {
                if let Some(by_class) = &by_class {
                    for (margin, margins) in out.iter_mut().zip(by_class) {
                        *margin = margins[at];
                    }
                    self.combine(out);
                } else {
                    self.predict(row.features, out);
                }
                self.learn(row.features, row.label, row.weight);
                piece.note_alarm(at, || self.take_alarm());
            }
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.detector.take(&mut self.alarm)
    }

    fn model_bytes(&self) -> usize {
        let trees =
            self.trees.iter().flatten().map(|tree| size_of_val(tree) + size_of_val(&*tree.nodes));
        size_of::<Self>()
            + self.window.heap_bytes()
            + self.detector.heap_bytes()
            + trees.sum::<usize>()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(self)?;
        self.detector.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let saved = state.take()?;
        *self = Self { detector: self.detector.restored(state)?, ..saved };
        Ok(())
    }
}

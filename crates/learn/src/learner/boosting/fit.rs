//! Fits one regression tree by XGBoost's exact greedy search (Chen and Guestrin, 2016).
//!
//! With G and H the sums of its rows' gradients and hessians, a leaf scores G² / (H + `l2`), and
//! outputs -G / (H + `l2`) times the learning rate. The tree grows a level at a time. One scan of
//! each sorted feature finds, for every node of the level, the split that raises the score most.
//! Each split also learns which way missing values go.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use super::regression_tree::{Node, RegressionTree};
use crate::{Block, interrupt, parallel};

/// A split must gain more than this, since a smaller gain is rounding noise.
const LEAST_GAIN: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FitSettings {
    pub max_depth: usize,
    pub learning_rate: f64,
    pub l2: f64,
    pub min_child_hessian: f64,
}

/// The loss's first and second derivative, for a row or summed over rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Derivatives {
    pub gradient: f64,
    pub hessian: f64,
}

impl Add for Derivatives {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { gradient: self.gradient + other.gradient, hessian: self.hessian + other.hessian }
    }
}

impl Sub for Derivatives {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { gradient: self.gradient - other.gradient, hessian: self.hessian - other.hessian }
    }
}

/// For each feature, a window's values in ascending order with their row numbers. Missing values
/// are left out. The trees of all classes share it.
pub(super) struct SortedWindow<'a> {
    block: Block<'a>,
    columns: Vec<Vec<(f64, u32)>>,
}

impl<'a> SortedWindow<'a> {
    pub(super) fn new(block: Block<'a>) -> Self {
        let columns = parallel::map(0..block.width(), |feature| {
            let values = block.rows().map(|row| row.features[feature]).zip(0..);
            let mut column: Vec<(f64, u32)> = values.filter(|(value, _)| !value.is_nan()).collect();
            column.sort_by(|a, b| a.0.total_cmp(&b.0));
            column
        });
        Self { block, columns }
    }
}

/// A node that may still split, with the state of the present scan over its rows.
#[derive(Clone, Copy)]
struct OpenNode {
    total: Derivatives,
    /// The sum of both sides' scores that a split has to beat.
    score_to_beat: f64,
    /// The best split so far, and the sums over its left side.
    best: Option<(Node, Derivatives)>,
    /// The sums over the node's rows that the scan has passed.
    passed: Derivatives,
    last_value: f64,
}

struct Fitter<'a> {
    settings: FitSettings,
    derivatives: &'a [Derivatives],
    /// The node that each row is in.
    places: Vec<u32>,
    /// An entry for each node, which is `None` if the node cannot split.
    open: Vec<Option<OpenNode>>,
    nodes: Vec<Node>,
}

pub(super) fn fit(
    window: &SortedWindow<'_>,
    derivatives: &[Derivatives],
    settings: FitSettings,
) -> RegressionTree {
    let mut fitter = Fitter {
        settings,
        derivatives,
        places: vec![0; derivatives.len()],
        open: Vec::new(),
        nodes: Vec::new(),
    };
    fitter.add_leaf(derivatives.iter().fold(Derivatives::default(), |sum, &row| sum + row));
    let mut depth = 0;
    while depth < settings.max_depth {
        for (feature, column) in window.columns.iter().enumerate() {
            interrupt::check_cancelled();
            let has_missing = column.len() < derivatives.len();
            if has_missing {
                fitter.scan::<true>(feature, column.iter(), has_missing);
            }
            fitter.scan::<false>(feature, column.iter().rev(), has_missing);
        }
        if !fitter.split_level(window.block) {
            break;
        }
        depth += 1;
    }
    RegressionTree { nodes: fitter.nodes, depth }
}

impl FitSettings {
    fn score(&self, sum: Derivatives) -> f64 {
        sum.gradient * sum.gradient / (sum.hessian + self.l2)
    }

    /// Considers the split between the rows that the scan has passed and all the others, and keeps
    /// it if it is the node's best so far.
    #[inline]
    fn try_split<const UPWARDS: bool>(
        &self,
        open: &mut OpenNode,
        feature: usize,
        threshold: impl FnOnce() -> f64,
    ) {
        let (passed, rest) = (open.passed, open.total - open.passed);
        let (a, b) = (passed.hessian + self.l2, rest.hessian + self.l2);
        let scaled_score =
            passed.gradient * passed.gradient * b + rest.gradient * rest.gradient * a;
        if scaled_score > open.score_to_beat * a * b
            && passed.hessian.min(rest.hessian) >= self.min_child_hessian
        {
            // The score to beat is set slightly higher, so that rounding never lets a later, equal
            // split win.
            open.score_to_beat = scaled_score / (a * b) * (1.0 + 1e-12);
            let node = Node {
                threshold: threshold(),
                feature: feature as u32,
                missing_goes_right: UPWARDS,
                ..Node::leaf(0, 0.0)
            };
            open.best = Some((node, if UPWARDS { passed } else { rest }));
        }
    }
}

impl Fitter<'_> {
    fn add_leaf(&mut self, total: Derivatives) {
        let FitSettings { learning_rate, l2, min_child_hessian, .. } = self.settings;
        let has_output = total.hessian >= min_child_hessian && total.hessian > 0.0;
        let value =
            if has_output { -learning_rate * total.gradient / (total.hessian + l2) } else { 0.0 };
        self.nodes.push(Node::leaf(self.nodes.len(), value));
        let score_to_beat = self.settings.score(total) + LEAST_GAIN;
        let open = OpenNode {
            total,
            score_to_beat,
            best: None,
            passed: Derivatives::default(),
            last_value: f64::NAN,
        };
        self.open.push((total.hessian >= 2.0 * min_child_hessian).then_some(open));
    }

    /// Tries a split at each boundary between two values of a feature. Missing values go with the
    /// rows that the scan has not yet passed.
    fn scan<'c, const UPWARDS: bool>(
        &mut self,
        feature: usize,
        column: impl Iterator<Item = &'c (f64, u32)>,
        has_missing: bool,
    ) {
        let settings = self.settings;
        for &(value, row) in column {
            let Some(open) = &mut self.open[self.places[row as usize] as usize] else { continue };
            let last = open.last_value;
            let is_new_value = if UPWARDS { value > last } else { value < last };
            if is_new_value {
                settings.try_split::<UPWARDS>(open, feature, || {
                    between(value.min(last), value.max(last))
                });
            }
            open.passed = open.passed + self.derivatives[row as usize];
            open.last_value = value;
        }
        for open in self.open.iter_mut().flatten() {
            let last = open.last_value;
            if has_missing && !last.is_nan() {
                // This split puts the missing values alone on one side.
                let beyond = (last.abs() + LEAST_GAIN) * if UPWARDS { 1.0 } else { -1.0 };
                settings.try_split::<UPWARDS>(open, feature, || last + beyond);
            }
            open.passed = Derivatives::default();
            open.last_value = f64::NAN;
        }
    }

    /// Makes the best split of every open node, and tells whether there was one.
    fn split_level(&mut self, block: Block<'_>) -> bool {
        let before = self.nodes.len();
        for place in 0..before {
            if let Some(OpenNode { total, best: Some((node, left)), .. }) = self.open[place].take()
            {
                self.nodes[place] = Node { left: self.nodes.len() as u32, ..node };
                self.add_leaf(left);
                self.add_leaf(total - left);
            }
        }
        for (place, row) in self.places.iter_mut().zip(block.rows()) {
            *place = self.nodes[*place as usize].next(row.features) as u32;
        }
        self.nodes.len() > before
    }
}

/// Returns the midpoint, or `high` if no float lies between the two.
fn between(low: f64, high: f64) -> f64 {
    let middle = f64::midpoint(low, high);
    if middle > low { middle } else { high }
}

#[cfg(test)]
mod tests;

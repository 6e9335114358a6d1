//! Where each node of a tree sends a row.
//!
//! The routes are packed and stored apart from the nodes' statistics, so that a path from the root
//! touches only a few cache lines.

use std::hint::select_unpredictable;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::split::{Rule, Test};

/// A node's test, and the index of its `first` child. The other children follow that one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SplitNode {
    pub test: Test,
    pub first: u32,
}

impl SplitNode {
    /// Returns the child that the row goes to, or `None` if the row lacks the tested value.
    #[inline]
    pub(super) fn child(&self, features: &[f64]) -> Option<usize> {
        let branch = self.test.rule.branch(features[self.test.feature as usize])?;
        Some(self.first as usize + branch)
    }

    pub(super) fn children(self) -> Range<usize> {
        self.first as usize..self.first as usize + self.test.branches()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Route {
    Split(SplitNode),
    Leaf,
    /// A branch of a multiway split that has no leaf yet.
    EmptyBranch,
}

impl Route {
    #[inline(always)]
    pub(super) fn split_node(self) -> Option<SplitNode> {
        if let Self::Split(split_node) = self { Some(split_node) } else { None }
    }
}

/// A [`Route`] packed into half the memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "Route", from = "Route")]
struct Packed {
    /// The number inside the [`Rule`]: a threshold, a nominal value or a count of values.
    operand: f64,
    /// The top bits hold the kind of route, and the others the tested feature. A numeric test has
    /// kind 0. So if the code is a valid index into a row, the test is numeric.
    code: u32,
    first: u32,
}

const FEATURE_BITS: u32 = 29;

impl From<Route> for Packed {
    fn from(route: Route) -> Self {
        let Route::Split(SplitNode { test: Test { feature, rule }, first }) = route else {
            let kind = if let Route::Leaf = route { 3 } else { 4 };
            return Self { operand: 0.0, code: kind << FEATURE_BITS, first: 0 };
        };
        let (kind, operand) = match rule {
            Rule::AtMost(threshold) => (0, threshold),
            Rule::Equals(value) => (1, value.into()),
            Rule::Each(values) => (2, values.into()),
        };
        Self { operand, code: (kind << FEATURE_BITS) + feature, first }
    }
}

impl From<Packed> for Route {
    #[inline(always)]
    fn from(Packed { operand, code, first }: Packed) -> Self {
        let rule = match code >> FEATURE_BITS {
            3 => return Self::Leaf,
            0 => Rule::AtMost(operand),
            1 => Rule::Equals(operand as u32),
            2 => Rule::Each(operand as u32),
            _ => return Self::EmptyBranch,
        };
        Self::Split(SplitNode { test: Test { feature: code % (1 << FEATURE_BITS), rule }, first })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Routes(Vec<Packed>);

impl Routes {
    #[inline(always)]
    pub(super) fn get(&self, node: usize) -> Route {
        self.0[node].into()
    }

    pub(super) fn set(&mut self, node: usize, route: Route) {
        self.0[node] = route.into();
    }

    pub(super) fn push(&mut self, route: Route) {
        self.0.push(route.into());
    }

    /// The fast path for the common case: returns the child that a numeric test chooses. The result
    /// is `None` for any other node, and for a missing value.
    #[inline(always)]
    pub(super) fn numeric_child(&self, node: usize, features: &[f64]) -> Option<usize> {
        let Packed { operand, code, first } = self.0[node];
        let value = features.get(code as usize).filter(|value| !value.is_nan())?;
        Some(first as usize + usize::from(*value > operand))
    }

    /// Returns the child that a numeric test chooses, or else `node` itself, with no branch to
    /// mispredict. A row with no value for the test stays too.
    #[inline(always)]
    pub(super) fn numeric_child_or_same(&self, node: usize, features: &[f64]) -> usize {
        let Packed { operand, code, first } = self.0[node];
        let is_numeric = (code as usize) < features.len();
        let value = features[select_unpredictable(is_numeric, code as usize, 0)];
        let child = first as usize + usize::from(value > operand);
        select_unpredictable(is_numeric & !value.is_nan(), child, node)
    }

    /// Returns the child that a test of any kind chooses, unless that is an empty branch.
    #[inline(always)]
    pub(super) fn grown_child(&self, node: usize, features: &[f64]) -> Option<usize> {
        let child = self.get(node).split_node()?.child(features)?;
        (!matches!(self.get(child), Route::EmptyBranch)).then_some(child)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

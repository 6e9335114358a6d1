//! The geometric mean of the recalls of the classes that occur as a label.

use super::Metric;
use super::class_counts::{ClassCounts, from_class_counts, mean_over_classes};

pub(super) fn metric() -> Metric {
    from_class_counts("g_mean", g_mean).label("G-mean")
}

/// Works in logarithms, since the product of a thousand recalls would underflow.
fn g_mean(classes: &[ClassCounts]) -> Option<f64> {
    mean_over_classes(classes, |class| class.recall().map(libm::log)).map(libm::exp)
}

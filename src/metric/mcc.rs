//! The Matthews correlation coefficient, in its form for any number of classes.

use super::Metric;
use super::class_counts::{ClassCounts, from_class_counts};
use super::confusion::class_counts;
use crate::outcome::ConfusionCell;

pub(crate) const MCC: &str = "mcc";

pub(super) fn metric() -> Metric {
    from_class_counts(MCC, correlation).label("MCC")
}

/// The coefficient of a stored confusion matrix, unless that is empty.
pub(crate) fn mcc_of(cells: &[ConfusionCell]) -> Option<f64> {
    let last_class = cells.iter().map(|cell| cell.label.max(cell.predicted)).max()?;
    correlation(&class_counts(cells, last_class + 1))
}

/// The coefficient is 0 if the labels or the predictions are all of one class, as in scikit-learn.
fn correlation(classes: &[ClassCounts]) -> Option<f64> {
    type Count = fn(&ClassCounts) -> u64;
    let (labels, predictions): (Count, Count) = (|it| it.labels, |it| it.predictions);
    let total = |count: Count| i128::from(classes.iter().map(count).sum::<u64>());
    let (rows, correct) = (total(labels), total(|it| it.correct));
    // The sums are exact, so a nearly constant prediction loses no digits.
    let covariance = |agreeing: i128, one: Count, other: Count| {
        let products = classes.iter().map(|it| i128::from(one(it)) * i128::from(other(it)));
        (rows * agreeing - products.sum::<i128>()) as f64
    };
    let variances = covariance(rows, labels, labels) * covariance(rows, predictions, predictions);
    let shared = covariance(correct, labels, predictions);
    (rows > 0).then(|| if variances > 0.0 { shared / variances.sqrt() } else { 0.0 })
}

//! A run's curves with few enough points to draw.

use std::collections::BTreeMap;

use crate::outcome::{CurvePoint, Outcome};

/// A longer curve has its windows merged.
pub(super) const MAX_POINTS: usize = 125;

/// The curves of an [`Outcome`], with neighbouring windows merged.
#[derive(Clone, Debug)]
pub(crate) struct CoarseCurve {
    /// How many windows each point covers. The last point may cover fewer.
    pub merged_windows: usize,
    pub points: Vec<CurvePoint>,
    pub times: Vec<f64>,
    pub windows: BTreeMap<String, Vec<Option<f64>>>,
}

impl CoarseCurve {
    pub(super) fn of(Outcome { curve, times, windows, .. }: &Outcome) -> Self {
        let count = curve.len().div_ceil(MAX_POINTS).max(1);
        let accuracies = Vec::from_iter(curve.iter().map(|point| Some(point.window_accuracy)));
        let point = |(end, mean): (CurvePoint, Option<f64>)| CurvePoint {
            window_accuracy: mean.unwrap_or(end.window_accuracy),
            ..end
        };
        let merged = |(key, scores): (&String, &Vec<_>)| (key.clone(), means(curve, scores, count));
        Self {
            merged_windows: count,
            points: ends(curve, count).zip(means(curve, &accuracies, count)).map(point).collect(),
            times: ends(times, count).collect(),
            windows: windows.iter().map(merged).collect(),
        }
    }
}

/// The last of each `count` neighbouring values.
fn ends<T: Copy>(values: &[T], count: usize) -> impl Iterator<Item = T> {
    values.chunks(count).map(|neighbours| neighbours[neighbours.len() - 1])
}

/// Averages each `count` neighbouring windows, weighted by their rows. A window with no score is
/// skipped.
fn means(curve: &[CurvePoint], windows: &[Option<f64>], count: usize) -> Vec<Option<f64>> {
    let mut start = 0;
    let mut means = Vec::new();
    for (points, scores) in curve.chunks(count).zip(windows.chunks(count)) {
        let mut sum = 0.0;
        let mut rows = 0.0;
        for (point, score) in points.iter().zip(scores) {
            let length = point.row.saturating_sub(start) as f64;
            start = point.row;
            if let Some(score) = score {
                sum += score * length;
                rows += length;
            }
        }
        means.push((rows > 0.0).then(|| sum / rows));
    }
    means
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_windows_weigh_a_short_last_one_by_its_rows_and_pass_over_undefined_ones() {
        let point = |row| CurvePoint { row, accuracy: 0.5, window_accuracy: 0.5 };
        let windows = [None, None, Some(0.5), None, Some(1.0), Some(0.0)];
        let merged = means(&[30, 60, 90, 120, 150, 160].map(point), &windows, 2);
        assert_eq!(merged, [None, Some(0.5), Some(0.75)]);
    }
}

//! One method's curves on one dataset, over its seeds.

use super::canvas::Point;
use crate::CurvePoint;
use crate::metric::{ACCURACY, MetricInfo};
use crate::outcome::Alarms;
use crate::report::measure::Measure;
use crate::stats;
use crate::store::Run;

/// A longer curve has its windows merged.
const MAX_POINTS: usize = 125;

pub(super) struct Series {
    pub method: usize,
    /// A curve for each panel. Accuracy has a cumulative and a windowed curve, and any other metric
    /// only a windowed one.
    pub panels: Vec<Vec<BandPoint>>,
    /// The number of rows that each point covers, and the number of windows merged into it.
    pub step: (u64, usize),
    /// The alarms of the first seed, if the method has a detector.
    pub alarms: Option<Alarms>,
}

/// A point of a curve: the mean score over the seeds and its band, in the unit shown.
#[derive(Clone, Copy)]
pub(super) struct BandPoint {
    /// The row's position in the whole stream, including the warm-up.
    row: f64,
    mean: f64,
    /// The mean minus and plus one standard deviation, clipped to the possible scores.
    band: [f64; 2],
}

impl BandPoint {
    pub(super) fn middle(self) -> Point {
        (self.row, self.mean)
    }

    pub(super) fn edges(self) -> [Point; 2] {
        self.band.map(|score| (self.row, score))
    }
}

impl Series {
    /// Returns `None` if no run has a score in any window.
    pub(super) fn new(
        method: usize,
        runs: &[&Run],
        metric: &MetricInfo,
        warm_up: u64,
    ) -> Option<Self> {
        let first = runs.iter().find(|run| !run.curve.is_empty())?;
        let merged = first.curve.len().div_ceil(MAX_POINTS);
        let ends =
            |run: &Run| Vec::from_iter(run.curve.chunks(merged).map(|all| all[all.len() - 1]));
        let rows = ends(first);
        let measure = Measure::from(metric);
        let over_seeds = |scores: &dyn Fn(&Run) -> Vec<Option<f64>>| {
            let seeds: Vec<_> = runs.iter().map(|run| scores(run)).collect();
            let at = |(at, end): (usize, &CurvePoint)| {
                let scores = Vec::from_iter(seeds.iter().filter_map(|scores| *scores.get(at)?));
                band_point((warm_up + end.row) as f64, &scores, &measure)
            };
            Vec::from_iter(rows.iter().enumerate().filter_map(at))
        };
        let panels = if metric.key() == ACCURACY {
            vec![
                over_seeds(&|run| ends(run).iter().map(|end| Some(end.accuracy)).collect()),
                over_seeds(&|run| {
                    let windows = run.curve.iter().map(|point| Some(point.window_accuracy));
                    merge(&run.curve, &Vec::from_iter(windows), merged)
                }),
            ]
        } else {
            vec![over_seeds(&|run| merge(&run.curve, run.windows(metric), merged))]
        };
        let step = (rows[0].row, merged);
        let alarms = first.alarms().cloned();
        (!panels[0].is_empty()).then_some(Self { method, panels, step, alarms })
    }

    pub(super) fn has_band(&self) -> bool {
        self.panels.iter().flatten().any(|point| point.band[0] < point.band[1])
    }
}

fn band_point(row: f64, scores: &[f64], measure: &Measure) -> Option<BandPoint> {
    let (mean, std_dev) =
        (stats::mean(scores.iter().copied())?, stats::std_dev(scores).unwrap_or(0.0));
    let least = if scores.iter().all(|&score| score >= 0.0) { 0.0 } else { f64::NEG_INFINITY };
    let most = if scores.iter().all(|&score| score <= 1.0) && !measure.lower_is_better {
        1.0
    } else {
        f64::INFINITY
    };
    let band = [(mean - std_dev).max(least), (mean + std_dev).min(most)];
    Some(BandPoint {
        row,
        mean: mean * measure.factor,
        band: band.map(|edge| edge * measure.factor),
    })
}

/// Averages each `count` neighbouring windows, weighted by their rows. A window with no score is
/// skipped.
fn merge(curve: &[CurvePoint], windows: &[Option<f64>], count: usize) -> Vec<Option<f64>> {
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
        let merged = merge(&[30, 60, 90, 120, 150, 160].map(point), &windows, 2);
        assert_eq!(merged, [None, Some(0.5), Some(0.75)]);
    }
}

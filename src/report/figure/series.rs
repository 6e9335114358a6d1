//! One method's curves on one dataset, over its seeds.

use super::canvas::Point;
use crate::CurvePoint;
use crate::metric::{ACCURACY, MetricInfo};
use crate::outcome::Alarms;
use crate::report::measure::Measure;
use crate::stats;
use crate::store::{CoarseCurve, Run};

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
        let curves = Vec::from_iter(runs.iter().map(|run| run.drawn_curve()));
        let (run, first) = runs.iter().zip(&curves).find(|(_, curve)| !curve.points.is_empty())?;
        let measure = Measure::from(metric);
        let over_seeds = |score: &dyn Fn(&CoarseCurve, usize) -> Option<f64>| {
            let point = |(at, end): (usize, &CurvePoint)| {
                let scores = Vec::from_iter(curves.iter().filter_map(|curve| score(curve, at)));
                band_point((warm_up + end.row) as f64, &scores, &measure)
            };
            Vec::from_iter(first.points.iter().enumerate().filter_map(point))
        };
        let panels = match metric.key() {
            key if key == ACCURACY => vec![
                over_seeds(&|curve, at| Some(curve.points.get(at)?.accuracy)),
                over_seeds(&|curve, at| Some(curve.points.get(at)?.window_accuracy)),
            ],
            key => vec![over_seeds(&|curve, at| *curve.windows.get(&key)?.get(at)?)],
        };
        let step = (first.points[0].row, first.merged_windows);
        let alarms = run.alarms().cloned();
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

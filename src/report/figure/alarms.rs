//! The methods' alarms, as lanes of ticks below their curves.

use super::axis::{Axis, GRID};
use super::canvas::{Canvas, Pen};
use super::palette::Style;
use super::series::Series;

const LANE: f64 = 11.0;
/// Ticks closer together than this would be drawn over each other.
const RESOLUTION: f64 = 0.5;

pub(super) const CAPTION: &str = " The lanes below have each method's alarms with its first seed: \
                                  tall for a drift, short for a warning.";

pub(super) fn height(series: &[Series]) -> f64 {
    LANE * series.iter().filter(|series| series.alarms.is_some()).count() as f64
}

/// Draws a lane for each method that has a detector, with the method's marker at the left.
pub(super) fn draw(canvas: &mut Canvas, series: &[Series], x_axis: &Axis, top: f64) {
    let lanes = series.iter().filter_map(|series| Some((series.method, series.alarms.as_ref()?)));
    for (lane, (method, alarms)) in lanes.enumerate() {
        let style = Style::of(method);
        let middle = top + LANE * (lane as f64 + 0.5);
        canvas.marker((x_axis.ends.0 - LANE, middle), style);
        canvas.line(&[(x_axis.ends.0, middle), (x_axis.ends.1, middle)], GRID);
        for (rows, reach) in [(&alarms.warnings, 0.12 * LANE), (&alarms.drifts, 0.4 * LANE)] {
            let mut places = Vec::from_iter(rows.iter().map(|&row| x_axis.at(row as f64)));
            places.retain(|&x| x >= x_axis.ends.0);
            places.dedup_by(|x, earlier| *x - *earlier < RESOLUTION);
            let ticks = places.into_iter().map(|x| [(x, middle - reach), (x, middle + reach)]);
            canvas.lines(ticks, Pen::solid(style.colour, 0.8));
        }
    }
}

//! The methods' alarms, as lanes of ticks below their curves.

use super::axis::{Axis, GRID};
use super::canvas::{Canvas, Pen};
use super::palette::Style;
use super::series::Series;

pub(super) const LANE: f64 = 11.0;
/// How far a tall tick reaches from the middle of its lane.
pub(super) const TALL: f64 = 0.4 * LANE;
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
        let middle = draw_lane(canvas, style, x_axis, top + LANE * lane as f64);
        for (rows, reach) in [(&alarms.warnings, 0.12 * LANE), (&alarms.drifts, TALL)] {
            let places = rows.iter().map(|&row| x_axis.at_row(row as f64));
            draw_ticks(canvas, places.filter(|&x| x >= x_axis.ends.0), middle, reach, style);
        }
    }
}

/// Draws an empty lane with its marker at the left, and returns the height of its middle.
pub(super) fn draw_lane(canvas: &mut Canvas, style: Style, x_axis: &Axis, top: f64) -> f64 {
    let middle = top + LANE / 2.0;
    canvas.marker((x_axis.ends.0 - LANE, middle), style);
    canvas.line(&[(x_axis.ends.0, middle), (x_axis.ends.1, middle)], GRID);
    middle
}

/// Draws a tick at each of the rising `places`, which reaches up and down from `middle`.
pub(super) fn draw_ticks(
    canvas: &mut Canvas,
    places: impl Iterator<Item = f64>,
    middle: f64,
    reach: f64,
    style: Style,
) {
    let mut places = Vec::from_iter(places);
    places.dedup_by(|x, earlier| *x - *earlier < RESOLUTION);
    let ticks = places.into_iter().map(|x| [(x, middle - reach), (x, middle + reach)]);
    canvas.lines(ticks, Pen::solid(style.colour, 0.8));
}

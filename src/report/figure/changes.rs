//! A stream's known changes of concept, behind a plot over its rows.

use super::axis::Axis;
use super::canvas::{Canvas, Pen, Point};
use super::palette::GREY;
use crate::plan::PlannedDataset;

const CHANGE: Pen = Pen { colour: GREY, width: 0.9, dashes: &[3.0, 3.0] };

pub(super) fn caption(dataset: &PlannedDataset) -> String {
    let mut caption = String::new();
    if dataset.changes.iter().any(|change| change.width == 0) {
        caption += " Dashed verticals are the known change points.";
    }
    if dataset.changes.iter().any(|change| change.width > 0) {
        caption += " Grey bands are the known gradual drifts.";
    }
    caption
}

/// Draws the changes that lie on the axis, which runs along the stream.
pub(super) fn draw(
    canvas: &mut Canvas,
    dataset: &PlannedDataset,
    x_axis: &Axis,
    (bottom, top): Point,
) {
    let (start, end) = x_axis.ends;
    for rows in dataset.changes.iter().map(|change| change.rows()) {
        let [left, right] =
            [rows.start, rows.end].map(|row| x_axis.at_row(row as f64).clamp(start, end));
        if right == start {
            continue;
        } else if rows.is_empty() {
            canvas.line(&[(left, top), (left, bottom)], CHANGE);
        } else {
            // Even a short drift must show.
            let right = right.max(left + 2.0);
            canvas.band(vec![(left, top), (right, top), (right, bottom), (left, bottom)], GREY);
        }
    }
}

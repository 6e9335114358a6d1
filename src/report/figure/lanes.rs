//! Lanes of ticks along a stream, each with its method's name.

use super::axis::{Axis, GRID};
use super::canvas::{Canvas, Pen, Text, WRAP_HEIGHT};
use super::font::{self, SMALL};
use super::palette::Style;
use super::print_area::PrintArea;

pub(super) const LANE: f64 = 11.0;
/// How far a tall tick reaches from the middle of its lane.
pub(super) const TALL: f64 = 0.4 * LANE;
/// Ticks closer together than this would be drawn over each other.
const RESOLUTION: f64 = 0.5;
/// The share of a figure's width that the names may take beside their lanes.
const NAMES_SHARE: f64 = 0.22;

pub(super) struct Lanes {
    names: Vec<(String, Style)>,
    /// Whether each name stands left of its lane. Long names stand above theirs instead.
    are_names_beside: bool,
}

impl Lanes {
    pub(super) fn new<'a>(names: impl Iterator<Item = (&'a str, Style)>, area: PrintArea) -> Self {
        let shortened = |(name, style)| (font::shortened(name, 0.7 * area.width / SMALL), style);
        let names = Vec::from_iter(names.map(shortened));
        let widest = font::widest(names.iter().map(|(name, _)| name), SMALL);
        Self { names, are_names_beside: widest <= NAMES_SHARE * area.width }
    }

    fn pitch(&self) -> f64 {
        if self.are_names_beside { WRAP_HEIGHT } else { WRAP_HEIGHT + LANE }
    }

    pub(super) fn height(&self) -> f64 {
        self.pitch() * self.names.len() as f64
    }

    /// Draws the empty lanes from `top` down, and returns the height of each one's middle.
    pub(super) fn draw(&self, canvas: &mut Canvas, x_axis: &Axis, top: f64) -> Vec<f64> {
        let (left, right) = x_axis.ends;
        let mut middles = Vec::new();
        for (lane, (name, style)) in self.names.iter().enumerate() {
            let middle = top + self.pitch() * (lane + 1) as f64 - WRAP_HEIGHT / 2.0;
            if self.are_names_beside {
                canvas.text((left - 2.0 * LANE, middle), name, Text::END.small());
            } else {
                canvas.text((left, middle - LANE), name, Text::START.small());
            }
            canvas.marker((left - LANE, middle), *style);
            canvas.line(&[(left, middle), (right, middle)], GRID);
            middles.push(middle);
        }
        middles
    }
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

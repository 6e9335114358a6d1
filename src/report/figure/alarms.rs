//! The methods' alarms, as lanes of ticks below their curves.

use super::axis::Axis;
use super::canvas::{Canvas, Text, WRAP_HEIGHT};
use super::lanes::{LANE, Lanes, TALL, draw_ticks};
use super::palette::{GREY, Style};
use super::print_area::PrintArea;
use super::series::Series;
use crate::outcome::Alarms;

pub(super) const CAPTION: &str = " The lanes below have each method's alarms with its first seed: \
                                  tall for a drift, short for a warning.";

/// A lane for each method that has a detector.
pub(super) struct AlarmLanes<'a> {
    lanes: Lanes,
    alarms: Vec<(&'a Alarms, Style)>,
}

impl<'a> AlarmLanes<'a> {
    /// Returns `None` if no method has a detector. `names` are those of all the methods.
    pub(super) fn new(series: &'a [Series], names: &[String], area: PrintArea) -> Option<Self> {
        let detecting = || series.iter().filter_map(|one| Some((one.method, one.alarms.as_ref()?)));
        detecting().next()?;
        Some(Self {
            lanes: Lanes::new(detecting().map(|(m, _)| (&*names[m], Style::of(m))), area),
            alarms: detecting().map(|(m, alarms)| (alarms, Style::of(m))).collect(),
        })
    }

    /// The height of the lanes and their heading.
    pub(super) fn height(&self) -> f64 {
        WRAP_HEIGHT + self.lanes.height()
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, x_axis: &Axis, top: f64) {
        let heading = (x_axis.ends.0, top + WRAP_HEIGHT / 2.0);
        canvas.text(heading, "Alarms", Text::START.small().coloured(GREY));
        let middles = self.lanes.draw(canvas, x_axis, top + WRAP_HEIGHT);
        for (middle, &(alarms, style)) in middles.into_iter().zip(&self.alarms) {
            for (rows, reach) in [(&alarms.warnings, 0.12 * LANE), (&alarms.drifts, TALL)] {
                let places = rows.iter().map(|&row| x_axis.at_row(row as f64));
                draw_ticks(canvas, places.filter(|&x| x >= x_axis.ends.0), middle, reach, style);
            }
        }
    }
}

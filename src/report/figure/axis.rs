//! Axes, their ticks, and the frame of a plot.

use super::canvas::{Canvas, LINE_HEIGHT, Pen, Point, Text};
use super::font::{self, SMALL};
use super::palette::{INK, LIGHT_GREY};
use crate::report::measure::{fixed, short};

pub(super) const AXIS_LINE: Pen = Pen::solid(INK, 0.9);
pub(super) const GRID: Pen = Pen::solid(LIGHT_GREY, 0.8);
const TICK: f64 = 4.0;

#[derive(Clone)]
pub(super) struct Axis {
    /// The data values at the two ends of the axis.
    range: (f64, f64),
    /// The canvas coordinates of the two ends.
    pub ends: (f64, f64),
    scale: Scale,
    /// On an axis of times, some of the stream's rows with their times, in rising order.
    row_times: Vec<Point>,
    /// Each tick's value and label, in ascending order.
    pub ticks: Vec<(f64, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Linear,
    Logarithmic,
    /// The ticks are equally far apart, whatever their values.
    Even,
}

/// The smallest and the largest value.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

impl Axis {
    fn new(range: (f64, f64), ends: (f64, f64), scale: Scale, ticks: Vec<(f64, String)>) -> Self {
        Self { range, ends, scale, row_times: Vec::new(), ticks }
    }

    /// An axis over exactly this range, which must not be empty. Its ticks are round numbers about
    /// `spacing` apart on the canvas.
    pub(super) fn exact((low, high): (f64, f64), ends: (f64, f64), spacing: f64) -> Self {
        let rough = (high - low) * spacing / (ends.1 - ends.0).abs();
        let power = libm::exp10(libm::log10(rough).floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
        let step = steps.find(|&step| step >= rough).unwrap_or(10.0 * power);
        let decimals = (-libm::log10(step) - 1e-9).ceil() as usize;
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let tick =
            |multiple| (multiple as f64 * step, tick_label(multiple as f64 * step, decimals));
        Self::new((low, high), ends, Scale::Linear, multiples.map(tick).collect())
    }

    /// An axis around one or more values, with a little padding at each end.
    pub(super) fn around(
        values: impl IntoIterator<Item = f64>,
        ends: (f64, f64),
        spacing: f64,
    ) -> Self {
        let (low, high) = extent(values);
        let padding = match (high - low, high.abs()) {
            (0.0, 0.0) => 1.0,
            (span, size) if span <= size * 1e-9 => size / 50.0,
            (span, _) => span / 20.0,
        };
        Self::exact((low - padding, high + padding), ends, spacing)
    }

    /// A log axis around positive values. Its ticks are at powers of ten and, if those are few,
    /// between them.
    pub(super) fn logarithmic(values: impl IntoIterator<Item = f64>, ends: (f64, f64)) -> Self {
        let (low, high) = extent(values);
        let range = (low / 1.6, high * 1.6);
        let factors: &[f64] = match high / low {
            ..2.0 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            ..=300.0 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let powers = libm::log10(range.0).floor() as i32..=libm::log10(range.1) as i32;
        let values =
            powers.flat_map(|power| factors.iter().map(move |factor| format!("{factor}e{power}")));
        let values = values.filter_map(|text| text.parse().ok());
        let ticks = values
            .filter(|value| (range.0..=range.1).contains(value))
            .map(|value| (value, short(value)));
        Self::new(range, ends, Scale::Logarithmic, ticks.collect())
    }

    /// An axis with two or more given ticks, in ascending order. It is linear or logarithmic,
    /// whichever keeps them further apart.
    pub(super) fn at_values(ticks: Vec<(f64, String)>, ends: (f64, f64)) -> Self {
        let (low, high) = extent(ticks.iter().map(|tick| tick.0));
        let padding = (high - low) / 16.0;
        let linear = Self::new((low - padding, high + padding), ends, Scale::Linear, ticks);
        if low <= 0.0 || high / low < 10.0 {
            return linear;
        }
        let padding = libm::pow(high / low, 1.0 / 16.0);
        let log = Self {
            range: (low / padding, high * padding),
            scale: Scale::Logarithmic,
            ..linear.clone()
        };
        let closest = |axis: &Self| {
            extent(axis.ticks.windows(2).map(|two| axis.at(two[1].0) - axis.at(two[0].0))).0
        };
        if closest(&log) > 1.5 * closest(&linear) { log } else { linear }
    }

    /// This horizontal axis, with its ticks spread evenly if their labels would otherwise collide.
    /// Only the ticks' own values can then be placed.
    pub(super) fn with_room_for_labels(self) -> Self {
        let collide = |two: &[(f64, String)]| {
            self.at(two[1].0) - self.at(two[0].0) < reach(&two[0].1) + reach(&two[1].1)
        };
        let steps = self.ticks.len() as f64 - 1.0;
        let even = Self {
            range: (-steps / 16.0, steps + steps / 16.0),
            scale: Scale::Even,
            ..self.clone()
        };
        let gaps = self.ticks.windows(2).map(|two| self.at(two[1].0) - self.at(two[0].0));
        let (least, most) = extent(gaps);
        if self.ticks.windows(2).any(collide) && most > 1.5 * least { even } else { self }
    }

    /// This axis of times, on which [`at_row`](Self::at_row) goes by these rows and their times.
    pub(super) fn with_row_times(self, row_times: Vec<Point>) -> Self {
        Self { row_times, ..self }
    }

    /// Keeps the ticks at whole numbers, and labels them as such.
    pub(super) fn keep_whole_ticks(&mut self) {
        let whole = self.ticks.iter().map(|tick| tick.0).filter(|value| value.fract() == 0.0);
        self.ticks = whole.map(|value| (value, tick_label(value, 0))).collect();
    }

    /// The axis title, which says so if the scale is not linear.
    pub(super) fn title(&self, label: &str) -> String {
        match self.scale {
            Scale::Linear => label.to_owned(),
            Scale::Logarithmic => format!("{label}, log scale"),
            Scale::Even => format!("{label}, not to scale"),
        }
    }

    pub(super) fn at(&self, value: f64) -> f64 {
        let (low, high) = self.range;
        let [low, value, high] = match self.scale {
            Scale::Linear => [low, value, high],
            Scale::Logarithmic => [low, value, high].map(libm::log),
            Scale::Even => [low, self.ticks.partition_point(|tick| tick.0 < value) as f64, high],
        };
        self.ends.0 + (value - low) / (high - low) * (self.ends.1 - self.ends.0)
    }

    /// Where a row of the stream lies on an axis of rows or of times. Between two rows whose times
    /// are known, the others are evenly spaced. A row before the first lies left of the axis.
    pub(super) fn at_row(&self, row: f64) -> f64 {
        let Some(&(_, last)) = self.row_times.last() else { return self.at(row) };
        let after = self.row_times.partition_point(|known| known.0 <= row);
        match self.row_times.get(after.wrapping_sub(1)..=after) {
            Some(&[(from, start), (to, end)]) => {
                self.at(start + (end - start) * (row - from) / (to - from))
            }
            _ if after == 0 => f64::NEG_INFINITY,
            _ => self.at(last),
        }
    }

    fn positions(&self) -> impl Iterator<Item = f64> {
        self.ticks.iter().map(|tick| self.at(tick.0))
    }

    /// Draws vertical grid lines at the ticks of this horizontal axis.
    pub(super) fn draw_grid(&self, canvas: &mut Canvas, top: f64, bottom: f64) {
        canvas.lines(self.positions().map(|x| [(x, top), (x, bottom)]), GRID);
    }

    /// Draws a horizontal axis line and its ticks, with no labels.
    pub(super) fn draw_unlabelled(&self, canvas: &mut Canvas, y: f64) {
        canvas.line(&[(self.ends.0, y), (self.ends.1, y)], AXIS_LINE);
        canvas.lines(self.positions().map(|x| [(x, y), (x, y + TICK)]), AXIS_LINE);
    }

    /// Draws a horizontal axis. A label that would run into the one before it is skipped.
    pub(super) fn draw_below(&self, canvas: &mut Canvas, y: f64, title: &str) {
        self.draw_unlabelled(canvas, y);
        let mut taken = f64::NEG_INFINITY;
        for (x, (_, label)) in self.positions().zip(&self.ticks) {
            let half = reach(label);
            if x - half >= taken {
                canvas.text((x, y + 13.0), label, Text::MIDDLE.small());
                taken = x + half;
            }
        }
        let middle = (self.ends.0 + self.ends.1) / 2.0;
        canvas.text((middle, y + 13.0 + LINE_HEIGHT), &self.title(title), Text::MIDDLE);
    }

    /// Draws a vertical axis at the left of a plot, with grid lines across the plot.
    pub(super) fn draw_beside(&self, canvas: &mut Canvas, (left, right): Point, title: &str) {
        canvas.lines(self.positions().map(|y| [(left, y), (right, y)]), GRID);
        canvas.line(&[(left, self.ends.0), (left, self.ends.1)], AXIS_LINE);
        canvas.lines(self.positions().map(|y| [(left - TICK, y), (left, y)]), AXIS_LINE);
        for (y, (_, label)) in self.positions().zip(&self.ticks) {
            canvas.text((left - TICK - 3.0, y), label, Text::END.small());
        }
        let labels = font::widest(self.ticks.iter().map(|tick| &tick.1), SMALL).max(14.0);
        let middle = (self.ends.0 + self.ends.1) / 2.0;
        canvas.text((left - labels - 18.0, middle), &self.title(title), Text::MIDDLE.vertical());
    }
}

/// The room that a tick's label needs to each side on a horizontal axis.
fn reach(label: &str) -> f64 {
    font::width(label, SMALL) / 2.0 + 3.0
}

/// Formats a tick's value, with commas between thousands and a true minus sign.
fn tick_label(value: f64, decimals: usize) -> String {
    if decimals > 6 || value.abs() >= 1e12 {
        return format!("{value:.3e}");
    }
    let mut label = fixed(value.abs(), decimals);
    let whole = label.find('.').unwrap_or(label.len());
    for group in 1..=(whole - 1) / 3 {
        label.insert(whole - 3 * group, ',');
    }
    if value < 0.0 { format!("−{label}") } else { label }
}

/// Moves ascending positions until they are `pitch` apart and between 0 and `limit`.
pub(super) fn spread(mut positions: Vec<f64>, pitch: f64, limit: f64) -> Vec<f64> {
    let mut free = 0.0;
    for position in &mut positions {
        *position = position.max(free);
        free = *position + pitch;
    }
    let mut free = limit;
    for position in positions.iter_mut().rev() {
        *position = position.min(free);
        free = *position - pitch;
    }
    positions
}

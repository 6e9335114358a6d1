//! One quantity of a trace as a panel, with few enough marks to draw however long the trace is.

use std::collections::BTreeSet;

use smile_learn::internal::TraceColumn;

use super::axis::{Axis, extent};
use super::canvas::{Canvas, Pen, Point};
use super::font;
use super::lanes::{LANE, draw_ticks};
use super::palette::Style;
use super::trace_series::{TraceSeries, number};
use crate::stats;

/// A line has at most one point for each of this many equal parts of the stream.
pub(super) const BINS: u64 = 200;
/// Irregular entries are drawn one by one up to this number.
const MAX_DOTS: usize = 1000;
const MAX_CATEGORIES: usize = 10;
const DOT: f64 = 3.0;

pub(super) struct Panel<'a> {
    pub name: &'a str,
    /// A text column's distinct texts, each of which has a lane. An empty text is a missing value.
    categories: Vec<&'a str>,
    is_whole: bool,
    /// The marks of each series, in the figure's order.
    marks: Vec<Marks>,
}

#[derive(Default)]
struct Marks {
    /// Each single entry's row, and its value or the position of its category.
    dots: Vec<Point>,
    /// The unbroken stretches of the line.
    lines: Vec<Vec<Bin>>,
}

/// The entries in one part of the stream.
#[derive(Clone, Copy)]
struct Bin {
    row: f64,
    mean: f64,
    range: (f64, f64),
}

impl<'a> Panel<'a> {
    /// Returns `None` if the column has no value, or too many distinct texts.
    pub(super) fn new(name: &'a str, series: &[TraceSeries<'a>], rows: u64) -> Option<Self> {
        let columns = || series.iter().flat_map(|one| one.columns(name));
        let mut texts = BTreeSet::new();
        for column in columns() {
            let TraceColumn::Texts(values) = column else { continue };
            for text in values.iter().filter(|text| !text.is_empty()) {
                if texts.insert(&**text) && texts.len() > MAX_CATEGORIES {
                    return None;
                }
            }
        }
        let categories = Vec::from_iter(texts);
        let marks = |one: &TraceSeries<'_>| match &one.columns(name)[..] {
            [TraceColumn::Texts(texts)] => Marks::of_texts(one, texts, &categories),
            numbers if categories.is_empty() => Marks::of_numbers(one, numbers, rows),
            _ => Marks::default(),
        };
        let marks = series.iter().map(marks).collect();
        let is_whole = columns().all(|column| matches!(column, TraceColumn::Integers(_)));
        let panel = Self { name, categories, is_whole, marks };
        (panel.shown().count() > 0).then_some(panel)
    }

    /// Whether the series at this position has any mark.
    pub(super) fn shows(&self, series: usize) -> bool {
        !(self.marks[series].dots.is_empty() && self.marks[series].lines.is_empty())
    }

    fn shown(&self) -> impl Iterator<Item = usize> {
        (0..self.marks.len()).filter(|&series| self.shows(series))
    }

    /// Whether any point of a line stands for several values.
    pub(super) fn has_band(&self) -> bool {
        self.bins().any(|bin| bin.range.0 < bin.range.1)
    }

    fn bins(&self) -> impl Iterator<Item = &Bin> {
        self.marks.iter().flat_map(|marks| marks.lines.iter().flatten())
    }

    /// The height that the panel needs, which is `usual` for numbers.
    pub(super) fn height(&self, usual: f64) -> f64 {
        let lane = f64::max(LANE + 5.0, 4.0 * self.shown().count() as f64 + 5.0);
        if self.categories.is_empty() { usual } else { lane * self.categories.len() as f64 }
    }

    pub(super) fn axis(&self, ends: Point) -> Axis {
        if !self.categories.is_empty() {
            let mut axis =
                Axis::exact((-0.5, self.categories.len() as f64 - 0.5), (ends.1, ends.0), LANE);
            let labels = self.categories.iter().map(|text| font::shortened(text, 7.0));
            axis.ticks = (0..).map(f64::from).zip(labels).collect();
            return axis;
        }
        let dots = self.marks.iter().flat_map(|marks| &marks.dots).map(|dot| dot.1);
        let ranges = self.bins().flat_map(|bin| <[f64; 2]>::from(bin.range));
        let mut axis = Axis::around(dots.chain(ranges), ends, 20.0);
        if self.is_whole {
            axis.keep_whole_ticks();
        }
        axis
    }

    /// Draws the marks. The first series is drawn last, and so on top.
    pub(super) fn draw(&self, canvas: &mut Canvas, styles: &[Style], x_axis: &Axis, y_axis: &Axis) {
        if !self.categories.is_empty() {
            return self.draw_categories(canvas, styles, x_axis, y_axis);
        }
        let place = |(row, value): Point| (x_axis.at(row), y_axis.at(value));
        for (marks, style) in self.marks.iter().zip(styles).rev() {
            let has_band = |line: &&Vec<Bin>| line.iter().any(|bin| bin.range.0 < bin.range.1);
            for line in marks.lines.iter().filter(has_band) {
                let upper = line.iter().map(|bin| (bin.row, bin.range.1));
                let lower = line.iter().rev().map(|bin| (bin.row, bin.range.0));
                canvas.band(upper.chain(lower).map(place).collect(), style.colour);
            }
        }
        for (at, (marks, &style)) in self.marks.iter().zip(styles).enumerate().rev() {
            let means =
                |line: &Vec<Bin>| Vec::from_iter(line.iter().map(|bin| place((bin.row, bin.mean))));
            let lines = Vec::from_iter(marks.lines.iter().map(means));
            canvas.lines(&lines, Pen::of(style));
            // A line of one point would not show.
            let lone = lines.iter().filter(|line| line.len() == 1).map(|line| line[0]);
            let dots = marks.dots.iter().copied().map(place).chain(lone);
            let squares = dots.map(|(x, y)| [(x - DOT / 2.0, y), (x + DOT / 2.0, y)]);
            canvas.lines(squares, Pen::solid(style.colour, DOT));
            // Markers tell several lines apart. On a single line they would pass for events.
            if styles.len() > 1 {
                canvas.markers(&lines.concat(), style, at, styles.len());
            }
        }
    }

    /// Draws ticks in each category's lane, of which each series has its own share.
    fn draw_categories(&self, canvas: &mut Canvas, styles: &[Style], x_axis: &Axis, y_axis: &Axis) {
        let count = self.shown().count() as f64;
        let share = 0.7 * (y_axis.at(1.0) - y_axis.at(0.0)) / count;
        for (place, series) in self.shown().enumerate() {
            let (marks, style) = (&self.marks[series], styles[series]);
            let offset = share * (place as f64 - (count - 1.0) / 2.0);
            for &(category, _) in &y_axis.ticks {
                let own = marks.dots.iter().filter(|dot| dot.1 == category);
                let middle = y_axis.at(category) + offset;
                draw_ticks(canvas, own.map(|dot| x_axis.at(dot.0)), middle, share / 2.0, style);
            }
        }
    }
}

impl Marks {
    fn of_texts(series: &TraceSeries<'_>, texts: &[String], categories: &[&str]) -> Self {
        let category = |text: &str| Some(categories.binary_search(&text).ok()? as f64);
        let dots =
            series.entries.iter().filter_map(|&(row, at)| Some((row, category(&texts[at])?)));
        Self { dots: dots.collect(), lines: Vec::new() }
    }

    /// Makes a dot for each of a few events, and otherwise a line that breaks at missing values.
    fn of_numbers(series: &TraceSeries<'_>, columns: &[&TraceColumn], rows: u64) -> Self {
        let points = |entries: &[(f64, usize)]| {
            let cells =
                columns.iter().flat_map(|column| entries.iter().map(move |entry| (column, entry)));
            Vec::from_iter(
                cells.filter_map(|(column, &(row, at))| Some((row, number(column, at)?))),
            )
        };
        if series.entries.len() * columns.len() <= MAX_DOTS && !series.is_regular() {
            return Self { dots: points(&series.entries), lines: Vec::new() };
        }
        let part = |row: f64| (row / rows.div_ceil(BINS) as f64).ceil();
        let bin = |entries| {
            let points = points(entries);
            let values = || points.iter().map(|point| point.1);
            let row = stats::mean(points.iter().map(|point| point.0))?;
            Some(Bin { row, mean: stats::mean(values())?, range: extent(values()) })
        };
        let bins = Vec::from_iter(series.entries.chunk_by(|a, b| part(a.0) == part(b.0)).map(bin));
        let stretches = bins.split(Option::is_none).filter(|stretch| !stretch.is_empty());
        let lines = stretches.map(|stretch| stretch.iter().flatten().copied().collect());
        Self { dots: Vec::new(), lines: lines.collect() }
    }
}

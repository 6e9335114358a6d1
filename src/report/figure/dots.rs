//! Scores as dots with error bars.

use super::axis::{Axis, GRID};
use super::canvas::{Canvas, Pen, Point, Text, row_height};
use super::palette::{GREY, Style};
use super::print_area::PrintArea;
use super::{Figure, font};
use crate::report::measure::Measure;
use crate::report::scores::SeedScores;
use crate::report::section::Section;

/// One method's score on one dataset, in the unit that the report shows.
pub(super) struct Dot {
    pub label: String,
    pub style: Style,
    pub mean: f64,
    pub std_dev: f64,
    shown: String,
}

impl Dot {
    /// Returns `None` if the cell has no score. `method` is the method's index in the experiment.
    pub(super) fn new(
        label: &str,
        method: usize,
        cell: &SeedScores,
        measure: &Measure,
    ) -> Option<Self> {
        let mean = cell.mean()?;
        Some(Self {
            label: label.to_owned(),
            style: Style::of(method),
            mean: mean * measure.factor,
            std_dev: cell.std_dev().unwrap_or(0.0) * measure.factor,
            shown: measure.show(mean),
        })
    }

    pub(super) fn error_bar(&self) -> [f64; 2] {
        [self.mean - self.std_dev, self.mean + self.std_dev]
    }

    /// Draws the dot and its error bar. `place` turns a score and a sideways offset into a point.
    pub(super) fn draw(&self, canvas: &mut Canvas, place: impl Fn(f64, f64) -> Point) {
        if self.std_dev > 0.0 {
            let [low, high] = self.error_bar().map(|score| [place(score, -4.5), place(score, 4.5)]);
            let bar = self.error_bar().map(|score| place(score, 0.0));
            canvas.lines([low, bar, high], Pen::solid(self.style.colour, 1.3));
        }
        canvas.marker(place(self.mean, 0.0), self.style);
    }
}

/// The caption's sentence about error bars, if there are any. `repeats` is what the scores vary over.
pub(super) fn bars_note<'a>(dots: impl IntoIterator<Item = &'a Dot>, repeats: &str) -> String {
    if dots.into_iter().all(|dot| dot.std_dev == 0.0) {
        return String::new();
    }
    format!(" Bars span one standard deviation over {repeats} to each side.")
}

/// The named rows of a dot plot.
pub(super) struct Rows {
    labels: Vec<Vec<String>>,
    pitch: f64,
}

impl Rows {
    pub(super) fn new(names: impl Iterator<Item = impl AsRef<str>>, area: PrintArea) -> Self {
        let labels = Vec::from_iter(names.map(|name| font::lines(name.as_ref(), 0.4 * area.width)));
        Self { pitch: row_height(&labels), labels }
    }

    pub(super) fn middle(&self, row: usize) -> f64 {
        self.pitch * (row as f64 + 0.5)
    }

    /// Draws the names, the grid, and the axis of the scores with its title.
    pub(super) fn draw(&self, canvas: &mut Canvas, axis: &Axis, title: &str) {
        let bottom = self.pitch * self.labels.len() as f64 + 3.0;
        axis.draw_grid(canvas, 0.0, bottom);
        axis.draw_below(canvas, bottom, &font::label(title));
        for (row, label) in self.labels.iter().enumerate() {
            let y = self.middle(row);
            canvas.line(&[(0.0, y), (axis.ends.1, y)], GRID);
            canvas.paragraph((-8.0, y), label, Text::END);
        }
    }
}

/// Draws a dot plot with a row for each dot. There must be at least one.
pub(super) fn rows(dots: &[Dot], title: &str, measure: &Measure, area: PrintArea) -> Canvas {
    let rows = Rows::new(dots.iter().map(|dot| &dot.label), area);
    let mut canvas = area.fit(340.0, |width| {
        let mut canvas = Canvas::default();
        let axis = Axis::around(dots.iter().flat_map(Dot::error_bar), (0.0, width), 35.0);
        rows.draw(&mut canvas, &axis, &measure.title());
        for (row, dot) in dots.iter().enumerate() {
            let y = rows.middle(row);
            dot.draw(&mut canvas, |score, offset| (axis.at(score), y + offset));
            canvas.text((width + 8.0, y), &dot.shown, Text::START.small().coloured(GREY));
        }
        canvas
    });
    canvas.title(title, area.width);
    canvas
}

/// Dots that a line joins, each with its value on the horizontal axis. The line breaks at a `None`.
pub(super) struct Line {
    pub pen: Pen,
    pub dots: Vec<Option<(f64, Dot)>>,
}

/// Draws the two axes of a line plot that shows these scores, and returns the vertical one.
pub(super) fn frame(
    scores: impl Iterator<Item = f64>,
    x_axis: &Axis,
    x_title: &str,
    y_title: &str,
) -> (Canvas, Axis) {
    let height = 0.62 * x_axis.ends.1;
    let y_axis = Axis::around(scores, (height, 0.0), 28.0);
    let mut canvas = Canvas::default();
    y_axis.draw_beside(&mut canvas, x_axis.ends, y_title);
    x_axis.draw_below(&mut canvas, height, &font::label(x_title));
    (canvas, y_axis)
}

/// Draws lines of dots over an axis that starts at 0 on the canvas. The first line is on top.
pub(super) fn lines(lines: &[&Line], x_axis: &Axis, x_title: &str, y_title: &str) -> Canvas {
    let dots = || lines.iter().flat_map(|line| line.dots.iter().flatten());
    let scores = dots().flat_map(|(_, dot)| dot.error_bar());
    let (mut canvas, y_axis) = frame(scores, x_axis, x_title, y_title);
    // Error bars at one value would hide each other.
    let has_bars = dots().any(|(_, dot)| dot.std_dev > 0.0);
    let count = lines.len() as f64;
    let pitch = if has_bars { f64::min(3.5, 14.0 / count) } else { 0.0 };
    let x =
        |line: usize, value: f64| x_axis.at(value) + pitch * (line as f64 - (count - 1.0) / 2.0);
    for (at, line) in lines.iter().enumerate().rev() {
        let place = |(value, dot): &(f64, Dot)| (x(at, *value), y_axis.at(dot.mean));
        let stretches = line.dots.split(Option::is_none).filter(|dots| !dots.is_empty());
        canvas.lines(
            stretches.map(|dots| Vec::from_iter(dots.iter().flatten().map(place))),
            line.pen,
        );
    }
    for (at, line) in lines.iter().enumerate().rev() {
        for (value, dot) in line.dots.iter().flatten() {
            dot.draw(&mut canvas, |score, offset| (x(at, *value) + offset, y_axis.at(score)));
        }
    }
    canvas
}

/// Plots the methods' scores on the only ranked stream, with the best first.
pub(super) fn scores(section: &Section, area: PrintArea) -> Figure {
    let ranking = &section.ranking;
    let scores = &ranking.scores;
    let dot = |&column: &usize| {
        let m = ranking.methods[column];
        Dot::new(
            &scores.label(m),
            section.subset.methods[m],
            &ranking.first_stream_scores(column),
            &scores.measure,
        )
    };
    let dots: Vec<Dot> = ranking.order.iter().filter_map(dot).collect();
    let mut name = scores.datasets[ranking.datasets[0]].clone();
    if ranking.datasets.len() > 1 {
        name += &format!(", as the mean of {} copies", ranking.datasets.len());
    }
    name.extend(scores.shared_values().map(|values| format!(", with {values}")));
    let bars = bars_note(&dots, ranking.first_stream_repeats());
    let caption = format!("{} on {name}, the best first.{bars}", scores.measure.directed_label());
    let title = format!("{name} ({})", scores.measure.direction());
    let canvas = rows(&dots, &title, &scores.measure, area);
    Figure::new(&["scores", &scores.measure.key, &section.subset.title()], caption, canvas, area)
}

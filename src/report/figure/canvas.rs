//! A drawing that grows to hold whatever is drawn, so that nothing is ever cut off.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use super::font::{self, SMALL, TEXT};
use super::palette::{Colour, INK, Marker, Style};

pub(super) type Point = (f64, f64);

/// The distance between lines of text.
pub(super) const LINE_HEIGHT: f64 = 18.0;
/// The distance between the lines of one wrapped name.
pub(super) const WRAP_HEIGHT: f64 = 13.5;

/// The height of a row that has room for any of these wrapped labels.
pub(super) fn row_height(labels: &[Vec<String>]) -> f64 {
    let lines = labels.iter().map(Vec::len).max().unwrap_or(1);
    LINE_HEIGHT + WRAP_HEIGHT * (lines - 1) as f64
}
/// A figure that labels each method is left out if there are more methods than this.
pub(super) const MAX_LABELS: usize = 120;
pub(super) const MARGIN: f64 = 4.0;
pub(super) const BAND_OPACITY: f64 = 0.16;
const CIRCLE_RADIUS: f64 = 3.8;
/// The number of markers on a curve. They tell it from the others without colour.
const MARKERS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Text {
    /// The share of the text's width that lies before its position: 0, 0.5 or 1.
    pub anchor: f64,
    pub size: f64,
    pub colour: Colour,
    /// Whether the text is rotated to read upwards.
    pub is_vertical: bool,
}

impl Text {
    pub(super) const START: Self =
        Self { anchor: 0.0, size: TEXT, colour: INK, is_vertical: false };
    pub(super) const MIDDLE: Self = Self { anchor: 0.5, ..Self::START };
    pub(super) const END: Self = Self { anchor: 1.0, ..Self::START };

    pub(super) fn small(self) -> Self {
        Self { size: SMALL, ..self }
    }

    pub(super) fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub(super) fn vertical(self) -> Self {
        Self { is_vertical: true, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dashes: &'static [f64],
}

impl Pen {
    pub(super) const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: &[] }
    }

    pub(super) fn of(style: Style) -> Self {
        Self { colour: style.colour, width: 1.4, dashes: style.dashes }
    }
}

pub(super) enum Shape {
    /// A text whose position is on its baseline.
    Text(Point, String, Text),
    Lines(Vec<Vec<Point>>, Pen),
    Area(Vec<Point>, Colour, Fill),
    /// A disc with its centre and radius.
    Circle(Point, f64, Colour),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    Solid,
    /// A solid fill without anti-aliasing, so that neighbouring tiles show no seam.
    Tile,
    Translucent,
}

#[derive(Default)]
pub(super) struct Canvas {
    pub shapes: Vec<Shape>,
    /// The top left and bottom right corners of a box around the origin and all that is drawn.
    corners: [Point; 2],
}

impl Canvas {
    fn cover(&mut self, points: impl IntoIterator<Item = Point>) {
        for (x, y) in points {
            let [(left, top), (right, bottom)] = self.corners;
            self.corners = [(left.min(x), top.min(y)), (right.max(x), bottom.max(y))];
        }
    }

    pub(super) fn width(&self) -> f64 {
        self.corners[1].0 - self.corners[0].0
    }

    /// Pads both sides equally, until the canvas is `width` wide.
    pub(super) fn widen(&mut self, width: f64) {
        let blank = (width - self.width()).max(0.0) / 2.0;
        self.cover([(self.corners[0].0 - blank, 0.0), (self.corners[1].0 + blank, 0.0)]);
    }

    pub(super) fn bottom(&self) -> f64 {
        self.corners[1].1
    }

    /// The drawing's top left corner and size, with its margins, in whole units.
    pub(super) fn frame(&self) -> (Point, Point) {
        let [(left, top), (right, bottom)] = self.corners;
        let (left, top) = ((left - MARGIN).floor(), (top - MARGIN).floor());
        ((left, top), ((right + MARGIN - left).ceil(), (bottom + MARGIN - top).ceil()))
    }

    /// The left edge for something of this width. It is centred on what lies right of the origin,
    /// but moves left where that would widen the drawing needlessly.
    pub(super) fn centred(&self, width: f64) -> f64 {
        let [(left, _), (right, _)] = self.corners;
        ((right - width) / 2.0).min(right - width).max(left.min((left + right - width) / 2.0))
    }

    /// Draws a title above everything else, wrapped to `max_width`.
    pub(super) fn title(&mut self, title: &str, max_width: f64) {
        let lines = font::lines(title, max_width);
        let width = font::widest(&lines, TEXT);
        let y = self.corners[0].1 - 4.0 - WRAP_HEIGHT * lines.len() as f64 / 2.0;
        self.paragraph((self.centred(width) + width / 2.0, y), &lines, Text::MIDDLE);
    }

    /// Draws lines of text, centred vertically on `y`.
    pub(super) fn paragraph(&mut self, (x, y): Point, lines: &[String], style: Text) {
        for (at, line) in lines.iter().enumerate() {
            self.text(
                (x, y + WRAP_HEIGHT * (at as f64 - (lines.len() - 1) as f64 / 2.0)),
                line,
                style,
            );
        }
    }

    /// Draws one line of text, centred vertically on `y`.
    pub(super) fn text(&mut self, (x, y): Point, text: &str, style: Text) {
        let Text { anchor, size, is_vertical, .. } = style;
        let width = font::width(text, size);
        let place =
            |along, down| if is_vertical { (x + down, y - along) } else { (x + along, y + down) };
        self.cover([
            place(-anchor * width, -size / 2.0),
            place((1.0 - anchor) * width, 0.6 * size),
        ]);
        self.shapes.push(Shape::Text(place(0.0, 0.35 * size), text.to_owned(), style));
    }

    pub(super) fn line(&mut self, points: &[Point], pen: Pen) {
        self.lines([points], pen);
    }

    pub(super) fn lines(&mut self, lines: impl IntoIterator<Item = impl AsRef<[Point]>>, pen: Pen) {
        let lines: Vec<Vec<Point>> = lines.into_iter().map(|line| line.as_ref().to_vec()).collect();
        self.cover(lines.iter().flatten().copied());
        if lines.iter().any(|line| !line.is_empty()) {
            self.shapes.push(Shape::Lines(lines, pen));
        }
    }

    pub(super) fn band(&mut self, outline: Vec<Point>, colour: Colour) {
        self.area(outline, colour, Fill::Translucent);
    }

    pub(super) fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, colour: Colour) {
        let outline = vec![(left, top), (right, top), (right, bottom), (left, bottom)];
        self.area(outline, colour, Fill::Tile);
    }

    pub(super) fn circle(&mut self, (x, y): Point, radius: f64, colour: Colour) {
        self.cover([-radius, radius].map(|reach| (x + reach, y + reach)));
        self.shapes.push(Shape::Circle((x, y), radius, colour));
    }

    pub(super) fn marker(&mut self, (x, y): Point, Style { colour, marker, .. }: Style) {
        let Marker::Polygon { corners, turn } = marker else {
            return self.circle((x, y), CIRCLE_RADIUS, colour);
        };
        let corner = |at: u32| {
            let (sine, cosine) = libm::sincos(TAU * (turn + f64::from(at) / f64::from(corners)));
            let radius = 3.0 + 7.5 / f64::from(corners);
            (x + radius * sine, y - radius * cosine)
        };
        self.area((0..corners).map(corner).collect(), colour, Fill::Solid);
    }

    /// Marks a few of the `points` of the curve `at` among `count`. The curves take turns along the
    /// axis, so that their markers do not pile up.
    pub(super) fn markers(&mut self, points: &[Point], style: Style, at: usize, count: usize) {
        let turn = |round| (2 * (round * count + at) + 1) * points.len() / (2 * MARKERS * count);
        for &point in
            BTreeSet::from_iter((0..MARKERS).map(turn)).into_iter().filter_map(|at| points.get(at))
        {
            self.marker(point, style);
        }
    }

    fn area(&mut self, outline: Vec<Point>, colour: Colour, fill: Fill) {
        self.cover(outline.iter().copied());
        self.shapes.push(Shape::Area(outline, colour, fill));
    }
}

//! A heat map of a sweep over two or more parameters.

use std::collections::BTreeSet;

use super::axis::{AXIS_LINE, Axis, extent};
use super::canvas::{Canvas, LINE_HEIGHT, MAX_LABELS, Pen, Point, Text};
use super::font::{self, SMALL, TEXT};
use super::palette::{Colour, GREY, LIGHT_GREY, WHITE};
use super::print_area::PrintArea;
use super::sweep_grid::{Parameter, Sweep};
use crate::report::measure::Measure;
use crate::report::scores::SeedScores;

const ROW: f64 = 34.0;
const MAX_CELLS: usize = 2500;

/// Draws the heat map, and returns it with a note for its caption. One parameter's values are the
/// columns, and each combination of the others is a row. There is a cell for each of the
/// experiment's methods.
pub(super) fn map(
    sweep: &Sweep<'_>,
    cells: &[SeedScores],
    measure: &Measure,
    title: &str,
    area: PrintArea,
) -> Option<(Canvas, String)> {
    let parameters = sweep.parameters.iter().enumerate();
    let (column_parameter, columns) =
        parameters.max_by_key(|(_, p)| (p.is_numeric, p.values.len()))?;
    let row_of =
        |place: &[usize]| [&place[..column_parameter], &place[column_parameter + 1..]].concat();
    let rows =
        Vec::from_iter(BTreeSet::from_iter(sweep.members.iter().map(|(place, _)| row_of(place))));
    let cells = || sweep.members.iter().map(|(place, m)| (place, &cells[*m]));
    let range = extent(cells().filter_map(|(_, cell)| cell.mean()));
    if range.0 > range.1 || rows.len() > MAX_LABELS || sweep.members.len() > MAX_CELLS {
        return None;
    }
    let heads: Vec<String> = columns.values.iter().map(|value| font::label(value)).collect();
    let texts = cells().map(|(_, cell)| cell_text(cell, measure).0);
    let width = font::widest(texts.chain(heads.iter().cloned()), TEXT).max(36.0)
        + if area.is_column { 8.0 } else { 20.0 };
    let size = (width * heads.len() as f64, ROW * rows.len() as f64);

    let mut canvas = Canvas::default();
    for (place, cell) in cells() {
        let row = rows.binary_search(&row_of(place)).ok()?;
        let corner = (width * place[column_parameter] as f64, ROW * row as f64);
        let colour = cell.mean().map_or(LIGHT_GREY, |mean| shade(mean, range, measure));
        draw_cell(&mut canvas, corner, width, colour, cell_text(cell, measure));
    }
    for (at, head) in heads.iter().enumerate() {
        canvas.text((width * (at as f64 + 0.5), size.1 + 12.0), head, Text::MIDDLE);
    }
    canvas.text(
        (size.0 / 2.0, size.1 + 12.0 + LINE_HEIGHT),
        &font::label(columns.name),
        Text::MIDDLE,
    );
    let down = sweep.parameters.iter().filter(|parameter| parameter.name != columns.name);
    draw_row_heads(&mut canvas, &down.collect::<Vec<_>>(), &rows, size.0);
    // The cells show their numbers, so a one-column figure can do without the colour bar.
    if !area.is_column {
        draw_colour_bar(&mut canvas, size, range, measure);
    }
    canvas.title(&format!("{title}: {}", measure.title()), area.width);
    let spread = cells().any(|(_, cell)| cell.std_dev().is_some());
    let note = if spread { " Cells give the mean ± standard deviation over seeds." } else { "" };
    Some((canvas, format!(" Brighter is better.{note}")))
}

fn shade(score: f64, (low, high): (f64, f64), measure: &Measure) -> Colour {
    let share = if high > low { (score - low) / (high - low) } else { 0.5 };
    Colour::viridis(if measure.lower_is_better { 1.0 - share } else { share })
}

/// A cell's two lines of text: the mean, and any standard deviation.
fn cell_text(cell: &SeedScores, measure: &Measure) -> (String, Option<String>) {
    let mark = if cell.is_partial() { "†" } else { "" };
    let mean = cell.mean().map_or(cell.status().to_owned(), |mean| measure.show(mean) + mark);
    (mean, cell.std_dev().map(|std_dev| format!("±{}", measure.show(std_dev))))
}

fn draw_cell(
    canvas: &mut Canvas,
    (left, top): Point,
    width: f64,
    colour: Colour,
    text: (String, Option<String>),
) {
    canvas.rectangle((left + 0.5, top + 0.5), (left + width - 0.5, top + ROW - 0.5), colour);
    let x = left + width / 2.0;
    let y = top + ROW / 2.0;
    let ink = Text::MIDDLE.coloured(colour.contrast());
    match text {
        (mean, None) => canvas.text((x, y), &mean, ink),
        (mean, Some(std_dev)) => {
            canvas.text((x, y - 6.5), &mean, ink);
            canvas.text((x, y + 7.5), &std_dev, ink.small());
        }
    }
}

/// Labels the rows, with a column of values for each parameter. A value that spans several rows is
/// written once.
fn draw_row_heads(
    canvas: &mut Canvas,
    parameters: &[&Parameter<'_>],
    rows: &[Vec<usize>],
    right: f64,
) {
    let mut edge = -8.0;
    for (depth, parameter) in parameters.iter().enumerate().rev() {
        let name = font::label(parameter.name);
        let values: Vec<String> = parameter.values.iter().map(|value| font::label(value)).collect();
        canvas.text((edge, -14.0), &name, Text::END.coloured(GREY));
        let mut top = 0.0;
        let mut borders = Vec::new();
        for group in rows.chunk_by(|a, b| a[..=depth] == b[..=depth]) {
            let height = ROW * group.len() as f64;
            canvas.text((edge, top + height / 2.0), &values[group[0][depth]], Text::END);
            if top > 0.0 && depth + 1 < parameters.len() {
                borders.push(top);
            }
            top += height;
        }
        edge -= font::widest(values.iter().chain([&name]), TEXT) + 16.0;
        canvas.lines(borders.iter().map(|&y| [(0.0, y), (right, y)]), Pen::solid(WHITE, 4.0));
        canvas.lines(borders.iter().map(|&y| [(edge + 16.0, y), (-4.0, y)]), Pen::solid(GREY, 0.6));
    }
}

fn draw_colour_bar(
    canvas: &mut Canvas,
    (right, bottom): Point,
    range: (f64, f64),
    measure: &Measure,
) {
    const STEPS: u32 = 32;
    if range.1 - range.0 <= range.1.abs() * 1e-9 {
        return;
    }
    // The bar starts level with the map's top, and is tall enough for its title.
    let left = right + 14.0;
    let height = bottom.clamp(100.0, 220.0);
    let axis =
        Axis::exact((range.0 * measure.factor, range.1 * measure.factor), (height, 0.0), 20.0);
    for step in 0..STEPS {
        let [from, to] = [step, step + 1].map(|step| f64::from(step) / f64::from(STEPS));
        let colour = shade((from + to) / 2.0, (0.0, 1.0), measure);
        canvas.rectangle((left, height * (1.0 - to)), (left + 12.0, height * (1.0 - from)), colour);
    }
    for (value, label) in &axis.ticks {
        let y = axis.at(*value);
        canvas.line(&[(left + 12.0, y), (left + 15.0, y)], AXIS_LINE);
        canvas.text((left + 18.0, y), label, Text::START.small());
    }
    let labels = font::widest(axis.ticks.iter().map(|tick| &tick.1), SMALL);
    canvas.text((left + labels + 32.0, height / 2.0), &measure.title(), Text::MIDDLE.vertical());
}

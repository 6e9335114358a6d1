//! The legend of the methods, below a plot.

use super::canvas::{Canvas, Pen, Text, row_height};
use super::font::{self, TEXT};
use super::palette::Style;
use super::print_area::PrintArea;

const SAMPLE: f64 = 24.0;
const SPACE: f64 = 12.0;

/// Draws the legend in as many columns as fit. `has_lines` puts each marker on a piece of its
/// curve.
pub(super) fn draw(
    canvas: &mut Canvas,
    entries: &[(&str, Style)],
    has_lines: bool,
    area: PrintArea,
) {
    let indent = SAMPLE + 5.0;
    let labels =
        Vec::from_iter(entries.iter().map(|(name, _)| font::lines(name, area.width - indent)));
    let pitches = |columns: usize| {
        let texts = |first| labels[first..].iter().step_by(columns).flatten();
        Vec::from_iter((0..columns).map(|first| indent + font::widest(texts(first), TEXT) + SPACE))
    };
    let width = |pitches: &[f64]| pitches.iter().sum::<f64>() - SPACE;
    let mut layouts = (1..=entries.len()).map(|rows| pitches(entries.len().div_ceil(rows)));
    let pitches = layouts.find(|it| width(it) <= area.width).unwrap_or_else(|| pitches(1));
    let columns = pitches.len();
    let left = canvas.centred(width(&pitches));
    let mut top = canvas.bottom() + 4.0;
    for (labels, entries) in labels.chunks(columns).zip(entries.chunks(columns)) {
        let height = row_height(labels);
        for (at, (label, &(_, style))) in labels.iter().zip(entries).enumerate() {
            let (x, y) = (left + pitches[..at].iter().sum::<f64>(), top + height / 2.0);
            if has_lines {
                canvas.line(&[(x, y), (x + SAMPLE, y)], Pen { width: 2.0, ..Pen::of(style) });
            }
            canvas.marker((x + SAMPLE / 2.0, y), style);
            canvas.paragraph((x + indent, y), label, Text::START);
        }
        top += height;
    }
}

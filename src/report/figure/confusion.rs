//! The confusion matrices of the best methods on one dataset, side by side.

use super::Figure;
use super::canvas::{Canvas, LINE_HEIGHT, Pen, Point, Text, WRAP_HEIGHT};
use super::font::{self, SMALL, TEXT};
use super::palette::{BLUE, GREY, WHITE};
use super::print_area::PrintArea;
use crate::config::Width;
use crate::report::captions;
use crate::report::scores::{RunGrid, Scores};
use crate::report::subset::Subset;
use crate::store::Run;

/// With more classes than this there is no figure, only `confusion.parquet`.
const MAX_CLASSES: usize = 60;
const USUAL_SIDE: f64 = 170.0;
/// The largest side of a matrix. Two such matrices fit across a page.
const MAX_SIDE: f64 = 310.0;
const MAX_CELL: f64 = 32.0;
/// The smallest cell that can show "100".
const NUMBERED_CELL: f64 = 22.0;
const LABEL_EMS: f64 = 6.5;
const NAME_WIDTH: f64 = 100.0;
const SPACE: f64 = 14.0;
/// The height that the matrices may take, unless one row of them needs more.
const MAX_HEIGHT: f64 = 560.0;

/// Makes the figure for dataset `d`. The `leading` scores decide which methods are the best.
pub(in crate::report) fn confusion(
    grid: &RunGrid<'_>,
    leading: &Scores,
    d: usize,
    width: Width,
) -> Option<Figure> {
    let dataset = &grid.results.plan.datasets[d];
    let classes = &dataset.classes;
    let mut methods = leading.all_best_first(d);
    methods.retain(|&m| grid.runs(d, m).iter().any(|run| run.has_confusion()));
    if methods.is_empty() || !(2..=MAX_CLASSES).contains(&classes.len()) {
        return None;
    }

    let area = PrintArea::from(width);
    let all = methods.len();
    let layout = Layout::new(classes, font::widest(&leading.methods, TEXT), area);
    let rows = ((MAX_HEIGHT / (layout.side + layout.below + 2.0 * LINE_HEIGHT)) as usize).max(1);
    methods.truncate(rows * layout.columns);
    let columns = methods.len().div_ceil(methods.len().div_ceil(layout.columns));
    let mut canvas = Canvas::default();
    let mut top = 0.0;
    for row in methods.chunks(columns) {
        let names = Vec::from_iter(
            row.iter().map(|&m| font::lines(&leading.methods[m], layout.pitch - SPACE)),
        );
        top += WRAP_HEIGHT * names.iter().map(Vec::len).max().unwrap_or(1) as f64 + 4.0;
        for (at, (&m, name)) in row.iter().zip(&names).enumerate() {
            let left = layout.pitch * at as f64;
            let above =
                (left + layout.side / 2.0, top - 3.0 - WRAP_HEIGHT * name.len() as f64 / 2.0);
            canvas.paragraph(above, name, Text::MIDDLE);
            layout.draw(&mut canvas, (left, top), &shares(grid.runs(d, m), classes.len()), at == 0);
        }
        top += layout.side + layout.below + 6.0;
    }
    let middle = (layout.pitch * (columns - 1) as f64 + layout.side) / 2.0;
    canvas.text((middle, top + 2.0), "Predicted class", Text::MIDDLE);
    // A method's name may be wider than its matrix.
    let edge = layout.beside.max((layout.pitch - SPACE - layout.side) / 2.0);
    canvas.text((-edge - 10.0, top / 2.0), "True class", Text::MIDDLE.vertical());
    canvas.title(&dataset.name, area.width);

    let which = match methods.len() {
        shown if shown < all => format!("These are the best {shown} of {all} methods"),
        _ => "The methods are in order".to_owned(),
    };
    let caption = format!(
        "Confusion matrices on {}: where each true class's rows went, in percent, over all seeds. \
         {which} by {}.",
        dataset.name, leading.measure.key,
    );
    let figure = Figure::new(&["confusion", &dataset.name], caption, canvas, area);
    Some(figure.stating(captions::for_figure(grid, &[Subset::on(d, methods)])))
}

/// For each true class, the share of its rows that each predicted class got. A class with no rows
/// gets an empty list.
fn shares(runs: &[&Run], classes: usize) -> Vec<Vec<f64>> {
    let mut counts = vec![vec![0; classes]; classes];
    for cell in runs.iter().flat_map(|run| &run.outcome.confusion) {
        counts[cell.label][cell.predicted] += cell.rows;
    }
    let of_label = |counts: Vec<u64>| {
        let rows: u64 = counts.iter().sum();
        if rows == 0 {
            return Vec::new();
        }
        counts.iter().map(|&count| count as f64 / rows as f64).collect()
    };
    counts.into_iter().map(of_label).collect()
}

/// What all the matrices of a figure share.
struct Layout {
    labels: Vec<String>,
    cell: f64,
    side: f64,
    /// The width of the labels at the left of a matrix.
    beside: f64,
    /// The height of the labels under a matrix.
    below: f64,
    /// The distance from one matrix's left edge to the next one's.
    pitch: f64,
    columns: usize,
}

impl Layout {
    fn new(classes: &[String], widest_name: f64, area: PrintArea) -> Self {
        let labels = Vec::from_iter(classes.iter().map(|label| font::shortened(label, LABEL_EMS)));
        let widest = font::widest(&labels, SMALL);
        let count = classes.len() as f64;
        let beside = widest + 6.0;
        let width = area.width - beside - TEXT - 6.0;
        let wanted = (USUAL_SIDE / count).clamp(NUMBERED_CELL, MAX_CELL);
        let cell = wanted.min(width.min(MAX_SIDE) / count).floor();
        let side = cell * count;
        let below = if widest < cell - 2.0 { LINE_HEIGHT } else { beside + 2.0 };
        let pitch = side.max(widest_name.min(NAME_WIDTH).ceil()) + SPACE;
        let columns = (((width + SPACE) / pitch) as usize).max(1);
        Self { labels, cell, side, beside, below, pitch, columns }
    }

    fn draw(&self, canvas: &mut Canvas, (left, top): Point, shares: &[Vec<f64>], is_first: bool) {
        let Self { cell, side, .. } = *self;
        let middle = |class: usize| cell * (class as f64 + 0.5);
        for (label, shares) in shares.iter().enumerate() {
            for (predicted, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0)
            {
                let (x, y) = (left + middle(predicted), top + middle(label));
                let half = cell / 2.0;
                let colour = WHITE.mix(BLUE, share);
                canvas.rectangle((x - half, y - half), (x + half, y + half), colour);
                if cell >= NUMBERED_CELL {
                    let ink = Text::MIDDLE.small().coloured(colour.contrast());
                    canvas.text((x, y), &format!("{:.0}", 100.0 * share), ink);
                }
            }
        }
        let (right, bottom) = (left + side, top + side);
        let frame = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        canvas.line(&frame, Pen::solid(GREY, 0.7));
        for (class, label) in
            self.labels.iter().enumerate().step_by((WRAP_HEIGHT / cell).ceil() as usize)
        {
            let x = left + middle(class);
            if self.below == LINE_HEIGHT {
                canvas.text((x, bottom + 9.0), label, Text::MIDDLE.small());
            } else {
                canvas.text((x, bottom + 4.0), label, Text::END.small().vertical());
            }
            if is_first {
                canvas.text((left - 5.0, top + middle(class)), label, Text::END.small());
            }
        }
    }
}

//! A scatter plot of each method's score against its CPU time.

use super::axis::{Axis, spread};
use super::canvas::{Canvas, MAX_LABELS, Pen, Point, Text, WRAP_HEIGHT};
use super::palette::{GREY, Style, WHITE};
use super::print_area::PrintArea;
use super::{Figure, font, legend};
use crate::metric::CPU_SECONDS;
use crate::report::findings::implementations;
use crate::report::measure::Measure;
use crate::report::ranking::Ranking;
use crate::report::scores::{RunGrid, Scores};
use crate::report::subset::Subset;
use crate::report::{Options, captions};
use crate::words::counted;

/// Shorter times are raised to this, since a log axis has no zero and no clock is finer.
const MIN_SECONDS: f64 = 1e-6;

struct Method {
    position: usize,
    label: String,
    seconds: f64,
    score: f64,
}

pub(in crate::report) fn cost(
    grid: &RunGrid<'_>,
    metric: &str,
    subset: &Subset,
    options: &Options,
) -> Option<Figure> {
    let ranking = Ranking::new(grid.scores(metric).select(subset), options);
    let time = grid.scores(CPU_SECONDS).select(subset);
    let measure = &ranking.scores.measure;
    let method = |&m: &usize| {
        let seconds = ranking.mean_over_streams(|d| time.cells[d][m].mean())?;
        let score = measure.factor * ranking.mean_score(m)?;
        Some(Method { position: m, label: time.label(m), seconds: seconds.max(MIN_SECONDS), score })
    };
    let mut methods: Vec<Method> = ranking.methods.iter().filter_map(method).collect();
    if !(2..=MAX_LABELS).contains(&methods.len()) {
        return None;
    }
    methods.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.seconds.total_cmp(&b.seconds)));
    let area = PrintArea::from(options.width);
    let mut canvas = area.fit(400.0, |width| draw(&methods, measure, &time, width, area));
    if !subset.listed.is_empty() {
        canvas.title(&subset.listed, area.width);
    }
    if area.is_column {
        let entries = methods.iter().map(|one| (&*one.label, Style::of(one.position)));
        legend::draw(&mut canvas, &Vec::from_iter(entries), false, area);
    }
    let mut caption = format!(
        "{} against the CPU time of one run, each a mean over {}. The dashed line joins the \
         methods that no other beats on both.",
        measure.directed_label(),
        counted(ranking.streams.len(), "dataset"),
    );
    caption.extend(implementations(&time).map(|note| format!(" {note}")));
    let figure = Figure::new(&[metric, "cpu-time", &subset.listed], caption, canvas, area);
    Some(figure.stating(captions::for_figure(grid, std::slice::from_ref(subset))))
}

/// Draws the plot. At page width the names stand beside it, each joined to its point by a line, so
/// that none overlap.
fn draw(
    methods: &[Method],
    measure: &Measure,
    time: &Scores,
    width: f64,
    area: PrintArea,
) -> Canvas {
    let named = if area.is_column { &[] } else { methods };
    let labels = Vec::from_iter(named.iter().map(|one| font::lines(&one.label, 280.0)));
    let pitch = 1.5 + WRAP_HEIGHT * labels.iter().map(Vec::len).max().unwrap_or(1) as f64;
    let height = (pitch * labels.len() as f64).max(0.65 * width);
    let x_axis = Axis::logarithmic(methods.iter().map(|method| method.seconds), (0.0, width));
    let y_axis = Axis::around(methods.iter().map(|method| method.score), (height, 0.0), 32.0);
    let mut points =
        Vec::from_iter(methods.iter().map(|one| (x_axis.at(one.seconds), y_axis.at(one.score))));

    let mut canvas = Canvas::default();
    x_axis.draw_grid(&mut canvas, 0.0, height);
    y_axis.draw_beside(&mut canvas, x_axis.ends, &measure.title());
    x_axis.draw_below(&mut canvas, height, &time.measure.title());
    let heights = spread(points.iter().map(|point| point.1).collect(), pitch, height);
    for (at, label) in labels.iter().enumerate() {
        let style = Style::of(methods[at].position);
        let (x, y) = points[at];
        let label_y = heights[at];
        let leader = [(x, y), (width, y), (width + 34.0, label_y), (width + 40.0, label_y)];
        canvas.line(&leader, Pen::solid(style.colour.mix(WHITE, 0.5), 0.7));
        canvas.marker(leader[3], style);
        canvas.paragraph((width + 50.0, label_y), label, Text::START);
    }
    let markers = Vec::from_iter(methods.iter().zip(points.clone()).rev());
    if measure.lower_is_better {
        points.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.total_cmp(&b.0)));
    }
    canvas.line(&pareto_front(&points), Pen { colour: GREY, width: 1.1, dashes: &[4.0, 3.0] });
    for (method, point) in markers {
        canvas.marker(point, Style::of(method.position));
    }
    canvas
}

/// The points that have no better one to their left. `points` must have the best score first.
fn pareto_front(points: &[Point]) -> Vec<Point> {
    let mut pareto_front: Vec<Point> = Vec::new();
    for &point in points {
        if pareto_front.last().is_none_or(|last| point.0 < last.0) {
            pareto_front.push(point);
        }
    }
    pareto_front
}

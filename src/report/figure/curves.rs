//! A score over time, as in the paper's Figure 4.

use super::alarms::{self, AlarmLanes};
use super::axis::Axis;
use super::canvas::{Canvas, Pen, Point};
use super::font::{self, TEXT};
use super::output::metric_part;
use super::palette::Style;
use super::print_area::PrintArea;
use super::series::Series;
use super::time_axis::Timeline;
use super::{Figure, changes, legend};
use crate::config::Width;
use crate::plan::PlannedDataset;
use crate::report::captions;
use crate::report::measure::Measure;
use crate::report::scores::{RunGrid, Scores};
use crate::report::subset::Subset;
use crate::store::distinct;

const PANEL_SPACING: f64 = 16.0;
/// More methods than this are spread over several figures.
const MAX_CURVES: usize = 10;

/// How many figures each of so many datasets may have for one metric and table. A large grid shows
/// only its best methods, so that its report stays quick to make and to read.
pub(in crate::report) fn curve_figures_for_each(datasets: usize) -> usize {
    (60 / datasets.max(1)).clamp(1, 4)
}

/// Makes a figure of dataset `d` for each table, or up to `max_figures` when it has many methods.
pub(in crate::report) fn curves(
    grid: &RunGrid<'_>,
    scores: &Scores,
    d: usize,
    tables: &[Subset],
    max_figures: usize,
    width: Width,
) -> Vec<Figure> {
    let metric = grid.metric(&scores.measure.key);
    let dataset = &grid.results.plan.datasets[d];
    let timeline = Timeline::of(grid, d);
    let area = PrintArea::from(width);
    let mut figures = Vec::new();
    let tables = tables.iter().filter(|table| table.datasets.contains(&d));
    for table in distinct(tables, |&table| &table.methods) {
        let best_first = scores.best_first(d, &table.methods);
        let series = best_first
            .iter()
            .filter_map(|&m| Series::new(m, grid.runs(d, m), metric, dataset.protocol.warm_up));
        let series: Vec<Series> = series.take(MAX_CURVES * max_figures).collect();
        let figure_count = series.len().div_ceil(MAX_CURVES).max(1);
        let size = series.len().div_ceil(figure_count).max(1);
        for (at, series) in series.chunks(size).enumerate() {
            let first = at * size + 1;
            let last = at * size + series.len();
            let all = best_first.len();
            let title = if series.len() == all {
                dataset.name.clone()
            } else {
                format!("{}, places {first} to {last} of {all}", dataset.name)
            };
            let number = if at == 0 { String::new() } else { (at + 1).to_string() };
            let name = ["curves", metric_part(&metric.name), &table.name, &dataset.name, &number];
            let plot = Plot {
                series,
                alarms: AlarmLanes::new(series, &scores.methods, area),
                dataset,
                timeline: timeline.as_ref(),
                measure: &scores.measure,
                area,
            };
            let canvas = plot.draw(&title, &scores.methods);
            let own = Subset::on(d, series.iter().map(|one| one.method));
            let figure = Figure::new(&name, plot.caption(&title), canvas, area);
            figures.push(figure.stating(captions::for_figure(grid, &[own])));
        }
    }
    figures
}

/// One figure's curves, with the best method's first.
struct Plot<'a> {
    series: &'a [Series],
    alarms: Option<AlarmLanes<'a>>,
    dataset: &'a PlannedDataset,
    /// The stream's times, if the curves are drawn against them.
    timeline: Option<&'a Timeline>,
    measure: &'a Measure,
    area: PrintArea,
}

impl Plot<'_> {
    fn caption(&self, title: &str) -> String {
        let label = self.measure.directed_label();
        let first = &self.series[0];
        let mut caption = match (first.panels.len(), first.step) {
            (2, (rows, _)) => {
                format!("{label} on {title}: over all rows so far, and in windows of {rows} rows.")
            }
            (_, (rows, 1)) => format!("{label} on {title}, in windows of {rows} rows."),
            (_, (rows, merged)) => {
                format!(
                    "{label} on {title}: means of {merged} windows of {} rows.",
                    rows / merged as u64
                )
            }
        };
        if self.series.iter().any(Series::has_band) {
            caption += " Coloured bands span one standard deviation over seeds to each side.";
        }
        caption += &changes::caption(self.dataset);
        if self.alarms.is_some() {
            caption += alarms::CAPTION;
        }
        if let Some(timeline) = self.timeline {
            let has_marks = self.alarms.is_some() || !self.dataset.changes.is_empty();
            caption += &timeline.caption(has_marks);
        }
        caption
    }

    fn draw(&self, title: &str, names: &[String]) -> Canvas {
        let mut canvas = self.area.fit(f64::INFINITY, |width| self.draw_panels(width));
        canvas.title(title, self.area.width);
        let entry = |series: &Series| (&*names[series.method], Style::of(series.method));
        legend::draw(&mut canvas, &Vec::from_iter(self.series.iter().map(entry)), true, self.area);
        canvas
    }

    fn draw_panels(&self, width: f64) -> Canvas {
        let titles = match (self.series[0].panels.len(), self.area.is_column) {
            (2, false) => vec!["Cumulative accuracy (%)".into(), "Windowed accuracy (%)".into()],
            (2, true) => vec!["Accuracy so far (%)".into(), "Window accuracy (%)".into()],
            _ => vec![font::label(&self.measure.title())],
        };
        let height =
            f64::max(if self.area.is_column { 125.0 } else { 190.0 }, font::widest(&titles, TEXT));
        let rows = (self.dataset.protocol.warm_up as f64, self.dataset.rows as f64);
        let mut canvas = Canvas::default();
        let (x_axis, x_title) = match self.timeline {
            Some(timeline) => timeline.axis(width),
            None => (Axis::exact(rows, (0.0, width), 55.0), "Rows".to_owned()),
        };
        for (panel, title) in titles.iter().enumerate() {
            let top = (height + PANEL_SPACING) * panel as f64;
            let points = self.series.iter().flat_map(|series| &series.panels[panel]);
            let scores = points.flat_map(|point| point.edges()).map(|(_, score)| score);
            let y_axis = Axis::around(scores, (top + height, top), 22.0);
            y_axis.draw_beside(&mut canvas, x_axis.ends, title);
            changes::draw(&mut canvas, self.dataset, &x_axis, y_axis.ends);
            self.draw_series(&mut canvas, panel, |(row, score)| {
                (x_axis.at_row(row), y_axis.at(score))
            });
            if panel + 1 < titles.len() || self.alarms.is_some() {
                x_axis.draw_unlabelled(&mut canvas, top + height);
            }
        }
        let mut bottom = (height + PANEL_SPACING) * titles.len() as f64 - PANEL_SPACING;
        if let Some(alarms) = &self.alarms {
            let top = bottom + PANEL_SPACING / 2.0;
            bottom = top + alarms.height();
            changes::draw(&mut canvas, self.dataset, &x_axis, (bottom, top));
            alarms.draw(&mut canvas, &x_axis, top);
        }
        x_axis.draw_below(&mut canvas, bottom, &x_title);
        canvas
    }

    /// Draws one panel's bands and curves. The best method is drawn last, and so on top.
    fn draw_series(&self, canvas: &mut Canvas, panel: usize, place: impl Fn(Point) -> Point) {
        for series in self.series.iter().rev().filter(|series| series.has_band()) {
            let edge = |side: usize| series.panels[panel].iter().map(move |at| at.edges()[side]);
            let outline = edge(1).chain(edge(0).rev()).map(&place);
            canvas.band(outline.collect(), Style::of(series.method).colour);
        }
        for (at, series) in self.series.iter().enumerate().rev() {
            let points = Vec::from_iter(series.panels[panel].iter().map(|at| place(at.middle())));
            let style = Style::of(series.method);
            canvas.line(&points, Pen::of(style));
            canvas.markers(&points, style, at, self.series.len());
        }
    }
}

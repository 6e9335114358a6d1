//! What methods traced along a stream: a panel for each column, or a lane for bare events.

use super::axis::Axis;
use super::canvas::Canvas;
use super::font::{self, TEXT};
use super::lanes::{LANE, Lanes, TALL, draw_ticks};
use super::palette::Style;
use super::print_area::PrintArea;
use super::trace_marks::{BINS, Panel};
use super::trace_series::{TraceSeries, has_rows};
use super::{Figure, changes, legend};
use crate::Trace;
use crate::config::Width;
use crate::plan::PlannedDataset;
use crate::report::captions;
use crate::report::scores::RunGrid;
use crate::report::subset::Subset;
use crate::report::words::list;
use crate::store::{Run, distinct};
use crate::words::counted;

const MAX_METHODS: usize = 6;
const MAX_PANELS: usize = 4;
const PANEL_SPACING: f64 = 14.0;

/// The figure of the trace of this name on one dataset. It shows the first few of the `methods`
/// that have the trace, each with its first seed, and is `None` if none has it.
pub(in crate::report) fn trace(
    grid: &RunGrid<'_>,
    name: &str,
    d: usize,
    methods: &[usize],
    width: Width,
) -> Option<Figure> {
    let dataset = &grid.results.plan.datasets[d];
    let first = |&m: &usize| {
        grid.runs(d, m).iter().find_map(|&run| {
            let trace = run.traces.iter().find(|trace| trace.name() == name && has_rows(trace))?;
            Some(Traced { method: m, run, trace, has_other_seeds: grid.runs(d, m).len() > 1 })
        })
    };
    let all = Vec::from_iter(methods.iter().filter_map(first));
    let (shown, others) = all.split_at(all.len().min(MAX_METHODS));
    let mut series = Vec::from_iter(shown.iter().map(|one| {
        TraceSeries::new(one.run.method.clone(), Style::of(one.method), one.trace, dataset.rows)
    }));
    let omissions = omissions(shown, others, &series);
    let mut title = match shown {
        [] => return None,
        [only] => format!("{name} of {} on {}", only.run.method, dataset.name),
        _ => format!("{name} on {}", dataset.name),
    };
    let mut caption = format!("The trace {title}.");
    if let [only] = &series[..]
        && let Some(members) = only.by_member()
    {
        series = members;
    }
    if series.iter().any(TraceSeries::has_members) {
        caption += " A method's members are drawn together.";
    }
    if !others.is_empty() {
        title += &format!(", {} of {} methods", shown.len(), all.len());
    }
    if shown.iter().any(|one| one.has_other_seeds) {
        title += ", first seed";
    }
    let plot = Plot::new(&series, dataset, width.into());
    caption += &(plot.caption() + &omissions);
    let figure =
        Figure::new(&["trace", name, &dataset.name], caption, plot.draw(&title), plot.area);
    let own = Subset::on(d, shown.iter().map(|one| one.method));
    Some(figure.stating(captions::for_figure(grid, &[own])))
}

/// The first run of one method that has the trace.
struct Traced<'a> {
    method: usize,
    run: &'a Run,
    trace: &'a Trace,
    has_other_seeds: bool,
}

/// The sentences on the seeds, methods and entries that the figure does not show.
fn omissions(shown: &[Traced<'_>], others: &[Traced<'_>], series: &[TraceSeries<'_>]) -> String {
    let mut text = String::new();
    let seeded = shown.iter().filter(|one| one.has_other_seeds);
    match &distinct(seeded.map(|one| one.run.seed), |&seed| seed)[..] {
        [] => {}
        [seed] => text += &format!(" The seed is {seed}, and the other seeds are left out."),
        _ => text += " Each method's first seed is shown, and its others are left out.",
    }
    if !others.is_empty() {
        text += &format!(" Methods left out: {}.", list(others.iter().map(|one| &one.run.method)));
    }
    let outside: usize =
        shown.iter().zip(series).map(|(one, own)| one.trace.rows() - own.entries.len()).sum();
    if outside > 0 {
        text += &format!(
            " Entries whose row is missing or outside the stream, {outside} in all, are left out."
        );
    }
    let empty = list(shown.iter().filter(|one| one.trace.rows() == 0).map(|one| &one.run.method));
    if !empty.is_empty() {
        text += &format!(" The trace is empty for {empty}.");
    }
    text
}

struct Plot<'a> {
    series: &'a [TraceSeries<'a>],
    panels: Vec<Panel<'a>>,
    columns_left_out: Vec<&'a str>,
    /// The series that no panel shows, whose entries are ticks in a lane.
    lanes: Vec<&'a TraceSeries<'a>>,
    dataset: &'a PlannedDataset,
    area: PrintArea,
}

impl<'a> Plot<'a> {
    fn new(series: &'a [TraceSeries<'a>], dataset: &'a PlannedDataset, area: PrintArea) -> Self {
        let filled = series.iter().filter(|one| !one.entries.is_empty());
        let names = filled.flat_map(|one| &one.quantities).map(|one| one.name);
        let mut names = distinct(names, |name| *name);
        let panels = names.iter().filter_map(|name| Panel::new(name, series, dataset.rows));
        let panels = Vec::from_iter(panels.take(MAX_PANELS));
        names.retain(|&name| panels.iter().all(|panel| panel.name != name));
        let unshown = (0..series.len()).filter(|&at| !panels.iter().any(|panel| panel.shows(at)));
        let lanes = unshown.map(|at| &series[at]).collect();
        Self { series, panels, columns_left_out: names, lanes, dataset, area }
    }

    fn caption(&self) -> String {
        let mut caption = String::new();
        if self.panels.iter().any(Panel::has_band) {
            let rows = counted(self.dataset.rows.div_ceil(BINS) as usize, "row");
            caption += &format!(
                " A line is the mean of all its values in each stretch of {rows}, and its band \
                 spans the least to the greatest."
            );
        }
        if !self.lanes.is_empty() {
            caption += " A lane has a tick at each row with an entry.";
        }
        caption += &changes::caption(self.dataset);
        if !self.columns_left_out.is_empty() {
            caption += &format!(" Columns left out: {}.", list(&self.columns_left_out));
        }
        caption
    }

    fn draw(&self, title: &str) -> Canvas {
        let mut canvas = self.area.fit(f64::INFINITY, |width| self.draw_panels(width));
        canvas.title(title, self.area.width);
        // Lanes have their own names.
        if self.series.len() > 1 && !self.panels.is_empty() {
            let entries = Vec::from_iter(self.series.iter().map(|one| (&*one.label, one.style)));
            legend::draw(&mut canvas, &entries, true, self.area);
        }
        canvas
    }

    fn draw_panels(&self, width: f64) -> Canvas {
        let mut canvas = Canvas::default();
        let x_axis = Axis::exact((0.0, self.dataset.rows as f64), (0.0, width), 55.0);
        let styles = Vec::from_iter(self.series.iter().map(|one| one.style));
        let usual = if self.panels.len() == 1 && !self.area.is_column { 170.0 } else { 110.0 };
        let mut bottom = -PANEL_SPACING;
        for (at, panel) in self.panels.iter().enumerate() {
            let title = font::shortened(panel.name, 13.0);
            let top = bottom + PANEL_SPACING;
            bottom = top + panel.height(usual).max(font::width(&title, TEXT));
            let y_axis = panel.axis((bottom, top));
            y_axis.draw_beside(&mut canvas, x_axis.ends, &title);
            changes::draw(&mut canvas, self.dataset, &x_axis, (bottom, top));
            panel.draw(&mut canvas, &styles, &x_axis, &y_axis);
            if at + 1 < self.panels.len() || !self.lanes.is_empty() {
                x_axis.draw_unlabelled(&mut canvas, bottom);
            }
        }
        if !self.lanes.is_empty() {
            let top = bottom + PANEL_SPACING;
            let lanes =
                Lanes::new(self.lanes.iter().map(|one| (&*one.label, one.style)), self.area);
            // The margin lets the changes show above and below the ticks.
            bottom = top + lanes.height() + 2.0 * LANE;
            changes::draw(&mut canvas, self.dataset, &x_axis, (bottom, top));
            let middles = lanes.draw(&mut canvas, &x_axis, top + LANE);
            for (middle, series) in middles.into_iter().zip(&self.lanes) {
                let places = series.entries.iter().map(|&(row, _)| x_axis.at(row));
                draw_ticks(&mut canvas, places, middle, TALL, series.style);
            }
        }
        x_axis.draw_below(&mut canvas, bottom, "Rows");
        canvas
    }
}

//! A sweep's scores on one dataset, against its parameters.

use super::canvas::{Canvas, MAX_LABELS, Pen};
use super::dots::{self, Dot, Line};
use super::output::metric_part;
use super::palette::GREY;
use super::print_area::PrintArea;
use super::sweep_grid::{Sweep, number};
use super::{Figure, heatmap};
use crate::config::Width;
use crate::report::captions;
use crate::report::findings::implementations;
use crate::report::measure::Measure;
use crate::report::scores::{RunGrid, Scores, SeedScores};
use crate::report::subset::Subset;

/// A figure of dataset `d` for each sweep.
pub(in crate::report) fn sweeps(
    grid: &RunGrid<'_>,
    scores: &Scores,
    d: usize,
    width: Width,
) -> Vec<Figure> {
    let area = PrintArea::from(width);
    let (dataset, cells, measure) = (&scores.datasets[d], &scores.cells[d], &scores.measure);
    let figure = |sweep: Sweep<'_>| {
        let title = format!("{} on {dataset}", sweep.family);
        let as_dots = || as_dots(&sweep, cells, measure, &title, area);
        let (canvas, note) = match &sweep.parameters[..] {
            [] => None,
            [_] => as_dots(),
            _ => match heatmap::map(&sweep, cells, measure, &title, area) {
                Some(map) if map.0.width() > area.width => as_dots().or(Some(map)),
                map => map,
            },
        }?;
        let own = Subset::on(d, sweep.methods());
        let mut caption =
            format!("{} of {title} against {}.{note}", measure.directed_label(), sweep.names());
        caption.extend(implementations(&scores.select(&own)).map(|note| format!(" {note}")));
        let name = ["sweep", metric_part(&measure.key), sweep.family, dataset];
        Some(Figure::new(&name, caption, canvas, area).stating(captions::for_figure(grid, &[own])))
    };
    Sweep::all(&grid.results.plan).into_iter().filter_map(figure).collect()
}

/// Plots a sweep as a line if it has one parameter and that is numeric, and otherwise as a dot
/// plot. There is a cell for each of the experiment's methods.
fn as_dots(
    sweep: &Sweep<'_>,
    cells: &[SeedScores],
    measure: &Measure,
    title: &str,
    area: PrintArea,
) -> Option<(Canvas, String)> {
    let dot = |(member, m)| Dot::new(&sweep.setting(member), m, &cells[m], measure);
    let dots: Vec<Dot> = sweep.methods().enumerate().filter_map(dot).collect();
    let note = dots::bars_note(&dots, "seeds");
    let canvas = match (dots.len(), sweep.numeric_parameter()) {
        (1.., Some(parameter)) => {
            let dots = dots.into_iter().map(|dot| Some((number(&dot.label), dot))).collect();
            let line = Line { pen: Pen::solid(GREY, 1.2), dots };
            let mut canvas = area.fit(340.0, |width| {
                dots::lines(&[&line], &parameter.axis(width), parameter.name, &measure.title())
            });
            canvas.title(title, area.width);
            canvas
        }
        (1..=MAX_LABELS, None) => dots::rows(&dots, title, measure, area),
        _ => return None,
    };
    Some((canvas, note))
}

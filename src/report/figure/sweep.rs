//! A sweep's scores against its parameters.

use super::axis::Axis;
use super::canvas::{Canvas, MAX_LABELS, Pen};
use super::dots::{self, Dot, Line};
use super::output::metric_part;
use super::palette::GREY;
use super::print_area::PrintArea;
use super::sweep_grid::{Parameter, Sweep, number};
use super::{Figure, heatmap};
use crate::config::Width;
use crate::report::captions;
use crate::report::findings::implementations;
use crate::report::scores::{RunGrid, Scores};
use crate::report::subset::Subset;
use crate::report::words::list;

/// A figure for each sweep and dataset.
pub(in crate::report) fn sweeps(grid: &RunGrid<'_>, scores: &Scores, width: Width) -> Vec<Figure> {
    let area = PrintArea::from(width);
    let points =
        grid.results.plan.methods.iter().enumerate().filter(|(_, method)| method.family.is_some());
    let points: Vec<_> = points.collect();
    let mut figures = Vec::new();
    for sweep in points.chunk_by(|a, b| a.1.family == b.1.family).map(Sweep::new) {
        let against = list(sweep.parameters.iter().map(|parameter| parameter.name));
        let on = |d| Subset::on(d, sweep.members.iter().map(|&(_, m)| m));
        let mixed = implementations(&scores.select(&Subset { datasets: Vec::new(), ..on(0) }));
        let mixed = mixed.map(|sentences| format!(" {sentences}")).unwrap_or_default();
        for (d, dataset) in scores.datasets.iter().enumerate() {
            let title = format!("{} on {dataset}", sweep.family);
            let drawn = match &sweep.parameters[..] {
                [] => None,
                [_] => as_dots(&sweep, scores, d, &title, area),
                _ => match heatmap::map(&sweep, scores, d, &title, area) {
                    Some(map) if map.0.width() > area.width => {
                        as_dots(&sweep, scores, d, &title, area).or(Some(map))
                    }
                    map => map,
                },
            };
            figures.extend(drawn.map(|(canvas, note)| {
                let caption = format!(
                    "{} of {title} against {against}.{note}{mixed}",
                    scores.measure.directed_label()
                );
                let name = ["sweep", metric_part(&scores.measure.key), sweep.family, dataset];
                Figure::new(&name, caption, canvas, area)
                    .stating(&captions::for_figure(grid, &on(d)))
            }));
        }
    }
    figures
}

/// Plots a sweep as a line if it has one parameter and that is numeric, and otherwise as a dot
/// plot.
fn as_dots(
    sweep: &Sweep<'_>,
    scores: &Scores,
    dataset: usize,
    title: &str,
    area: PrintArea,
) -> Option<(Canvas, String)> {
    let numeric = match &sweep.parameters[..] {
        [only] if only.is_numeric => Some(only),
        _ => None,
    };
    let dot = |(place, m): &(Vec<usize>, usize)| {
        let setting = |(parameter, &at): (&Parameter<'_>, &usize)| match numeric {
            Some(_) => parameter.values[at].to_owned(),
            None => format!("{}={}", parameter.name, parameter.values[at]),
        };
        let label = Vec::from_iter(sweep.parameters.iter().zip(place).map(setting)).join(", ");
        Dot::new(&label, *m, &scores.cells[dataset][*m], &scores.measure)
    };
    let dots: Vec<Dot> = sweep.members.iter().filter_map(dot).collect();
    let note = dots::bars_note(&dots, "seeds");
    let canvas = match (dots.len(), numeric) {
        (1.., Some(parameter)) => {
            let dots = dots.into_iter().map(|dot| Some((number(&dot.label), dot))).collect();
            let line = Line { pen: Pen::solid(GREY, 1.2), dots };
            let mut canvas = area.fit(340.0, |width| {
                let ticks = parameter.values.iter().map(|&value| (number(value), value.to_owned()));
                let x_axis = Axis::at_values(ticks.collect(), (0.0, width));
                dots::lines(&[&line], &x_axis, parameter.name, &scores.measure.title())
            });
            canvas.title(title, area.width);
            canvas
        }
        (1..=MAX_LABELS, None) => dots::rows(&dots, title, &scores.measure, area),
        _ => return None,
    };
    Some((canvas, note))
}

//! A sweep's scores against its parameters.

use super::axis::Axis;
use super::canvas::{Canvas, MAX_LABELS, Pen};
use super::dots::{self, Dot};
use super::output::metric_part;
use super::palette::GREY;
use super::print_area::PrintArea;
use super::sweep_grid::{Parameter, Sweep, number};
use super::{Figure, font, heatmap};
use crate::config::Width;
use crate::report::findings::implementations;
use crate::report::scores::Scores;
use crate::report::subset::Subset;
use crate::report::words::list;
use crate::store::Results;

/// A figure for each sweep and dataset.
pub(in crate::report) fn sweeps(results: &Results, scores: &Scores, width: Width) -> Vec<Figure> {
    let area = PrintArea::from(width);
    let points =
        results.plan.methods.iter().enumerate().filter(|(_, method)| method.family.is_some());
    let points: Vec<_> = points.collect();
    let mut figures = Vec::new();
    for sweep in points.chunk_by(|a, b| a.1.family == b.1.family).map(Sweep::new) {
        let against = list(sweep.parameters.iter().map(|parameter| parameter.name));
        let methods = sweep.members.iter().map(|&(_, m)| m).collect();
        let mixed = implementations(&scores.select(&Subset { methods, ..Subset::whole(0, 0) }));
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
    let canvas = match (dots.len(), numeric) {
        (1.., Some(parameter)) => {
            let mut canvas =
                area.fit(340.0, |width| line(&dots, parameter, &scores.measure.title(), width));
            canvas.title(title, area.width);
            canvas
        }
        (1..=MAX_LABELS, None) => dots::rows(&dots, title, &scores.measure, area),
        _ => return None,
    };
    Some((canvas, dots::bars_note(&dots, "seeds")))
}

fn line(dots: &[Dot], parameter: &Parameter<'_>, score: &str, width: f64) -> Canvas {
    let height = 0.62 * width;
    let ticks = parameter.values.iter().map(|&value| (number(value), value.to_owned())).collect();
    let x_axis = Axis::at_values(ticks, (0.0, width));
    let y_axis = Axis::around(dots.iter().flat_map(Dot::error_bar), (height, 0.0), 28.0);
    let mut canvas = Canvas::default();
    y_axis.draw_beside(&mut canvas, x_axis.ends, score);
    x_axis.draw_below(&mut canvas, height, &font::label(parameter.name));
    let x = |dot: &Dot| x_axis.at(number(&dot.label));
    let means = Vec::from_iter(dots.iter().map(|dot| (x(dot), y_axis.at(dot.mean))));
    canvas.line(&means, Pen::solid(GREY, 1.2));
    for dot in dots {
        dot.draw(&mut canvas, |score, offset| (x(dot) + offset, y_axis.at(score)));
    }
    canvas
}

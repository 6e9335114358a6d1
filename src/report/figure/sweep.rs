//! A sweep's scores against its parameters.

use super::axis::Axis;
use super::canvas::{Canvas, Pen, Point, Text};
use super::dots::{self, Dot};
use super::palette::GREY;
use super::{Figure, MAX_LABELS, font, heat};
use crate::report::scores::Scores;
use crate::report::words::list;
use crate::store::{Results, SweepPoint};

/// A parameter that a sweep varies.
pub(super) struct Parameter<'a> {
    pub name: &'a str,
    /// Rising if they are numbers, and otherwise in the experiment's order.
    pub values: Vec<&'a str>,
    pub is_numeric: bool,
}

pub(super) struct Sweep<'a> {
    pub family: &'a str,
    pub parameters: Vec<Parameter<'a>>,
    /// Each method with the position of its value in each parameter, in the order of those.
    pub members: Vec<(Vec<usize>, usize)>,
}

impl<'a> Sweep<'a> {
    fn new(points: &[(usize, &'a SweepPoint)]) -> Self {
        let value = |point: &'a SweepPoint, name: &str| {
            point.values.iter().find(|(swept, _)| swept == name).map_or("", |(_, value)| &**value)
        };
        let parameter = |(name, _): &'a (String, String)| {
            Parameter::new(name, points.iter().map(|(_, point)| value(point, name)))
        };
        let mut parameters: Vec<Parameter<'a>> = points[0].1.values.iter().map(parameter).collect();
        parameters.retain(|parameter| parameter.values.len() > 1);
        let place = |point| {
            let position =
                |p: &Parameter<'_>| p.values.iter().position(|v| *v == value(point, p.name));
            parameters.iter().filter_map(position).collect()
        };
        let mut members: Vec<(Vec<usize>, usize)> =
            points.iter().map(|&(m, point)| (place(point), m)).collect();
        members.sort();
        Self { family: &points[0].1.family, parameters, members }
    }
}

impl<'a> Parameter<'a> {
    fn new(name: &'a str, all: impl Iterator<Item = &'a str>) -> Self {
        let mut values = Vec::new();
        for value in all {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        let is_numeric = values.iter().all(|value| number(value).is_finite());
        if is_numeric {
            values.sort_by(|a, b| number(a).total_cmp(&number(b)));
        }
        Self { name, values, is_numeric }
    }
}

fn number(value: &str) -> f64 {
    value.parse().unwrap_or(f64::NAN)
}

/// A figure for each sweep and dataset.
pub(in crate::report) fn sweeps(results: &Results, scores: &Scores) -> Vec<Figure> {
    let points = results
        .methods
        .iter()
        .enumerate()
        .filter_map(|(m, method)| Some((m, method.sweep.as_ref()?)));
    let points: Vec<(usize, &SweepPoint)> = points.collect();
    let mut figures = Vec::new();
    for sweep in points.chunk_by(|a, b| a.1.family == b.1.family).map(Sweep::new) {
        let against = list(sweep.parameters.iter().map(|parameter| parameter.name));
        for (d, dataset) in scores.datasets.iter().enumerate() {
            let title = format!("{} on {dataset}", sweep.family);
            let drawn = match &sweep.parameters[..] {
                [] => None,
                [parameter] => one_parameter(&sweep, parameter, scores, d, &title),
                _ => heat::map(&sweep, scores, d, &title),
            };
            figures.extend(drawn.map(|(canvas, note)| {
                let caption =
                    format!("{} of {title} against {against}.{note}", scores.measure.label);
                Figure::new(&["sweep", sweep.family, dataset], caption, canvas)
            }));
        }
    }
    figures
}

fn one_parameter(
    sweep: &Sweep<'_>,
    parameter: &Parameter<'_>,
    scores: &Scores,
    dataset: usize,
    title: &str,
) -> Option<(Canvas, String)> {
    let dot = |(place, m): &(Vec<usize>, usize)| {
        let value = parameter.values[place[0]];
        let label = if parameter.is_numeric {
            value.to_owned()
        } else {
            format!("{} = {value}", parameter.name)
        };
        Dot::new(&label, *m, &scores.cells[dataset][*m], &scores.measure)
    };
    let dots: Vec<Dot> = sweep.members.iter().filter_map(dot).collect();
    let canvas = match dots.len() {
        0 => return None,
        _ if parameter.is_numeric => line(&dots, parameter, title, &scores.measure.title()),
        1..=MAX_LABELS => dots::rows(&dots, title, &scores.measure),
        _ => return None,
    };
    Some((canvas, dots::bars_note(&dots).to_owned()))
}

fn line(dots: &[Dot], parameter: &Parameter<'_>, title: &str, score: &str) -> Canvas {
    const SIZE: Point = (340.0, 210.0);
    let ticks = parameter.values.iter().map(|&value| (number(value), value.to_owned())).collect();
    let across = Axis::at_values(ticks, (0.0, SIZE.0));
    let up = Axis::around(dots.iter().flat_map(Dot::reach), (SIZE.1, 0.0), 28.0);
    let mut canvas = Canvas::default();
    canvas.text((SIZE.0 / 2.0, -14.0), &font::label(title), Text::MIDDLE);
    up.draw_beside(&mut canvas, across.ends, score);
    across.draw_below(&mut canvas, SIZE.1, &font::label(parameter.name));
    let x = |dot: &Dot| across.at(number(&dot.label));
    canvas.line(
        &Vec::from_iter(dots.iter().map(|dot| (x(dot), up.at(dot.mean)))),
        Pen::solid(GREY, 1.2),
    );
    for dot in dots {
        dot.draw(&mut canvas, |score, offset| (x(dot) + offset, up.at(score)));
    }
    canvas
}

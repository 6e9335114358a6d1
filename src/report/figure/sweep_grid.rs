//! The methods of a sweep, by the values of its parameters.

use crate::plan::{PlannedMethod, Swept};

/// A parameter that a sweep varies.
pub(super) struct Parameter<'a> {
    pub name: &'a str,
    /// The values, ascending if they are numbers and otherwise in the experiment's order.
    pub values: Vec<&'a str>,
    pub is_numeric: bool,
}

pub(super) struct Sweep<'a> {
    pub family: &'a str,
    pub parameters: Vec<Parameter<'a>>,
    /// Each method's indices into the parameters' values, and its index in the experiment. The list
    /// is sorted.
    pub members: Vec<(Vec<usize>, usize)>,
}

impl<'a> Sweep<'a> {
    /// Takes the methods of one family, each with its index in the experiment.
    pub(super) fn new(points: &[(usize, &'a PlannedMethod)]) -> Self {
        let value = |point: &'a PlannedMethod, name: &str| {
            point
                .swept
                .iter()
                .find(|swept| swept.parameter == name)
                .map_or("", |swept| &*swept.text)
        };
        let parameter = |Swept { parameter: name, .. }: &'a Swept| {
            Parameter::new(name, points.iter().map(|(_, point)| value(point, name)))
        };
        let mut parameters: Vec<Parameter<'a>> = points[0].1.swept.iter().map(parameter).collect();
        parameters.retain(|parameter| parameter.values.len() > 1);
        let place = |point| {
            let position =
                |p: &Parameter<'_>| p.values.iter().position(|v| *v == value(point, p.name));
            parameters.iter().filter_map(position).collect()
        };
        let mut members: Vec<(Vec<usize>, usize)> =
            points.iter().map(|&(m, point)| (place(point), m)).collect();
        members.sort();
        Self { family: points[0].1.family.as_deref().unwrap_or_default(), parameters, members }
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

pub(super) fn number(value: &str) -> f64 {
    value.parse().unwrap_or(f64::NAN)
}

//! The methods of a sweep, by the values of its parameters.

use super::axis::Axis;
use crate::plan::{Plan, PlannedMethod, Swept};
use crate::report::words::list;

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
    pub(super) fn all(plan: &'a Plan) -> Vec<Self> {
        let points = plan.methods.iter().enumerate().filter(|(_, method)| method.family.is_some());
        Vec::from_iter(points).chunk_by(|a, b| a.1.family == b.1.family).map(Self::new).collect()
    }

    /// Takes the methods of one family, each with its index in the experiment.
    fn new(points: &[(usize, &'a PlannedMethod)]) -> Self {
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

    /// The members' indices in the experiment.
    pub(super) fn methods(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|&(_, method)| method)
    }

    /// The parameters' names, for a sentence.
    pub(super) fn names(&self) -> String {
        list(self.parameters.iter().map(|parameter| parameter.name))
    }

    /// The sweep's parameter, if it has only one and that is numeric.
    pub(super) fn numeric_parameter(&self) -> Option<&Parameter<'a>> {
        if let [only @ Parameter { is_numeric: true, .. }] = &self.parameters[..] {
            Some(only)
        } else {
            None
        }
    }

    /// A member's values with their names, or the bare value of a
    /// [`numeric_parameter`](Self::numeric_parameter).
    pub(super) fn setting(&self, member: usize) -> String {
        let is_bare = self.numeric_parameter().is_some();
        let value = |(Parameter { name, values, .. }, &at): (&Parameter<'_>, &usize)| {
            if is_bare { values[at].to_owned() } else { format!("{name}={}", values[at]) }
        };
        Vec::from_iter(self.parameters.iter().zip(&self.members[member].0).map(value)).join(", ")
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

    /// A horizontal axis with a tick at each value of a numeric parameter.
    pub(super) fn axis(&self, width: f64) -> Axis {
        let ticks = self.values.iter().map(|&value| (number(value), value.to_owned()));
        Axis::at_values(ticks.collect(), (0.0, width))
    }
}

pub(super) fn number(value: &str) -> f64 {
    value.parse().unwrap_or(f64::NAN)
}

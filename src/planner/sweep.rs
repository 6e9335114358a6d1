//! The combinations of values that a `sweep` or a `tune` lists.

use std::collections::BTreeSet;

use smile_learn::internal::{Literal, Value as Typed};

use crate::config::{Checked, KeyPath};
use crate::plan::Swept;
use crate::setting::{Table, Value, word};
use crate::{Registry, Spec};

pub(super) const MAX_METHODS: usize = 10_000;

pub(super) fn too_many() -> String {
    format!(
        "a grid may have {MAX_METHODS} methods, sweeps and tuning expanded; split the experiment"
    )
}

/// One parameter of a sweep.
struct Axis<'a> {
    path: String,
    /// Where the config lists the values.
    at: KeyPath,
    values: &'a [Value],
}

/// A spec, with the values that a sweep has given it.
#[derive(Clone)]
pub(super) struct Point {
    pub spec: Spec,
    pub swept: Vec<Swept>,
}

/// Every combination of the values, with the last parameter varying fastest.
pub(super) fn expand(
    spec: &Spec,
    sweep: &Table,
    at: &KeyPath,
    registry: &Registry,
) -> Checked<Vec<Point>> {
    let mut points = vec![Point { spec: spec.clone(), swept: Vec::new() }];
    let mut axes = axes(sweep, at, "")?;
    // `base` must be set before `base.grace_period`, which it would overwrite.
    axes.sort_by_key(|axis| axis.path.matches('.').count());
    if axes.iter().fold(1_usize, |all, axis| all.saturating_mul(axis.values.len())) > MAX_METHODS {
        return Err(at.problem(too_many()));
    }
    for axis in &axes {
        let varied: Checked<Vec<_>> =
            points.iter().map(|point| axis.vary(point, registry)).collect();
        points = varied?.concat();
    }
    Ok(points)
}

/// Spells swept values, as in `size=10, lambda=1`.
pub(super) fn settings(swept: &[Swept]) -> String {
    Vec::from_iter(swept.iter().map(|at| format!("{}={}", at.parameter, at.text))).join(", ")
}

pub(super) fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A sweep's parameters. TOML reads `base.size = [1]` as nested tables, which become a path again.
fn axes<'a>(table: &'a Table, at: &KeyPath, prefix: &str) -> Checked<Vec<Axis<'a>>> {
    let mut found = Vec::new();
    for (key, entry) in table {
        let path = format!("{prefix}{key}");
        let at = at.key(key);
        match entry {
            Value::Table(inner) => found.extend(axes(inner, &at, &format!("{path}."))?),
            Value::Array(values) if !values.is_empty() => found.push(Axis { path, at, values }),
            _ => return Err(at.problem(format!("`{path}` must be a list, such as [1, 2, 4]"))),
        }
    }
    Ok(found)
}

/// The path by which the spec knows a parameter. Another library's model declares the parameters of
/// its parts as `step__name`. A sweep may write that as `step.name`, or give only the end of it.
fn declared_path(spec: &Spec, written: &str) -> Result<String, String> {
    if let Some((name, rest)) = written.split_once('.')
        && let Some(Typed::Spec(inner)) = spec.get(name)
    {
        return Ok(format!("{name}.{}", declared_path(inner, rest)?));
    }
    let mut nested = Vec::from_iter(spec.settings().into_iter().map(|(path, _)| path));
    nested.retain(|path| path.contains("__") && !path.contains('.'));
    if nested.is_empty() || spec.get(written).is_some() {
        return Ok(written.to_owned());
    }
    let joined = written.replace('.', "__").replace(|symbol: char| !symbol.is_alphanumeric(), "_");
    let ending = format!("__{joined}");
    nested.retain(|path| path.ends_with(&ending));
    match &nested[..] {
        [only] if spec.get(&joined).is_none() => Ok(only.clone()),
        [_, _, ..] if spec.get(&joined).is_none() => {
            Err(format!("several parts have `{written}`; choose from {}", nested.join(", ")))
        }
        _ => Ok(joined),
    }
}

/// A value as a piece of a spec, with `spell` for each word in it. A table cannot be one.
fn spec_text(value: &Value, spell: fn(String) -> String) -> Option<String> {
    let Value::Array(items) = value else { return word(value).map(spell) };
    let items = items.iter().map(|item| spec_text(item, spell)).collect::<Option<Vec<_>>>()?;
    Some(format!("[{}]", items.join(", ")))
}

impl Axis<'_> {
    fn vary(&self, point: &Point, registry: &Registry) -> Checked<Vec<Point>> {
        let path = declared_path(&point.spec, &self.path).map_err(|it| self.at.key_problem(it))?;
        let mut varied = Vec::new();
        let mut seen = BTreeSet::new();
        for (position, value) in self.values.iter().enumerate() {
            let at = self.at.item(position);
            let (spec, written) = self.set(&point.spec, &path, value, &at, registry)?;
            let swept = self.swept(&spec, &path, &written);
            if !seen.insert(spec.to_string()) {
                let message = format!("`{}={}` is listed twice; remove one", self.path, swept.text);
                return Err(at.problem(message));
            }
            varied.push(Point { spec, swept: [&point.swept[..], &[swept]].concat() });
        }
        Ok(varied)
    }

    /// Gives the parameter a value, and returns the new spec and the value's text. A text is read as
    /// a piece of a spec, such as `ht(grace_period=50)`, or else as plain text.
    fn set(
        &self,
        spec: &Spec,
        path: &str,
        value: &Value,
        at: &KeyPath,
        registry: &Registry,
    ) -> Checked<(Spec, String)> {
        let as_piece = spec_text(value, |piece| piece);
        let as_text = spec_text(value, |text| Typed::Text(text).to_string());
        let (as_piece, as_text) = as_piece.zip(as_text).ok_or_else(|| {
            at.problem(format!("`{}` must be a list of numbers, flags, texts or lists", self.path))
        })?;
        let set =
            |text: &String| registry.methods.set(spec, path, text).map(|spec| (spec, text.clone()));
        set(&as_piece).or_else(|error| match set(&as_text) {
            Err(_) if spec.get(path).is_none() => Err(self.at.key_problem(error)),
            second => second.map_err(|_| at.spec_problem(&as_piece, &error)),
        })
    }

    fn swept(&self, spec: &Spec, path: &str, written: &str) -> Swept {
        let set = spec.get(path).expect("the parameter has just been set");
        let (text, value) = match set {
            Typed::Integer(integer) => (set.to_string(), (*integer).into()),
            Typed::Real(real) | Typed::Literal(Literal::Real(real)) => {
                (set.to_string(), (*real).into())
            }
            Typed::Literal(Literal::Integer(integer)) => (set.to_string(), (*integer).into()),
            Typed::Flag(flag) | Typed::Literal(Literal::Flag(flag)) => {
                (set.to_string(), (*flag).into())
            }
            // The canonical text of a nested spec spells out every default, which is no label.
            _ => (on_one_line(written), on_one_line(written).into()),
        };
        Swept { parameter: self.path.clone(), text, value }
    }
}

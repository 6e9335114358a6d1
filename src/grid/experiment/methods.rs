//! The `[[methods]]` of an experiment, with their sweeps expanded and their names settled.

use std::collections::BTreeSet;

use super::node::{Checked, Node, Table};
use crate::spec::Value;
use crate::store::{MethodEntry, Swept};
use crate::{Registry, Spec};

const KEYS: &[&str] = &["name", "spec", "sweep"];
const MAX_METHODS: usize = 10_000;
/// A longer spec makes no name for a column.
const MAX_DEFAULT_NAME: usize = 40;

/// One column of the grid.
#[derive(Clone)]
pub(crate) struct NamedMethod {
    pub spec: Spec,
    pub entry: MethodEntry,
}

impl NamedMethod {
    fn new(name: String, spec: Spec) -> Self {
        let entry = MethodEntry { name, spec: spec.to_string(), family: None, swept: Vec::new() };
        Self { spec, entry }
    }

    /// Methods with default names, from each spec and the text that it was parsed from.
    pub(crate) fn list<'a>(specs: impl IntoIterator<Item = (Spec, &'a str)>) -> Vec<Self> {
        let mut names = Names::default();
        let named = |(spec, text)| Self::new(names.claim(&default_name(&spec, text)), spec);
        specs.into_iter().map(named).collect()
    }
}

fn default_name(spec: &Spec, text: &str) -> String {
    let written = on_one_line(text);
    if written.chars().count() <= MAX_DEFAULT_NAME { written } else { spec.name().to_owned() }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The names that methods and families have taken.
#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    /// `wish` if it is free, and else `wish #2` and so on.
    fn claim(&mut self, wish: &str) -> String {
        let numbered = (2..).map(|number| format!("{wish} #{number}"));
        let mut candidates = std::iter::once(wish.to_owned()).chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).expect("the numbers do not end")
    }
}

pub(super) fn read(methods: &Node<'_>, registry: &Registry) -> Checked<Vec<NamedMethod>> {
    let sections = methods.sections(KEYS)?;
    let mut names = Names::default();
    for node in sections.iter().filter_map(|section| section.get("name")) {
        if !names.0.insert(node.name()?) {
            return Err(node.problem("another method has this name; give each its own"));
        }
    }
    let (mut all, mut unnamed) = (Vec::new(), BTreeSet::new());
    for section in &sections {
        let node = section.required("spec", "a line such as spec = \"ht\"")?;
        let spec = registry.parse(node.text()?).map_err(|error| node.spec_problem(&error))?;
        let given = section.optional("name", Node::name)?;
        let stem = given.clone().unwrap_or(default_name(&spec, node.text()?));
        let mut members = expand(section, NamedMethod::new(stem.clone(), spec), registry)?;
        if all.len() + members.len() > MAX_METHODS {
            return Err(node.problem(too_many()));
        }
        let specs: Vec<String> = members.iter().map(|member| member.entry.spec.clone()).collect();
        if given.is_none() && !unnamed.insert(specs) {
            return Err(node.problem("this method is listed twice; remove one, or name it"));
        }
        let name = given.unwrap_or_else(|| names.claim(&stem));
        for NamedMethod { entry, .. } in &mut members {
            if entry.swept.is_empty() {
                entry.name.clone_from(&name);
            } else {
                entry.name = names.claim(&swept_name(&stem, &entry.swept));
                entry.family = Some(name.clone());
            }
        }
        all.extend(members);
    }
    Ok(all)
}

fn too_many() -> String {
    format!("a grid may have {MAX_METHODS} methods, sweeps expanded; split the experiment")
}

fn swept_name(stem: &str, swept: &[Swept]) -> String {
    let values: Vec<_> = swept.iter().map(|at| format!("{}={}", at.parameter, at.text)).collect();
    let values = values.join(", ");
    if stem.ends_with(')') { format!("{stem} {values}") } else { format!("{stem}({values})") }
}

/// One parameter of a sweep.
struct Axis<'a> {
    path: String,
    list: Node<'a>,
    values: Vec<Node<'a>>,
}

/// Every combination of a section's sweep, with the last parameter varying fastest.
fn expand(
    section: &Table<'_>,
    plain: NamedMethod,
    registry: &Registry,
) -> Checked<Vec<NamedMethod>> {
    let mut members = vec![plain];
    let Some(sweep) = section.get("sweep") else { return Ok(members) };
    let mut axes = axes(sweep, "")?;
    // `base` must be set before `base.grace_period`, which it would overwrite.
    axes.sort_by_key(|axis| axis.path.matches('.').count());
    if axes.iter().fold(1_usize, |all, axis| all.saturating_mul(axis.values.len())) > MAX_METHODS {
        return Err(sweep.problem(too_many()));
    }
    for axis in &axes {
        let varied: Checked<Vec<_>> =
            members.iter().map(|member| axis.vary(member, registry)).collect();
        members = varied?.concat();
    }
    Ok(members)
}

/// TOML reads `base.size = [1]` as a table inside a table, and this makes it a path again.
fn axes<'a>(table: &Node<'a>, prefix: &str) -> Checked<Vec<Axis<'a>>> {
    let mut found = Vec::new();
    for list in table.entries("{ layers = [1, 2, 4] }")? {
        let path = format!("{prefix}{}", list.key);
        if list.value().is_table() {
            found.extend(axes(&list, &format!("{path}."))?);
        } else {
            found.push(Axis { path, values: list.items("[1, 2, 4]")?, list });
        }
    }
    Ok(found)
}

impl Axis<'_> {
    fn vary(&self, method: &NamedMethod, registry: &Registry) -> Checked<Vec<NamedMethod>> {
        let (mut varied, mut seen) = (Vec::new(), BTreeSet::new());
        for node in &self.values {
            let (spec, written) = self.set(&method.spec, node, registry)?;
            let swept = self.swept(&spec, &written);
            let mut member = NamedMethod::new(method.entry.name.clone(), spec);
            if !seen.insert(member.entry.spec.clone()) {
                return Err(node.problem("this value is listed twice; remove one"));
            }
            member.entry.swept = [&method.entry.swept[..], &[swept]].concat();
            varied.push(member);
        }
        Ok(varied)
    }

    /// A text is read as a piece of a spec, such as `ht(grace_period=50)`, or else as plain text.
    fn set(&self, spec: &Spec, node: &Node<'_>, registry: &Registry) -> Checked<(Spec, String)> {
        let set = |text: String| registry.set(spec, &self.path, &text).map(|spec| (spec, text));
        let as_text = spec_text(node, |text| Value::Text(text).to_string())?;
        set(spec_text(node, |text| text)?).or_else(|error| match set(as_text) {
            Err(_) if spec.get(&self.path).is_none() => Err(self.list.key_problem(error)),
            second => second.map_err(|_| node.spec_problem(&error)),
        })
    }

    fn swept(&self, spec: &Spec, written: &str) -> Swept {
        let set = spec.get(&self.path).expect("the parameter has just been set");
        let (text, value) = match set {
            Value::Integer(integer) => (set.to_string(), (*integer).into()),
            Value::Real(real) => (set.to_string(), (*real).into()),
            Value::Flag(flag) => (set.to_string(), (*flag).into()),
            // The canonical text of a nested spec spells out every default, which is no label.
            _ => (on_one_line(written), on_one_line(written).into()),
        };
        Swept { parameter: self.path.clone(), text, value }
    }
}

fn spec_text(node: &Node<'_>, spell: fn(String) -> String) -> Checked<String> {
    if node.value().is_array() {
        let items = node.one_or_many().into_iter().map(|item| spec_text(&item, spell));
        return Ok(format!("[{}]", items.collect::<Checked<Vec<_>>>()?.join(", ")));
    }
    node.word().map(spell).ok_or_else(|| node.must_be("a list of numbers, flags, texts or lists"))
}

//! A checked spec, and its canonical text.

use std::collections::BTreeSet;
use std::fmt;

use super::literal::{Literal, write_list, write_quoted};

/// A parameter's checked value.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Value {
    Integer(u64),
    Real(f64),
    Flag(bool),
    Choice(&'static str),
    Text(String),
    Literal(Literal),
    Spec(Spec),
    Detector(Spec),
    List(Vec<Value>),
}

/// A method's name with a checked value for every one of its parameters.
///
/// It prints as the canonical spec, which spells out the defaults too. Each getter takes the name
/// of a [`Param`](crate::Param) of its own kind, and panics on any other, since that is a bug in
/// the method and not in its user's input.
#[derive(Clone, Debug)]
pub struct Spec {
    pub(super) name: &'static str,
    pub(super) values: Vec<(&'static str, Value)>,
    /// The parameters that the user wrote. The others follow their defaults.
    pub(super) given: Vec<&'static str>,
    /// The parameters that were added later, and have their
    /// [`previously`](crate::Param::previously) value. With that value the method behaves as it did
    /// before it had them.
    pub(super) implied: Vec<&'static str>,
}

impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.values == other.values
    }
}

impl Spec {
    /// The method's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The value of a [`Param::integer`](crate::Param::integer).
    pub fn integer(&self, name: &str) -> usize {
        self.typed(name, Value::as_integer)
    }

    /// The value of a [`Param::real`](crate::Param::real).
    pub fn real(&self, name: &str) -> f64 {
        self.typed(name, |value| if let Value::Real(real) = value { Some(*real) } else { None })
    }

    /// The value of a [`Param::flag`](crate::Param::flag).
    pub fn flag(&self, name: &str) -> bool {
        self.typed(name, |value| if let Value::Flag(flag) = value { Some(*flag) } else { None })
    }

    /// The value of a [`Param::choice`](crate::Param::choice).
    pub fn choice(&self, name: &str) -> &'static str {
        self.typed(name, |value| if let Value::Choice(word) = value { Some(*word) } else { None })
    }

    /// The value of a [`Param::nested`](crate::Param::nested).
    pub fn nested(&self, name: &str) -> &Spec {
        self.typed(name, Value::as_spec)
    }

    #[doc(hidden)]
    pub fn nested_list(&self, name: &str) -> Vec<&Spec> {
        self.list(name, Value::as_spec)
    }

    pub(crate) fn nested_lists(&self, name: &str) -> Vec<Vec<&Spec>> {
        self.list(name, |inner| inner.as_list(Value::as_spec))
    }

    #[doc(hidden)]
    pub fn integers(&self, name: &str) -> Vec<usize> {
        self.list(name, Value::as_integer)
    }

    #[doc(hidden)]
    pub fn texts(&self, name: &str) -> Vec<&str> {
        self.list(name, |value| if let Value::Text(text) = value { Some(&**text) } else { None })
    }

    /// The value at a path such as `size` or `base.grace_period`.
    #[doc(hidden)]
    pub fn get(&self, path: &str) -> Option<&Value> {
        match path.split_once('.') {
            Some((name, rest)) => self.get(name)?.as_spec()?.get(rest),
            None => self.values.iter().find(|(name, _)| *name == path).map(|(_, value)| value),
        }
    }

    /// Returns a copy in which `change` is applied to every integer parameter called `name`, at any
    /// depth.
    #[doc(hidden)]
    pub fn with_integers(&self, name: &str, change: &dyn Fn(u64) -> u64) -> Self {
        let changed = |(known, value): &(&'static str, Value)| match value {
            Value::Integer(integer) if *known == name => (*known, Value::Integer(change(*integer))),
            _ => (*known, value.with_specs(&|spec| spec.with_integers(name, change))),
        };
        Self { values: self.values.iter().map(changed).collect(), ..self.clone() }
    }

    /// The spec's text with only the parameters that its user gave.
    #[doc(hidden)]
    pub fn brief(&self) -> String {
        self.with_only(&|spec, name| spec.given.contains(name)).to_string()
    }

    /// Returns the canonical text that an earlier release would give. It leaves out each later
    /// parameter that the user did not write and that has its
    /// [`previously`](crate::Param::previously) value.
    #[doc(hidden)]
    pub fn stable(&self) -> String {
        self.with_only(&|spec, name| spec.given.contains(name) || !spec.implied.contains(name))
            .to_string()
    }

    /// Lists every path that [`get`](Self::get) takes, with its value's brief text. For a nested
    /// spec, the text is only its name.
    #[doc(hidden)]
    pub fn settings(&self) -> Vec<(String, String)> {
        let mut settings = Vec::new();
        for (name, value) in &self.values {
            let Some(inner) = value.as_spec() else {
                let given = |spec: &Spec| spec.with_only(&|spec, name| spec.given.contains(name));
                settings.push((name.to_string(), value.with_specs(&given).to_string()));
                continue;
            };
            settings.push((name.to_string(), inner.name.to_owned()));
            let inside = inner.settings().into_iter();
            settings.extend(inside.map(|(path, text)| (format!("{name}.{path}"), text)));
        }
        settings
    }

    /// Returns each parameter's value, and whether that is its
    /// [`previously`](crate::Param::previously) value.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&Value, bool)> {
        self.values.iter().map(|(name, value)| (value, self.implied.contains(name)))
    }

    /// Returns the spec without the parameters that have their
    /// [`previously`](crate::Param::previously) value, even if the user wrote them.
    #[doc(hidden)]
    pub fn without_implied(&self) -> Self {
        self.with_only(&|spec, name| !spec.implied.contains(name))
    }

    /// Returns a copy with only the parameters that pass `keep`, at any depth. The copy is
    /// incomplete, so it is good only for printing.
    fn with_only(&self, keep: &dyn Fn(&Spec, &&'static str) -> bool) -> Self {
        let kept = self.values.iter().filter(|(name, _)| keep(self, name));
        let inner = |spec: &Spec| spec.with_only(keep);
        let values = kept.map(|(name, value)| (*name, value.with_specs(&inner))).collect();
        Self { name: self.name, values, given: Vec::new(), implied: Vec::new() }
    }

    /// Whether the user wrote the parameter.
    #[doc(hidden)]
    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains(&name)
    }

    /// Returns this spec, and then every spec inside it at any depth, except detectors.
    #[doc(hidden)]
    pub fn parts(&self) -> Vec<&Spec> {
        std::iter::once(self).chain(self.children().into_iter().flat_map(Self::parts)).collect()
    }

    /// Returns the name of this classifier and of every spec inside it. Each name comes with a flag
    /// that is true for a detector, because a classifier and a detector may share a name.
    #[doc(hidden)]
    pub fn names(&self) -> BTreeSet<(bool, &'static str)> {
        fn within(value: &Value) -> Vec<(bool, &'static str)> {
            match value {
                Value::Spec(spec) => Vec::from_iter(spec.names()),
                Value::Detector(spec) => spec.names().iter().map(|one| (true, one.1)).collect(),
                Value::List(items) => items.iter().flat_map(within).collect(),
                _ => Vec::new(),
            }
        }
        let inside = self.values.iter().flat_map(|(_, value)| within(value));
        inside.chain([(false, self.name)]).collect()
    }

    /// Returns the specs directly inside this one, except detectors.
    pub(crate) fn children(&self) -> Vec<&Spec> {
        fn collect<'a>(value: &'a Value, specs: &mut Vec<&'a Spec>) {
            match value {
                Value::Spec(spec) => specs.push(spec),
                Value::List(items) => {
                    for item in items {
                        collect(item, specs);
                    }
                }
                _ => {}
            }
        }
        let mut specs = Vec::new();
        for (_, value) in &self.values {
            collect(value, &mut specs);
        }
        specs
    }

    fn list<'a, T>(&'a self, name: &str, item: impl Fn(&'a Value) -> Option<T>) -> Vec<T> {
        self.typed(name, |value| value.as_list(item))
    }

    fn typed<'a, T>(&'a self, name: &str, cast: impl FnOnce(&'a Value) -> Option<T>) -> T {
        self.get(name)
            .and_then(cast)
            .unwrap_or_else(|| panic!("`{}` declares no `{name}` of that kind", self.name))
    }
}

impl Value {
    fn with_specs(&self, change: &dyn Fn(&Spec) -> Spec) -> Self {
        match self {
            Self::Spec(spec) => Self::Spec(change(spec)),
            Self::Detector(spec) => Self::Detector(change(spec)),
            Self::List(items) => {
                Self::List(items.iter().map(|one| one.with_specs(change)).collect())
            }
            plain => plain.clone(),
        }
    }

    fn as_integer(&self) -> Option<usize> {
        if let Self::Integer(integer) = self { usize::try_from(*integer).ok() } else { None }
    }

    fn as_spec(&self) -> Option<&Spec> {
        if let Self::Spec(spec) | Self::Detector(spec) = self { Some(spec) } else { None }
    }

    fn as_list<'a, T>(&'a self, item: impl Fn(&'a Value) -> Option<T>) -> Option<Vec<T>> {
        if let Self::List(items) = self { items.iter().map(item).collect() } else { None }
    }
}

/// The shortest text that reads back as the same number.
pub(super) fn real_text(real: f64) -> String {
    let plain = real == 0.0 || (1e-4..1e9).contains(&real.abs());
    if plain { format!("{real}") } else { format!("{real:e}") }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Real(real) => out.write_str(&real_text(*real)),
            Self::Flag(flag) => write!(out, "{flag}"),
            Self::Choice(word) => out.write_str(word),
            Self::Text(text) => write_quoted(out, text),
            Self::Literal(literal) => write!(out, "{literal}"),
            Self::Spec(spec) | Self::Detector(spec) => write!(out, "{spec}"),
            Self::List(items) => write_list(out, items),
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.values.is_empty() {
            return out.write_str(self.name);
        }
        let values: Vec<String> =
            self.values.iter().map(|(name, value)| format!("{name}={value}")).collect();
        write!(out, "{}({})", self.name, values.join(", "))
    }
}

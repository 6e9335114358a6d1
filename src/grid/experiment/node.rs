//! A TOML value that knows its key and its place, so that every complaint can point at it.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::DeValue;

use super::TOP_LEVEL_KEYS;
use crate::SpecError;
use crate::spec::did_you_mean;

/// What is wrong, and with which bytes of the file.
#[derive(Debug)]
pub(super) struct Problem {
    pub message: String,
    pub span: Range<usize>,
}

pub(super) type Checked<T> = Result<T, Problem>;

#[derive(Clone)]
pub(super) struct Node<'a> {
    /// An item of a list has the list's key.
    pub key: &'a str,
    key_span: Range<usize>,
    value: &'a Spanned<DeValue<'a>>,
    file: &'a str,
}

impl<'a> Node<'a> {
    pub(super) fn root(value: &'a Spanned<DeValue<'a>>, file: &'a str) -> Self {
        Self { key: "", key_span: 0..0, value, file }
    }

    pub(super) fn value(&self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.value.span()
    }

    /// The value as it stands in the file.
    pub(super) fn written(&self) -> &'a str {
        &self.file[self.span()]
    }

    pub(super) fn problem(&self, message: impl Display) -> Problem {
        Problem { message: message.to_string(), span: self.span() }
    }

    pub(super) fn key_problem(&self, message: impl Display) -> Problem {
        Problem { message: message.to_string(), span: self.key_span.clone() }
    }

    /// Points into the quoted spec, unless escapes have moved its bytes.
    pub(super) fn spec_problem(&self, error: &SpecError) -> Problem {
        let inside = self.value().as_str().and_then(|spec| self.written().find(spec));
        let Some(start) = inside.map(|offset| self.span().start + offset) else {
            return self.problem(error);
        };
        let span = start + error.span().start..start + error.span().end;
        Problem { message: error.to_string(), span }
    }

    pub(super) fn must_be(&self, expected: impl Display) -> Problem {
        self.problem(format!("`{}` must be {expected}", self.key))
    }

    pub(super) fn text(&self) -> Checked<&'a str> {
        self.value().as_str().ok_or_else(|| self.must_be("a text in quotes"))
    }

    /// A name that results can be filed under.
    pub(super) fn name(&self) -> Checked<String> {
        let name = self.text()?.trim();
        let is_sound = !name.is_empty() && !name.contains(char::is_control);
        is_sound.then(|| name.to_owned()).ok_or_else(|| self.must_be("one line of text"))
    }

    /// A text, a number or a flag, as it would be typed after a command's option.
    pub(super) fn word(&self) -> Option<String> {
        match self.value() {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(integer) => {
                let whole = i128::from_str_radix(integer.as_str(), integer.radix());
                Some(whole.map_or_else(|_| integer.to_string(), |whole| whole.to_string()))
            }
            DeValue::Float(real) => Some(real.to_string()),
            DeValue::Boolean(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    /// Reads the value with `parse`, whose error says what it expects.
    pub(super) fn parsed<T>(&self, parse: fn(&str) -> Result<T, &'static str>) -> Checked<T> {
        parse(&self.word().unwrap_or_default()).map_err(|expected| self.must_be(expected))
    }

    pub(super) fn integer(&self, range: RangeInclusive<u64>) -> Checked<u64> {
        let word = self.word().unwrap_or_default();
        // `1e6` is a natural way to write a number of rows.
        let whole = |real: &f64| real.fract() == 0.0 && (0.0..9e15).contains(real);
        let real = || Some(self.value().as_float().and(word.parse().ok()).filter(whole)? as u64);
        word.parse().ok().or_else(real).filter(|number| range.contains(number)).ok_or_else(|| {
            self.must_be(format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// The items of a list that has at least one. `example` shows such a list.
    pub(super) fn items(&self, example: &str) -> Checked<Vec<Self>> {
        match self.value().as_array() {
            Some(items) if !items.is_empty() => Ok(self.one_or_many()),
            _ => Err(self.must_be(format!("a list, such as {example}"))),
        }
    }

    /// The items of a list, or else the value alone.
    pub(super) fn one_or_many(&self) -> Vec<Self> {
        match self.value().as_array() {
            Some(items) => items.iter().map(|value| Self { value, ..self.clone() }).collect(),
            None => vec![self.clone()],
        }
    }

    /// The entries of a table with any keys, in the file's order.
    pub(super) fn entries(&self, example: &str) -> Checked<Vec<Self>> {
        let table = self.value().as_table();
        let table = table.ok_or_else(|| self.must_be(format!("a table, such as {example}")))?;
        let entry = |(key, value): (&'a Spanned<std::borrow::Cow<'a, str>>, _)| Self {
            key: key.get_ref(),
            key_span: key.span(),
            value,
            file: self.file,
        };
        let mut entries: Vec<Self> = table.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        Ok(entries)
    }

    /// A table with no keys but the `known` ones.
    pub(super) fn table(&self, known: &[&str]) -> Checked<Table<'a>> {
        let entries = self.entries(&format!("a [[{}]] section", self.key))?;
        let Some(unknown) = entries.iter().find(|entry| !known.contains(&entry.key)) else {
            return Ok(Table { node: self.clone(), entries });
        };
        let cure = if TOP_LEVEL_KEYS.contains(&unknown.key) {
            "it is a top-level key, so move it above the first heading".to_owned()
        } else {
            did_you_mean(unknown.key, known.iter().copied())
        };
        Err(unknown.key_problem(format!("unknown key `{}`; {cure}", unknown.key)))
    }

    /// The `[[key]]` sections, each with no keys but the `known` ones.
    pub(super) fn sections(&self, known: &[&str]) -> Checked<Vec<Table<'a>>> {
        let example = format!("sections headed [[{}]], with two brackets", self.key);
        self.items(&example)?.iter().map(|section| section.table(known)).collect()
    }
}

pub(super) struct Table<'a> {
    node: Node<'a>,
    pub entries: Vec<Node<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    pub(super) fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Node<'a>) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub(super) fn required(&self, key: &str, example: &str) -> Checked<&Node<'a>> {
        let missing = || self.node.problem(format!("`{key}` is missing; add {example}"));
        self.get(key).ok_or_else(missing)
    }
}

//! What is wrong with a config, and at which key.

use std::ops::Range;

use crate::SpecError;
use crate::setting::{Rejected, Value};

pub(crate) type Checked<T> = Result<T, Problem>;

/// The way from a config's top level to one of its values, such as `datasets[2].limit`.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyPath(pub(super) Vec<Step>);

#[derive(Clone, Debug)]
pub(super) enum Step {
    Key(String),
    Item(usize),
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub(super) message: String,
    pub(super) path: KeyPath,
    pub(super) part: Part,
}

/// What a problem points to at the end of its path.
#[derive(Debug)]
pub(super) enum Part {
    Key,
    Value,
    /// A value of the wrong type or range, which a message quotes if it cannot show a file's line.
    Rejected(Box<Value>),
    /// Some bytes of a spec.
    Spec(String, Range<usize>),
}

impl KeyPath {
    /// The path of a top-level key.
    pub(crate) fn of(key: &str) -> Self {
        Self::default().key(key)
    }

    pub(crate) fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.to_owned()))
    }

    pub(crate) fn item(&self, position: usize) -> Self {
        self.then(Step::Item(position))
    }

    pub(super) fn then(&self, step: Step) -> Self {
        Self([&self.0[..], &[step]].concat())
    }

    /// The innermost key.
    pub(super) fn last_key(&self) -> &str {
        let key = self.0.iter().rev().find_map(|step| match step {
            Step::Key(key) => Some(key),
            Step::Item(_) => None,
        });
        key.map_or("", String::as_str)
    }

    /// A problem with the value at this path.
    pub(crate) fn problem(&self, message: impl ToString) -> Problem {
        Problem { message: message.to_string(), path: self.clone(), part: Part::Value }
    }

    /// A problem with the last key itself, such as a misspelt name.
    pub(crate) fn key_problem(&self, message: impl ToString) -> Problem {
        Problem { part: Part::Key, ..self.problem(message) }
    }

    /// A problem inside the spec at this path.
    pub(crate) fn spec_problem(&self, spec: &str, error: &SpecError) -> Problem {
        Problem { part: Part::Spec(spec.to_owned(), error.span()), ..self.problem(error) }
    }

    pub(super) fn value_problem(&self, value: Value, expected: &str) -> Problem {
        let message = format!("`{}` must be {expected}", self.last_key());
        Problem { part: Part::Rejected(value.into()), ..self.problem(message) }
    }

    /// A problem with the table at this path, which lacks a key that it needs.
    pub(crate) fn missing(&self, key: &str, example: &str) -> Problem {
        self.problem(format!("`{key}` is missing; add {example}"))
    }

    /// Reports any bad value that a setter of the table at this path was given.
    pub(crate) fn check_setters(&self, rejected: &Option<Rejected>) -> Checked<()> {
        match rejected.clone() {
            Some(Rejected { key, value, expected }) => {
                Err(self.key(key).value_problem(value, expected.0))
            }
            None => Ok(()),
        }
    }

    /// Checks and trims the name at this path, under which results are to be filed.
    pub(crate) fn name(&self, name: &str) -> Checked<String> {
        let name = name.trim();
        if name.is_empty() || name.contains(char::is_control) {
            return Err(self.problem("`name` must be one line of text"));
        }
        Ok(name.to_owned())
    }
}

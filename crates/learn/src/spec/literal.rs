//! The value of a parameter with no declared type. A Python method may have such parameters.

use std::fmt;

use super::syntax::{Form, Node};

/// A value whose spelling gives its type, so `1`, `1.0` and `"1"` all differ.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Literal {
    None,
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(String),
    List(Vec<Literal>),
}

impl Literal {
    /// Reads a literal. The result is `None` if the node is or contains a call, such as
    /// `ht(delta=0.1)`.
    pub(super) fn of(node: &Node) -> Option<Self> {
        match &node.form {
            Form::Word(word) => Some(Self::of_word(word)),
            Form::Quoted(text) => Some(Self::Text(text.clone())),
            Form::List(items) => items.iter().map(Self::of).collect::<Option<_>>().map(Self::List),
            Form::Call(..) => None,
        }
    }

    fn of_word(word: &str) -> Self {
        let digits = word.replace('_', "");

        match word {
            "None" => Self::None,
            "true" | "True" => Self::Flag(true),
            "false" | "False" => Self::Flag(false),
            _ => match (digits.parse::<i64>(), digits.parse::<f64>()) {
                (Ok(integer), _) => Self::Integer(integer),
                (_, Ok(real)) if !real.is_nan() => Self::Real(real),
                _ => Self::Text(word.to_owned()),
            },
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("None"),
            Self::Flag(flag) => write!(out, "{flag}"),
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Real(real) => write!(out, "{real:?}"),
            Self::Text(text) => write_quoted(out, text),
            Self::List(items) => write_list(out, items),
        }
    }
}

pub(super) fn write_quoted(out: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn write_list(out: &mut fmt::Formatter<'_>, items: &[impl ToString]) -> fmt::Result {
    write!(out, "[{}]", Vec::from_iter(items.iter().map(ToString::to_string)).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::syntax::parse;

    fn literal(text: &str) -> Option<Literal> {
        Literal::of(&parse(text).unwrap())
    }

    #[test]
    fn a_literal_keeps_its_type_through_its_text() {
        use Literal::{Flag, Integer, List, Real, Text};
        let expected = List(vec![
            Integer(-1),
            Real(1.0),
            Text("1".into()),
            Text("sqrt".into()),
            Literal::None,
            Flag(true),
            List(vec![Real(1e-7), Real(f64::INFINITY)]),
        ]);
        assert_eq!(literal("[-1, 1.0, '1', sqrt, None, True, [1e-7, inf]]").unwrap(), expected);
        assert_eq!(literal(&expected.to_string()), Some(expected));
        assert_eq!(literal("[ht(grace_period=1)]"), None);
    }
}

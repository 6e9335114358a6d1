//! Helpers for the text of messages, and the way in which each front end spells a setting.

use std::fmt::Write;

/// Puts a count before a noun, as in `1 row` or `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Puts a user's text in backticks, shortened and with its control characters escaped.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from("`");
    for (index, symbol) in text.chars().enumerate() {
        if index == 60 {
            quoted.push('…');
            break;
        } else if symbol.is_control() {
            let _ = write!(quoted, "{}", symbol.escape_debug());
        } else {
            quoted.push(symbol);
        }
    }
    quoted + "`"
}

/// A name's words and numbers in lower case. `Top5ErrorRate` has four.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let symbols = Vec::from_iter(name.chars());
    let stay_together = |a: &char, b: &char| {
        a.is_alphanumeric()
            && b.is_alphanumeric()
            && a.is_numeric() == b.is_numeric()
            && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = symbols.chunk_by(stay_together).filter(|word| word[0].is_alphanumeric());
    words.map(|word| String::from_iter(word).to_lowercase()).collect()
}

/// Whether `word` is in a list that has spaces between its words.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether a name is safe for a column and for a file, on any system.
pub(crate) fn is_identifier(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
    (1..=100).contains(&name.len()) && name.bytes().all(is_allowed)
}

/// The items whose name is `wanted`, or else those whose name differs from it only in letter case.
pub(crate) fn named<T>(
    items: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
    wanted: &str,
) -> Vec<T> {
    let alike = items.into_iter().filter(|item| name(item).eq_ignore_ascii_case(wanted));
    let (exact, others): (Vec<T>, Vec<T>) = alike.partition(|item| name(item) == wanted);
    if exact.is_empty() { others } else { exact }
}

/// How a front end spells a setting in a message: as a flag, a key or a keyword argument.
#[derive(Clone, Copy, Debug)]
pub struct Wording {
    pub(crate) setting: fn(&str) -> String,
    pub(crate) set_to: fn(&str, Value) -> String,
}

/// A value that a message suggests for a setting.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Bool(bool),
    Text(&'a str),
    /// The only item of a list.
    Item(&'a str),
}

impl Wording {
    /// Spells settings as the keys of an experiment file.
    pub(crate) const KEYS: Self = Self {
        setting: quote,
        set_to: |name, value| match value {
            Value::Bool(value) => format!("`{name} = {value}`"),
            Value::Text(text) => format!("`{name} = {text:?}`"),
            Value::Item(text) => format!("`{name} = [{text:?}]`"),
        },
    };

    /// Spells a setting's name, such as `--skip-lines` for `skip_lines`.
    pub(crate) fn setting(self, name: &str) -> String {
        (self.setting)(name)
    }

    /// Spells a setting with a value, such as `--no-header` or `header = false`.
    pub(crate) fn set_to(self, name: &str, value: Value) -> String {
        (self.set_to)(name, value)
    }
}

impl Default for Wording {
    fn default() -> Self {
        Self::KEYS
    }
}

//! Bits of English that messages share.

use std::fmt::Write;

/// `1 row` or `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text in backticks, short and free of control characters.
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

/// Whether `word` is in a list that has spaces between its words.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether a name is safe for a column and for a file, on any system.
pub(crate) fn is_identifier(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
    (1..=100).contains(&name.len()) && name.bytes().all(is_allowed)
}

/// How a front end names a setting, such as `skip_missing`, in a hint that a message gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wording(pub fn(&str) -> String);

impl Wording {
    pub(crate) fn setting(self, name: &str) -> String {
        self.0(name)
    }
}

impl Default for Wording {
    fn default() -> Self {
        Self(quote)
    }
}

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

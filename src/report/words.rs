//! Small pieces of English.

/// A longer list ends in "and 5 more".
const MAX_LISTED: usize = 8;

/// "1 dataset", "6 datasets".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > MAX_LISTED + 1 {
        let more = items.split_off(MAX_LISTED).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Spells out the characters that would break a line, steer a terminal or reorder the text.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for symbol in text.chars() {
        match symbol {
            '\n' | '\r' | '\t' => shown.push(' '),
            '\0'..' '
            | '\u{7f}'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'..='\u{ffff}' => shown += &format!("\\u{:04x}", u32::from(symbol)),
            _ => shown.push(symbol),
        }
    }
    shown
}

/// Text for HTML or SVG, between tags or in a quoted attribute.
pub(super) fn markup(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

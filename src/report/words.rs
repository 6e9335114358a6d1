//! Lists in English, wrapped lines and escaped text.

/// A list in a sentence is cut off after about this many characters.
const SHORT_LIST: usize = 160;
const LONG_LIST: usize = 2500;

/// Joins items as "a", "a and b" or "a, b and c".
pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    list_within(SHORT_LIST, items)
}

/// A [`list`] with a far higher limit on its length, for names that the report shows nowhere else.
pub(super) fn list_in_full(items: impl IntoIterator<Item = impl ToString>) -> String {
    list_within(LONG_LIST, items)
}

/// Joins items as [`list`] does. A list longer than about `characters` ends in "and 5 more".
pub(super) fn list_within(
    characters: usize,
    items: impl IntoIterator<Item = impl ToString>,
) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let mut shown = 0;
    let mut length = 0;
    while shown < items.len() && length < characters {
        length += items[shown].len() + ", ".len();
        shown += 1;
    }
    if items.len() > shown + 1 {
        let more = items.split_off(shown).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Wraps a text into lines that each pass `fits`. A line breaks after a space or after the bracket
/// of a call if it has one, or else after other punctuation, or else within a word.
pub(super) fn wrap(text: &str, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = text;
    while !fits(rest) {
        let ends = rest.char_indices().map(|(at, symbol)| at + symbol.len_utf8());
        let fitting = ends.clone().take_while(|&end| fits(rest[..end].trim_end())).last();
        let Some(longest) = fitting.or(ends.min()) else { break };
        // A bracket that follows a space belongs with what it holds, as in `(%)`.
        let opening = [" (", " ["].iter().filter_map(|it| rest[..longest].rfind(it)).max();
        let breaks = [&[' ', '(', '['][..], &['=', '_', '-', '.', '/']];
        let natural = breaks.iter().find_map(|&signs| rest[..longest].rfind(signs));
        let natural = natural.map(|at| opening.filter(|space| space + 1 == at).unwrap_or(at));
        let (line, after) = rest.split_at(natural.map_or(longest, |at| at + 1));
        lines.push(line.trim_end().to_owned());
        rest = after;
    }
    lines.push(rest.to_owned());
    lines
}

/// Escapes the characters that would break a line, control a terminal or reorder the text.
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

/// Escapes text for HTML or SVG, between tags or in a quoted attribute.
pub(super) fn markup(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

//! Splits ARFF text into values, undoing its quotes and escapes.

use std::borrow::Cow;

use crate::stream::error::SourceError;
use crate::stream::limits;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    /// Two commas in a row enclose an empty value.
    Commas,
    CommasAndSpaces,
}

impl Split {
    pub(super) fn of_list(list: &str) -> Self {
        if list.contains(',') { Self::Commas } else { Self::CommasAndSpaces }
    }
}

#[derive(Clone)]
pub(super) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

/// Returns the values up to a brace or the end, without comments, and the remaining text.
pub(super) fn split(mut rest: &str, by: Split) -> Result<(Vec<Token<'_>>, &str), SourceError> {
    let mut tokens = Vec::with_capacity(64);
    loop {
        rest = rest.trim_ascii_start();
        match rest.as_bytes() {
            [] | [b'{' | b'}', ..] => return Ok((tokens, rest)),
            [b'%', ..] => rest = rest.split_once('\n').unwrap_or_default().1,
            [b',', ..] if by == Split::CommasAndSpaces => {}
            _ => {
                let (token, after) = first(rest, by)?;
                tokens.push(token);
                rest = after.trim_ascii_start();
            }
        }
        rest = rest.strip_prefix(',').unwrap_or(rest);
        // A sparse row has two tokens for each column.
        limits::check_columns(tokens.len() / 2)?;
    }
}

/// Returns the first value in `text`, and the text after it.
#[inline(always)]
pub(super) fn first(text: &str, by: Split) -> Result<(Token<'_>, &str), SourceError> {
    if let [quote @ (b'\'' | b'"'), inside @ ..] = text.as_bytes() {
        let length = inside.iter().position(|byte| [*quote, b'\\', b'\n'].contains(byte));
        let (value, after) = match length.filter(|&length| inside[length] == *quote) {
            Some(length) => (Cow::Borrowed(&text[1..=length]), &text[length + 2..]),
            None => unescape(text)?,
        };
        return Ok((Token { text: value, is_quoted: true }, after));
    }
    let mut end = 0;
    loop {
        match text.as_bytes()[end..] {
            [b'-'..=b'z', ..] => end += 1,
            [] | [b',' | b'{' | b'}' | b'%' | b'\n', ..] | [b' ' | b'\t', b'\'' | b'"', ..] => {
                break;
            }
            [b' ' | b'\t', ..] if by == Split::CommasAndSpaces => break,
            _ => end += 1,
        }
    }
    Ok((
        Token { text: Cow::Borrowed(text[..end].trim_ascii_end()), is_quoted: false },
        &text[end..],
    ))
}

fn unescape(text: &str) -> Result<(Cow<'_, str>, &str), SourceError> {
    let mut value = String::new();
    let mut rest = &text[1..];
    loop {
        let (symbol, used) = match rest.as_bytes() {
            [] | [b'\n', ..] | [b'\\'] => {
                return Err(SourceError::new(
                    "a quote is never closed; close it, or write it as \\' inside quotes",
                ));
            }
            [byte, ..] if *byte == text.as_bytes()[0] => {
                return Ok((Cow::Owned(value), &rest[1..]));
            }
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                (char::from((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0')), 4)
            }
            [byte, ..] => {
                let backslash = usize::from(*byte == b'\\');
                let symbol = rest[backslash..].chars().next().unwrap_or_default();
                (symbol, backslash + symbol.len_utf8())
            }
        };
        value.push(symbol);
        rest = &rest[used..];
    }
}

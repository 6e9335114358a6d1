//! Splits ARFF text into values, undoing its quotes and escapes.

use std::ops::Range;

use crate::stream::error::Fault;
use crate::stream::limits;
use crate::stream::read::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    /// Two commas in a row enclose an empty value.
    Commas,
    CommasAndSpaces,
}

#[derive(Default)]
pub(super) struct Tokens {
    text: Vec<u8>,
    /// Each value's place in `text`, and whether it had quotes.
    spans: Vec<(Range<usize>, bool)>,
}

impl Tokens {
    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn text(&self, index: usize) -> &[u8] {
        &self.text[self.spans[index].0.clone()]
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.text(index))
    }

    pub(super) fn is_quoted(&self, index: usize) -> bool {
        self.spans[index].1
    }

    #[inline]
    pub(super) fn cell(&self, index: usize) -> Cell<'_> {
        match self.text(index) {
            b"?" | b"" if !self.is_quoted(index) => Cell::Gap,
            text => Cell::Text(text),
        }
    }

    /// Reads values up to a brace, a comment or the end, and returns the text from there on.
    pub(super) fn read<'l>(&mut self, mut rest: &'l [u8], split: Split) -> Result<&'l [u8], Fault> {
        self.text.clear();
        self.spans.clear();
        loop {
            rest = rest.trim_ascii_start();
            match rest {
                [] | [b'{' | b'}' | b'%', ..] => return Ok(rest),
                [b',', ..] if split == Split::CommasAndSpaces => {}
                _ => rest = self.push(rest, split)?.trim_ascii_start(),
            }
            rest = rest.strip_prefix(b",").unwrap_or(rest);
            // A sparse row has two tokens for each column.
            limits::check_columns(self.len() / 2)?;
        }
    }

    /// Adds the value with which `rest` begins, and returns what follows it.
    #[inline]
    pub(super) fn push<'l>(&mut self, rest: &'l [u8], split: Split) -> Result<&'l [u8], Fault> {
        let start = self.text.len();
        let (after, is_quoted) = if let [quote @ (b'\'' | b'"'), inside @ ..] = rest {
            (self.unquote(inside, *quote)?, true)
        } else {
            let ends = |at: &usize| match rest[*at..] {
                [b',' | b'{' | b'}' | b'%', ..] | [b' ' | b'\t', b'\'' | b'"', ..] => true,
                [b' ' | b'\t', ..] => split == Split::CommasAndSpaces,
                _ => false,
            };
            let (value, after) = rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
            self.text.extend_from_slice(value.trim_ascii_end());
            (after, false)
        };
        self.spans.push((start..self.text.len(), is_quoted));
        Ok(after)
    }

    fn unquote<'l>(&mut self, mut rest: &'l [u8], quote: u8) -> Result<&'l [u8], Fault> {
        loop {
            let (byte, used) = match rest {
                [] => {
                    let message =
                        "a quote is never closed; close it, or write it as \\' inside quotes";
                    return Err(Fault::new(message));
                }
                [byte, after @ ..] if *byte == quote => return Ok(after),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                    ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
                }
                [b'\\', byte, ..] => (*byte, 2),
                [byte, ..] => (*byte, 1),
            };
            self.text.push(byte);
            rest = &rest[used..];
        }
    }
}

//! Splits lines into rows of cells with the `csv` crate.
//!
//! The crate has no option for runs of spaces, for spaces before a quote, or for two kinds of
//! quotes in one file. So a line that may have those is first rewritten to follow RFC 4180.

use std::collections::VecDeque;

use csv::{ReaderBuilder, StringRecord, Terminator};

use crate::stream::error::SourceError;
use crate::stream::read::lines::Lines;
use crate::stream::{Separator, limits};

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub cells: StringRecord,
    /// The number of cells up to the last that is not empty.
    pub filled: usize,
    /// The line on which the row begins.
    pub line: u64,
    pub has_quotes: bool,
    /// Whether the row begins with a `#` outside quotes.
    pub has_hash: bool,
}

impl Record {
    #[inline]
    pub(super) fn cell(&self, index: usize) -> &str {
        self.cells.get(index).unwrap_or_default().trim_ascii()
    }

    pub(super) fn is_comment(&self) -> bool {
        self.has_hash && self.cell(0) != "#N/A"
    }
}

pub(super) struct Splitter {
    separator: Separator,
    reader: csv::Reader<VecDeque<u8>>,
}

impl Splitter {
    pub(super) fn new(separator: Separator) -> Self {
        let mut options = ReaderBuilder::new();
        options.delimiter(delimiter(separator)).terminator(Terminator::Any(b'\n'));
        let reader = options.has_headers(false).flexible(true).from_reader(VecDeque::new());
        Self { separator, reader }
    }

    /// Reads the next row that is not blank, and says whether there was one.
    pub(super) fn read(
        &mut self,
        lines: &mut Lines,
        record: &mut Record,
    ) -> Result<bool, SourceError> {
        loop {
            record.line = lines.number + 1;
            let Some(line) = lines.next()? else { return Ok(false) };
            if line.trim_ascii().is_empty() {
                continue;
            }
            record.has_hash = line.trim_start_matches(' ').starts_with('#');
            record.has_quotes = memchr::memchr2(b'"', b'\'', line.as_bytes()).is_some();
            let text = self.reader.get_mut();
            let mut quote = None;
            if record.has_quotes || self.separator == Separator::Spaces {
                normalise(line, self.separator, &mut quote, text);
            } else {
                text.extend(line.as_bytes());
            }
            // A quotation mark in a comment opens nothing.
            if line.starts_with("# ")
                && let Some(open) = quote.take()
            {
                text.push_back(open);
            }
            while quote.is_some() {
                let message = "a quotation mark opens a cell that never closes; close it, or copy \
                               the file again if it is cut off";
                let line = match lines.next()? {
                    Some(line) if text.len() <= limits::LINE_BYTES => line,
                    _ => return Err(SourceError::on_line(record.line, message)),
                };
                text.push_back(b'\n');
                normalise(line, self.separator, &mut quote, text);
            }
            text.push_back(b'\n');
            if !self.reader.read_record(&mut record.cells).unwrap_or(false) {
                return Err(SourceError::on_line(record.line, "the row has no cells; remove it"));
            }
            limits::check_columns(record.cells.len())
                .map_err(|error| error.at_line(record.line))?;
            if let Some(last) = (0..record.cells.len()).rfind(|&at| !record.cell(at).is_empty()) {
                record.filled = last + 1;
                return Ok(true);
            }
        }
    }
}

fn delimiter(separator: Separator) -> u8 {
    if let Separator::Byte(byte) = separator { byte } else { b' ' }
}

/// Appends `line` to `out` in the form of RFC 4180. `quote` holds the quotation mark that is still
/// open, and carries it from one line to the next.
fn normalise(line: &str, by: Separator, quote: &mut Option<u8>, out: &mut VecDeque<u8>) {
    let mut rest = if by == Separator::Spaces { line.trim_ascii_end() } else { line }.as_bytes();
    let mut is_cell_start = quote.is_none();
    while let [byte, after @ ..] = rest {
        match (*quote, *byte) {
            (None, byte) if is_cell_start && is_padding(byte, by) => {}
            (None, byte) if separates(byte, by) => {
                is_cell_start = true;
                out.push_back(delimiter(by));
            }
            (None, byte) => {
                let opens = is_cell_start && (byte == b'"' || byte == b'\'' && closes(after, by));
                *quote = opens.then_some(byte);
                is_cell_start = false;
                out.push_back(if opens { b'"' } else { byte });
            }
            (Some(open), byte) if byte == open && !is_escape(rest, open, by) => {
                *quote = None;
                out.push_back(b'"');
            }
            (Some(open), _) => {
                rest = &rest[usize::from(is_escape(rest, open, by))..];
                out.extend(if rest[0] == b'"' { b"\"\"" } else { &rest[..1] });
            }
        }
        rest = &rest[1..];
    }
}

/// Whether the text begins with `""`, or with a `\"` that does not end a cell such as `"C:\"`.
fn is_escape(text: &[u8], quote: u8, by: Separator) -> bool {
    match text {
        [first, second, ..] if *first == quote => *second == quote,
        [b'\\', second, third, after @ ..] if [*second, *third] == [quote; 2] => {
            ends_cell(after, by)
        }
        [b'\\', second, after @ ..] => *second == quote && !ends_cell(after, by),
        _ => false,
    }
}

/// Whether an apostrophe opens a quoted cell, which it does only if another soon ends the cell.
fn closes(inside: &[u8], by: Separator) -> bool {
    let mut at = 0;
    while at < inside.len().min(1000) {
        match is_escape(&inside[at..], b'\'', by) {
            false if inside[at] == b'\'' => return ends_cell(&inside[at + 1..], by),
            is_pair => at += 1 + usize::from(is_pair),
        }
    }
    false
}

fn ends_cell(rest: &[u8], by: Separator) -> bool {
    let next = rest.iter().find(|&&byte| separates(byte, by) || !is_padding(byte, by));
    next.is_none_or(|&byte| separates(byte, by))
}

fn separates(byte: u8, by: Separator) -> bool {
    byte == delimiter(by) || (byte, by) == (b'\t', Separator::Spaces)
}

fn is_padding(byte: u8, by: Separator) -> bool {
    matches!(byte, b' ' | b'\t') && by != Separator::Byte(byte)
}

//! Splits a line into cells, with no allocation once the buffers have grown.

use std::ops::Range;

use super::LineSource;
use crate::stream::error::Fault;
use crate::stream::{Separator, limits};

/// The cells of one row, without their quotes and the spaces around them.
#[derive(Debug, Default, PartialEq)]
pub(in crate::stream::read) struct Record {
    text: Vec<u8>,
    cells: Vec<Range<usize>>,
    /// The line on which the row begins.
    pub line: u64,
    pub has_quotes: bool,
}

impl Record {
    pub(in crate::stream::read) fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub(in crate::stream::read) fn cell(&self, index: usize) -> &[u8] {
        self.text[self.cells[index].clone()].trim_ascii()
    }

    pub(in crate::stream::read) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled_len(&self) -> usize {
        (0..self.len()).rposition(|index| !self.cell(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Reads the next row, and says whether there was one.
    pub(super) fn read(
        &mut self,
        lines: &mut impl LineSource,
        separator: Separator,
    ) -> Result<bool, Fault> {
        self.line = lines.number() + 1;
        let Some(line) = lines.next()? else { return Ok(false) };
        self.text.clear();
        self.cells.clear();
        self.has_quotes = memchr::memchr2(b'"', b'\'', line).is_some();
        match separator {
            Separator::Byte(separator) if !self.has_quotes => self.split_plain(line, separator),
            _ => {
                // A quotation mark in a comment opens nothing.
                let is_comment = line.starts_with(b"# ");
                let mut open = self.split(line, separator, None).filter(|_| !is_comment);
                while open.is_some() {
                    let line = lines.next()?.filter(|_| self.text.len() <= limits::LINE_BYTES);
                    let message = "a quotation mark opens a cell that never closes; close it, or \
                                   copy the file again if it is cut off";
                    let line = line.ok_or_else(|| Fault::on_line(self.line, message))?;
                    self.text.push(b'\n');
                    open = self.split(line, separator, open);
                }
            }
        }
        limits::check_columns(self.len()).map_err(|fault| fault.at_line(self.line))?;
        Ok(true)
    }

    /// Looks at eight bytes at a time, since most cells are too short to be worth a search each.
    #[inline]
    fn split_plain(&mut self, line: &[u8], separator: u8) {
        const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
        self.text.extend_from_slice(line);
        self.text.extend_from_slice(&[!separator; 7]);
        let (mut start, mut offset) = (0, 0);
        for &word in self.text.as_chunks::<8>().0 {
            let differences = u64::from_le_bytes(word) ^ u64::from_ne_bytes([separator; 8]);
            // The high bit of each byte that is zero, and no other.
            let mut matches = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
            while matches != 0 && self.cells.len() < limits::COLUMNS {
                let end = offset + matches.trailing_zeros() as usize / 8;
                self.cells.push(start..end);
                start = end + 1;
                matches &= matches - 1;
            }
            offset += 8;
        }
        self.cells.push(start..line.len());
    }

    /// Adds the cells of `rest`. `open` is where a cell starts whose quotes span lines, both as
    /// argument and as result.
    fn split(&mut self, mut rest: &[u8], by: Separator, mut open: Option<usize>) -> Option<usize> {
        while self.len() <= limits::COLUMNS {
            let start = open.unwrap_or(self.text.len());
            if open.is_none() {
                rest = skip_padding(rest, by);
            }
            rest = match (open.take(), rest) {
                (Some(_), inside) | (None, [b'"', inside @ ..]) => {
                    let Some(after) = self.unquote(inside, b'"', by) else { return Some(start) };
                    after
                }
                // An apostrophe is a quote only if it closes at the end of a cell.
                (None, [b'\'', inside @ ..]) => {
                    let closed = self.unquote(&inside[..inside.len().min(1000)], b'\'', by);
                    let used = closed.map(|after| inside.len().min(1000) - after.len());
                    let after = used.map(|used| &inside[used..]).filter(|rest| ends_cell(rest, by));
                    after.unwrap_or_else(|| {
                        self.text.truncate(start);
                        rest
                    })
                }
                (None, []) if by == Separator::Spaces => break,
                _ => rest,
            };
            let length = rest.iter().position(|&byte| separates(byte, by)).unwrap_or(rest.len());
            self.text.extend_from_slice(&rest[..length]);
            self.cells.push(start..self.text.len());
            let Some(next) = rest.get(length + 1..) else { break };
            rest = next;
        }
        None
    }

    /// Copies the text up to the closing quote, and returns what follows that.
    fn unquote<'l>(&mut self, mut rest: &'l [u8], quote: u8, by: Separator) -> Option<&'l [u8]> {
        while let Some(at) = memchr::memchr(quote, rest) {
            let (before, after) = (&rest[..at], &rest[at + 1..]);
            // `\"` is an escape, unless it ends a cell such as "C:\".
            if before.ends_with(b"\\") && !ends_cell(after, by) && !is_doubled(after, quote, by) {
                self.text.extend_from_slice(&before[..at - 1]);
                rest = after;
            } else if after.first() == Some(&quote) {
                self.text.extend_from_slice(before);
                rest = &after[1..];
            } else {
                self.text.extend_from_slice(before);
                return Some(after);
            }
            self.text.push(quote);
        }
        self.text.extend_from_slice(rest);
        None
    }
}

/// Whether the quote before `after` is the first of a pair, and not the cell's last character.
fn is_doubled(after: &[u8], quote: u8, by: Separator) -> bool {
    after.first() == Some(&quote) && !ends_cell(&after[1..], by)
}

fn separates(byte: u8, by: Separator) -> bool {
    match by {
        Separator::Byte(separator) => byte == separator,
        Separator::Spaces => matches!(byte, b' ' | b'\t'),
    }
}

fn skip_padding(text: &[u8], by: Separator) -> &[u8] {
    let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && by != Separator::Byte(**byte);
    &text[text.iter().take_while(is_padding).count()..]
}

fn ends_cell(rest: &[u8], by: Separator) -> bool {
    let rest = if by == Separator::Spaces { rest } else { skip_padding(rest, by) };
    rest.first().is_none_or(|&byte| separates(byte, by))
}

//! Numbered lines with any line end, and a look at the first of them before they are read.

use std::io::{self, Read};

use super::transcode::{self, BYTE_ORDER_MARK, Transcoder};
use crate::stream::error::Fault;
use crate::stream::{Encoding, limits};

const BUFFER_BYTES: usize = 1 << 18;
const SAMPLE_LINES: usize = 30;

pub(in crate::stream::read) trait LineSource {
    /// The next line, without its end.
    fn next(&mut self) -> Result<Option<&[u8]>, Fault>;

    /// The number of the line that was read last, from 1.
    fn number(&self) -> u64;

    /// Whether the last line had no line end, as when a file is cut off.
    fn stopped_short(&self) -> bool;
}

pub(in crate::stream::read) struct Lines<'a> {
    bytes: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The unread part of the buffer.
    start: usize,
    end: usize,
    ended: bool,
    number: u64,
    terminated: bool,
    encoding: &'static str,
}

impl<'a> Lines<'a> {
    pub(in crate::stream::read) fn new(bytes: impl Read + 'a) -> Self {
        Self {
            bytes: Box::new(bytes),
            buffer: vec![0; BUFFER_BYTES],
            start: 0,
            end: 0,
            ended: false,
            number: 0,
            terminated: true,
            encoding: "UTF-8",
        }
    }

    /// The lines of a file in any encoding, unless it is plainly no table.
    pub(in crate::stream::read) fn decode(
        mut bytes: impl Read + 'a,
        encoding: Option<Encoding>,
    ) -> Result<Self, Fault> {
        let mut head = Vec::new();
        bytes.by_ref().take(4).read_to_end(&mut head)?;
        let encoding = encoding.map(|given| given.0).or(transcode::utf16(&head));
        let bytes = io::Cursor::new(head).chain(bytes);
        let mut lines = match encoding {
            Some(encoding) => Self::new(Transcoder::new(bytes, encoding)),
            None => Self::new(bytes),
        };
        let sample = lines.sample()?;
        if let Some(reason) = why_no_table(sample) {
            return Err(Fault::new(reason));
        }
        let guess = if std::str::from_utf8(sample).is_ok() { "UTF-8" } else { "windows-1252" };
        lines.encoding = encoding.map_or(guess, |encoding| encoding.name());
        Ok(lines)
    }

    pub(in crate::stream::read) fn encoding(&self) -> &'static str {
        self.encoding
    }

    /// Some of the whole lines that are yet to be read.
    pub(in crate::stream::read) fn sample(&mut self) -> Result<&[u8], Fault> {
        let ends = |lines: &Self| memchr::memchr2_iter(b'\n', b'\r', lines.unread()).count();
        while !self.ended && (self.end < BUFFER_BYTES || ends(self) < 2 * SAMPLE_LINES) {
            if self.unread().len() > limits::LINE_BYTES {
                break;
            }
            self.fill()?;
        }
        let unread = self.unread();
        match memchr::memrchr2(b'\n', b'\r', unread) {
            _ if self.ended => Ok(unread),
            Some(last) => Ok(&unread[..=last]),
            None if unread.contains(&0) => Ok(unread),
            None => Err(too_long(self.number + 1)),
        }
    }

    /// Moves the lines that begin in the next `bytes` into `piece`, without counting them. A line
    /// past the limit is moved in part, to be refused where its number is known.
    pub(in crate::stream::read) fn take_piece(
        &mut self,
        bytes: usize,
        piece: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        piece.clear();
        let (length, line_end) = self.find_line_end(bytes)?;
        piece.extend_from_slice(&self.unread()[..length + line_end]);
        self.start += piece.len();
        Ok(())
    }

    /// No lines yet, but those that come are numbered from after this one.
    pub(in crate::stream::read) fn after(number: u64) -> Self {
        Self { ended: true, number, ..Self::new(io::empty()) }
    }

    /// Takes the lines of `piece` as the next ones, and leaves it a buffer in exchange.
    pub(in crate::stream::read) fn go_on_with(&mut self, piece: &mut Vec<u8>) {
        std::mem::swap(&mut self.buffer, piece);
        (self.start, self.end) = (0, self.buffer.len());
    }

    /// Counts lines that were read elsewhere.
    pub(in crate::stream::read) fn count(&mut self, lines: u64) {
        self.number += lines;
    }

    pub(in crate::stream::read) fn is_spent(&self) -> bool {
        self.ended && self.start == self.end
    }

    /// The place of the first line end that is `from` or more unread bytes away, and its length.
    #[inline]
    fn find_line_end(&mut self, from: usize) -> Result<(usize, usize), Fault> {
        loop {
            let unread = self.unread();
            let rest = unread.get(from..).unwrap_or_default();
            match memchr::memchr2(b'\n', b'\r', rest).map(|at| (from + at, &rest[at..])) {
                // Whether `\n` follows a `\r` at the buffer's end is not known yet.
                Some((_, b"\r")) if !self.ended => {}
                Some((at, rest)) => return Ok((at, 1 + usize::from(rest.starts_with(b"\r\n")))),
                None if self.ended || rest.len() > limits::LINE_BYTES => {
                    return Ok((unread.len(), 0));
                }
                None => {}
            }
            self.fill()?;
        }
    }

    /// Passes over the lines up to and including this one.
    pub(super) fn skip_to(&mut self, number: u64) -> Result<(), Fault> {
        while self.number < number && self.next()?.is_some() {}
        Ok(())
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Fills the whole buffer, so that what is sampled does not depend on a pipe's timing.
    fn fill(&mut self) -> Result<(), Fault> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end * 2 > self.buffer.len() {
            self.buffer.resize(self.buffer.len() * 2, 0);
        }
        while !self.ended && self.end < self.buffer.len() {
            match self.bytes.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ended = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

impl LineSource for Lines<'_> {
    #[inline]
    fn next(&mut self) -> Result<Option<&[u8]>, Fault> {
        let (length, line_end) = self.find_line_end(0)?;
        if length + line_end == 0 {
            return Ok(None);
        }
        self.number += 1;
        if length > limits::LINE_BYTES {
            return Err(too_long(self.number));
        }
        let line = &self.buffer[self.start..self.start + length];
        self.start += length + line_end;
        self.terminated = line_end > 0;
        // Files that were joined have a byte-order mark each, and DOS ended a file with Ctrl-Z.
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        Ok(Some(line.strip_suffix(b"\x1a").unwrap_or(line)))
    }

    fn number(&self) -> u64 {
        self.number
    }

    fn stopped_short(&self) -> bool {
        !self.terminated
    }
}

pub(in crate::stream::read) fn too_long(line: u64) -> Fault {
    let limit = limits::LINE_BYTES >> 20;
    Fault::on_line(line, format!("a line may be {limit} MB long; is each row on its own line?"))
}

fn why_no_table(sample: &[u8]) -> Option<&'static str> {
    let text = sample.strip_prefix(BYTE_ORDER_MARK).unwrap_or(sample).trim_ascii();
    let packed = text.iter().filter(|byte| !byte.is_ascii_whitespace()).take(40);
    let start: Vec<u8> = packed.map(u8::to_ascii_lowercase).collect();
    let begins = |starts: &[&str]| starts.iter().any(|known| start.starts_with(known.as_bytes()));
    let zeros = memchr::memchr_iter(0, text).count();
    if text.is_empty() {
        Some("the file is empty")
    } else if zeros * 200 > text.len() || (zeros > 0 && std::str::from_utf8(text).is_err()) {
        Some("this is binary data, not a table; give a CSV, ARFF or Parquet file")
    } else if begins(&["<!doctype", "<html", "<?xml", "<head", "<table"]) {
        Some("this is a web page or XML, not a table; download the raw file")
    } else if begins(&["{\"", "[{", "[["]) {
        Some("this is JSON, not a table; convert it to CSV or Parquet")
    } else if begins(&["versionhttps://git-lfs"]) {
        Some("this is a Git LFS pointer, not a table; run `git lfs pull`")
    } else {
        None
    }
}

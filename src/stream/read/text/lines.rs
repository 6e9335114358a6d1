//! Numbered lines with any line end, and a look at the first of them before they are read.

use std::io::{self, Read};

use super::transcode::{self, BYTE_ORDER_MARK, Transcoder};
use crate::stream::error::Fault;
use crate::stream::{Encoding, limits};

const BUFFER_BYTES: usize = 1 << 18;
const SAMPLE_LINES: usize = 30;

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

    /// The number of the line that was read last, from 1.
    pub(in crate::stream::read) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the last line had no line end, as when a file is cut off.
    pub(in crate::stream::read) fn stopped_short(&self) -> bool {
        !self.terminated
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

    #[inline]
    pub(in crate::stream::read) fn next(&mut self) -> Result<Option<&[u8]>, Fault> {
        let (length, line_end) = loop {
            let unread = self.unread();
            match memchr::memchr2(b'\n', b'\r', unread).map(|at| (at, &unread[at..])) {
                // Whether `\n` follows a `\r` at the buffer's end is not known yet.
                Some((_, b"\r")) if !self.ended => {}
                Some((at, rest)) => break (at, 1 + usize::from(rest.starts_with(b"\r\n"))),
                None if self.ended && unread.is_empty() => return Ok(None),
                None if self.ended => break (unread.len(), 0),
                None if unread.len() > limits::LINE_BYTES => break (unread.len(), 0),
                None => {}
            }
            self.fill()?;
        };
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

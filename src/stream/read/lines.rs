//! Numbered lines of text, in any encoding and with any line end.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, UTF_8};

use crate::stream::error::SourceError;
use crate::stream::{Encoding, limits};
use crate::words::{Value, Wording, quote};

const BLOCK_BYTES: usize = 1 << 18;
const SAMPLE_LINE_ENDS: usize = 60;

/// Guesses the encoding of the bytes. A byte-order mark overrules the guess when they are decoded.
pub(crate) fn encoding_of(bytes: &[u8], is_whole_file: bool) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and lines of ASCII tell it nothing.
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    detector.feed(&lines.collect::<Vec<_>>().concat(), is_whole_file);
    // A French domain settles close calls for Windows-1252. Released results were read that way.
    detector.guess(Some(b"fr"), Utf8Detection::Allow)
}

fn code_page_warning(
    bytes: &[u8],
    guess: &'static encoding_rs::Encoding,
    wording: Wording,
) -> Option<String> {
    let (text, used, _) = guess.decode(bytes);
    if used.output_encoding() == UTF_8 {
        return None;
    }
    let mut cells = text.split(['\n', '\r', '\t', ',', ';', '|', ' ']);
    let example = quote(cells.find(|cell| !cell.is_ascii())?);
    Some(format!(
        "the text is read as {}, as in {example}; if that is misspelt, say {}",
        used.name(),
        wording.setting("encoding")
    ))
}

pub(super) struct Lines<'a> {
    bytes: Box<dyn Read + 'a>,
    /// The decoder is `None` while the text is ASCII, which says nothing about its encoding.
    decoder: Option<Decoder>,
    text: String,
    /// Where the unread part of `text` begins.
    start: usize,
    ended: bool,
    wording: Wording,
    /// The number of the latest line, counted from 1.
    pub number: u64,
    /// Whether the latest line had no line end, as when a file is cut off.
    pub lacks_line_end: bool,
    /// A warning about a guessed code page, since a guess from a few words may be wrong.
    pub warning: Option<String>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(bytes: impl Read + 'a, encoding: Option<Encoding>, wording: Wording) -> Self {
        Self {
            bytes: Box::new(bytes),
            decoder: encoding.map(|given| given.0.new_decoder()),
            text: String::new(),
            start: 0,
            ended: false,
            wording,
            number: 0,
            lacks_line_end: false,
            warning: None,
        }
    }

    /// Splits text that has been decoded already, so no message about its encoding can arise.
    pub(super) fn of_utf8(text: &'a [u8]) -> Self {
        Self::new(text, Some(Encoding(UTF_8)), Wording::default())
    }

    pub(super) fn encoding(&self) -> &'static str {
        self.decoder.as_ref().map_or(UTF_8, Decoder::encoding).name()
    }

    /// The next line, without its end.
    pub(super) fn next(&mut self) -> Result<Option<&str>, SourceError> {
        let (length, line_end) = loop {
            let unread = &self.text.as_bytes()[self.start..];
            match memchr::memchr2(b'\n', b'\r', unread) {
                // Whether `\n` follows a `\r` at the block's end is not known yet.
                Some(at) if self.ended || unread[at..] != *b"\r" => {
                    break (at, 1 + usize::from(unread[at..].starts_with(b"\r\n")));
                }
                None if self.ended && unread.is_empty() => return Ok(None),
                None if self.ended || unread.len() > limits::LINE_BYTES => break (unread.len(), 0),
                _ => self.decode_block()?,
            }
        };
        self.number += 1;
        self.lacks_line_end = line_end == 0;
        limits::check_line(length).map_err(|error| error.at_line(self.number))?;
        let line = &self.text[self.start..][..length];
        self.start += length + line_end;
        // Files that were joined have a byte-order mark each, and DOS ended a file with Ctrl-Z.
        Ok(Some(line.trim_start_matches('\u{feff}').trim_end_matches('\x1a')))
    }

    /// Skips lines up to and including the line with this number.
    pub(super) fn skip_to(&mut self, number: u64) -> Result<(), SourceError> {
        while self.number < number && self.next()?.is_some() {}
        Ok(())
    }

    /// Returns some of the next lines, whole, without consuming them.
    pub(super) fn sample(&mut self) -> Result<&str, SourceError> {
        let is_enough = |unread: &[u8]| {
            let mut ends = memchr::memchr2_iter(b'\n', b'\r', unread);
            ends.nth(SAMPLE_LINE_ENDS).is_some() || unread.len() > limits::LINE_BYTES
        };
        while !self.ended && !is_enough(&self.text.as_bytes()[self.start..]) {
            self.decode_block()?;
        }
        let unread = &self.text[self.start..];
        Ok(match unread.rfind(['\n', '\r']) {
            Some(last_end) if !self.ended => &unread[..=last_end],
            _ => unread,
        })
    }

    /// Decodes the next block. It waits for a full block, so that no guess depends on a pipe's
    /// timing.
    fn decode_block(&mut self) -> Result<(), SourceError> {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        let mut read =
            |block: &mut _| self.bytes.by_ref().take(BLOCK_BYTES as u64).read_to_end(block);
        self.ended = read(&mut block)? < BLOCK_BYTES;
        if self.decoder.is_none() && !block.is_ascii() {
            self.ended = self.ended || read(&mut block)? < BLOCK_BYTES;
            let guess = encoding_of(&block, self.ended);
            self.decoder = Some(guess.new_decoder());
            self.warning = code_page_warning(&block, guess, self.wording);
        }
        self.text.drain(..std::mem::take(&mut self.start));
        let ascii = &mut UTF_8.new_decoder();
        let decoder = self.decoder.as_mut().unwrap_or(ascii);
        self.text.reserve(decoder.max_utf8_buffer_length(block.len()).unwrap_or_default());
        let decoded =
            decoder.decode_to_string_without_replacement(&block, &mut self.text, self.ended);
        if decoded.0 == DecoderResult::InputEmpty {
            return Ok(());
        }
        let line = self.number + self.text.replace("\r\n", "\n").split(['\n', '\r']).count() as u64;
        let message = format!(
            "the text is not valid {}; save the whole file in one encoding, or name the right one \
             with {}",
            self.encoding(),
            self.wording.setting("encoding")
        );
        Err(SourceError::on_line(line, message))
    }

    /// Refuses a file that is plainly not a table, such as JSON or a web page.
    pub(super) fn checked(mut self) -> Result<Self, SourceError> {
        let wording = self.wording;
        let text = self.sample()?.trim_start_matches('\u{feff}').trim_ascii();
        let start = text.split_ascii_whitespace().flat_map(str::chars).take(40);
        let start = start.collect::<String>().to_lowercase();
        let begins = |starts: &[&str]| starts.iter().any(|known| start.starts_with(known));
        let problem = if text.is_empty() {
            "the file is empty"
        } else if text.matches('\0').count() * 500 > text.len() {
            &format!(
                "this is binary data, not a table; give a CSV, ARFF or Parquet file, or for UTF-16 \
                 with no byte-order mark say {}",
                wording.set_to("encoding", Value::Text("utf-16le"))
            )
        } else if begins(&["<!doctype", "<html", "<?xml", "<head", "<table"]) {
            "this is a web page or XML, not a table; download the raw file"
        } else if begins(&["{\"", "[{", "[["]) {
            "this is JSON, not a table; convert it to CSV or Parquet"
        } else if begins(&["versionhttps://git-lfs"]) {
            "this is a Git LFS pointer, not a table; run `git lfs pull`"
        } else {
            return Ok(self);
        };
        Err(SourceError::new(problem))
    }
}

//! Turns text in another encoding into UTF-8 as it is read.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_16BE, UTF_16LE};

use crate::stream::read::cell;

pub(in crate::stream::read) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// UTF-16, by its byte-order mark or by the zero bytes of its ASCII characters.
pub(super) fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    match head {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// A whole file as text, from UTF-8, UTF-16 or Windows-1252, without its byte-order mark.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    match utf16(bytes) {
        Some(encoding) => encoding.decode(bytes).0.into_owned(),
        None => cell::decode(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)).into_owned(),
    }
}

pub(super) struct Transcoder<R> {
    bytes: BufReader<R>,
    decoder: Decoder,
    text: Vec<u8>,
    unread: std::ops::Range<usize>,
    ended: bool,
}

impl<R: Read> Transcoder<R> {
    pub(super) fn new(bytes: R, encoding: &'static Encoding) -> Self {
        let (bytes, decoder) = (BufReader::new(bytes), encoding.new_decoder());
        Self { bytes, decoder, text: vec![0; 1 << 15], unread: 0..0, ended: false }
    }
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && !self.ended {
            let bytes = self.bytes.fill_buf()?;
            self.ended = bytes.is_empty();
            let (result, read, written) =
                self.decoder.decode_to_utf8_without_replacement(bytes, &mut self.text, self.ended);
            if let DecoderResult::Malformed(..) = result {
                let name = self.decoder.encoding().name();
                return Err(io::Error::other(format!("not valid {name}: check --encoding")));
            }
            self.bytes.consume(read);
            self.unread = 0..written;
        }
        let count = (&self.text[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}

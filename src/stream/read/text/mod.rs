//! From bytes to lines, from lines to cells, and the guesses that this takes.

mod dialect;
mod header;
mod lines;
mod record;
mod rows;
mod transcode;

pub(super) use lines::{LineSource, Lines, too_long};
pub(super) use record::Record;
pub(super) use rows::{Rows, wrong_width};
pub(super) use transcode::BYTE_ORDER_MARK;
pub(crate) use transcode::decode_text;

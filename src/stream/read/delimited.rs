//! CSV and its relatives.

use super::builder::Builder;
use super::cell::Cell;
use super::pieces::{self, Pieces};
use super::roles::{Declaration, Kind};
use super::scan::Scan;
use super::spans::spanned;
use super::spellings::Spelling;
use super::text::{Lines, Record, Rows};
use crate::stream::error::{Fault, Place};
use crate::stream::table::Table;
use crate::stream::{Reading, Separator};

/// Worth waking a thread for, and small enough to stay in its cache.
const PIECE_BYTES: usize = 1 << 17;

pub(super) fn read(lines: &mut Lines, reading: &Reading, limit: usize) -> Result<Table, Fault> {
    read_in_pieces(lines, reading, limit, PIECE_BYTES)
}

pub(super) fn read_in_pieces(
    lines: &mut Lines,
    reading: &Reading,
    limit: usize,
    piece_bytes: usize,
) -> Result<Table, Fault> {
    let mut rows = Rows::open(lines, reading)?;
    let mut builder = Builder::new(declarations(&rows), reading, rows.notation, limit)?;
    let ring = pieces::ring();
    rayon::in_place_scope(|scope| {
        fill(&mut builder, &mut rows, Pieces::new(lines, piece_bytes, scope, &ring))
    })?;
    builder.notes.form.format = "csv";
    builder.notes.form.dialect = Some(rows.dialect.clone());
    builder.notes.warnings.splice(0..0, rows.into_warnings());
    builder.finish()
}

fn fill(builder: &mut Builder, rows: &mut Rows, mut pieces: Pieces) -> Result<(), Fault> {
    let mut record = Record::default();
    while !builder.is_full() {
        if pieces.is_between_pieces() {
            pieces.read_ahead(|| match rows.separator {
                Separator::Byte(separator) => Some(builder.layout(rows.names.len(), separator)),
                Separator::Spaces => None,
            });
            let store = |text: &[u8], scan: &mut Scan| {
                Ok(!may_repeat_header(rows, builder.target_position(), text, scan)
                    && builder.push_scan(text, scan)?)
            };
            if !pieces.advance(store)? {
                break;
            }
        } else if rows.read_into(&mut pieces, &mut record)? {
            builder.push(Place::Line(record.line), |index| Cell::Text(record.cell(index)))?;
        }
    }
    Ok(())
}

/// Whether a label is spelt as the target's name.
fn may_repeat_header(rows: &Rows, target: usize, text: &[u8], scan: &Scan) -> bool {
    let is_name =
        |word: &Spelling| rows.repeatable(word.position) == Some(spanned(text, &word.span));
    scan.spellings.iter().any(|word| word.position == target && is_name(word))
}

fn declarations(rows: &Rows) -> Vec<Declaration> {
    // pandas and R leave an index unnamed, and reading such a file back gives it these names.
    let is_unnamed =
        |name: &str| name.is_empty() || name.starts_with("Unnamed: ") || name == "...1";
    let leading = rows.names.iter().take_while(|name| is_unnamed(name)).count();
    let declare = |(position, name): (usize, &String)| {
        let kind = match is_unnamed(name) && leading < rows.names.len() {
            true if position < leading => Kind::MaybeIndex,
            true => Kind::MaybeBlank,
            false => Kind::Unknown,
        };
        Declaration { name: name.clone(), kind }
    };
    rows.names.iter().enumerate().map(declare).collect()
}

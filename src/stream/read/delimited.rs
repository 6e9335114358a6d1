//! CSV and its relatives.

use super::builder::Builder;
use super::cell::Cell;
use super::roles::{Declaration, Kind};
use super::text::{Lines, Rows};
use crate::stream::Reading;
use crate::stream::error::{Fault, Place};
use crate::stream::table::Table;

pub(super) fn read(lines: &mut Lines, reading: &Reading, limit: usize) -> Result<Table, Fault> {
    let mut rows = Rows::open(lines, reading)?;
    let mut builder = Builder::new(declarations(&rows), reading, rows.notation, limit)?;
    while !builder.is_full()
        && let Some(record) = rows.next()?
    {
        builder.push(Place::Line(record.line), |index| Cell::Text(record.cell(index)))?;
    }
    builder.notes.form.format = "csv";
    builder.notes.form.dialect = Some(rows.dialect.clone());
    builder.notes.warnings.splice(0..0, rows.into_warnings());
    builder.finish()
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

//! CSV and its relatives.

mod dialect;
mod header;
mod record;
mod rows;
mod text_table;

pub(crate) use text_table::TextTable;

use super::builder::{Builder, Request};
use super::cell::Cell;
use super::lines::Lines;
use super::roles::{Declaration, Kind};
use crate::stream::ValueType;
use crate::stream::error::{Place, SourceError};
use crate::stream::table::Table;
use record::Record;
use rows::Rows;

pub(super) fn read(lines: &mut Lines, request: Request) -> Result<Table, SourceError> {
    let mut rows = Rows::open(lines, request.reading, request.wording)?;
    let mut record = Record::default();
    let mut builder = Builder::new("csv", declarations(&rows.names), request, rows.notation)?;
    builder.record_types(|position| rows.has_integers.get(position)?.then_some(ValueType::Integer));
    while builder.wants_rows() && rows.read(lines, &mut record)? {
        builder.push(Place::Line(record.line), |index| Cell::Text(record.cell(index)))?;
    }
    builder.info.form.dialect = Some(rows.dialect.clone());
    builder.info.warnings.splice(0..0, rows.into_warnings());
    builder.finish()
}

fn declarations(names: &[String]) -> Vec<Declaration> {
    // pandas and R leave an index unnamed, and reading such a file back gives it these names.
    let is_unnamed =
        |name: &str| name.is_empty() || name.starts_with("Unnamed: ") || name == "...1";
    let leading = names.iter().take_while(|name| is_unnamed(name)).count();
    let declare = |(position, name): (usize, &String)| {
        let kind = match is_unnamed(name) && leading < names.len() {
            true if position < leading => Kind::MaybeIndex,
            true => Kind::MaybeBlank,
            false => Kind::Unknown,
        };
        Declaration::new(name, kind)
    };
    names.iter().enumerate().map(declare).collect()
}

//! CSV and its relatives.

mod dialect;
mod header;
mod record;
mod rows;
mod text_table;

pub(crate) use text_table::TextTable;

use super::builder::{Builder, Request};
use super::cell::Cell;
use super::inference::ENOUGH_ROWS;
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
    let has_header = rows.dialect.header;
    let header_warning = rows.header_warning.take();
    builder.info.warnings.splice(0..0, rows.into_warnings());
    let mut table = builder.finish()?;
    if let Some(message) = header_warning {
        // A header that is taken as data has a class of its own.
        let is_alone =
            table.labels.len() >= ENOUGH_ROWS && !table.labels[1..].contains(&table.labels[0]);
        let info = &mut table.info;
        let messages = if !has_header && is_alone { &mut info.doubts } else { &mut info.warnings };
        messages.push(message);
    }
    Ok(table)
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

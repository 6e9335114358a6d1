//! CSV and its relatives.

use super::batch::Batch;
use super::builder::Builder;
use super::roles::{Declaration, Kind};
use super::text::{Lines, Rows};
use crate::stream::Reading;
use crate::stream::error::Fault;
use crate::stream::table::Table;

pub(super) fn read(lines: &mut Lines, reading: &Reading, limit: usize) -> Result<Table, Fault> {
    let mut rows = Rows::open(lines, reading)?;
    let mut builder = Builder::new(declarations(&rows), reading, rows.notation, limit)?;
    fill(&mut builder, &mut rows)?;
    builder.notes.form.format = "csv";
    builder.notes.form.dialect = Some(rows.dialect.clone());
    builder.notes.warnings.splice(0..0, rows.into_warnings());
    builder.finish()
}

fn fill(builder: &mut Builder, rows: &mut Rows) -> Result<(), Fault> {
    let (numeric, notation) = (builder.takes_numbers(rows.names.len()), rows.notation);
    let mut batches: [Batch; 3] = Default::default();
    let mut has_more = true;
    loop {
        let [fresh, split, parsed] = &mut batches;
        // No line is read that the limit might not need.
        let wanted = builder.room() - split.len() - parsed.len();
        if (wanted == 0 || !has_more) && split.is_spent() && parsed.is_spent() {
            return Ok(());
        }
        let mut stored = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| split.parse(&numeric, notation));
            scope.spawn(|_| stored = parsed.store(builder, numeric.len()));
            has_more = has_more && fresh.fill(rows, wanted);
        });
        stored?;
        batches.rotate_right(1);
    }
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

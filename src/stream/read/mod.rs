//! Reads CSV, ARFF, LibSVM, Parquet and Arrow.
//!
//! `unpack` removes any compression. Each format then declares its columns and hands cells to one
//! `Builder`, so that targets, missing values, categories and limits mean the same in all of them.
//! `parse` stores each cell as it comes, and `inference` decides the columns' types at the end.

mod archive;
mod arff;
mod arrays;
mod arrow;
mod builder;
mod cell;
mod column;
mod delimited;
mod dictionary;
mod doubts;
mod features;
mod inference;
mod labels;
mod leaks;
mod libsvm;
mod lines;
mod names;
mod parse;
mod roles;
mod time_columns;
mod time_messages;
mod time_text;
mod unpack;
mod warnings;

#[cfg(test)]
mod tests;

use std::path::Path;

pub use cell::is_missing_number;
pub(crate) use delimited::TextTable;
pub(crate) use lines::encoding_of;
pub(super) use roles::Choice;
pub(super) use unpack::{Content, open};

use super::table::Table;
use super::{DataError, DialectOptions, Reading, Separator};
use crate::checksum;
use crate::words::Wording;
use builder::Request;
use labels::{Labels, LabelsFile};
use lines::Lines;

/// Reads the first `limit` labelled rows of a file or folder, or of standard input for `-`.
pub(super) fn table(
    path: &Path,
    reading: &Reading,
    limit: usize,
    wording: Wording,
) -> Result<Table, DataError> {
    table_with_preset(path, reading, &Reading::default(), limit, wording)
}

/// Reads as [`table`] does, but `preset` gives a role to each column that `reading` says nothing of.
pub(super) fn table_with_preset(
    path: &Path,
    reading: &Reading,
    preset: &Reading,
    limit: usize,
    wording: Wording,
) -> Result<Table, DataError> {
    let request = Request { reading, preset, limit, labels: Labels::InTable, wording };
    let Some(labels) = &reading.labels else {
        let mut table = read(path, request)?;
        labels::note_unread_file(&mut table, path, wording);
        return Ok(table);
    };
    let Reading { target, missing, keep_case, ignore_weights, dialect, .. } = reading.clone();
    // The separator is not guessed, since a label may have spaces in it.
    let separator = Some(Separator::Byte(b','));
    let dialect = DialectOptions { separator, encoding: dialect.encoding, ..Default::default() };
    let own =
        &Reading { target, missing, keep_case, ignore_weights, dialect, ..Reading::default() };
    let preset = &Reading::default();
    let only_labels =
        Request { reading: own, preset, limit: usize::MAX, labels: Labels::Only, wording };
    let labels = LabelsFile { path: labels, table: read(labels, only_labels)? };
    let mut table = read(path, Request { labels: Labels::SeparateFile(&labels), ..request })?;
    let both = table.info.sha256.take().zip(labels.table.info.sha256);
    table.info.sha256 = both.map(|(rows, labels)| checksum::of_bytes(rows + &labels));
    Ok(table)
}

fn read(path: &Path, request: Request) -> Result<Table, DataError> {
    if path.is_dir() {
        return arrow::folder::read(path, request);
    }
    let Request { reading, limit, wording, .. } = request;
    let (mut table, file_info) =
        open(path, limit < usize::MAX, wording, |content| match content {
            Content::Columnar(file, format) => {
                arrow::Batches::read(None, file, format, request)?.builder.finish()
            }
            Content::Text(bytes) => {
                let mut lines = Lines::new(bytes, reading.dialect.encoding, wording).checked()?;
                let read = match lines.sample()? {
                    sample if arff::is_arff(sample) => arff::read,
                    sample if libsvm::is_libsvm(sample) => libsvm::read,
                    _ => delimited::read,
                };
                let mut table = read(&mut lines, request)?;
                table.info.form.encoding = Some(lines.encoding());
                table.info.warnings.extend(lines.warning);
                Ok(table)
            }
        })?;
    table.info.form.compression = file_info.compression;
    table.info.sha256 = file_info.sha256;
    Ok(table)
}

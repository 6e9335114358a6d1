//! Reads CSV, ARFF, LibSVM, Parquet and Arrow.
//!
//! `unpack` peels off compression. Each format then declares its columns and hands cells to one
//! `Builder`, so that targets, missing values, categories and limits mean the same in all of them.

mod archive;
mod arff;
mod arrow;
mod builder;
mod cell;
mod column;
mod delimited;
mod dictionary;
mod features;
mod intake;
mod labels;
mod libsvm;
mod lines;
mod roles;
mod unpack;
mod verdict;
mod warnings;

#[cfg(test)]
mod tests;

use std::path::Path;

pub(crate) use delimited::TextTable;
pub(crate) use lines::encoding_of;
pub(super) use unpack::{Content, open};

use super::table::Table;
use super::{DataError, Reading, Separator};
use crate::checksum;
use crate::words::Wording;
use builder::Request;
use labels::{Labels, LabelsFile};
use lines::Lines;

/// The first `limit` labelled rows of the file or folder at `path`, or of standard input for `-`.
pub(super) fn table(
    path: &Path,
    reading: &Reading,
    limit: usize,
    wording: Wording,
) -> Result<Table, DataError> {
    let request = Request { reading, limit, labels: Labels::InTable, wording };
    let Some(labels) = &reading.labels else {
        let mut table = read(path, request)?;
        let beside = ["labels", "label"].map(|extension| path.with_extension(extension));
        if let Some(file) =
            beside.iter().find(|file| reading.target.is_none() && *file != path && file.is_file())
        {
            let hint = format!("if it holds the classes, give it to {}", wording.setting("labels"));
            table.notes.warnings.push(format!("{} is not read; {hint}", file.display()));
        }
        return Ok(table);
    };
    let Reading { target, encoding, missing, keep_case, .. } = reading.clone();
    // A label may have spaces in it.
    let separator = Some(Separator::Byte(b','));
    let own = &Reading { target, encoding, missing, keep_case, separator, ..Reading::default() };
    let only_labels = Request { reading: own, limit: usize::MAX, labels: Labels::Alone, wording };
    let labels = LabelsFile { path: labels, table: read(labels, only_labels)? };
    let mut table = read(path, Request { labels: Labels::Beside(&labels), ..request })?;
    let both = table.notes.sha256.take().zip(labels.table.notes.sha256);
    table.notes.sha256 = both.map(|(rows, labels)| checksum::of_bytes(rows + &labels));
    Ok(table)
}

fn read(path: &Path, request: Request) -> Result<Table, DataError> {
    if path.is_dir() {
        return arrow::folder::read(path, request);
    }
    let Request { reading, limit, wording, .. } = request;
    let (mut table, packaging) =
        open(path, limit < usize::MAX, wording, |content| match content {
            Content::Columnar(file, format) => {
                arrow::Batches::read(None, file, format, request)?.builder.finish()
            }
            Content::Text(bytes) => {
                let mut lines = Lines::new(bytes, reading.encoding, wording).checked()?;
                let read = match lines.sample()? {
                    sample if arff::is_arff(sample) => arff::read,
                    sample if libsvm::is_libsvm(sample) => libsvm::read,
                    _ => delimited::read,
                };
                let mut table = read(&mut lines, request)?;
                table.notes.form.encoding = Some(lines.encoding());
                table.notes.warnings.extend(lines.warning);
                Ok(table)
            }
        })?;
    (table.notes.form.compression, table.notes.sha256) = (packaging.compression, packaging.sha256);
    Ok(table)
}

//! Parquet and Arrow, as pandas, Polars, DuckDB and Spark write them: a file, or a folder of parts.

mod cells;
mod part;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::builder::{Builder, Request};
use super::cell::Notation;
use super::unpack::{self, Columnar, Content};
use crate::stream::DataError;
use crate::stream::error::{Fault, Place};
use crate::stream::table::Table;
use crate::words::quote;
use crate::{checksum, panics};
use part::Part;

/// The first part's names of columns, and the rows so far.
type Started<'a> = Option<(Vec<String>, Builder<'a>)>;

pub(super) fn read_file(file: File, format: Columnar, request: Request) -> Result<Table, Fault> {
    add_part(None, file, format, request).and_then(finish)
}

pub(super) fn read_folder(folder: &Path, request: Request) -> Result<Table, DataError> {
    let (mut started, mut checksums) = (None, Vec::new());
    for path in parts(folder).map_err(|fault| fault.of(folder.display()))? {
        let (more, packaging) = unpack::open(&path, false, |content| match content {
            Content::Columnar(file, format) => add_part(started, file, format, request),
            Content::Text(_) => Err(Fault::new(
                "only Parquet and Arrow files can be the parts of a folder; name one file in it, or \
                 move this one out",
            )),
        })?;
        started = more;
        checksums.extend(packaging.sha256);
    }
    let mut table = finish(started).map_err(|fault| fault.of(folder.display()))?;
    table.notes.sha256 = Some(checksum::of_bytes(checksums.concat()));
    Ok(table)
}

/// In the order of their names, with `part-2` before `part-10`, and without marks such as `_SUCCESS`.
fn parts(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut parts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let runs =
            name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        let order: Vec<_> = runs.map(|run| (run.len(), run.to_vec())).collect();
        parts.extend((!name.to_string_lossy().starts_with(['_', '.'])).then_some((order, path)));
    }
    parts.sort();
    match parts.iter().find(|(_, path)| path.is_dir()) {
        // A partition's value, which may be the class, is only in its folder's name.
        Some((_, inner)) => Err(Fault::new(format!(
            "this folder holds the folder {}; name a file, or write the parts without partitions, \
             which lose the order of the rows",
            quote(&inner.file_name().unwrap_or_default().to_string_lossy())
        ))),
        None => Ok(parts.into_iter().map(|(_, path)| path).collect()),
    }
}

fn add_part<'a>(
    started: Started<'a>,
    file: File,
    format: Columnar,
    request: Request<'a>,
) -> Result<Started<'a>, Fault> {
    let name = if format == Columnar::Parquet { "parquet" } else { "arrow" };
    let damaged = |error: &dyn ToString| {
        Fault::new(format!(
            "the file is cut off or damaged ({}); copy or write it again",
            error.to_string()
        ))
    };
    let add = || {
        let part = Part::open(file, format).map_err(|error| damaged(&error))?;
        let columns = part.columns();
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let mut builder = match started {
            None => Builder::new(name, columns, request, Notation::POINT)?,
            Some((first, builder)) if first == names => builder,
            _ => {
                return Err(Fault::new(
                    "its columns differ from the first part's; move it out of the folder",
                ));
            }
        };
        let mut wanted: Vec<usize> = builder.positions().filter(|&at| at < names.len()).collect();
        wanted.sort_unstable();
        let mut slots = vec![0; names.len()];
        wanted.iter().enumerate().for_each(|(slot, &position)| slots[position] = slot);
        let (mut batches, mut number) =
            (part.batches(&wanted).map_err(|error| damaged(&error))?, 0);
        while builder.wants_rows()
            && let Some(batch) = batches.next().transpose().map_err(|error| damaged(&error))?
        {
            let columns = batch.columns().iter().zip(&wanted).map(|(array, &position)| {
                let message =
                    "it holds neither numbers nor UTF-8 texts; leave it out with --ignore";
                cells::cells(array).ok_or_else(|| Fault::new(message).in_column(&names[position]))
            });
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            for row in 0..batch.num_rows() {
                number += 1;
                builder.push(Place::Row(number), |position| columns[slots[position]](row))?;
            }
        }
        Ok(Some((names, builder)))
    };
    // The decoders trust their input in places, and a damaged file must not take the run down.
    panics::contain(add).unwrap_or_else(|| Err(damaged(&"its pages contradict each other")))
}

fn finish(started: Started) -> Result<Table, Fault> {
    started
        .ok_or_else(|| Fault::new("this folder holds no Parquet or Arrow file; name a file"))?
        .1
        .finish()
}

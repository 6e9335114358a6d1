//! A table that is written as a folder of parts.

use std::fs;
use std::path::{Path, PathBuf};

use super::batches::Batches;
use crate::checksum;
use crate::stream::DataError;
use crate::stream::error::{SourceError, quote_some};
use crate::stream::read::builder::Request;
use crate::stream::read::unpack::{self, Content};
use crate::stream::table::Table;
use crate::words::quote;

/// The name prefixes of the other files that Spark, Hugging Face and the like put in the folder.
const OTHER_FILES: [&str; 5] = ["_", ".", "README", "dataset_info.json", "state.json"];

pub(in crate::stream::read) fn read(folder: &Path, request: Request) -> Result<Table, DataError> {
    let blame = |error: SourceError| error.in_source(folder.display());
    let parts = parts(folder).map_err(blame)?;
    let mut rows = None;
    let mut checksums = String::new();
    for (_, path) in &parts {
        let problem = "only Parquet and Arrow files can be a folder's parts; name one file, or \
                       move this one out";
        let (more, file_info) =
            unpack::open(path, false, request.wording, |content| match content {
                Content::Columnar(file, format) => Batches::read(rows, file, format, request),
                Content::Text(_) => Err(SourceError::new(problem)),
            })?;
        rows = Some(more);
        checksums.extend(file_info.sha256);
    }
    let rows = rows
        .ok_or_else(|| SourceError::new("this folder holds no Parquet or Arrow file; name a file"));
    let mut table = rows.and_then(|rows| rows.builder.finish()).map_err(blame)?;
    table.info.sha256 = Some(checksum::of_bytes(checksums));
    let names = || parts.iter().map(|(name, _)| name.as_str());
    // Names such as `jan` and `feb` do not tell their order, but `a` and `b` do.
    let stem = |name: &str| {
        let letters = String::from_iter(name.chars().take_while(char::is_ascii_alphabetic));
        if letters.len() > 1 { letters } else { String::new() }
    };
    if names().any(|name| stem(name) != stem(&parts[0].0)) {
        table.info.doubts.push(format!(
            "{} would be one stream in this order, which may not be that of their rows; name one \
             file, or begin the names with numbers that give the order",
            quote_some(names())
        ));
    }
    Ok(table)
}

/// The parts' names and paths in natural order, so that `part-2` comes before `part-10`.
fn parts(folder: &Path) -> Result<Vec<(String, PathBuf)>, SourceError> {
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into(), entry.path());
    let entries = fs::read_dir(folder)?.map(|entry| entry.map(named));
    let mut parts: Vec<(String, PathBuf)> = entries.collect::<Result<_, _>>()?;
    parts.retain(|(name, _)| !OTHER_FILES.iter().any(|start| name.starts_with(start)));
    parts.sort_by_cached_key(|(name, path)| {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        (runs.map(|run| (run.len(), run.to_vec())).collect::<Vec<_>>(), path.clone())
    });
    // Partitions are refused: their value, which may be the class, is only in the folder's name.
    let Some((inner, _)) = parts.iter().find(|(_, path)| path.is_dir()) else { return Ok(parts) };
    let hint = "name a file, or write the parts without partitions, which lose the rows' order";
    Err(SourceError::new(format!("this folder holds the folder {}; {hint}", quote(inner))))
}

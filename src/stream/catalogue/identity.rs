//! Checks that a file which bears a catalogue stream's name is that stream.

use std::path::Path;

use super::{DataCache, Entry};
use crate::stream::error::SourceError;
use crate::stream::table::Table;
use crate::stream::{DataError, Reading, StreamRequest};

/// Adds a catalogue stream's change points to its table. A file that was found by a catalogue name
/// gets a warning if it is not pinned, and under a reserved name it is refused for another shape.
pub(in crate::stream) fn identify(
    table: &mut Table,
    request: &StreamRequest,
    cache: &DataCache,
) -> Result<(), DataError> {
    let StreamRequest { source, options } = request;
    let sha256 = table.info.sha256.as_deref();
    let Some(entry) = source.entry().or_else(|| Entry::pinned_to(sha256?)) else { return Ok(()) };
    table.info.change_points.clone_from(&entry.change_points);
    let path = cache.locate(source)?;
    // The reader has taken the SHA-256 already, so only a file that is pinned by MD5 is read again.
    let pinned = entry.files.iter().find(|file| match file.sha256() {
        Some(expected) => sha256 == Some(expected),
        None => file.is_at(&path),
    });
    if let Some(file) = pinned {
        // A published file is known to be read rightly, unless a path leaves out its options.
        if source.entry().is_some() || !file.has_options() {
            table.info.doubts.clear();
        }
        return Ok(());
    }
    if entry.is_reserved && options.limit.is_some() {
        let whole = entry.read(&path, &options.reading, usize::MAX, cache.wording)?;
        check_shape(&whole, entry, &options.reading, &path)?;
    } else if entry.is_reserved {
        check_shape(table, entry, &options.reading, &path)?;
    }
    if entry.files.iter().any(|file| file.sha256().is_some()) {
        table.info.warnings.push(format!(
            "this is not the pinned file of {}, so results may differ from published ones",
            entry.name
        ));
    }
    Ok(())
}

/// Refuses another shape, but allows for the rows, features and classes that `reading` changes.
fn check_shape(
    table: &Table,
    entry: &Entry,
    reading: &Reading,
    path: &Path,
) -> Result<(), DataError> {
    let features = table.columns.len();
    let has_other_classes =
        reading.target.is_some() || reading.labels.is_some() || reading.missing.is_some();
    if table.labels.len() + table.info.unlabelled_rows == entry.rows
        && (features..=features + table.info.left_out.len()).contains(&entry.features)
        && (has_other_classes || table.classes.len() == entry.classes)
    {
        return Ok(());
    }
    let message = format!(
        "{}; to use this file, give its path in place of the name, or else move it away",
        entry.describe_mismatch(table)
    );
    Err(SourceError::new(message).in_source(path.display()))
}

impl Entry {
    pub(super) fn describe_mismatch(&self, table: &Table) -> String {
        let Self { name, rows, features, classes, .. } = self;
        format!(
            "it has {} rows, {} features and {} classes, but {name} has {rows}, {features} and \
             {classes}",
            table.labels.len(),
            table.columns.len(),
            table.classes.len()
        )
    }
}

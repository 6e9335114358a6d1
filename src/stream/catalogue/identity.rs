//! Checks that a file which bears a catalogue stream's name is that stream.

use std::path::Path;

use super::pinned::PinnedFile;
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
    let pinned = table.info.sha256.as_deref().and_then(Entry::pinned_to);
    let Some(entry) = source.entry().or(pinned) else { return Ok(()) };
    table.info.change_points.clone_from(&entry.change_points);
    let path = cache.locate(source)?;
    let is_pinned_by_md5 =
        || entry.files.iter().any(|file| file.sha256().is_none() && file.is_at(&path));
    if pinned.is_some_and(|pinned| pinned.name == entry.name) || is_pinned_by_md5() {
        // A published file is known to be read rightly, unless a path leaves out its options.
        let needs_options = |file: &PinnedFile| file.has_options() && file.is_at(&path);
        if source.entry().is_some() || !entry.files.iter().any(needs_options) {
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

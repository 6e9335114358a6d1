//! Reads a copy of a catalogue stream, with the catalogue's options and the user's together.

use std::path::Path;

use super::Entry;
use crate::stream::table::Table;
use crate::stream::{DataError, Reading, read};
use crate::words::Wording;

impl Entry {
    /// Reads the first `limit` labelled rows of the copy at `path`.
    ///
    /// A pinned file's options apply only to a copy with its checksum, since they would misread
    /// another. The stream's own `ignore` applies to every copy.
    pub(in crate::stream) fn read(
        &self,
        path: &Path,
        reading: &Reading,
        limit: usize,
        wording: Wording,
    ) -> Result<Table, DataError> {
        let file = self.files.iter().find(|file| file.has_options() && file.is_at(path));
        let mut preset = file.map(|file| file.reading.clone()).unwrap_or_default();
        preset.ignore.extend_from_slice(&self.ignore);

        // A pinned file's layout is known, while the user's keys may describe another copy.
        let mut reading = reading.clone();
        reading.header = preset.header.or(reading.header);
        reading.dialect.encoding = preset.dialect.encoding.or(reading.dialect.encoding);
        let limit = file.and_then(|file| file.limit).map_or(limit, |rows| rows.min(limit));

        let mut table = read::table_with_preset(path, &reading, &preset, limit, wording)?;
        if let Some(file) = file {
            table.info.warnings.retain(|warning| !file.needless_warnings.contains(warning));
        }
        Ok(table)
    }
}

//! Imports the user's own copy of a catalogue stream into the cache.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{DataCache, Entry};
use crate::checksum;
use crate::stream::error::SourceError;
use crate::stream::{DataError, Reading, Source};

#[derive(Debug)]
pub(crate) struct Imported {
    pub path: PathBuf,
    pub is_pinned: bool,
}

impl DataCache {
    /// Checks the file's shape, and copies it into the cache. The file is decompressed first,
    /// unless the catalogue's checksum is that of the compressed file.
    pub(crate) fn import(&self, entry: &Entry, file: &Path) -> Result<Imported, DataError> {
        let source = Source::File(file.to_owned());
        self.check(&source)?;
        let refuse = |message: String| Err(SourceError::new(message).in_source(&source));
        let is_pinned_as_it_is = file.is_file() && entry.pinned_file(file).is_some();
        let copy =
            if is_pinned_as_it_is { self.copy(file)? } else { self.unpack(entry, file, u64::MAX)? };
        let table = entry.read(copy.path(), &Reading::default(), usize::MAX, self.wording);
        let table = table.map_err(|error| error.renamed(&source))?;
        let name = &entry.name;
        let found = (table.labels.len(), table.columns.len(), table.classes.len());
        if found != (entry.rows, entry.features, entry.classes) {
            return refuse(format!(
                "{}; `smile data list` shows the shape of each stream",
                entry.describe_mismatch(&table)
            ));
        }
        let sha256 = table.info.sha256.unwrap_or_default();
        if let Some(other) = Entry::pinned_to(&sha256).filter(|other| other.name != *name) {
            return refuse(format!("this is {}, not {name}; import it by that name", other.name));
        }
        let pinned = entry.pinned_file(copy.path());
        let is_pinned = pinned.is_some();
        let extension = pinned.map_or(table.info.form.format, |file| &file.extension);
        let file_name = entry.file_name(extension);
        let earlier = self.cache.join(&file_name);
        if !is_pinned && checksum::of_file(&earlier).is_ok_and(|kept| kept != sha256) {
            return refuse(format!("another copy is at {}; remove it first", earlier.display()));
        }
        Ok(Imported { path: self.publish(copy, &file_name)?, is_pinned })
    }

    fn copy(&self, file: &Path) -> Result<NamedTempFile, DataError> {
        let mut temp_file = self.temp_file()?;
        let copied = File::open(file).and_then(|mut file| io::copy(&mut file, &mut temp_file));
        copied.map(|_| temp_file).map_err(|error| self.unwritable(&error))
    }
}

//! Imports the user's own copy of a catalogue stream into the cache.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{DataCache, Entry};
use crate::checksum;
use crate::stream::error::SourceError;
use crate::stream::read::{self, Content};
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
        let is_pinned_as_it_is = file.is_file() && entry.is_pinned_file(file);
        let copy = if is_pinned_as_it_is { self.copy(file)? } else { self.unpack(file, u64::MAX)? };
        let table = read::table(copy.path(), &Reading::default(), usize::MAX, self.wording);
        let table = table.map_err(|error| error.renamed(&source))?;
        let Entry { name, rows, features, classes, .. } = *entry;
        let found = (table.labels.len(), table.columns.len(), table.classes.len());
        if found != (rows, features, classes) {
            return refuse(format!(
                "{}; `smile data list` shows the shape of each stream",
                entry.describe_mismatch(&table)
            ));
        }
        let sha256 = table.info.sha256.unwrap_or_default();
        if let Some(other) = Entry::pinned_to(&sha256).filter(|other| other.name != name) {
            return refuse(format!("this is {}, not {name}; import it by that name", other.name));
        }
        let is_pinned = entry.is_pinned_file(copy.path());
        let extension = match &entry.download {
            Some(download) if is_pinned => download.extension,
            _ => table.info.form.format,
        };
        let file_name = format!("{name}.{extension}");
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

    /// Decompresses at most `max_bytes` of `file` into a temporary file in the cache.
    pub(super) fn unpack(&self, file: &Path, max_bytes: u64) -> Result<NamedTempFile, DataError> {
        let mut temp_file = self.temp_file()?;
        let copy = |content: Content| {
            let copied = match content {
                Content::Text(bytes) => io::copy(&mut bytes.take(max_bytes), &mut temp_file),
                Content::Columnar(table, _) => io::copy(&mut table.take(max_bytes), &mut temp_file),
            };
            Ok(copied?)
        };
        read::open(file, false, self.wording, copy)?;
        Ok(temp_file)
    }
}

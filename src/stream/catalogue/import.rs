//! Takes a copy of a catalogue stream that the user already has into the cache.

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
    /// Checks the file's shape, and copies it into the cache: unpacked, unless it is pinned as it is.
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
                "it has {} rows, {} features and {} classes, but {name} has {rows}, {features} and \
                 {classes}; `smile data list` shows the shape of each stream",
                found.0, found.1, found.2
            ));
        }
        let sha256 = table.notes.sha256.unwrap_or_default();
        if let Some(other) = Entry::pinned_to(&sha256).filter(|other| other.name != name) {
            return refuse(format!("this is {}, not {name}; import it by that name", other.name));
        }
        let pinned = entry.download.as_ref().filter(|_| entry.is_pinned_file(copy.path()));
        let extension = pinned.map_or(table.notes.form.format, |download| download.extension);
        let (is_pinned, file_name) = (pinned.is_some(), format!("{name}.{extension}"));
        let earlier = self.cache.join(&file_name);
        if !is_pinned && checksum::of_file(&earlier).is_ok_and(|kept| kept != sha256) {
            return refuse(format!("another copy is at {}; remove it first", earlier.display()));
        }
        Ok(Imported { path: self.publish(copy, &file_name)?, is_pinned })
    }

    fn copy(&self, file: &Path) -> Result<NamedTempFile, DataError> {
        let mut draft = self.draft()?;
        let copied = File::open(file).and_then(|mut file| io::copy(&mut file, &mut draft));
        copied.map(|_| draft).map_err(|error| self.unwritable(&error))
    }

    /// The first `most` bytes of the table in `file`, as a draft in the cache.
    pub(super) fn unpack(&self, file: &Path, most: u64) -> Result<NamedTempFile, DataError> {
        let mut draft = self.draft()?;
        let copy = |content: Content| {
            let copied = match content {
                Content::Text(bytes) => io::copy(&mut bytes.take(most), &mut draft),
                Content::Columnar(table, _) => io::copy(&mut table.take(most), &mut draft),
            };
            Ok(copied?)
        };
        read::open(file, false, self.wording, copy)?;
        Ok(draft)
    }
}

//! Takes a stream's table out of a compressed file or an archive.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tempfile::NamedTempFile;
use zip::ZipArchive;

use super::{DataCache, Entry};
use crate::stream::DataError;
use crate::stream::error::SourceError;
use crate::stream::read::{self, Content};

impl DataCache {
    /// Decompresses at most `max_bytes` of `file` into a temporary file in the cache.
    pub(super) fn unpack(
        &self,
        entry: &Entry,
        file: &Path,
        max_bytes: u64,
    ) -> Result<NamedTempFile, DataError> {
        let mut temp_file = self.temp_file()?;
        let mut copy = |table: &mut dyn Read| -> Result<u64, SourceError> {
            Ok(io::copy(&mut table.take(max_bytes), &mut temp_file)?)
        };
        if let Some((mut archive, index)) = listed_member(entry, file) {
            let member = archive.by_index(index).map_err(SourceError::from);
            let copied = member.and_then(|mut member| copy(&mut member));
            copied.map_err(|error| error.in_source(file.display()))?;
        } else {
            read::open(file, false, self.wording, |content| match content {
                Content::Text(bytes) => copy(bytes),
                Content::Columnar(mut table, _) => copy(&mut table),
            })?;
        }
        Ok(temp_file)
    }
}

/// Opens `file` if it is a zip archive with a member that the entry names, and finds that member.
fn listed_member(entry: &Entry, file: &Path) -> Option<(ZipArchive<File>, usize)> {
    // A pipe can be opened only once.
    if !file.is_file() {
        return None;
    }
    let archive = ZipArchive::new(File::open(file).ok()?).ok()?;
    let mut members = entry.addresses().filter_map(|address| address.member.as_deref());
    let index = members.find_map(|member| archive.index_for_name(member))?;
    Some((archive, index))
}

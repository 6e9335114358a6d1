//! The files that a catalogue stream is pinned to by their checksums, and their addresses.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::checksum;
use crate::setting::words;
use crate::stream::Reading;

/// A file that is known to give a stream's rows, once it is read with the options here.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PinnedFile {
    /// The file's extension in the cache and on a mirror. A download is decompressed unless this
    /// ends in `gz`, and `bytes` and `checksum` describe the file that is kept.
    pub extension: String,
    pub bytes: Option<u64>,
    pub checksum: Checksum,
    /// How many of the file's rows belong to the stream, if not all do.
    pub limit: Option<usize>,
    /// The file may set `target`, `ignore`, `nominal`, `numeric`, `header` and `encoding`.
    #[serde(default)]
    pub reading: Reading,
    /// The reader's warnings that are known to be harmless for this file.
    #[serde(default)]
    pub needless_warnings: Vec<String>,
    #[serde(default, rename = "address")]
    pub addresses: Vec<Address>,
}

/// A place that serves a pinned file, which may come compressed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Address {
    /// One URL, or the URLs of parts that make the file when they are joined in order.
    #[serde(rename(deserialize = "url"), deserialize_with = "words")]
    pub urls: Vec<String>,
    /// The file's name in a zip archive. Without it, the archive must hold only one table.
    pub member: Option<String>,
    /// Whether the file has been seen in the git commit that the URL names.
    #[serde(default)]
    pub is_verified: bool,
}

/// A file's checksum, of the kind that its publisher gives.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Checksum {
    Sha256(String),
    Md5(String),
}

impl PinnedFile {
    pub(crate) fn sha256(&self) -> Option<&str> {
        let Checksum::Sha256(digits) = &self.checksum else { return None };
        Some(digits)
    }

    /// Whether the file at `path` has this file's bytes.
    pub(super) fn is_at(&self, path: &Path) -> bool {
        let has_size = |bytes| path.metadata().is_ok_and(|found| found.len() == bytes);
        self.bytes.is_none_or(has_size)
            && self.checksum.of_file(path).is_ok_and(|found| found == self.checksum.expected())
    }

    /// Whether the file is read in any other way than a user's file would be.
    pub(super) fn has_options(&self) -> bool {
        self.limit.is_some()
            || self.reading != Reading::default()
            || !self.needless_warnings.is_empty()
    }
}

impl Checksum {
    pub(crate) fn expected(&self) -> &str {
        let (Self::Sha256(digits) | Self::Md5(digits)) = self;
        digits
    }

    /// Computes the same kind of checksum for the file at `path`.
    pub(super) fn of_file(&self, path: &Path) -> io::Result<String> {
        match self {
            Self::Sha256(_) => checksum::of_file(path),
            Self::Md5(_) => checksum::of_file_by::<md5::Md5>(path),
        }
    }
}

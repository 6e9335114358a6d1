//! The streams of `catalogue.toml`, and the ways to look one up.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use smile_learn::internal::did_you_mean;

use super::pinned::{Address, PinnedFile};
use crate::stream::error::SourceError;
use crate::stream::{DataError, SUITE, Scale};
use crate::words::quote;

pub(super) const TEXT: &str = include_str!("catalogue.toml");

pub(crate) static CATALOGUE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Catalogue {
        stream: Vec<Entry>,
    }
    toml::from_str::<Catalogue>(TEXT).expect("the embedded catalogue is valid").stream
});

/// A published stream. Its shape is that of the rows which its name gives.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub name: String,
    pub rows: usize,
    pub features: usize,
    pub classes: usize,
    /// The known change points. There are none where the drift is continuous or unknown.
    #[serde(default)]
    pub change_points: Vec<usize>,
    /// The default scaling, which is the one that published results used.
    #[serde(default)]
    pub scale: Scale,
    /// Whether a file of another shape is refused under this name. A name that is not reserved,
    /// such as `flights`, may also stand for a user's own table or folder.
    #[serde(default)]
    pub is_reserved: bool,
    /// The columns that give the class away. They are left out of any copy that has them.
    #[serde(default)]
    pub ignore: Vec<String>,
    pub citation: String,
    /// What the stream's authors and hosts say about its use.
    pub terms: Option<String>,
    /// How a person can get the stream, if not from its first address.
    pub by_hand: Option<String>,
    #[serde(default, rename = "file")]
    pub files: Vec<PinnedFile>,
}

impl Entry {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        CATALOGUE.iter().find(|entry| entry.name == name)
    }

    pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        CATALOGUE.iter().map(|entry| entry.name.as_str())
    }

    /// Like [`Entry::named`], but an unknown name is an error that suggests the right one.
    pub(crate) fn find(name: &str) -> Result<&'static Self, DataError> {
        Self::named(name).ok_or_else(|| {
            if SUITE.contains(&name) {
                let message = "this stream is generated and needs no file; use it by its name";
                return SourceError::new(message).in_source(name);
            }
            let hint = did_you_mean(name, Self::names().chain(SUITE));
            SourceError::new(format!("no such stream is in the catalogue; {hint}"))
                .in_source(quote(name))
        })
    }

    /// The stream that has a pinned file with this checksum.
    pub(super) fn pinned_to(sha256: &str) -> Option<&'static Self> {
        CATALOGUE.iter().find(|entry| entry.files.iter().any(|file| file.sha256() == Some(sha256)))
    }

    /// The pinned file that has the same bytes as the file at `path`.
    pub(crate) fn pinned_file(&self, path: &Path) -> Option<&PinnedFile> {
        self.files.iter().find(|file| file.is_at(path))
    }

    /// The addresses of all the stream's files, in the order in which they are tried.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.files.iter().flat_map(|file| &file.addresses)
    }

    pub(crate) fn has_address(&self) -> bool {
        self.addresses().next().is_some()
    }

    /// Says whom to cite for the streams called `names`, and gives any terms on a second line.
    pub(crate) fn credit(&self, names: &str) -> String {
        let terms = self.terms.as_ref().map(|terms| format!("\n  {terms}")).unwrap_or_default();
        format!("For {names}, cite {}{terms}", self.citation)
    }

    /// The name of one of the stream's files in the cache and on a mirror.
    pub(super) fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.name)
    }

    /// Says how to get the stream without a download by this program.
    pub(super) fn import_hint(&self) -> String {
        let first = self.addresses().flat_map(|address| &address.urls).next();
        let get = self.by_hand.clone().or_else(|| Some(format!("get it from {}", first?)));
        let get = get.unwrap_or_else(|| "get a copy".to_owned());
        format!("{get} and run `smile data import {} FILE`", self.name)
    }
}

//! What can go wrong with a results folder.

use std::io;
use std::path::{Path, PathBuf};

use super::format::MANIFEST;
use crate::plan::{FORMAT_VERSION, VERSION};

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("cannot write {}: {cause}{}", path.display(), hint(cause))]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} holds no {MANIFEST}; name a folder that `smile run` wrote", .0.display())]
    NoResults(PathBuf),
    #[error(
        "{} is damaged ({cause}); `smile run` writes it again and keeps the stored jobs",
        path.display()
    )]
    DamagedManifest { path: PathBuf, cause: String },
    #[error("cannot read {}: {cause}; delete it, and run the experiment again", path.display())]
    DamagedModel { path: PathBuf, cause: io::Error },
    #[error(
        "{} is in results format {format}, from smile {version}, and smile {VERSION} reads up to \
         format {FORMAT_VERSION}; upgrade smile, or use another folder",
        folder.display()
    )]
    NewerFormat { folder: PathBuf, format: u64, version: String },
}

impl StoreError {
    pub(super) fn write(path: &Path, cause: io::Error) -> Self {
        Self::Write { path: path.to_owned(), cause }
    }

    pub(super) fn read(path: &Path, cause: io::Error) -> Self {
        Self::Read { path: path.to_owned(), cause }
    }
}

fn hint(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => {
            "; free some space and run the same command again, as every stored result is safe"
        }
        PermissionDenied | ReadOnlyFilesystem | NotADirectory | AlreadyExists | NotFound => {
            "; choose a place that you can write to"
        }
        _ => "",
    }
}

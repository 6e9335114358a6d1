//! Atomic writes: a file is complete or absent, even if the program is killed or another writes it
//! too.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::StoreError;

/// A file's name has this prefix while it is being written.
pub(super) const PARTIAL_PREFIX: &str = ".partial-";

/// Writes a file, and any folder above it that is missing.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), StoreError> {
    write_with(path, |out| out.write_all(bytes.as_ref()))
}

/// Writes a file as [`write()`] does, from content that is made piece by piece.
pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<(), StoreError> {
    let attempt = || {
        // A device or a pipe must be written to and never replaced.
        if is_special(path) {
            return fill(&mut fs::File::create(path)?);
        }
        let partial = partial_file(path.parent().unwrap_or(Path::new("")))?;
        let mut out = BufWriter::with_capacity(1 << 16, partial.as_file());
        fill(&mut out)?;
        out.into_inner()?.sync_data()?;
        partial.persist(path)?;
        Ok(())
    };
    attempt().map_err(|cause| StoreError::write(path, cause))
}

/// Makes a hard link to a finished file, or a copy where the file system has no hard links.
pub(super) fn link(original: &Path, path: &Path) -> Result<(), StoreError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let link = |partial: &Path| fs::hard_link(original, partial);
    let linked = fs::create_dir_all(folder).and_then(|()| {
        let partial = tempfile::Builder::new().prefix(PARTIAL_PREFIX).make_in(folder, link)?;
        // A rename does nothing if both names are already one file. Dropping `partial` then removes
        // the temporary name.
        fs::rename(&partial, path)
    });
    linked.or_else(|_| copy(original, path))
}

fn copy(original: &Path, path: &Path) -> Result<(), StoreError> {
    let mut file = fs::File::open(original).map_err(|cause| StoreError::read(original, cause))?;
    write_with(path, |out| io::copy(&mut file, out).map(drop))
}

/// Checks before long work that `path` can be written, and leaves nothing behind.
pub(crate) fn check_writable(path: &Path) -> Result<(), StoreError> {
    let probe = || {
        if is_special(path) {
            return Ok(());
        } else if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let nearest = path.ancestors().skip(1).find(|folder| folder.exists());
        partial_file(nearest.unwrap_or(".".as_ref())).map(drop)
    };
    probe().map_err(|cause| StoreError::write(path, cause))
}

/// Whether writing to `path` would replace a file that has content.
pub(crate) fn would_replace(path: &Path) -> bool {
    !is_special(path) && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Renames a file that cannot be used, and says what became of it.
pub(super) fn set_aside(path: &Path) -> String {
    let mut aside = path.as_os_str().to_owned();
    aside.push(".set-aside");
    match fs::rename(path, aside) {
        Ok(()) => "it is kept with the ending .set-aside".to_owned(),
        Err(_) => "it is ignored".to_owned(),
    }
}

fn is_special(path: &Path) -> bool {
    // /dev/stdout is a link, and leads to a plain file when the output is redirected.
    (path.starts_with("/dev") && path.is_symlink())
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A new file in `folder`, which is removed when dropped.
fn partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    if !folder.exists() {
        fs::create_dir_all(folder)?;
    }
    // The file is created in the ordinary way, so that the umask decides who may read it.
    let create = |path: &Path| fs::File::create_new(path);
    tempfile::Builder::new().prefix(PARTIAL_PREFIX).rand_bytes(12).make_in(folder, create)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table");
        write(&path, "earlier").unwrap();
        let error = write_with(&path, |out| {
            out.write_all(&[0; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().to_string().contains("free some space"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

//! Files that are whole or absent, whenever the program dies and whoever else writes them.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::StoreError;

/// How the name of a file begins until it is whole.
pub(super) const PARTIAL_PREFIX: &str = ".partial-";

/// Writes a file, and any folder above it that is missing.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), StoreError> {
    write_with(path, |out| out.write_all(bytes.as_ref()))
}

/// [`write()`], for content that is made piece by piece.
pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<(), StoreError> {
    let attempt = || {
        let partial = partial_file(path.parent().unwrap_or(Path::new("")))?;
        let mut out = BufWriter::with_capacity(1 << 16, partial.as_file());
        fill(&mut out)?;
        out.into_inner()?.sync_data()?;
        partial.persist(path)?;
        Ok(())
    };
    attempt().map_err(|cause| StoreError::write(path, cause))
}

/// A new file in `folder`, which is removed when dropped.
pub(super) fn partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Opened as any other file is, so that the umask decides who may read it.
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

//! Files whose last line is the checksum of all before it, so that any damage is noticed.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::{StoreError, atomic};
use crate::checksum::{Hashing, hex};

/// The checksum is a line of JSON, so that a checksummed JSON file is JSON Lines.
fn last_line(hasher: Sha256) -> String {
    format!("\n{{\"sha256\":\"{}\"}}\n", hex(hasher))
}

pub(super) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), StoreError> {
    atomic::write_with(path, |out| {
        let mut content = Hashing::new(&mut *out);
        fill(&mut content)?;
        let line = last_line(content.into_hasher());
        out.write_all(line.as_bytes())
    })
}

/// Opens a file's content after verifying its checksum. A damaged file gives
/// [`io::ErrorKind::InvalidData`].
pub(super) fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len().saturating_sub(last_line(Sha256::new()).len() as u64);
    let mut file = BufReader::with_capacity(1 << 16, file);
    let mut content = Hashing::new(io::sink());
    io::copy(&mut file.by_ref().take(length), &mut content)?;
    let mut found = Vec::new();
    file.read_to_end(&mut found)?;
    if found != last_line(content.into_hasher()).as_bytes() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "its checksum does not hold"));
    }
    file.rewind()?;
    Ok(file.take(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write(&path, |out| out.write_all(b"content")).unwrap();
        assert_eq!(io::read_to_string(open(&path).unwrap()).unwrap(), "content");
        let whole = std::fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(open(&path).err().unwrap().kind(), io::ErrorKind::InvalidData);
            }
        }
    }
}

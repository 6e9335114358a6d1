//! Files whose last line is the checksum of all before it, so that any damage is noticed. With a
//! key, the checksum is a signature, which only the key's holder can make.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use ring::hmac;
use sha2::{Digest, Sha256};

use super::{StoreError, atomic};
use crate::checksum::{Hashing, hex, hex_of};

/// The checksum is a line of JSON, so that a checksummed JSON file is JSON Lines.
fn last_line(hasher: Sha256, key: Option<&hmac::Key>) -> String {
    let (name, value) = match key {
        None => ("sha256", hex(hasher)),
        Some(key) => ("hmac", hex_of(hmac::sign(key, &hasher.finalize()).as_ref())),
    };
    format!("\n{{\"{name}\":\"{value}\"}}\n")
}

pub(super) fn write(
    path: &Path,
    key: Option<&hmac::Key>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), StoreError> {
    atomic::write_with(path, |out| {
        let mut content = Hashing::new(&mut *out);
        fill(&mut content)?;
        let line = last_line(content.into_hasher(), key);
        out.write_all(line.as_bytes())
    })
}

/// Opens a file's content after verifying its checksum. A damaged file gives
/// [`io::ErrorKind::InvalidData`].
pub(super) fn open(path: &Path, key: Option<&hmac::Key>) -> io::Result<impl Read + use<>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len().saturating_sub(last_line(Sha256::new(), key).len() as u64);
    let mut file = BufReader::with_capacity(1 << 16, file);
    let mut content = Hashing::new(io::sink());
    io::copy(&mut file.by_ref().take(length), &mut content)?;
    let mut found = Vec::new();
    file.read_to_end(&mut found)?;
    if found != last_line(content.into_hasher(), key).as_bytes() {
        let cause = match key {
            None => "its checksum does not hold",
            Some(_) => "this user did not write it, or it is damaged",
        };
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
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
        write(&path, None, |out| out.write_all(b"content")).unwrap();
        assert_eq!(io::read_to_string(open(&path, None).unwrap()).unwrap(), "content");
        let whole = std::fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(open(&path, None).err().unwrap().kind(), io::ErrorKind::InvalidData);
            }
        }
    }
}

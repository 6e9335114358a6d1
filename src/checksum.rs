//! Checksums as hexadecimal text. They are SHA-256 unless the caller names another digest.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

pub(crate) fn hex(hasher: impl Digest) -> String {
    hex_of(&hasher.finalize())
}

pub(crate) fn hex_of(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    hex(Sha256::new_with_prefix(bytes))
}

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    of_file_by::<Sha256>(path)
}

pub(crate) fn of_file_by<D: Digest>(path: &Path) -> io::Result<String> {
    let mut content = Hashing { inner: io::sink(), hasher: D::new() };
    io::copy(&mut File::open(path)?, &mut content)?;
    Ok(hex(content.hasher))
}

/// A reader or writer that hashes what passes through it.
pub(crate) struct Hashing<W, D = Sha256> {
    inner: W,
    hasher: D,
}

impl<W> Hashing<W> {
    pub(crate) fn new(inner: W) -> Self {
        Self { inner, hasher: Sha256::new() }
    }

    pub(crate) fn into_hasher(self) -> Sha256 {
        self.hasher
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}

impl<W: Write, D: Digest> Write for Hashing<W, D> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

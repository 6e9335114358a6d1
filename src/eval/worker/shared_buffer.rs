//! The file through which a job hands its worker rows, and gets their probabilities back.
//!
//! It stays in the page cache. A pipe takes several times as long, as it wakes its reader every few
//! rows.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

pub(super) struct SharedBuffer(File);

impl SharedBuffer {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        File::options().read(true).write(true).create(true).truncate(false).open(path).map(Self)
    }

    /// Replaces the buffer's contents with the parts, one after another.
    pub(super) fn put(&mut self, parts: &[&[f64]]) -> io::Result<()> {
        self.0.rewind()?;
        parts.iter().try_for_each(|part| self.0.write_all(bytemuck::cast_slice(part)))
    }

    /// Reads the first `count` values.
    pub(super) fn take(&mut self, count: usize, values: &mut Vec<f64>) -> io::Result<()> {
        values.resize(count, 0.0);
        self.0.rewind()?;
        self.0.read_exact(bytemuck::cast_slice_mut(values))
    }
}

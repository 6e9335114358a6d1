//! An array that starts on the heap and moves to a memory-mapped temporary file when it grows.

use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::error::SourceError;

const HEAP_BYTES: usize = 8 << 20;
const WRITE_BYTES: usize = 1 << 20;

/// Collects items, and spills them to a temporary file once they outgrow the heap's allowance.
pub(super) struct SpillBuffer<T> {
    pending: Vec<T>,
    file: Option<File>,
}

impl<T: Pod> SpillBuffer<T> {
    pub(super) fn new() -> Self {
        Self { pending: Vec::new(), file: None }
    }

    #[inline]
    pub(super) fn extend(&mut self, items: &[T]) -> Result<(), SourceError> {
        let capacity = if self.file.is_some() { WRITE_BYTES } else { HEAP_BYTES };
        if size_of_val(&*self.pending) + size_of_val(items) > capacity {
            self.spill().map_err(out_of_space)?;
        }
        self.pending.extend_from_slice(items);
        Ok(())
    }

    /// Writes the pending items to the file. With a memory map, a full disk would be a crash.
    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(scratch_file()?),
        };
        file.write_all(bytemuck::cast_slice(&self.pending))?;
        self.pending.clear();
        self.pending.shrink_to(WRITE_BYTES / size_of::<T>());
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Array<T>, SourceError> {
        if self.file.is_some() {
            self.spill().map_err(out_of_space)?;
        }
        let Some(file) = &self.file else { return Ok(Array::Heap(self.pending)) };
        #[allow(unsafe_code)]
        // SAFETY: the file has no name and its only handle is dropped here, so nothing but this
        // map can change or shorten it.
        let map = unsafe { MmapMut::map_mut(file) }.map_err(out_of_space)?;
        Ok(Array::Mapped { len: map.len() / size_of::<T>(), map })
    }
}

/// The items of a finished [`SpillBuffer`].
#[derive(Debug)]
pub(super) enum Array<T> {
    Heap(Vec<T>),
    Mapped { map: MmapMut, len: usize },
}

impl<T> Array<T> {
    pub(super) fn truncate(&mut self, keep: usize) {
        match self {
            Self::Heap(items) => items.truncate(keep),
            Self::Mapped { len, .. } => *len = keep.min(*len),
        }
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(items) => items,
            Self::Mapped { map, len } => &bytemuck::cast_slice(map)[..*len],
        }
    }
}

impl<T: Pod> DerefMut for Array<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(items) => items,
            Self::Mapped { map, len } => &mut bytemuck::cast_slice_mut(map)[..*len],
        }
    }
}

/// Creates a file that vanishes with its handle. It prefers a disk, as `/tmp` is often in memory.
pub(crate) fn scratch_file() -> io::Result<File> {
    if let Some(folder) = std::env::var_os("SMILE_TMPDIR").filter(|folder| !folder.is_empty()) {
        return tempfile::tempfile_in(folder);
    }
    [std::env::temp_dir(), PathBuf::from("/var/tmp"), PathBuf::from(".")]
        .iter()
        .filter(|folder| !is_in_memory(folder))
        .find_map(|folder| tempfile::tempfile_in(folder).ok())
        .map_or_else(tempfile::tempfile, Ok)
}

#[cfg(target_os = "linux")]
fn is_in_memory(folder: &Path) -> bool {
    const TMPFS: u32 = 0x0102_1994;
    const RAMFS: u32 = 0x8584_58f6;
    rustix::fs::statfs(folder).is_ok_and(|system| [TMPFS, RAMFS].contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_in_memory(_: &Path) -> bool {
    false
}

pub(super) fn out_of_space(error: io::Error) -> SourceError {
    SourceError::new(format!(
        "the stream does not fit in a temporary file ({error}); set SMILE_TMPDIR to a folder with \
         more room, or limit the rows"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_array_moves_to_a_map_and_keeps_its_items() {
        let count = (HEAP_BYTES / 8 + 200_001) as u64;
        let mut buffer = SpillBuffer::new();
        for item in 0..count {
            buffer.extend(&[item]).unwrap();
        }
        assert!(buffer.pending.capacity() * 8 <= WRITE_BYTES);
        let mut array = buffer.finish().unwrap();
        assert!(matches!(array, Array::Mapped { .. }));
        assert!(array.iter().copied().eq(0..count));
        array[1] = 7;
        array.truncate(3);
        assert_eq!(*array, [0, 7, 2]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_folder_in_memory_is_told_from_one_that_is_not() {
        assert!(is_in_memory(Path::new("/dev/shm")));
        assert!(!is_in_memory(Path::new("/proc")));
    }
}

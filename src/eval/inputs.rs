//! The files that a method reads while it runs. A job's id stands for what they held when the run
//! began, so a job that may have read anything else must not be stored.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::checksum;

#[derive(Default)]
pub(crate) struct Inputs {
    roots: Vec<PathBuf>,
    /// The results folder, which is no input even if it lies inside one.
    results: PathBuf,
    /// Each file when the run began, with its checksum.
    files: BTreeMap<PathBuf, (Stamp, Option<String>)>,
}

/// The stamp of every input file at one moment.
pub(crate) struct Stamps(BTreeMap<PathBuf, Stamp>);

/// A file's size and times. They change with every write, even one that undoes another.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// `cp -p` and `mv` bring the earlier time of modification back, but not this one.
    #[cfg(unix)]
    changed: (i64, i64),
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

impl Inputs {
    /// Reads these files, and those in these folders.
    pub(crate) fn read(roots: Vec<PathBuf>, results: &Path) -> Self {
        let inputs = Self { roots, results: results.to_owned(), files: BTreeMap::new() };
        let with_checksum = |(path, stamp): (PathBuf, Stamp)| {
            let checksum = checksum::of_file(&path).ok();
            (path, (stamp, checksum))
        };
        Self { files: inputs.stamps().0.into_iter().map(with_checksum).collect(), ..inputs }
    }

    /// Checks, at a job's start, that the files hold what they held when the run began.
    pub(crate) fn check(&self) -> Result<Stamps, String> {
        let now = self.stamps();
        let is_same = |path: &PathBuf| match (self.files.get(path), now.0.get(path)) {
            (Some((then, checksum)), Some(now)) => {
                then == now || checksum::of_file(path).ok() == *checksum
            }
            _ => false,
        };
        match self.files.keys().chain(now.0.keys()).find(|path| !is_same(path)) {
            Some(path) => Err(changed(path, "since the run began")),
            None => Ok(now),
        }
    }

    /// Checks, at a job's end, that no file was written to while the job may have read it.
    pub(crate) fn check_untouched(&self, Stamps(start): &Stamps) -> Result<(), String> {
        let Stamps(now) = self.stamps();
        let touched = start.keys().chain(now.keys()).find(|&path| start.get(path) != now.get(path));
        touched.map_or(Ok(()), |path| Err(changed(path, "while the job ran")))
    }

    fn stamps(&self) -> Stamps {
        let (mut stamps, mut waiting) = (BTreeMap::new(), self.roots.clone());
        let is_results = |folder: &Path| {
            let results = self.results.canonicalize();
            results.is_ok_and(|results| folder.canonicalize().is_ok_and(|one| one == results))
        };
        while let Some(path) = waiting.pop() {
            match path.metadata() {
                Ok(file) if !file.is_dir() => _ = stamps.insert(path, Stamp::of(&file)),
                Ok(_) if !is_results(&path) => waiting.extend(contents(&path).unwrap_or_default()),
                _ => {}
            }
        }
        Stamps(stamps)
    }
}

/// Returns a file's checksum. A large file, which every job of a grid may read, is hashed again
/// only after a write.
pub(super) fn remembered_checksum(path: &Path) -> io::Result<String> {
    const LARGE_BYTES: u64 = 1 << 22;
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, String)>> = Mutex::new(BTreeMap::new());
    let stamp = Stamp::of(&path.metadata()?);
    if stamp.bytes < LARGE_BYTES {
        return checksum::of_file(path);
    }
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if known.get(path).is_none_or(|(then, _)| *then != stamp) {
        known.insert(path.to_owned(), (stamp, checksum::of_file(path)?));
    }
    Ok(known[path].1.clone())
}

/// Lists a folder, without its caches and hidden files.
pub(super) fn contents(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // A link to a folder is not followed, as it may lead in a circle.
        let counts = entry.file_type()?.is_dir() || entry.path().is_file();
        if counts && !name.starts_with('.') && name != "__pycache__" {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

fn changed(path: &Path, when: &str) -> String {
    format!(
        "{} has changed {when}; run it again, and keep any file that the method writes out of \
         `command` and `depends`",
        path.display()
    )
}

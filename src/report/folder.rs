//! The report's files, and the list by which a later report knows which are its own to remove.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::store::{StoreError, atomic};
use crate::{checksum, parallel};

/// Lines of a SHA-256 and a path, as `sha256sum` writes them.
const MANIFEST: &str = ".report-files";
const MAX_STEM: usize = 100;

/// File stems that are safe on any system, and differ even where letter case does not count.
#[derive(Default)]
pub(super) struct Stems(BTreeSet<String>);

impl Stems {
    pub(super) fn claim(&mut self, parts: &[&str]) -> String {
        let joined = parts.join("-").to_ascii_lowercase();
        let words = joined.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        stem.truncate(MAX_STEM);
        if stem.is_empty() {
            stem += "table";
        }
        let (mut unique, mut copy) = (stem.clone(), 1);
        while !self.0.insert(unique.clone()) {
            copy += 1;
            unique = format!("{stem}-{copy}");
        }
        unique
    }
}

/// Contents by their path inside the folder.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

/// Writes the files, and removes those that the last report wrote, unless they have been changed.
pub(super) fn replace(dir: &Path, files: &Files) -> Result<(), StoreError> {
    let earlier = fs::read_to_string(dir.join(MANIFEST)).unwrap_or_default();
    for (hash, name) in earlier.lines().filter_map(|line| line.split_once("  ")) {
        let (path, is_stale) = (dir.join(name), is_ours(name) && !files.contains_key(name));
        if is_stale && checksum::of_file(&path).is_ok_and(|found| found == hash) {
            // If it cannot go, the folder cannot be written either, and the next step says so.
            let _ = fs::remove_file(path);
        }
    }
    let line =
        |(name, bytes): (&String, &Vec<u8>)| format!("{}  {name}\n", checksum::of_bytes(bytes));
    atomic::write(&dir.join(MANIFEST), files.iter().map(line).collect::<String>())?;
    parallel::map(files, |(name, bytes)| atomic::write(&dir.join(name), bytes))
        .into_iter()
        .collect()
}

/// The list is a file like any other, so it is trusted only inside the report's two folders.
fn is_ours(name: &str) -> bool {
    matches!(name.split_once('/'), Some(("figures" | "tables", file)) if !file.contains(['/', '\\']))
}

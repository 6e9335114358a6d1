//! Files that are derived from stored jobs, such as tables and figures, and the list that tells
//! which of them are stale.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{StoreError, atomic};
use crate::{checksum, parallel};

/// Files' contents, by their paths inside the folder.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// Writes the files, and removes the others that an earlier call wrote. An earlier file stays if a
/// user has changed it, or if it was made from the same `basis`. The file named `list` records what
/// was written, in the format of `sha256sum`.
pub(crate) fn replace(
    dir: &Path,
    list: &str,
    basis: Option<&str>,
    files: &Files,
) -> Result<(), StoreError> {
    let earlier = fs::read_to_string(dir.join(list)).unwrap_or_default();
    if earlier.is_empty() && files.is_empty() {
        return Ok(());
    }
    let mut lines = basis.map(|basis| format!("# {basis}\n")).unwrap_or_default();
    let is_still_true = basis.is_some() && earlier.starts_with(&lines);
    let listed = earlier.lines().filter_map(|line| line.split_once("  "));
    for (hash, name) in listed.filter(|(_, name)| is_ours(name) && !files.contains_key(*name)) {
        let path = dir.join(name);
        if is_still_true {
            lines += &format!("{hash}  {name}\n");
        } else if checksum::of_file(&path).is_ok_and(|found| found == hash) {
            // If the removal fails, so will the writes below, which report the error.
            let _ = fs::remove_file(path);
        }
    }
    lines.extend(
        files.iter().map(|(name, bytes)| format!("{}  {name}\n", checksum::of_bytes(bytes))),
    );
    atomic::write(&dir.join(list), lines)?;
    parallel::map(files, |(name, bytes)| atomic::write(&dir.join(name), bytes))
        .into_iter()
        .collect()
}

/// Whether a listed path is inside a folder of derived files. Anyone can edit the list, so no other
/// path is ever removed.
fn is_ours(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, file)| {
        ["figures", "tables", "traces"].contains(&folder) && !file.contains(['/', '\\'])
    })
}

//! Names for the report's files.

use std::collections::BTreeSet;

const MAX_STEM: usize = 100;

/// The file stems in use. Each is safe on any system, and unique even where letter case is ignored.
#[derive(Default)]
pub(super) struct Stems(BTreeSet<String>);

impl Stems {
    /// Makes a stem from `parts`, with a number after it if it is already in use.
    pub(super) fn unique_stem(&mut self, parts: &[&str]) -> String {
        let joined = parts.join("-").to_ascii_lowercase();
        let words = joined.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        stem.truncate(MAX_STEM);
        if stem.is_empty() {
            stem += "table";
        }
        let mut unique = stem.clone();
        let mut copy = 1;
        while !self.0.insert(unique.clone()) {
            copy += 1;
            unique = format!("{stem}-{copy}");
        }
        unique
    }
}

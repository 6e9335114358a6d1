//! What the results say of a dataset: where its rows came from, and how they were put to a method.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::DatasetEntry;
use crate::eval::Protocol;
use crate::metric::Change;

#[derive(Clone, Debug, Default)]
pub(crate) struct DatasetInfo {
    pub name: String,
    pub rows: u64,
    pub changes: Vec<Change>,
    pub protocol: Protocol,
    /// A generator with the parameters that the experiment gives it, or else with all of them.
    pub generator: Option<String>,
    pub is_varied: bool,
    pub metadata: StoredMetadata,
}

/// The part of a stream's facts that a report needs. Every release has stored it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct StoredMetadata {
    pub source: String,
    pub sha256: String,
    pub format: String,
    pub target: String,
    pub classes: Vec<String>,
    pub columns: Vec<Named>,
    pub left_out: Vec<Named>,
    pub unlabelled_rows: usize,
    pub scale: String,
    pub limit: Option<u64>,
    pub shuffle: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Named {
    pub name: String,
}

impl From<&DatasetEntry> for DatasetInfo {
    fn from(entry: &DatasetEntry) -> Self {
        let mut metadata: StoredMetadata =
            serde_json::from_str(entry.metadata.get()).unwrap_or_default();
        metadata
            .classes
            .extend((metadata.classes.len()..entry.classes).map(|class| class.to_string()));
        let canonical = (metadata.format == "generator").then(|| metadata.source.clone());
        Self {
            name: entry.name.clone(),
            rows: entry.rows,
            changes: entry.changes(),
            protocol: entry.protocol,
            generator: entry.generator.clone().or(canonical),
            is_varied: !entry.varied.is_empty(),
            metadata,
        }
    }
}

impl DatasetInfo {
    /// A generator's whole spec, or a file's checksum.
    pub(super) fn origin(&self) -> &str {
        if self.generator.is_some() { &self.metadata.source } else { &self.metadata.sha256 }
    }

    /// The same for two datasets that differ only in their seeds, order or protocol.
    pub(super) fn kind(&self) -> String {
        let unseeded = self.origin().split("seed=").enumerate().map(|(at, part)| match at {
            0 => part,
            _ => part.trim_start_matches(|symbol: char| symbol.is_ascii_digit()),
        });
        let StoredMetadata { target, columns, scale, .. } = &self.metadata;
        format!("{:?}", (String::from_iter(unseeded), self.rows, target, columns, scale))
    }

    /// The names of those that are one stream in several guises, group by group.
    pub(crate) fn copies<'a>(datasets: impl Iterator<Item = &'a Self>) -> Vec<Vec<&'a str>> {
        let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        datasets.for_each(|dataset| groups.entry(dataset.kind()).or_default().push(&dataset.name));
        groups.into_values().filter(|names| names.len() > 1).collect()
    }
}

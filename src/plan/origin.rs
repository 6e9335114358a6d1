//! Which datasets are copies of one stream, and so are not independent evidence.

use super::{Plan, PlannedDataset};
use crate::checksum;
use crate::stats::connected_groups;

impl Plan {
    /// An id for each dataset, which the copies of one stream share.
    ///
    /// Copies are one generator with other seeds or lengths, one file with one target, or the same
    /// rows from anywhere, whatever their order, limit, scale and protocol.
    pub(crate) fn data_origins(&self) -> Vec<String> {
        let sources = Vec::from_iter(self.datasets.iter().map(source_id));
        let groups = connected_groups(sources.len(), |a, b| {
            sources[a] == sources[b] || shares_rows(&self.datasets[a], &self.datasets[b])
        });
        let mut origins = sources.clone();
        for group in groups {
            let least = group.iter().map(|&at| &sources[at]).min().expect("no group is empty");
            for &at in &group {
                origins[at].clone_from(least);
            }
        }
        origins
    }
}

/// A hash of a generator's spec without its seeds and lengths, or of a file and its target.
fn source_id(dataset: &PlannedDataset) -> String {
    let source = if dataset.generator.is_some() {
        let is_incidental =
            |part: &&str| ["seed=", "rows="].iter().any(|key| part.starts_with(key));
        let parts = dataset.source.split(['(', ')', ',', ' ']);
        Vec::from_iter(parts.filter(|part| !is_incidental(part))).join(" ")
    } else {
        format!("{} {}", dataset.sha256, dataset.target)
    };
    checksum::of_bytes(source)[..16].to_owned()
}

/// Whether two datasets have the same rows, or one is the beginning of the other.
fn shares_rows(one: &PlannedDataset, other: &PlannedDataset) -> bool {
    match (&one.row_hashes, &other.row_hashes) {
        (Some(a), Some(b)) if one.rows == other.rows => a.has_same_rows(b),
        (Some(a), Some(b)) => a.begins_like(b),
        _ => one.sha256 == other.sha256 && one.target == other.target,
    }
}

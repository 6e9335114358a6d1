//! The hash of all that learners see of a stream, by which results are tied to their data.

use sha2::{Digest, Sha256};

use super::ColumnMetadata;

/// A hash that has taken a stream's shape, and the first so many of its values.
#[derive(Clone, Debug)]
pub(super) struct Fingerprint {
    hasher: Sha256,
    values: usize,
}

impl Fingerprint {
    pub(super) fn new(rows: usize, columns: &[ColumnMetadata], classes: usize) -> Self {
        let mut hasher = Sha256::new();
        let categories = columns.iter().map(|column| column.categories.len());
        for count in [rows, columns.len(), classes].into_iter().chain(categories) {
            hasher.update((count as u64).to_le_bytes());
        }
        Self { hasher, values: 0 }
    }

    pub(super) fn add(&mut self, values: &[f64]) {
        self.hasher.update(bytemuck::cast_slice::<f64, u8>(values));
        self.values += values.len();
    }

    /// Takes the rest of the stream's values, and returns the hasher for what follows them.
    pub(super) fn complete(mut self, all_values: &[f64]) -> Sha256 {
        self.add(&all_values[self.values..]);
        self.hasher
    }
}

//! One dataset of a plan: where its rows came from, and how they are put to a method.

use serde::{Deserialize, Serialize};

use super::Swept;
use crate::metric::KnownChanges;
use crate::outcome::Change;
use crate::protocol::Protocol;
use crate::stream::{Injection, RowHashes, Scale, TimeColumns};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PlannedDataset {
    pub name: String,
    /// A portable path, a stream's name, or a generator with all its parameters.
    pub source: String,
    /// Whether a Python function made each seed's stream. `source` is then the dataset's name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_function: bool,
    /// A generator with only the parameters that the experiment gives it.
    pub generator: Option<String>,
    pub sha256: String,
    #[serde(default)]
    pub row_hashes: Option<RowHashes>,
    pub rows: u64,
    /// How many of the source's rows were dropped for having no label.
    pub unlabelled_rows: usize,
    pub target: String,
    /// The labels, in the order of their class numbers.
    pub classes: Vec<String>,
    pub features: Vec<PlannedFeature>,
    /// The columns that are neither a feature nor the target.
    pub left_out: Vec<String>,
    pub scale: Scale,
    pub limit: Option<u64>,
    pub shuffle: Option<u64>,
    /// The columns that say when rows and labels arrive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<TimeColumns>,
    /// The drift that was put into the stream. `changes` includes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inject: Option<Injection>,
    /// Each seed's own stream, under `vary`. The fields above then describe the first.
    pub varied: Vec<VariedStream>,
    pub protocol: Protocol,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listed: Option<Listed>,
    /// The known changes of concept, in rising order.
    pub changes: Vec<Change>,
    /// The rows after a change in which an alarm is a hit, if the experiment sets them.
    pub alarm_window: Option<u64>,
    /// What the reader warned of. [`with_warnings`](Self::with_warnings) sets them.
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// The dataset of which this is one variant, and the values that the experiment's lists of protocol
/// keys gave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub family: String,
    pub values: Vec<Swept>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlannedFeature {
    pub name: String,
    /// How many categories the feature has. A numeric one has 0.
    pub categories: usize,
}

/// The stream of one seed, with all that it takes to make it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct VariedStream {
    pub seed: u64,
    pub source: String,
    pub shuffle: Option<u64>,
    pub sha256: String,
}

impl PlannedDataset {
    pub(crate) fn is_varied(&self) -> bool {
        !self.varied.is_empty()
    }

    /// The number of points in the curve of one run.
    pub(crate) fn curve_points(&self) -> u64 {
        self.rows.saturating_sub(self.protocol.warm_up).div_ceil(self.protocol.window.max(1))
    }

    /// The checksum of the rows that runs with this seed get.
    pub(crate) fn sha256_for(&self, seed: u64) -> &str {
        let own = self.varied.iter().find(|stream| stream.seed == seed);
        own.map_or(&self.sha256, |stream| &stream.sha256)
    }

    pub(crate) fn known_changes(&self) -> KnownChanges<'_> {
        KnownChanges {
            changes: &self.changes,
            alarm_window: self.alarm_window,
            protocol: self.protocol,
            rows: self.rows,
        }
    }

    /// Whether two datasets give methods the same rows in the same order.
    pub(crate) fn has_same_rows(&self, other: &Self) -> bool {
        let features = |dataset: &Self| {
            Vec::from_iter(dataset.features.iter().map(|feature| feature.name.clone()))
        };
        // A frame's checksum is that of its shuffled rows, which `vary` makes depend on the seed.
        let hashes = self.row_hashes.as_ref().zip(other.row_hashes.as_ref());
        let is_reshuffled = self.is_varied() && hashes.is_some_and(|(a, b)| a.has_same_rows(b));
        (self.origin() == other.origin() || is_reshuffled)
            && self.rows == other.rows
            && self.target == other.target
            && features(self) == features(other)
            && self.scale == other.scale
            && self.shuffle == other.shuffle
            && self.is_varied() == other.is_varied()
    }

    /// A generator's whole spec, a function's name, or a file's checksum.
    fn origin(&self) -> &str {
        if self.generator.is_some() || self.is_from_function { &self.source } else { &self.sha256 }
    }
}

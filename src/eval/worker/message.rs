//! What a job and its worker say to each other. Each request gets one `Result<_, String>`.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::stream::Dataset;
use crate::{Schema, Signal};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Forgets the last job, and imports the hosted methods of this one.
    Load {
        payloads: Vec<Vec<u8>>,
        names: StreamNames,
        seed: u64,
        tray: OsString,
    },
    Build {
        spec: String,
        schema: Schema,
        seed: u64,
    },
    /// Gets a [`Progress`].
    Advance(Rows),
    /// Gets the model's size, if it is known.
    Weigh,
    /// Gets the state, if it can be saved.
    Save,
    Restore(Vec<u8>),
    /// Gets the traces, and drops the model.
    Finish,
}

/// What a stream's features, categories and classes are called.
#[derive(Serialize, Deserialize)]
pub struct StreamNames {
    /// In row order.
    pub features: Vec<String>,
    /// For each feature, by number. A numeric one has none.
    pub categories: Vec<Vec<String>>,
    /// By class number.
    pub classes: Vec<String>,
}

impl StreamNames {
    pub(crate) fn of(dataset: &Dataset) -> Self {
        let columns = dataset.metadata().columns.iter();
        Self {
            features: dataset.feature_names().map(str::to_owned).collect(),
            categories: columns.map(|column| column.categories.clone()).collect(),
            classes: dataset.classes().to_vec(),
        }
    }
}

/// Consecutive rows to predict, and the labels that arrive meanwhile. The tray has their features,
/// and then the late ones.
#[derive(Serialize, Deserialize)]
pub(super) struct Rows {
    /// How many came before.
    pub first: usize,
    /// For each row, the label that arrives once it has been predicted.
    pub arrivals: Vec<Option<u32>>,
    /// How many of those labels are earlier rows': none or all.
    pub late: usize,
}

/// The tray has the probabilities of as many of the [`Rows`] as there was time for.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    /// One at least.
    pub rows: usize,
    /// For each of those rows, if the learner has a detector.
    pub signals: Option<Vec<Signal>>,
    pub cpu: Duration,
    pub wall: Duration,
}

/// After this long a worker answers with what it has, so that no signal or limit is kept waiting.
pub(super) const ANSWER_AFTER: Duration = Duration::from_millis(200);

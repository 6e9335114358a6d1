//! What a job and its worker say to each other. Each request gets one `Result<_, String>`.

use std::ffi::OsString;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smile_learn::internal::{Grants, LabelBudget};

use crate::stream::{Dataset, ValueType};
use crate::{RowEvent, Schema, Signal, StateReader};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Imports the job's Python methods.
    Load {
        payloads: Vec<Vec<u8>>,
        names: StreamNames,
        seed: u64,
        buffer: OsString,
        /// The file to which the worker appends what the job reads, if that is wanted.
        read_log: Option<OsString>,
    },
    /// Builds the learner, and is answered with how many rows it takes at a time.
    Build {
        spec: String,
        schema: Schema,
        seed: u64,
        chunk: usize,
        budget: Option<LabelBudget>,
    },
    /// Asks for predictions, and is answered with a [`Progress`].
    Advance(Rows),
    /// Asks for the model's size, if it is known.
    ModelBytes,
    /// Asks for the state, if it can be saved.
    Save,
    Restore(Vec<u8>),
    /// Asks for the trained model, or for the reason why it cannot be kept.
    Keep,
    /// Asks for the traces, and drops the model.
    Finish,
    /// Asks for one Python metric's [`MetricScores`].
    Score(ScoreRequest),
}

/// Which Python metric is to score which predictions.
#[derive(Serialize, Deserialize)]
pub struct ScoreRequest {
    /// The metric's name.
    pub metric: String,
    /// A file of `f64`s, in which a row is its label, its predicted class and any probabilities.
    pub file: OsString,
    /// The numbers in a row.
    pub width: usize,
    /// The rows in each window of the curve, if a curve is wanted.
    pub window: Option<u64>,
}

/// A metric's score on all the rows, and on each window. `None` means that it is undefined.
pub type MetricScores = (Option<f64>, Vec<Option<f64>>);

/// Reads the answer to a request, which is an error if the request failed.
pub(super) fn read_reply<T: DeserializeOwned>(mut reply: &[u8]) -> Result<T, String> {
    let garbled = |error| Err(format!("its worker's answer is garbled: {error}"));
    StateReader::new(&mut reply).take().unwrap_or_else(garbled)
}

/// What a stream's features, categories and classes are called.
#[derive(Serialize, Deserialize)]
pub struct StreamNames {
    /// The features' names, in row order.
    pub features: Vec<String>,
    /// Each feature's categories, by number. A numeric feature has none.
    pub categories: Vec<Vec<String>>,
    /// The classes' names, by number.
    pub classes: Vec<String>,
    /// The name of the type of each feature's values, where the source gives one.
    pub feature_types: Vec<Option<String>>,
    /// The name of the labels' type, where the source gives one.
    pub label_type: Option<String>,
}

impl StreamNames {
    pub(crate) fn of(dataset: &Dataset) -> Self {
        let columns = dataset.metadata().columns.iter();
        let name = |known: Option<ValueType>| known.map(|it| format!("{it:?}").to_lowercase());
        Self {
            feature_types: dataset.feature_types().map(name).collect(),
            label_type: name(dataset.label_type()),
            features: dataset.feature_names().map(str::to_owned).collect(),
            categories: columns.map(|column| column.categories.clone()).collect(),
            classes: dataset.classes().to_vec(),
        }
    }
}

/// A part of the schedule, with the rows that it names. The shared buffer has their features.
#[derive(Serialize, Deserialize)]
pub(super) struct Rows {
    pub events: Vec<RowEvent>,
    /// The earlier rows whose labels arrive, in rising order. They come first in the buffer.
    pub earlier: Vec<usize>,
    /// The first of the consecutive rows to predict, which come next in the buffer.
    pub first: usize,
    /// The label of each row in the buffer, or 0 if it does not arrive among these events.
    pub labels: Vec<u32>,
}

impl Rows {
    /// Returns the place of a row in the buffer.
    pub(super) fn position(&self, row: usize) -> usize {
        match row.checked_sub(self.first) {
            Some(offset) => self.earlier.len() + offset,
            None => self.earlier.partition_point(|&earlier| earlier < row),
        }
    }
}

/// How far a worker got through some [`Rows`]. The shared buffer has their probabilities.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    /// The number of rows that there was time for, which is at least one.
    pub rows: usize,
    /// The alarm after each of those rows, if the learner has a detector.
    pub signals: Option<Vec<Signal>>,
    pub grants: Option<Grants>,
    pub cpu: Duration,
    pub wall: Duration,
}

/// After this long a worker answers with what it has, so that no signal or limit is kept waiting.
pub(super) const ANSWER_AFTER: Duration = Duration::from_millis(200);

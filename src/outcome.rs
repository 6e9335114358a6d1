//! What one job found: named scores and named tables. A job's file holds exactly this.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Trace;

/// All that one method showed on one stream with one seed.
///
/// A field that a later release adds has its default in the results that were stored before.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Outcome {
    /// How many rows were scored, and how many of them were predicted right.
    pub rows: u64,
    pub correct: u64,
    /// The labels that the method learned or, under a budget, was granted.
    pub labels_used: Option<u64>,
    /// Each row-by-row metric's score, by the metric's key. `None` means that it is undefined.
    pub scores: BTreeMap<String, Option<f64>>,
    pub cost: Cost,
    pub gives_only_classes: bool,
    pub curve: Vec<CurvePoint>,
    /// The time of each point of the curve in seconds, if the stream has times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<f64>,
    /// Each windowed metric's score for each point of the curve, by the metric's key.
    pub windows: BTreeMap<String, Vec<Option<f64>>>,
    pub confusion: Vec<ConfusionCell>,
    /// The changes that `drifts` was measured against. A job's id does not always decide them.
    pub changes: Vec<Change>,
    pub drifts: Vec<Drift>,
    /// `None` if the alarms were not recorded.
    pub alarms: Option<Alarms>,
    pub trials: Vec<Trial>,
    pub traces: Vec<Trace>,
    /// The files beside the job's file that belong to this result.
    pub attachments: BTreeSet<Attachment>,
    /// The content of the model's file, if the model is kept and there is no folder for it.
    #[serde(skip)]
    pub model: Option<Vec<u8>>,
    /// Whether the job ran under `debug`, where a user may have paused it or changed its state.
    pub is_debugged: bool,
}

/// A file that a job leaves beside its result, if the experiment asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Attachment {
    Predictions,
    Model,
}

impl Outcome {
    /// How the method took these changes, if it was measured against them.
    pub(crate) fn drifts_at(&self, changes: &[Change]) -> Option<&[Drift]> {
        match changes {
            [] => Some(&[]),
            _ => (self.changes == changes).then_some(&self.drifts),
        }
    }

    /// Adds whatever only `other`, another result of the same job, has measured.
    pub(crate) fn complete_from(&mut self, other: &Self) {
        for (key, &score) in &other.scores {
            self.scores.entry(key.clone()).or_insert(score);
        }
        for (key, windows) in &other.windows {
            self.windows.entry(key.clone()).or_insert_with(|| windows.clone());
        }
        if self.confusion.is_empty() {
            self.confusion.clone_from(&other.confusion);
        }
        if self.changes.is_empty() {
            self.changes.clone_from(&other.changes);
            self.drifts.clone_from(&other.drifts);
        }
        if self.alarms.is_none() {
            self.alarms.clone_from(&other.alarms);
        }
        self.labels_used = self.labels_used.or(other.labels_used);
        self.gives_only_classes |= other.gives_only_classes;
    }

    /// Whether two results of one job differ in more than their cost and in what they measured.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        let differs = |(key, score)| other.scores.get(key).is_some_and(|theirs| theirs != score);
        self.correct != other.correct
            || self.curve != other.curve
            || self.scores.iter().any(differs)
    }
}

/// What predicting and learning took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// The model's size after the last row. It is unknown for an `external` program.
    pub model_bytes: Option<u64>,
}

/// The scores at the end of one window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// How many rows have been scored.
    pub row: u64,
    /// The accuracy on all those rows.
    pub accuracy: f64,
    /// The accuracy on the window's own rows.
    pub window_accuracy: f64,
}

/// A label and a predicted class that occur together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ConfusionCell {
    pub label: usize,
    pub predicted: usize,
    pub rows: u64,
}

/// A known change of concept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Change {
    /// How many rows come before the change, or before the middle of a gradual one.
    pub point: u64,
    /// How many rows the change lasts. An abrupt one lasts 0.
    pub width: u64,
}

impl Change {
    pub(crate) fn rows(self) -> Range<u64> {
        self.point.saturating_sub(self.width / 2)..self.point + self.width.div_ceil(2)
    }
}

/// How far the accuracy fell at one change, and how soon it came back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drift {
    pub change_point: u64,
    pub loss: f64,
    /// Without a recovery, this counts all the rows up to the next change or the stream's end.
    pub recovery_rows: u64,
    pub recovered: bool,
}

/// The rows of the stream, from 1, that raised an alarm, or after whose prediction a label did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Alarms {
    pub has_detector: bool,
    /// The first row of each unbroken run of warnings.
    pub warnings: Vec<u64>,
    pub drifts: Vec<u64>,
    /// Whether the method sees rows before their labels, and so may find a change without them.
    #[serde(default)]
    pub observes: bool,
    /// How late the labels were, if the stream's times decided that.
    #[serde(default)]
    pub lateness: Option<Lateness>,
}

/// By how many rows a stream's labels are late.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lateness {
    pub least: u64,
    pub mean: u64,
}

/// How one setting of a tuned method did on the warm-up rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trial {
    /// The tuned parameters alone, as in `size=10, lambda=1`.
    pub setting: String,
    pub spec: String,
    pub metric: String,
    pub score: Option<f64>,
    pub error: Option<String>,
    pub cpu_seconds: Option<f64>,
    pub is_chosen: bool,
}

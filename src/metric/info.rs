//! All that tables and figures need to know of a metric.

use serde::{Deserialize, Serialize};

use crate::outcome::{Change, Outcome};
use crate::protocol::Protocol;

/// A metric's value for one run. It is `None` if the run did not measure what the metric needs,
/// and `Some(None)` if the metric is undefined there.
pub(crate) type Score = Option<Option<f64>>;

/// Works out a metric from a job's outcome.
pub(crate) type Derive = fn(&Outcome, KnownChanges<'_>) -> Score;

/// What the drift and alarm metrics judge a run against.
#[derive(Clone, Copy)]
pub(crate) struct KnownChanges<'a> {
    /// The stream's changes of concept, in rising order.
    pub changes: &'a [Change],
    /// For how many rows after a change's end an alarm is still a hit. `None` means the default.
    pub alarm_window: Option<u64>,
    pub protocol: Protocol,
    pub rows: u64,
}

/// Which way a metric improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// A higher score is better, as for accuracy.
    HigherIsBetter,
    /// A lower score is better, as for a loss.
    LowerIsBetter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unit {
    Plain,
    /// A fraction is shown as a percentage.
    Fraction,
    Rows,
    Seconds,
    Bytes,
}

/// A metric's description. A results folder stores it for each of a user's own metrics, so that a
/// report needs none of their code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MetricInfo {
    /// The name of the metric's column.
    pub name: String,
    pub label: String,
    /// The heading in the table of `smile eval`, which omits a built-in metric that has none.
    #[serde(skip)]
    pub heading: Option<String>,
    pub direction: Direction,
    pub unit: Unit,
    pub needs_probabilities: bool,
    pub is_windowed: bool,
    pub revision: u32,
    /// A hash of the metric's code, if that is written in Python.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Whether a user registered the metric.
    pub is_own: bool,
    /// Whether the metric is undefined on a stream with no known change.
    #[serde(skip)]
    pub needs_changes: bool,
    /// Whether the metric is undefined for a method with no detector.
    #[serde(skip)]
    pub needs_alarms: bool,
    #[serde(skip)]
    pub derive: Option<Derive>,
}

impl MetricInfo {
    pub(super) fn new(name: &str, direction: Direction) -> Self {
        Self {
            name: name.to_owned(),
            label: name.to_owned(),
            heading: None,
            direction,
            unit: Unit::Plain,
            needs_probabilities: false,
            is_windowed: false,
            revision: 0,
            digest: None,
            is_own: false,
            needs_changes: false,
            needs_alarms: false,
            derive: None,
        }
    }

    pub(crate) fn score(&self, outcome: &Outcome, known: KnownChanges<'_>) -> Score {
        match self.derive {
            Some(derive) => derive(outcome, known),
            None => outcome.scores.get(&self.key()).copied(),
        }
    }

    /// The score's key in a job's file. It differs between versions of the code, and between a
    /// user's metric and a built-in one of the same name.
    pub(crate) fn key(&self) -> String {
        match (self.is_own, self.revision, &self.digest) {
            (false, 0, _) => self.name.clone(),
            (false, revision, _) => format!("{} {revision}", self.name),
            (true, revision, None) => format!("own {} {revision}", self.name),
            (true, _, Some(digest)) => format!("own {} {digest}", self.name),
        }
    }

    /// Whether a stored job without the score is computed again, even if the experiment does not
    /// name the metric.
    pub(crate) fn is_required(&self) -> bool {
        self.is_own || self.revision > 0
    }

    pub(crate) fn lower_is_better(&self) -> bool {
        self.direction == Direction::LowerIsBetter
    }

    pub(crate) fn is_cost(&self) -> bool {
        matches!(self.unit, Unit::Seconds | Unit::Bytes)
    }
}

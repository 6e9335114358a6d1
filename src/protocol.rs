//! The evaluation protocol: when labels arrive, and which rows are scored.
//!
//! All that a key of the protocol needs is here: its flag, its setter, its default, its place in a
//! job's id, its column and its sentence in the report. Only its effect is in `eval`.

use serde::{Deserialize, Serialize};

use crate::setting::{Count, Positive, Share};
use crate::words::counted;

/// The protocol's keys as a user gives them, for a whole experiment or for one dataset.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, clap::Args)]
pub(crate) struct ProtocolConfig {
    #[arg(skip)]
    pub window: Option<Positive>,

    /// Give each label only after so many more rows have been predicted [default: 0]
    #[arg(long, value_name = "ROWS")]
    pub delay: Option<Count>,

    /// Give a label for only this share of the rows. Every row is still scored [default: 1]
    #[arg(long, alias = "labeled", value_name = "SHARE")]
    pub labelled: Option<Share>,

    /// Learn the first so many rows, but do not score them [default: 0]
    #[arg(long, value_name = "ROWS")]
    pub warm_up: Option<Count>,
}

/// The setters of a type that has a [`ProtocolConfig`] at this path, and a field `rejected`.
macro_rules! protocol_setters {
    ($($field:ident).+) => {
        /// The rows for each point of a curve. A dataset's own value wins over the experiment's.
        #[must_use]
        pub fn window(mut self, rows: u64) -> Self {
            self.$($field).+.window = accept(&mut self.rejected, "window", number(rows));
            self
        }

        /// Gives each label only after so many more rows have been predicted. A dataset's own
        /// value wins over the experiment's.
        #[must_use]
        pub fn delay(mut self, rows: u64) -> Self {
            self.$($field).+.delay = accept(&mut self.rejected, "delay", number(rows));
            self
        }

        /// Gives a label for only this share of the rows. Every row is still scored. A dataset's
        /// own value wins over the experiment's.
        #[must_use]
        pub fn labelled(mut self, share: f64) -> Self {
            self.$($field).+.labelled = accept(&mut self.rejected, "labelled", share);
            self
        }

        /// Has so many rows learned but not scored, at the start of the stream. A dataset's own
        /// value wins over the experiment's.
        #[must_use]
        pub fn warm_up(mut self, rows: u64) -> Self {
            self.$($field).+.warm_up = accept(&mut self.rejected, "warm_up", number(rows));
            self
        }
    };
}
pub(crate) use protocol_setters;

/// How a stream is put to a method.
///
/// Its JSON is part of every job's id. So a new field must be skipped while it has its default, as
/// `warm_up` is, or every stored result would be computed again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Protocol {
    /// The rows for each point of a curve.
    pub window: u64,
    /// How many more rows are predicted before a row's label arrives.
    pub delay: u64,
    /// The chance that a row's label ever arrives.
    pub labelled: f64,
    /// The first rows, which are learned but not scored.
    #[serde(skip_serializing_if = "is_default")]
    pub warm_up: u64,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for Protocol {
    fn default() -> Self {
        Self { window: 1000, delay: 0, labelled: 1.0, warm_up: 0 }
    }
}

impl Protocol {
    /// This protocol, with the keys that `config` gives in place of its own.
    pub(crate) fn with(self, config: &ProtocolConfig) -> Self {
        Self {
            window: config.window.map_or(self.window, |rows| rows.0),
            delay: config.delay.map_or(self.delay, |rows| rows.0),
            labelled: config.labelled.map_or(self.labelled, |share| share.0),
            warm_up: config.warm_up.map_or(self.warm_up, |rows| rows.0),
        }
    }

    /// Whether every label comes straight after its prediction.
    pub(crate) fn is_immediate(&self) -> bool {
        self.delay == 0 && !self.is_random()
    }

    /// Whether the seed decides which labels arrive.
    pub(crate) fn is_random(&self) -> bool {
        self.labelled < 1.0
    }

    /// The protocol's columns in `runs.parquet`, with their values.
    pub(crate) fn columns(&self) -> Vec<(&'static str, serde_json::Value)> {
        vec![
            ("delay", self.delay.into()),
            ("labelled", self.labelled.into()),
            ("warm_up", self.warm_up.into()),
        ]
    }

    /// What a report says of the protocol: a clause for each key, or `None` where it has no effect.
    pub(crate) fn clauses(&self) -> Vec<Option<String>> {
        let rows = |count: u64| counted(count as usize, "row");
        let delay = match self.delay {
            0 => self.is_immediate().then(|| "Every label arrives at once".to_owned()),
            delay => Some(format!("Labels arrive with a delay of {}", rows(delay))),
        };
        let percent = (self.labelled * 1e10).round() / 1e8;
        let labelled = format!("Only {percent}% of the rows are labelled");
        let warm_up = format!("A warm-up of {} is learnt but not scored", rows(self.warm_up));
        vec![delay, self.is_random().then_some(labelled), (self.warm_up > 0).then_some(warm_up)]
    }
}

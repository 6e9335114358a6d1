//! The evaluation protocol: when labels arrive, and which rows are scored.
//!
//! All that a key of the protocol needs is here: its flag, its setter, its default, its place in a
//! job's id, its column and its sentence in the report. Only its effect is in `eval`.

use serde::{Deserialize, Serialize};

use crate::setting::{Count, Delay, OneOrList, Positive, Share};
use crate::words::counted;

/// The protocol's keys as a user gives them, for a whole experiment or for one dataset.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub(crate) struct ProtocolConfig {
    #[arg(skip)]
    pub window: Option<Positive>,

    /// Give each label only after so many more rows have been predicted or, with --time, after a
    /// duration such as 2h [default: 0]
    #[arg(long, value_name = "ROWS|TIME")]
    pub delay: Option<OneOrList<Delay>>,

    /// Predict so many rows, then learn the labels that have arrived, and so on [default: 1]
    #[arg(long, value_name = "ROWS")]
    pub chunk: Option<OneOrList<Positive>>,

    /// Give a label for only this share of the rows. Every row is still scored [default: 1]
    #[arg(long, alias = "labeled", value_name = "SHARE")]
    pub labelled: Option<OneOrList<Share>>,

    /// Let each method ask for labels, and grant it at most this share of them
    #[arg(long, value_name = "SHARE")]
    pub label_budget: Option<OneOrList<Share>>,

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

        /// Gives each label only after this time, on a dataset with a `time` column. A dataset's
        /// own value wins over the experiment's.
        #[must_use]
        pub fn delay_by(mut self, time: std::time::Duration) -> Self {
            let time = $crate::setting::duration(time);
            self.$($field).+.delay = accept(&mut self.rejected, "delay", time);
            self
        }

        /// Holds the labels back until the end of each chunk of so many rows. A dataset's own
        /// value wins over the experiment's.
        #[must_use]
        pub fn chunk(mut self, rows: u64) -> Self {
            self.$($field).+.chunk = accept(&mut self.rejected, "chunk", number(rows));
            self
        }

        /// Lets each method ask for labels, and grants it at most this share of them. A dataset's
        /// own value wins over the experiment's.
        #[must_use]
        pub fn label_budget(mut self, share: f64) -> Self {
            self.$($field).+.label_budget = accept(&mut self.rejected, "label_budget", share);
            self
        }

        /// Gives a label for only this share of the rows. Every row is still scored. A dataset's
        /// own value wins over the experiment's.
        #[must_use]
        pub fn labelled(mut self, share: f64) -> Self {
            self.$($field).+.labelled = accept(&mut self.rejected, "labelled", share);
            self
        }

        /// Tries each of these values of [`delay`](Self::delay), with tables of its own.
        #[must_use]
        pub fn delays(mut self, rows: impl IntoIterator<Item = u64>) -> Self {
            let rows = rows.into_iter().map(number);
            self.$($field).+.delay = $crate::setting::accept_list(&mut self.rejected, "delay", rows);
            self
        }

        /// Tries each of these values of [`delay_by`](Self::delay_by), with tables of its own.
        #[must_use]
        pub fn delays_by(mut self, times: impl IntoIterator<Item = std::time::Duration>) -> Self {
            let times = times.into_iter().map($crate::setting::duration);
            self.$($field).+.delay = $crate::setting::accept_list(&mut self.rejected, "delay", times);
            self
        }

        /// Tries each of these values of [`chunk`](Self::chunk), with tables of its own.
        #[must_use]
        pub fn chunks(mut self, rows: impl IntoIterator<Item = u64>) -> Self {
            let rows = rows.into_iter().map(number);
            self.$($field).+.chunk = $crate::setting::accept_list(&mut self.rejected, "chunk", rows);
            self
        }

        /// Tries each of these values of [`label_budget`](Self::label_budget), with tables of its
        /// own.
        #[must_use]
        pub fn label_budgets(mut self, shares: impl IntoIterator<Item = f64>) -> Self {
            self.$($field).+.label_budget =
                $crate::setting::accept_list(&mut self.rejected, "label_budget", shares);
            self
        }

        /// Tries each of these values of [`labelled`](Self::labelled), with tables of its own.
        #[must_use]
        pub fn labelled_shares(mut self, shares: impl IntoIterator<Item = f64>) -> Self {
            self.$($field).+.labelled =
                $crate::setting::accept_list(&mut self.rejected, "labelled", shares);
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
    /// The time from a row to its label. At most one of this, `delay` and `has_label_time` is set.
    #[serde(skip_serializing_if = "is_default")]
    pub delay_seconds: f64,
    /// Whether the stream has a column with the time at which each label arrives.
    #[serde(skip_serializing_if = "is_default")]
    pub has_label_time: bool,
    /// The rows of a chunk, until whose end the labels are held back.
    #[serde(skip_serializing_if = "is_one")]
    pub chunk: u64,
    /// The largest share of the labels that a method is granted, if it has to ask for them.
    #[serde(skip_serializing_if = "is_default")]
    pub label_budget: Option<f64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn is_one(rows: &u64) -> bool {
    *rows == 1
}

/// A share in percent, without the error of the multiplication.
pub(crate) fn percent(share: f64) -> f64 {
    (share * 1e10).round() / 1e8
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            window: 1000,
            delay: 0,
            labelled: 1.0,
            warm_up: 0,
            delay_seconds: 0.0,
            has_label_time: false,
            chunk: 1,
            label_budget: None,
        }
    }
}

/// One of the protocol's cells in `runs.parquet`.
pub(crate) enum Cell {
    Count(Option<u64>),
    Real(Option<f64>),
}

impl Cell {
    pub(crate) fn count(self) -> Option<u64> {
        if let Self::Count(count) = self { count } else { None }
    }

    pub(crate) fn real(self) -> Option<f64> {
        if let Self::Real(real) = self { real } else { None }
    }
}

impl Protocol {
    /// This protocol, with the keys that `config` gives in place of its own. A list is left to
    /// the planner, which gives each of its values in turn.
    pub(crate) fn with(self, config: &ProtocolConfig) -> Self {
        fn one<T: Copy>(given: &Option<OneOrList<T>>) -> Option<T> {
            if let Some(OneOrList::One(value)) = given { Some(*value) } else { None }
        }
        let (delay, delay_seconds) = match one(&config.delay) {
            Some(Delay::Rows(rows)) => (rows, 0.0),
            Some(Delay::Seconds(seconds)) => (0, seconds),
            None => (self.delay, self.delay_seconds),
        };
        Self {
            window: config.window.map_or(self.window, |rows| rows.0),
            delay,
            labelled: one(&config.labelled).map_or(self.labelled, |share| share.0),
            warm_up: config.warm_up.map_or(self.warm_up, |rows| rows.0),
            delay_seconds,
            has_label_time: self.has_label_time,
            chunk: one(&config.chunk).map_or(self.chunk, |rows| rows.0),
            label_budget: one(&config.label_budget).map(|share| share.0).or(self.label_budget),
        }
    }

    /// This protocol, with each label's own time in place of any delay.
    pub(crate) fn with_label_time(self) -> Self {
        Self { delay: 0, delay_seconds: 0.0, has_label_time: true, ..self }
    }

    /// Whether every label comes straight after its prediction.
    pub(crate) fn is_immediate(&self) -> bool {
        *self == Self { window: self.window, warm_up: self.warm_up, ..Self::default() }
    }

    /// Whether the stream's times decide when its labels arrive.
    pub(crate) fn is_timed(&self) -> bool {
        self.has_label_time || self.delay_seconds > 0.0
    }

    /// The share of the rows whose labels a method can expect.
    pub(crate) fn label_share(&self) -> f64 {
        self.label_budget.unwrap_or(self.labelled)
    }

    /// Whether the seed may decide which labels arrive.
    pub(crate) fn is_random(&self) -> bool {
        self.label_share() < 1.0
    }

    /// Returns the first end of a chunk at or after so many rows.
    pub(crate) fn chunk_end(&self, rows: u64) -> u64 {
        rows.checked_next_multiple_of(self.chunk).unwrap_or(u64::MAX)
    }

    /// The protocol's columns in `runs.parquet`, with their values.
    pub(crate) fn columns(&self) -> Vec<(&'static str, Cell)> {
        vec![
            ("delay", Cell::Count(Some(self.delay).filter(|_| !self.is_timed()))),
            ("labelled", Cell::Real(Some(self.labelled))),
            ("warm_up", Cell::Count(Some(self.warm_up))),
            ("delay_seconds", Cell::Real(Some(self.delay_seconds).filter(|&it| it > 0.0))),
            ("chunk", Cell::Count(Some(self.chunk))),
            ("label_budget", Cell::Real(self.label_budget)),
        ]
    }

    /// What a report says of the protocol: a clause for each key, or `None` where it has no effect.
    pub(crate) fn clauses(&self) -> Vec<Option<String>> {
        let rows = |count: u64| counted(count as usize, "row");
        let delay = match self.delay_in_words() {
            _ if self.has_label_time => Some("Each label arrives at a time of its own".to_owned()),
            Some(delay) => Some(format!("Labels arrive with a delay of {delay}")),
            None => self.is_immediate().then(|| "Every label arrives at once".to_owned()),
        };
        let chunk =
            format!("Labels are held back until the end of each chunk of {}", rows(self.chunk));
        let labelled = format!("Only {}% of the rows are labelled", percent(self.labelled));
        let budget = self.label_budget.map(|share| {
            let share = percent(share);
            format!("Each method gets at most {share}% of the labels (at random if it cannot ask)")
        });
        let warm_up = format!("A warm-up of {} is learnt but not scored", rows(self.warm_up));
        vec![
            delay,
            (self.chunk > 1).then_some(chunk),
            (self.labelled < 1.0).then_some(labelled),
            budget,
            (self.warm_up > 0).then_some(warm_up),
        ]
    }

    /// The delay as a time or as a number of rows, if there is one.
    pub(crate) fn delay_in_words(&self) -> Option<String> {
        if self.is_timed() {
            return Some(Delay::Seconds(self.delay_seconds).to_string());
        }
        (self.delay > 0).then(|| counted(self.delay as usize, "row"))
    }
}

//! A dataset's keys, and their setters.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::protocol::{ProtocolConfig, protocol_setters};
use crate::setting::{Positive, Rejected, Value, accept, flag, number, texts};
use crate::stream::DatasetOptions;

/// Each seed's own source, with the file of the frame that it names if it names one.
pub type SeededSources = BTreeMap<u64, (String, Option<PathBuf>)>;

/// One of an [`Experiment`](crate::Experiment)'s datasets. A text stands for its source alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, expecting = "a table with a `source`")]
pub struct DatasetConfig {
    pub(crate) name: Option<String>,
    pub(crate) source: Option<String>,
    #[serde(flatten)]
    pub(crate) options: DatasetOptions,
    #[serde(flatten)]
    pub(crate) protocol: ProtocolConfig,
    #[serde(deserialize_with = "flag")]
    pub(crate) vary: bool,
    #[serde(deserialize_with = "flag")]
    pub(crate) optional: bool,
    /// A list in which each item is a row, or the first and last row of a gradual drift.
    pub(crate) change_points: Option<Value>,
    pub(crate) alarm_window: Option<Positive>,
    /// The file to which a front end has written the frame that `source` names.
    #[serde(skip)]
    pub(crate) frame: Option<PathBuf>,
    /// What the function that `source` names returned for each seed, under `vary`.
    #[serde(skip)]
    pub(crate) seeded: SeededSources,
    #[serde(skip)]
    pub(crate) rejected: Option<Rejected>,
}

/// A column is a name, or a position that counts from 1.
impl DatasetConfig {
    /// A path, a glob, a catalogue name or a generator.
    pub fn new(source: &str) -> Self {
        Self { source: Some(source.to_owned()), ..Self::default() }
    }

    /// The name in the results.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// How numeric features are rescaled: `none`, `minmax` or `standard`.
    #[must_use]
    pub fn scale(mut self, scale: &str) -> Self {
        self.options.scale = accept(&mut self.rejected, "scale", scale);
        self
    }

    /// Keeps only the first so many rows.
    #[must_use]
    pub fn limit(mut self, rows: u64) -> Self {
        self.options.limit = accept(&mut self.rejected, "limit", number(rows));
        self
    }

    /// Puts the rows in the random order that this seed gives.
    #[must_use]
    pub fn shuffle(mut self, seed: u64) -> Self {
        self.options.shuffle = accept(&mut self.rejected, "shuffle", number(seed));
        self
    }

    /// Puts known drift into the stream, such as `swap_labels(at=[20000], width=1000)`. The other
    /// kinds are `permute_features` and `thin_class`.
    #[must_use]
    pub fn inject(mut self, drift: &str) -> Self {
        self.options.inject = accept(&mut self.rejected, "inject", drift);
        self
    }

    /// The column that says when each row arrives.
    #[must_use]
    pub fn time(mut self, column: impl Display) -> Self {
        self.options.reading.time = Some(column.to_string());
        self
    }

    /// The column that says when each row's label arrives. It needs a [`time`](Self::time).
    #[must_use]
    pub fn label_time(mut self, column: impl Display) -> Self {
        self.options.reading.label_time = Some(column.to_string());
        self
    }

    /// How the times are written, as a strftime pattern such as `%d/%m/%Y %H:%M`.
    #[must_use]
    pub fn time_format(mut self, pattern: &str) -> Self {
        self.options.reading.time_format = Some(pattern.to_owned());
        self
    }

    /// The column of classes.
    #[must_use]
    pub fn target(mut self, column: impl Display) -> Self {
        self.options.reading.target = Some(column.to_string());
        self
    }

    /// A second file with the class of each row, one to a line.
    #[must_use]
    pub fn labels(mut self, file: &str) -> Self {
        self.options.reading.labels = Some(file.into());
        self
    }

    /// Whether the first row names the columns.
    #[must_use]
    pub fn header(mut self, has_header: bool) -> Self {
        self.options.reading.header = Some(has_header);
        self
    }

    /// What stands between two cells: `comma`, `semicolon`, `tab`, `pipe`, `space` or any one sign.
    #[must_use]
    pub fn separator(mut self, separator: &str) -> Self {
        self.options.reading.dialect.separator = accept(&mut self.rejected, "separator", separator);
        self
    }

    /// The decimal mark: `point` or `comma`.
    #[must_use]
    pub fn decimal(mut self, mark: &str) -> Self {
        self.options.reading.dialect.decimal = accept(&mut self.rejected, "decimal", mark);
        self
    }

    /// The text's encoding, such as `shift_jis`.
    #[must_use]
    pub fn encoding(mut self, name: &str) -> Self {
        self.options.reading.dialect.encoding = accept(&mut self.rejected, "encoding", name);
        self
    }

    /// The number of lines above the table.
    #[must_use]
    pub fn skip_lines(mut self, lines: u64) -> Self {
        self.options.reading.dialect.skip_lines =
            accept(&mut self.rejected, "skip_lines", number(lines));
        self
    }

    /// More spellings of a missing value. With `""` among them, they replace the usual ones.
    #[must_use]
    pub fn missing(mut self, spellings: impl IntoIterator<Item = impl Display>) -> Self {
        self.options.reading.missing = Some(texts(spellings));
        self
    }

    /// Leaves these columns out.
    #[must_use]
    pub fn ignore(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.options.reading.ignore = texts(columns);
        self
    }

    /// Reads these columns as categories.
    #[must_use]
    pub fn nominal(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.options.reading.nominal = texts(columns);
        self
    }

    /// Reads these columns as numbers.
    #[must_use]
    pub fn numeric(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.options.reading.numeric = texts(columns);
        self
    }

    /// Whether to keep labels and categories apart that differ only in spelling, as `Ant` and `ant`.
    #[must_use]
    pub fn keep_case(mut self, keep: bool) -> Self {
        self.options.reading.keep_case = Some(keep);
        self
    }

    /// Counts each row of an ARFF file once, whatever its weight.
    #[must_use]
    pub fn ignore_weights(mut self, ignore: bool) -> Self {
        self.options.reading.ignore_weights = ignore;
        self
    }

    protocol_setters!(protocol);

    /// Gives each seed a stream of its own, from a generator or a [shuffle](Self::shuffle).
    #[must_use]
    pub fn vary(mut self, vary: bool) -> Self {
        self.vary = vary;
        self
    }

    /// Lets the run go on without the dataset if it cannot be had.
    #[must_use]
    pub fn optional(mut self, is_optional: bool) -> Self {
        self.optional = is_optional;
        self
    }

    /// The numbers of rows after which the concept is known to change.
    #[must_use]
    pub fn change_points(mut self, rows: impl IntoIterator<Item = u64>) -> Self {
        self.change_points = Some(Vec::from_iter(rows.into_iter().map(number)).into());
        self
    }

    /// The rows after a change in which an alarm is still a hit.
    #[must_use]
    pub fn alarm_window(mut self, rows: u64) -> Self {
        self.alarm_window = accept(&mut self.rejected, "alarm_window", number(rows));
        self
    }
}

impl<T: AsRef<str>> From<T> for DatasetConfig {
    fn from(source: T) -> Self {
        Self::new(source.as_ref())
    }
}

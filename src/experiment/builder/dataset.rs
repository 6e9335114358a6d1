//! A dataset's keys.

use std::fmt::Display;
use std::str::FromStr;

use super::values::{Parse, checked, list, texts};
use crate::experiment::keys::DatasetKeys;
use crate::experiment::value::Placed;
use crate::stream::DatasetOptions;
use crate::{DatasetConfig, units};

/// A column is a name, or a position that counts from 1.
impl DatasetConfig {
    /// A path, a glob, a catalogue name or a generator.
    pub fn new(source: &str) -> Self {
        let mut dataset = Self(DatasetKeys::default());
        dataset.0.source = Some(Placed::in_code(dataset.written("source", source)));
        dataset
    }

    pub(crate) fn of_options(options: DatasetOptions) -> Self {
        Self(DatasetKeys { options: Some(options), ..DatasetKeys::default() })
    }

    /// The name in the results.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.0.name = Some(Placed::in_code(name));
        self
    }

    /// `none`, `minmax` or `standard`.
    #[must_use]
    pub fn scale(mut self, scale: &str) -> Self {
        self.0.scale = self.parsed("scale", scale);
        self
    }

    /// Keeps only the first so many rows.
    #[must_use]
    pub fn limit(mut self, rows: u64) -> Self {
        self.0.limit = self.checked("limit", rows, units::positive_count);
        self
    }

    /// Puts the rows in the random order that this seed gives.
    #[must_use]
    pub fn shuffle(mut self, seed: u64) -> Self {
        self.0.shuffle = self.checked("shuffle", seed, units::count);
        self
    }

    /// The column of classes.
    #[must_use]
    pub fn target(mut self, column: impl Display) -> Self {
        self.0.target = Some(self.written("target", column));
        self
    }

    /// A second file with the class of each row, one to a line.
    #[must_use]
    pub fn labels(mut self, file: &str) -> Self {
        self.0.labels = Some(Placed::in_code(self.written("labels", file)));
        self
    }

    /// Whether the first row names the columns.
    #[must_use]
    pub fn header(mut self, has_header: bool) -> Self {
        self.written("header", has_header);
        self.0.header = Some(has_header);
        self
    }

    /// `comma`, `semicolon`, `tab`, `pipe`, `space` or any one sign.
    #[must_use]
    pub fn separator(mut self, separator: &str) -> Self {
        self.0.separator = self.parsed("separator", separator);
        self
    }

    /// The decimal mark: `point` or `comma`.
    #[must_use]
    pub fn decimal(mut self, mark: &str) -> Self {
        self.0.decimal = self.parsed("decimal", mark);
        self
    }

    /// The text's encoding, such as `shift_jis`.
    #[must_use]
    pub fn encoding(mut self, name: &str) -> Self {
        self.0.encoding = self.parsed("encoding", name);
        self
    }

    /// The number of lines above the table.
    #[must_use]
    pub fn skip_lines(mut self, lines: u64) -> Self {
        self.0.skip_lines = self.checked("skip_lines", lines, units::count);
        self
    }

    /// More spellings of a missing value. With `""` among them, they replace the usual ones.
    #[must_use]
    pub fn missing(mut self, spellings: impl IntoIterator<Item = impl Display>) -> Self {
        self.0.missing = self.listed("missing", spellings);
        self
    }

    /// Leaves these columns out.
    #[must_use]
    pub fn ignore(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.0.ignore = self.listed("ignore", columns);
        self
    }

    /// Reads these columns as categories.
    #[must_use]
    pub fn nominal(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.0.nominal = self.listed("nominal", columns);
        self
    }

    /// Reads these columns as numbers.
    #[must_use]
    pub fn numeric(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.0.numeric = self.listed("numeric", columns);
        self
    }

    /// Keeps labels and categories apart that differ only in letter case.
    #[must_use]
    pub fn keep_case(mut self, keep: bool) -> Self {
        self.written("keep_case", keep);
        self.0.keep_case = Some(keep);
        self
    }

    /// In place of [`Experiment::window`](crate::Experiment::window).
    #[must_use]
    pub fn window(mut self, rows: u64) -> Self {
        self.0.window = self.checked("window", rows, units::positive_count);
        self
    }

    /// In place of [`Experiment::delay`](crate::Experiment::delay).
    #[must_use]
    pub fn delay(mut self, rows: u64) -> Self {
        self.0.delay = self.checked("delay", rows, units::count);
        self
    }

    /// In place of [`Experiment::labelled`](crate::Experiment::labelled).
    #[must_use]
    pub fn labelled(mut self, share: f64) -> Self {
        self.0.labelled = self.checked("labelled", share, units::share);
        self
    }

    /// In place of [`Experiment::warm_up`](crate::Experiment::warm_up).
    #[must_use]
    pub fn warm_up(mut self, rows: u64) -> Self {
        self.0.warm_up = self.checked("warm_up", rows, units::count);
        self
    }

    /// Gives each seed a stream of its own, from a generator or a [shuffle](Self::shuffle).
    #[must_use]
    pub fn vary(mut self, vary: bool) -> Self {
        self.written("vary", vary);
        self.0.vary = Some(vary);
        self
    }

    /// Lets the run go on without the dataset if it cannot be had.
    #[must_use]
    pub fn optional(mut self, is_optional: bool) -> Self {
        self.written("optional", is_optional);
        self.0.optional = Some(is_optional);
        self
    }

    /// The numbers of rows after which the concept is known to change.
    #[must_use]
    pub fn change_points(mut self, rows: impl IntoIterator<Item = u64>) -> Self {
        let rows = Vec::from_iter(rows);
        self.written("change_points", format_args!("{rows:?}"));
        self.0.change_points = Some(list(rows));
        self
    }

    /// The rows after a change in which an alarm is still a hit.
    #[must_use]
    pub fn alarm_window(mut self, rows: u64) -> Self {
        self.0.alarm_window = self.checked("alarm_window", rows, units::positive_count);
        self
    }

    fn written(&mut self, key: &str, value: impl Display) -> String {
        self.0.written.insert(key.to_owned(), value.to_string());
        value.to_string()
    }

    fn checked<T>(&mut self, key: &str, value: impl Display, parse: Parse<T>) -> Option<T> {
        let value = self.written(key, value);
        checked(&mut self.0.refusal, key, &value, parse)
    }

    fn parsed<T: FromStr<Err = String>>(&mut self, key: &str, text: &str) -> Option<T> {
        let parsed = self.written(key, text).parse();
        parsed.map_err(|message| _ = self.0.refusal.get_or_insert(message)).ok()
    }

    fn listed(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = impl Display>,
    ) -> Option<Vec<String>> {
        let items = texts(items);
        self.written(key, format_args!("{items:?}"));
        Some(items)
    }
}

impl<T: AsRef<str>> From<T> for DatasetConfig {
    fn from(source: T) -> Self {
        Self::new(source.as_ref())
    }
}

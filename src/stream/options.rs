//! What a user can say about reading a dataset. Whatever is left unsaid is guessed from the file.
//!
//! Each field is both a key of an experiment and a flag, and its comment is the flag's help.

use std::fmt;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use serde::{Deserialize, Serialize, Serializer};

use super::inject::{Injection, Variation};
use crate::setting::{Count, Positive, Value, flag, keyword, name, setting, words};

/// How a source's rows are read, cut, ordered and scaled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub(crate) struct DatasetOptions {
    /// none, minmax or standard [default: minmax for the INSECTS streams, else none]
    #[arg(long)]
    pub scale: Option<Scale>,

    /// Keep only the first so many rows
    #[arg(long, value_name = "ROWS")]
    pub limit: Option<Positive>,

    /// Put the rows in the random order that this seed gives
    #[arg(long, value_name = "SEED")]
    pub shuffle: Option<Count>,

    /// Put known drift into the stream: swap_labels, permute_features or thin_class, as in
    /// 'swap_labels(at=[20000], width=1000)'
    #[arg(long, value_name = "DRIFT")]
    pub inject: Option<Injection>,

    /// Set for each seed's own stream under `vary`, if there is an injection.
    #[serde(skip)]
    #[arg(skip)]
    pub variation: Option<Variation>,

    #[serde(flatten)]
    #[command(flatten)]
    pub reading: Reading,
}

impl DatasetOptions {
    /// The first key that does not fit with the others, and a message that says why.
    pub(crate) fn conflict(&self) -> Option<(&'static str, String)> {
        let Reading { time, label_time, time_format, .. } = &self.reading;
        let needs_time = |key| {
            (key, format!("`{key}` needs `time`; name the column that says when each row arrives"))
        };
        match time {
            Some(_) if self.shuffle.is_some() => {
                let message = "shuffled rows are not in the order of their `time`; remove \
                               `shuffle` or `time`";
                Some(("time", message.to_owned()))
            }
            None if label_time.is_some() => Some(needs_time("label_time")),
            None if time_format.is_some() => Some(needs_time("time_format")),
            _ => None,
        }
    }
}

/// Overrides for the reader's guesses. A column is a name, or a position that counts from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct Reading {
    /// The column of classes [default: the one named class, target or label, else the last]
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true)]
    #[serde(deserialize_with = "name")]
    pub target: Option<String>,

    /// A second file with the class of each row, one to a line
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,

    /// The column that says when each row arrives: ISO 8601 dates, timestamps or seconds
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true)]
    #[serde(deserialize_with = "name")]
    pub time: Option<String>,

    /// The column that says when each row's label arrives; an empty cell means never
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true)]
    #[serde(deserialize_with = "name")]
    pub label_time: Option<String>,

    /// How the times are written, as a strftime pattern such as '%d/%m/%Y %H:%M' [default: ISO 8601]
    #[arg(long, value_name = "PATTERN")]
    pub time_format: Option<String>,

    /// Leave these columns out
    #[arg(long, value_name = "COLUMN,...", allow_negative_numbers = true)]
    #[serde(deserialize_with = "words")]
    pub ignore: Vec<String>,

    /// Read these columns as categories
    #[arg(long, value_name = "COLUMN,...", allow_negative_numbers = true)]
    #[serde(deserialize_with = "words")]
    pub nominal: Vec<String>,

    /// Read these columns as numbers, also where they look like identifiers or hold -9999
    #[arg(long, value_name = "COLUMN,...", allow_negative_numbers = true)]
    #[serde(deserialize_with = "words")]
    pub numeric: Vec<String>,

    /// The first row names the columns
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[serde(deserialize_with = "flag")]
    pub header: Option<bool>,

    /// One more spelling of a missing value; with --missing '' the usual ones no longer count
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(deserialize_with = "words")]
    pub missing: Option<Vec<String>>,

    /// Keep labels and categories apart that differ only in spelling, as Ant and ant or 01 and 1
    /// [default: only in Parquet and Arrow]
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[serde(deserialize_with = "flag")]
    pub keep_case: Option<bool>,

    /// Count each row of an ARFF file once, whatever its weight
    #[arg(long)]
    #[serde(deserialize_with = "flag")]
    pub ignore_weights: bool,

    #[serde(flatten)]
    #[command(flatten)]
    pub dialect: DialectOptions,
}

/// The overrides that apply to any CSV-like table, a table of scores included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub(crate) struct DialectOptions {
    /// comma, semicolon, tab, pipe, space or any one sign
    #[arg(long, value_name = "SIGN")]
    pub separator: Option<Separator>,

    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,

    /// The text's encoding, such as windows-1251 or shift_jis [default: guessed]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,

    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<Count>,
}

/// How numeric features are rescaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "Value")]
pub(crate) enum Scale {
    #[default]
    None,
    /// Features go to [0, 1], by the range of the whole stream.
    MinMax,
    /// Features become standard scores, by the mean and standard deviation of the rows so far.
    Standard,
}

setting!(Scale, "none, minmax or standard", |value| match &*keyword(value)? {
    "none" => Some(Scale::None),
    "minmax" => Some(Scale::MinMax),
    "standard" => Some(Scale::Standard),
    _ => None,
});

impl fmt::Display for Scale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

const SEPARATOR_NAMES: [(&str, Separator); 5] = [
    ("comma", Separator::Byte(b',')),
    ("semicolon", Separator::Byte(b';')),
    ("tab", Separator::Byte(b'\t')),
    ("pipe", Separator::Byte(b'|')),
    ("space", Separator::Spaces),
];

setting!(Separator, "comma, semicolon, tab, pipe, space or one ASCII sign", |value| {
    let text = value.as_str()?;
    let named = SEPARATOR_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    match (named, text.as_bytes()) {
        (Some(&(_, separator)), _) => Some(separator),
        (_, b" ") => Some(Separator::Spaces),
        (_, b"\\t") => Some(Separator::Byte(b'\t')),
        (_, &[byte]) if !byte.is_ascii_alphanumeric() && !b"\"'\r\n".contains(&byte) => {
            Some(Separator::Byte(byte))
        }
        _ => None,
    }
});

impl Serialize for Separator {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (SEPARATOR_NAMES.iter().find(|(_, separator)| separator == self), self) {
            (None, Self::Byte(byte)) => write!(out, "{}", byte.escape_ascii()),
            (named, _) => out.write_str(named.map_or("", |(name, _)| name)),
        }
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "Value")]
pub(crate) enum Decimal {
    Point,
    Comma,
}

setting!(Decimal, "point or comma", |value| match &*keyword(value)? {
    "point" | "." => Some(Decimal::Point),
    "comma" | "," => Some(Decimal::Comma),
    _ => None,
});

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A character encoding, by any of its names in the WHATWG standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Encoding(pub(super) &'static encoding_rs::Encoding);

setting!(
    Encoding,
    "an encoding, such as utf-8, utf-16le, windows-1252, shift_jis or gbk",
    |value| {
        encoding_rs::Encoding::for_label_no_replacement(value.as_str()?.as_bytes()).map(Encoding)
    }
);

impl Serialize for Encoding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.0.name().to_lowercase())
    }
}

//! What a user can say about a dataset. Whatever is left unsaid is guessed from the file.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;

/// Overrides for the reader's guesses. A column is a name, or a position that counts from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    pub target: Option<String>,
    /// A file with the class of each row. `target` is then a column of that file.
    pub labels: Option<PathBuf>,
    pub header: Option<bool>,
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    pub encoding: Option<Encoding>,
    /// Lines above the table.
    pub skip_lines: Option<u64>,
    /// More spellings of a missing value. With the empty text among them, they are the only ones.
    pub missing: Option<Vec<String>>,
    pub ignore: Vec<String>,
    pub nominal: Vec<String>,
    pub numeric: Vec<String>,
    /// Keeps `Ant` and `ant` apart, and `01` and `1`.
    pub keep_case: bool,
}

/// How numeric features are rescaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scale {
    None,
    /// To [0, 1], by the range of the whole stream.
    MinMax,
    /// By the mean and standard deviation of the rows so far.
    Standard,
}

impl FromStr for Scale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "none" => Ok(Self::None),
            "minmax" => Ok(Self::MinMax),
            "standard" => Ok(Self::Standard),
            _ => Err("the scale must be none, minmax or standard".to_owned()),
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl FromStr for Separator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = SEPARATOR_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        match (named, text.as_bytes()) {
            (Some(&(_, separator)), _) => Ok(separator),
            (_, b" ") => Ok(Self::Spaces),
            (_, b"\\t") => Ok(Self::Byte(b'\t')),
            (_, &[byte]) if !byte.is_ascii_alphanumeric() && !b"\"'\r\n".contains(&byte) => {
                Ok(Self::Byte(byte))
            }
            _ => Err("the separator must be comma, semicolon, tab, pipe, space or one ASCII sign"
                .to_owned()),
        }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Decimal {
    Point,
    Comma,
}

impl FromStr for Decimal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("the decimal mark must be point or comma".to_owned()),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A character encoding, by any of its names in the WHATWG standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        encoding_rs::Encoding::for_label_no_replacement(text.as_bytes()).map(Self).ok_or_else(
            || "unknown encoding; try utf-8, utf-16le, windows-1252, shift_jis or gbk".to_owned(),
        )
    }
}

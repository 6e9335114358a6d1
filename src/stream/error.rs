//! Why a stream cannot be used.

use std::fmt;
use std::io;

use crate::SpecError;
use crate::words::{counted, quote};

/// Why a stream cannot be found or read. Each message names the place and gives a hint.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DataError {
    /// The source is not on this machine.
    #[error("{0}")]
    Missing(String),
    #[error("{name}{error}")]
    Unusable { name: String, error: SourceError },
    #[error(transparent)]
    Generator(#[from] SpecError),
    #[error("the download was cancelled")]
    Cancelled,
}

impl DataError {
    /// Whether the stream is absent, as opposed to present and wrong.
    pub(crate) fn is_missing(&self) -> bool {
        matches!(self, Self::Missing(_))
    }

    /// Makes an error in a temporary copy name the user's own source instead.
    pub(super) fn renamed(self, source: impl fmt::Display) -> Self {
        match self {
            Self::Unusable { error, .. } => error.in_source(source),
            other => other,
        }
    }
}

/// A position in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Line(u64),
    /// The position in a format that has no lines, such as Parquet.
    Row(u64),
}

/// An error inside a source. [`SourceError::in_source`] adds the source's name.
#[derive(Debug)]
pub(crate) struct SourceError {
    place: Option<Place>,
    column: Option<String>,
    message: String,
}

impl SourceError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { place: None, column: None, message: message.into() }
    }

    pub(super) fn on_line(line: u64, message: impl Into<String>) -> Self {
        Self::new(message).at_line(line)
    }

    pub(super) fn at_line(self, line: u64) -> Self {
        self.at(Place::Line(line))
    }

    /// Sets the place, unless the error has one already.
    pub(super) fn at(self, place: Place) -> Self {
        Self { place: self.place.or(Some(place)), ..self }
    }

    pub(super) fn in_column(self, name: &str) -> Self {
        Self { column: Some(column(name)), ..self }
    }

    pub(super) fn in_source(self, source: impl fmt::Display) -> DataError {
        DataError::Unusable { name: source.to_string(), error: self }
    }
}

impl From<io::Error> for SourceError {
    fn from(error: io::Error) -> Self {
        Self::new(match error.raw_os_error() {
            Some(_) => error.to_string(),
            // An error without an OS code comes from a decoder.
            None => format!("the file is cut off or damaged ({error}); copy or download it again"),
        })
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some(Place::Line(line)) => write!(out, ", line {line}")?,
            Some(Place::Row(row)) => write!(out, ", row {row}")?,
            None => {}
        }
        if let Some(column) = &self.column {
            write!(out, ", {column}")?;
        }
        write!(out, ": {}", self.message)
    }
}

/// The error for a row that has too few or too many cells.
pub(super) fn wrong_width(
    cells: impl IntoIterator<Item: AsRef<str>>,
    width: usize,
    has_no_line_end: bool,
    hint: &str,
) -> SourceError {
    let cells: Vec<String> = cells.into_iter().map(|cell| cell.as_ref().trim().into()).collect();
    let is_cut_off = has_no_line_end && cells.len() < width;
    SourceError::new(format!(
        "found {} where the table has {width}, in {}; {}",
        counted(cells.len(), "field"),
        quote(&cells.join(", ")),
        if is_cut_off { "the file seems to be cut off, so copy it again" } else { hint }
    ))
}

/// Names a column in a message. An unnamed column is called `column 3` already.
pub(super) fn column(name: &str) -> String {
    match name.strip_prefix("column ").map(str::parse::<usize>) {
        Some(Ok(_)) => name.to_owned(),
        _ => format!("column {}", quote(name)),
    }
}

/// Like [`list_some`], but quotes each text.
pub(super) fn quote_some<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    list_some(texts.into_iter().map(quote))
}

/// Lists the first few items, and says how many more there are.
pub(super) fn list_some(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(8).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

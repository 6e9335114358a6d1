//! A small CSV-like file as text, for tables that are not streams.

use std::path::Path;

use super::record::Record;
use super::rows::Rows;
use crate::stream::error::SourceError;
use crate::stream::read::cell::{self, Notation};
use crate::stream::read::lines::Lines;
use crate::stream::read::unpack::{Content, open};
use crate::stream::{DataError, Reading, limits};
use crate::words::Wording;

/// A header and rows of trimmed cells, each row as wide as the header.
#[derive(Debug)]
pub(crate) struct TextTable {
    /// The text of the lines above the header.
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<TextRow>,
    pub warnings: Vec<String>,
    notation: Notation,
}

#[derive(Debug)]
pub(crate) struct TextRow {
    pub line: u64,
    pub cells: Vec<String>,
}

impl TextTable {
    /// Reads `path`, or standard input for `-`. The table's first row is its header.
    pub(crate) fn read(
        path: &Path,
        reading: &Reading,
        wording: Wording,
    ) -> Result<Self, DataError> {
        let reading = Reading { header: Some(true), ..reading.clone() };
        let read = |content: Content| match content {
            Content::Text(bytes) => {
                let lines = Lines::new(bytes, reading.dialect.encoding, wording).checked()?;
                Self::parse(lines, &reading, wording)
            }
            Content::Columnar(..) => Err(SourceError::new(
                "give the table as CSV, or as a Parquet file that is not packed or piped",
            )),
        };
        Ok(open(path, true, wording, read)?.0)
    }

    fn parse(mut lines: Lines, reading: &Reading, wording: Wording) -> Result<Self, SourceError> {
        let mut source = Rows::open(&mut lines, reading, wording)?;
        let mut header = source.names.clone();
        let mut rows = Vec::new();
        let mut record = Record::default();
        while source.read(&mut lines, &mut record)? {
            if rows.len() * header.len() > limits::TEXT_CELLS {
                return Err(limits::too_many(limits::TEXT_CELLS, "cells", "is it the right file?"));
            }
            let cells = record
                .cells
                .iter()
                .take(header.len())
                .map(cell::clean)
                .map(str::to_owned)
                .collect();
            rows.push(TextRow { line: record.line, cells });
        }
        // A spreadsheet may have blank columns beside its table or within it.
        for at in (0..header.len()).rev() {
            if header[at].is_empty() && rows.iter().all(|row| row.cells[at].is_empty()) {
                header.remove(at);
                for row in &mut rows {
                    row.cells.remove(at);
                }
            }
        }
        source.warnings.extend(lines.warning);
        let title = source.title.clone();
        Ok(Self {
            title,
            header,
            rows,
            notation: source.notation,
            warnings: source.into_warnings(),
        })
    }

    /// The finite number in a cell, written with this file's decimal mark.
    pub(crate) fn number(&self, text: &str) -> Option<f64> {
        self.notation.number(text)
    }

    /// Whether a cell that should hold a number says that it has none.
    pub(crate) fn is_missing(text: &str) -> bool {
        cell::is_missing_number(text)
    }
}

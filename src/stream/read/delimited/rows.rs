//! The rows of a CSV-like file in any dialect, each as wide as the table.

use super::record::{Record, Splitter};
use super::{dialect, header};
use crate::stream::Reading;
use crate::stream::error::{SourceError, wrong_width};
use crate::stream::metadata::DialectMetadata;
use crate::stream::read::cell::{self, Notation};
use crate::stream::read::lines::Lines;
use crate::words::{Wording, counted, quote};

pub(super) struct Rows {
    /// The columns' names. A name is empty where the file gives none.
    pub names: Vec<String>,
    /// The text of the lines above the table.
    pub title: String,
    pub notation: Notation,
    pub dialect: DialectMetadata,
    /// Whether each column's cells are all written as integers in the first rows.
    pub has_integers: Vec<bool>,
    splitter: Splitter,
    /// The header, whose repeats are skipped. It is `None` if it could also be a row of data.
    repeatable: Option<Record>,
    skipped: usize,
    wording: Wording,
    pub warnings: Vec<String>,
    /// Set if it was a close call whether the first row is a header.
    pub header_warning: Option<String>,
}

impl Rows {
    /// Guesses whatever `reading` leaves open, and reads up to the first row of data.
    pub(super) fn open(
        lines: &mut Lines,
        reading: &Reading,
        wording: Wording,
    ) -> Result<Self, SourceError> {
        lines.skip_to(reading.dialect.skip_lines.map_or(0, |lines| lines.0))?;
        let announced = dialect::announced(lines.sample()?);
        if announced.is_some() {
            lines.next()?;
        }
        let offset = lines.number;
        let sample = lines.sample()?;
        let separator =
            reading.dialect.separator.or(announced).unwrap_or_else(|| dialect::separator(sample));
        let mut splitter = Splitter::new(separator);
        let mut record = Record::default();
        let mut sample = dialect::rows(sample, separator, 1000);
        for row in &mut sample {
            row.line += offset;
        }
        let first = match reading.dialect.skip_lines {
            Some(_) => 0,
            None => header::first_row(&sample, reading.header),
        };
        let (titles, sample) = sample.split_at(first);
        let Some(top) = sample.first() else {
            // Reading the first row reports any error that ended the sample.
            splitter.read(lines, &mut record)?;
            return Err(SourceError::new("there are no rows"));
        };
        let (header, header_warning) = match reading.header {
            Some(given) => (given, None),
            None => header::decide(sample, wording)?,
        };
        let notation = match reading.dialect.decimal {
            Some(decimal) => Notation { decimal, certain: true },
            None => dialect::notation(&sample[usize::from(header)..], separator, wording)?,
        };
        let decimal = notation.decimal;
        let skipped_lines = top.line - 1;
        lines.skip_to(skipped_lines)?;
        let has_names =
            header && splitter.read(lines, &mut record)? && !top.cells.iter().all(cell::is_number);
        let title = titles.iter().find(|row| !row.is_comment()).map(|title| {
            let text = title.cells.iter().take(title.filled).collect::<Vec<_>>().join(" ");
            format!(
                "skipped {} above the table, from {}; {} sets how many",
                counted(titles.len(), "line"),
                quote(&text),
                wording.setting("skip_lines")
            )
        });
        let names = header::names(sample, header);
        let mut has_integers = vec![true; names.len()];
        for row in sample[usize::from(header)..].iter().filter(|row| !row.is_comment()) {
            for (has_integers, cell) in has_integers.iter_mut().zip(row.cells.iter()) {
                *has_integers = *has_integers && cell.trim().parse::<i64>().is_ok();
            }
        }
        Ok(Self {
            has_integers,
            names,
            title: Vec::from_iter(titles.iter().flat_map(|row| row.cells.iter())).join(" "),
            notation,
            dialect: DialectMetadata {
                separator: separator.to_string(),
                decimal,
                header,
                skipped_lines,
            },
            splitter,
            repeatable: has_names.then_some(record),
            skipped: 0,
            wording,
            warnings: title.into_iter().collect(),
            header_warning,
        })
    }

    /// Reads the next row of data, and says whether there was one.
    pub(super) fn read(
        &mut self,
        lines: &mut Lines,
        record: &mut Record,
    ) -> Result<bool, SourceError> {
        while self.splitter.read(lines, record)? {
            let width = self.names.len();
            let found = record.cells.len();
            let fits = found >= width && record.filled <= width;
            let is_comment = record.has_hash && (!fits || record.cell(0).starts_with("# "));
            let is_repeat = self.repeatable.as_ref().is_some_and(|header| {
                header.cells.len() == found
                    && (0..found).all(|at| header.cell(at) == record.cell(at))
            });
            if is_comment || is_repeat {
                self.skipped += 1;
            } else if fits {
                return Ok(true);
            } else {
                let hint = format!(
                    "mend the row, or check {} and {}",
                    self.wording.setting("separator"),
                    self.wording.setting("skip_lines")
                );
                let error = wrong_width(&record.cells, width, lines.lacks_line_end, &hint);
                return Err(error.at_line(record.line));
            }
        }
        Ok(false)
    }

    pub(super) fn into_warnings(mut self) -> Vec<String> {
        if self.skipped > 0 {
            let lines = counted(self.skipped, "line");
            self.warnings.push(format!("left out {lines} of comments or repeated headers"));
        }
        self.warnings
    }
}

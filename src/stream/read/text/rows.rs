//! The rows of a CSV-like file in any dialect, each as wide as the table.

use super::dialect::{self, SampleRow};
use super::{Lines, Record, header};
use crate::stream::error::{Fault, counted, quote};
use crate::stream::facts::DialectFacts;
use crate::stream::read::cell::{self, Notation};
use crate::stream::{Reading, Separator};

pub(in crate::stream::read) struct Rows<'l, 'a> {
    lines: &'l mut Lines<'a>,
    record: Record,
    separator: Separator,
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub notation: Notation,
    pub dialect: DialectFacts,
    /// Columns that have no name and, in the sample, no value.
    pub blank_columns: Vec<usize>,
    /// The header's cells, if they could not be a row of data.
    repeatable: Vec<Vec<u8>>,
    passed_over: usize,
    warnings: Vec<String>,
}

impl<'l, 'a> Rows<'l, 'a> {
    /// Guesses whatever `reading` leaves open, and reads up to the first row of data.
    pub(in crate::stream::read) fn open(
        lines: &'l mut Lines<'a>,
        reading: &Reading,
    ) -> Result<Self, Fault> {
        while lines.number() < reading.skip_lines.unwrap_or(0) && lines.next()?.is_some() {}
        let announced = Lines::new(lines.sample()?).next()?.and_then(dialect::announced);
        if announced.is_some() {
            lines.next()?;
        }
        let offset = lines.number();
        let sample = lines.sample()?;
        let separator =
            reading.separator.or(announced).unwrap_or_else(|| dialect::separator(sample));
        let sample = dialect::rows(sample, separator, 1000);
        let first = match reading.skip_lines {
            Some(_) => 0,
            None => header::first_row(&sample, reading.header),
        };
        let (titles, sample) = sample.split_at(first);
        let mut record = Record::default();
        let Some(top) = sample.first() else {
            while record.read(lines, separator)? && record.filled_len() == 0 {}
            return Err(Fault::new("there are no rows"));
        };
        refuse_libsvm(top, offset)?;
        let (has_header, doubt) = match reading.header {
            Some(given) => (given, None),
            None if top.is_comment() && first > 0 => (true, None),
            None => header::has_header(sample),
        };
        let body = &sample[usize::from(has_header)..];
        let notation = match reading.decimal {
            Some(decimal) => Notation { decimal, certain: true },
            None => dialect::notation(body)?,
        };
        let skipped_lines = offset + top.line - 1;
        while lines.number() < skipped_lines && lines.next()?.is_some() {}
        let mut repeatable = Vec::new();
        if has_header
            && record.read(lines, separator)?
            && !top.cells.iter().all(|name| cell::is_number(name))
        {
            repeatable = record.cells().map(<[u8]>::to_vec).collect();
        }
        let names = names(sample, has_header);
        let is_blank =
            |&at: &usize| names[at].is_empty() && body.iter().all(|row| row.cell(at).is_empty());
        let blank_columns = (0..names.len()).filter(|_| has_header).filter(is_blank).collect();
        let dialect = DialectFacts {
            separator: separator.to_string(),
            decimal: notation.decimal,
            header: has_header,
            skipped_lines,
        };
        let warnings = title_warning(titles).into_iter().chain(doubt).collect();
        Ok(Self {
            lines,
            record,
            separator,
            names,
            notation,
            dialect,
            blank_columns,
            repeatable,
            passed_over: 0,
            warnings,
        })
    }

    #[inline]
    pub(in crate::stream::read) fn next(&mut self) -> Result<Option<&Record>, Fault> {
        while self.record.read(self.lines, self.separator)? {
            let (record, width) = (&self.record, self.names.len());
            let filled = record.filled_len();
            let fits = record.len() >= width && filled <= width;
            if filled == 0 {
                continue;
            }
            let first = record.cell(0);
            let is_comment = first.starts_with(if fits { b"# " } else { b"#" });
            if is_comment || record.cells().eq(self.repeatable.iter().map(Vec::as_slice)) {
                self.passed_over += 1;
            } else if fits {
                return Ok(Some(&self.record));
            } else {
                let cure = "mend the row, or check --separator and --skip-lines";
                return Err(
                    wrong_width(record.cells(), width, self.lines, cure).at_line(record.line)
                );
            }
        }
        Ok(None)
    }

    pub(in crate::stream::read) fn into_warnings(mut self) -> Vec<String> {
        if self.passed_over > 0 {
            let lines = counted(self.passed_over, "line");
            self.warnings.push(format!("left out {lines} of comments or repeated headers"));
        }
        self.warnings
    }
}

fn names(sample: &[SampleRow], has_header: bool) -> Vec<String> {
    let mut names = if has_header { sample[0].cells.clone() } else { Vec::new() };
    if has_header && header::has_row_names(sample) {
        names.insert(0, String::new());
        return names;
    }
    // NumPy writes its header as a comment.
    if let Some(name) = names.first().and_then(|first| first.strip_prefix("# ")) {
        names[0] = name.to_owned();
    }
    names.resize(header::width(sample, has_header), String::new());
    names
}

fn title_warning(titles: &[SampleRow]) -> Option<String> {
    let title = titles.iter().find(|row| !row.is_comment())?;
    Some(format!(
        "skipped {} above the table, from {}; --skip-lines sets how many",
        counted(titles.len(), "line"),
        quote(&title.cells[..title.filled].join(" "))
    ))
}

fn refuse_libsvm(top: &SampleRow, offset: u64) -> Result<(), Fault> {
    let is_pair = |text: &String| {
        text.split_once(':')
            .is_some_and(|(index, value)| index.parse::<u32>().is_ok() && cell::is_number(value))
    };
    if top.filled > 2 && top.cells[1..top.filled].iter().all(is_pair) {
        let message = "this is the LibSVM format, not a table; convert it to CSV or sparse ARFF";
        return Err(Fault::on_line(offset + top.line, message));
    }
    Ok(())
}

/// The fault of a row that has too few or too many cells.
pub(in crate::stream::read) fn wrong_width<'c>(
    cells: impl Iterator<Item = &'c [u8]>,
    width: usize,
    lines: &Lines,
    cure: &str,
) -> Fault {
    let cells: Vec<String> = cells.map(cell::clean).collect();
    let is_cut_off = lines.stopped_short() && cells.len() < width;
    Fault::new(format!(
        "found {} where the table has {width}, in {}; {}",
        counted(cells.len(), "field"),
        quote(&cells.join(", ")),
        if is_cut_off { "the file seems to be cut off, so copy it again" } else { cure }
    ))
}

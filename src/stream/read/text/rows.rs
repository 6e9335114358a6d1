//! The rows of a CSV-like file in any dialect, each as wide as the table.

use super::dialect::{self, SampleRow};
use super::{LineSource, Lines, Record, header};
use crate::stream::error::Fault;
use crate::stream::facts::DialectFacts;
use crate::stream::read::cell::{self, Notation};
use crate::stream::{Reading, Separator};
use crate::words::{counted, quote};

pub(in crate::stream::read) struct Rows {
    pub separator: Separator,
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub notation: Notation,
    pub dialect: DialectFacts,
    /// The header's cells, if they could not be a row of data.
    repeatable: Vec<Vec<u8>>,
    passed_over: usize,
    warnings: Vec<String>,
}

impl Rows {
    /// Guesses whatever `reading` leaves open, and reads up to the first row of data.
    pub(in crate::stream::read) fn open(
        lines: &mut Lines,
        reading: &Reading,
    ) -> Result<Self, Fault> {
        let separator = read_preamble(lines, reading)?;
        let (offset, mut record) = (lines.number(), Record::default());
        let sample = dialect::rows(lines.sample()?, separator, 1000);
        let first =
            reading.skip_lines.map_or_else(|| header::first_row(&sample, reading.header), |_| 0);
        let (titles, sample) = sample.split_at(first);
        let Some(top) = sample.first() else {
            while record.read(lines, separator)? && record.filled_len() == 0 {}
            return Err(Fault::new("there are no rows"));
        };
        let located = |fault: Fault| fault.at_line(offset + top.line);
        refuse_libsvm(top).map_err(located)?;
        let (header, doubt) = match reading.header {
            Some(given) => (given, None),
            None => header::decide(sample).map_err(located)?,
        };
        let notation = match reading.decimal {
            Some(decimal) => Notation { decimal, certain: true },
            None => dialect::notation(&sample[usize::from(header)..], offset)?,
        };
        let skipped_lines = offset + top.line - 1;
        lines.skip_to(skipped_lines)?;
        let has_names = header
            && record.read(lines, separator)?
            && !top.cells.iter().all(|name| cell::is_number(name));
        let decimal = notation.decimal;
        Ok(Self {
            repeatable: record.cells().filter(|_| has_names).map(<[u8]>::to_vec).collect(),
            separator,
            names: names(sample, header),
            notation,
            dialect: DialectFacts {
                separator: separator.to_string(),
                decimal,
                header,
                skipped_lines,
            },
            passed_over: 0,
            warnings: title_warning(titles).into_iter().chain(doubt).collect(),
        })
    }

    /// Reads the next row of data, and says whether there was one.
    #[inline]
    pub(in crate::stream::read) fn read_into(
        &mut self,
        lines: &mut impl LineSource,
        record: &mut Record,
    ) -> Result<bool, Fault> {
        while record.read(lines, self.separator)? {
            let width = self.names.len();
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
                return Ok(true);
            } else {
                let cure = "mend the row, or check --separator and --skip-lines";
                return Err(wrong_width(record.cells(), width, lines, cure).at_line(record.line));
            }
        }
        Ok(false)
    }

    /// The cell at this position of a header that is left out wherever it comes again.
    pub(in crate::stream::read) fn repeatable(&self, position: usize) -> Option<&[u8]> {
        self.repeatable.get(position).map(Vec::as_slice)
    }

    pub(in crate::stream::read) fn into_warnings(mut self) -> Vec<String> {
        if self.passed_over > 0 {
            let lines = counted(self.passed_over, "line");
            self.warnings.push(format!("left out {lines} of comments or repeated headers"));
        }
        self.warnings
    }
}

/// Reads the lines to skip and any `sep=` line, and returns the separator.
fn read_preamble(lines: &mut Lines, reading: &Reading) -> Result<Separator, Fault> {
    lines.skip_to(reading.skip_lines.unwrap_or(0))?;
    let announced = Lines::new(lines.sample()?).next()?.and_then(dialect::announced);
    if announced.is_some() {
        lines.next()?;
    }
    let sample = lines.sample()?;
    Ok(reading.separator.or(announced).unwrap_or_else(|| dialect::separator(sample)))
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

fn refuse_libsvm(top: &SampleRow) -> Result<(), Fault> {
    let is_pair = |text: &String| {
        text.split_once(':')
            .is_some_and(|(index, value)| index.parse::<u32>().is_ok() && cell::is_number(value))
    };
    if top.filled > 2 && top.cells[1..top.filled].iter().all(is_pair) {
        let message = "this is the LibSVM format, not a table; convert it to CSV or sparse ARFF";
        return Err(Fault::new(message));
    }
    Ok(())
}

/// The fault of a row that has too few or too many cells.
pub(in crate::stream::read) fn wrong_width<'c>(
    cells: impl Iterator<Item = &'c [u8]>,
    width: usize,
    lines: &impl LineSource,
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

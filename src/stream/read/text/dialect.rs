//! Guesses the separator and the decimal mark from a sample of a file.

use std::collections::BTreeMap;

use super::{Lines, Record};
use crate::stream::error::Fault;
use crate::stream::read::cell::{self, Notation};
use crate::stream::{Decimal, Separator};
use crate::words::quote;

/// In order of preference: a file with tabs or semicolons often has commas too, but not the reverse.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const SAMPLE_CELLS: usize = 10_000;

/// A row of the sample.
#[derive(Debug, PartialEq)]
pub(super) struct SampleRow {
    /// Counted from the start of the sample.
    pub line: u64,
    pub cells: Vec<String>,
    /// The number of cells up to the last that is not empty.
    pub filled: usize,
    has_quotes: bool,
}

impl SampleRow {
    pub(super) fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    pub(super) fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#') && self.cell(0) != "#N/A"
    }
}

/// The first rows that are not blank. A fault ends them, to be reported when it is really read.
pub(super) fn rows(sample: &[u8], separator: Separator, most: usize) -> Vec<SampleRow> {
    let (mut lines, mut record) = (Lines::new(sample), Record::default());
    let (mut rows, mut cells) = (Vec::new(), 0);
    while rows.len() < most
        && (cells < SAMPLE_CELLS || (rows.len() < 30 && cells < 50 * SAMPLE_CELLS))
        && record.read(&mut lines, separator).unwrap_or(false)
    {
        let Record { line, has_quotes, .. } = record;
        let filled = record.filled_len();
        if filled > 0 {
            cells += record.len();
            let cells = record.cells().map(cell::clean).collect();
            rows.push(SampleRow { line, cells, filled, has_quotes });
        }
    }
    rows
}

/// The commonest width, the larger of two equals, and how many rows have it.
pub(super) fn usual(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((0, 0))
}

/// The separator that a spreadsheet announces on a first line such as `sep=;`.
pub(super) fn announced(line: &[u8]) -> Option<Separator> {
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let (key, [sign, rest @ ..]) = line.split_at_checked(4)? else { return None };
    let is_alone = rest.iter().all(|byte| byte == sign || b"\" ".contains(byte));
    (key.eq_ignore_ascii_case(b"sep=") && is_alone)
        .then(|| char::from(*sign).to_string().parse().ok())?
}

pub(super) fn separator(sample: &[u8]) -> Separator {
    let present = SEPARATORS.into_iter().filter(|byte| sample.contains(byte));
    let mut best = (Separator::Byte(b','), 0.0);
    for candidate in present.map(Separator::Byte).chain([Separator::Spaces]) {
        // Spaces also occur in titles and texts, so they need a clear lead.
        let weight = if candidate == Separator::Spaces { 0.7 } else { 1.0 };
        let score = weight * tidiness(&rows(sample, candidate, 100));
        if score > best.1 {
            best = (candidate, score);
        }
    }
    best.0
}

/// How much the rows look like a table: equal widths, and no other separator left in the cells.
fn tidiness(rows: &[SampleRow]) -> f64 {
    let rows: Vec<&SampleRow> = rows.iter().filter(|row| !row.is_comment()).collect();
    let agreeing =
        |width: fn(&&SampleRow) -> usize| usual(rows.iter().map(width).filter(|&w| w > 1)).1;
    let agreeing = agreeing(|row| row.cells.len()).max(agreeing(|row| row.filled));
    let split = rows.iter().filter(|row| row.cells.len() > 1);
    let cells = split.flat_map(|row| row.cells.iter().take(100).map(|text| (text, row.has_quotes)));
    let scores: Vec<f64> = cells.map(|(text, has_quotes)| wholeness(text, has_quotes)).collect();
    let wholeness = scores.iter().sum::<f64>() / scores.len().max(1) as f64;
    agreeing as f64 / rows.len().max(1) as f64 * (0.1 + wholeness)
}

/// From 0 to 1, how much the text looks like one cell and not like pieces of several.
fn wholeness(text: &str, has_quotes: bool) -> f64 {
    let separates = |symbol: char| SEPARATORS.map(char::from).contains(&symbol);
    let holds_number = || {
        text.split(separates).any(cell::is_number)
            || text.split_once(' ').is_some_and(|(first, _)| cell::is_number(first))
    };
    if cell::is_number(text) {
        1.0
    } else if holds_number() || (has_quotes && text.matches('"').count() % 2 == 1) {
        0.0
    } else if text.contains(separates) {
        0.7
    } else {
        1.0
    }
}

/// The mark that most numbers agree on. A file whose only commas are like `1,234` cannot tell.
pub(super) fn notation(rows: &[SampleRow], offset: u64) -> Result<Notation, Fault> {
    let (mut points, mut commas, mut doubtful) = (0, 0, None);
    for row in rows {
        for text in row.cells.iter().filter(|text| text.contains(['.', ','])) {
            match cell::both_readings(text) {
                [Some(_), None] => points += 1,
                [None, Some(_)] => commas += 1,
                [Some(_), Some(_)] if text.contains(',') => {
                    doubtful = doubtful.or(Some((row.line, text)))
                }
                _ => {}
            }
        }
    }
    match doubtful {
        Some((line, text)) if points + commas == 0 => Err(Fault::on_line(
            offset + line,
            format!(
                "{} may be a fraction or grouped thousands; say --decimal comma or --decimal point",
                quote(text)
            ),
        )),
        _ => Ok(Notation {
            decimal: if commas > points { Decimal::Comma } else { Decimal::Point },
            certain: points + commas > 0,
        }),
    }
}

//! Guesses the separator and the decimal mark from a sample of a file.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{Record, Splitter};
use crate::stream::error::SourceError;
use crate::stream::read::cell::{self, Notation};
use crate::stream::read::lines::Lines;
use crate::stream::{Decimal, Separator};
use crate::words::{Value, Wording, quote};

/// The candidates, in order of preference. A file with tabs or semicolons often has commas too, but
/// the reverse is rare.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const SAMPLE_CELLS: usize = 10_000;

/// Splits the sample's first rows into trimmed cells. It stops at an error, which is reported
/// later, when the file is read.
pub(super) fn rows(sample: &str, separator: Separator, max_rows: usize) -> Vec<Record> {
    let mut lines = Lines::of_utf8(sample.as_bytes());
    let mut splitter = Splitter::new(separator);
    let mut rows = Vec::new();
    let mut record = Record::default();
    let mut cells = 0;
    while rows.len() < max_rows
        && (cells < SAMPLE_CELLS || (rows.len() < 30 && cells < 50 * SAMPLE_CELLS))
        && splitter.read(&mut lines, &mut record).unwrap_or(false)
    {
        cells += record.cells.len();
        rows.push(Record { cells: record.cells.iter().map(cell::clean).collect(), ..record });
    }
    rows
}

/// Returns the commonest width and how many rows have it. The larger width wins a tie.
pub(super) fn commonest(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for width in widths {
        *counts.entry(width).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((0, 0))
}

/// The separator that a spreadsheet announces on a first line such as `sep=;`.
pub(super) fn announced(sample: &str) -> Option<Separator> {
    let line = sample.split(['\n', '\r']).next()?.trim_start_matches(['\u{feff}', '"']);
    let (key, rest) = line.split_at_checked(4)?;
    let sign = rest.get(..1)?;
    let is_alone = rest.replace(sign, "").trim_matches(['"', ' ']).is_empty();
    if key.eq_ignore_ascii_case("sep=") && is_alone { sign.parse().ok() } else { None }
}

pub(super) fn separator(sample: &str) -> Separator {
    let present = SEPARATORS.into_iter().filter(|&byte| sample.contains(char::from(byte)));
    let mut best = (Separator::Byte(b','), 0.0);
    for candidate in present.map(Separator::Byte).chain([Separator::Spaces]) {
        // Spaces also occur in titles and texts, so they need a clear lead.
        let weight = if candidate == Separator::Spaces { 0.7 } else { 1.0 };
        let score = weight * table_score(&rows(sample, candidate, 100));
        if score > best.1 {
            best = (candidate, score);
        }
    }
    best.0
}

/// Scores how much the rows look like a table, by equal widths and by cells that hold no other
/// separator.
fn table_score(rows: &[Record]) -> f64 {
    let rows: Vec<&Record> = rows.iter().filter(|row| !row.is_comment()).collect();
    let agreeing =
        |width: fn(&&Record) -> usize| commonest(rows.iter().map(width).filter(|&w| w > 1)).1;
    let agreeing = agreeing(|row| row.cells.len()).max(agreeing(|row| row.filled));
    let split = rows.iter().filter(|row| row.cells.len() > 1);
    let cells = split.flat_map(|row| row.cells.iter().take(100).map(|text| (text, row.has_quotes)));
    let scores: Vec<f64> = cells.map(|(text, has_quotes)| cell_score(text, has_quotes)).collect();
    let cell_score = scores.iter().sum::<f64>() / scores.len().max(1) as f64;
    agreeing as f64 / rows.len().max(1) as f64 * (0.1 + cell_score)
}

/// Scores from 0 to 1 how much the text looks like one cell and not like pieces of several.
fn cell_score(text: &str, has_quotes: bool) -> f64 {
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

/// Chooses the decimal mark that most numbers agree on. It is an error if the only evidence is like
/// `1,234`, which could be either. So could `1.234` among whole numbers, unless commas separate them.
pub(super) fn notation(
    rows: &[Record],
    separator: Separator,
    wording: Wording,
) -> Result<Notation, SourceError> {
    let whole_columns: BTreeSet<usize> = (rows.iter().flat_map(|row| row.cells.iter().enumerate()))
        .filter_map(|(column, text)| text.parse::<i64>().is_ok().then_some(column))
        .collect();
    let may_group = |column: usize, text: &str| {
        text.contains(',')
            || (separator != Separator::Byte(b',') && whole_columns.contains(&column))
    };
    let mut points = 0;
    let mut commas = 0;
    let mut doubtful = None;
    for row in rows {
        for (column, text) in row.cells.iter().enumerate().filter(|it| it.1.contains(['.', ','])) {
            match cell::both_readings(text) {
                [Some(_), None] => points += 1,
                [None, Some(_)] => commas += 1,
                [Some(_), Some(_)] if may_group(column, text) => {
                    doubtful = doubtful.or(Some((row.line, text)))
                }
                _ => {}
            }
        }
    }
    match doubtful {
        Some((line, text)) if points + commas == 0 => {
            let message = format!(
                "{} may be a fraction or grouped thousands; say {} or {}",
                quote(text),
                wording.set_to("decimal", Value::Text("comma")),
                wording.set_to("decimal", Value::Text("point"))
            );
            Err(SourceError::on_line(line, message))
        }
        _ => Ok(Notation {
            decimal: if commas > points { Decimal::Comma } else { Decimal::Point },
            certain: points + commas > 0,
        }),
    }
}

//! Finds where the table begins in a sample, how wide it is, and whether its first row is names.

use std::collections::BTreeSet;

use super::dialect::{SampleRow, usual};
use crate::stream::error::Fault;
use crate::stream::read::cell::{self, is_number};
use crate::stream::read::roles::is_target_name;
use crate::words::quote;

/// The position of the table's first row, below any titles and comments.
pub(super) fn first_row(rows: &[SampleRow], header: Option<bool>) -> usize {
    let body = rows.iter().filter(|row| !row.is_comment() && row.filled > 1);
    let (width, _) = usual(body.clone().map(|row| row.filled));
    let used = |row: &SampleRow| row.cells.iter().filter(|text| !text.is_empty()).count();
    let (usually_used, _) = usual(body.map(used));
    let is_full = |row: &SampleRow| used(row) * 2 > usually_used && !row.is_comment();
    let starts_table = |at: usize| {
        // A title with commas in it is short, and has a header below it.
        let is_title = || rows[at].filled < width && has_header_below(&rows[at + 1..], width);
        is_full(&rows[at]) && !is_title()
    };
    let Some(first) = (0..rows.len().min(100)).find(|&at| starts_table(at)) else { return 0 };
    if header != Some(false) && guess(&rows[first..]).0 {
        return first;
    }
    // With no header below them, a comment as wide as the table is one, and rows with gaps count.
    let belongs = |row: &SampleRow| match row.is_comment() {
        true => header != Some(false) && row.filled == width,
        false => {
            row.cells.len() > 1 && row.cells.iter().any(|text| is_number(text))
                || row.filled == width
        }
    };
    let above = rows[..first].iter().rev();
    let data = above.clone().take_while(|row| !row.is_comment() && belongs(row)).count();
    first - data - usize::from(above.clone().nth(data).is_some_and(belongs))
}

fn has_header_below(rows: &[SampleRow], width: usize) -> bool {
    let full = rows.iter().take(20).position(|row| row.filled >= width);
    full.is_some_and(|at| Evidence::of(&rows[at..]).names_over_numbers > 0 && guess(&rows[at..]).0)
}

/// How the first row compares with those below it, counted in columns.
#[derive(Default)]
struct Evidence {
    names_over_numbers: usize,
    numbers_over_numbers: usize,
    recurring_texts: usize,
    /// A text that never comes again, in a column whose other texts do.
    lone_texts: usize,
    has_target_name: bool,
}

impl Evidence {
    fn of(rows: &[SampleRow]) -> Self {
        let mut evidence = Self::default();
        let [first, below @ ..] = rows else { return evidence };
        // Joined files repeat their header now and then, but a row that repeats often is data.
        let repeats = below.iter().filter(|row| row.cells == first.cells).count();
        let is_data = |row: &&SampleRow| repeats * 5 > below.len() || row.cells != first.cells;
        let below: Vec<_> = below.iter().filter(is_data).take(200).collect();
        // R leaves out the name of its column of row names.
        let shift = usize::from(has_row_names(rows));
        for (index, top) in first.cells.iter().enumerate().filter(|(_, top)| !cell::is_gap(top)) {
            let cells = below.iter().map(|row| row.cell(index + shift));
            let cells: Vec<&str> = cells.filter(|text| !cell::is_gap_among_numbers(text)).collect();
            let numbers = cells.iter().take(20).filter(|text| is_number(text)).count();
            if numbers * 2 > cells.len().min(20) || (cells.is_empty() && is_number(top)) {
                let is_typo = top.starts_with(|c: char| c.is_ascii_digit()) && top.contains('.');
                let is_value = is_number(top) || top.parse::<f64>().is_ok() || is_typo;
                evidence.has_target_name |= is_target_name(top);
                evidence.numbers_over_numbers += usize::from(is_value);
                evidence.names_over_numbers +=
                    usize::from(!is_value && !cell::is_gap_among_numbers(top));
            } else if below.iter().any(|row| row.cell(index + shift).eq_ignore_ascii_case(top)) {
                evidence.recurring_texts += 1;
            } else {
                evidence.has_target_name |= is_target_name(top);
                let different = cells.iter().collect::<BTreeSet<_>>().len();
                evidence.lone_texts += usize::from(different * 10 <= cells.len());
            }
        }
        evidence
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Confidence {
    Sure,
    Likely,
    /// Either reading is as good as the other.
    Torn,
}

/// Whether the first row is a header, and a warning if that is a close call.
pub(super) fn decide(rows: &[SampleRow]) -> Result<(bool, Option<String>), Fault> {
    let (header, confidence) = guess(rows);
    let first = quote(&rows[0].cells.join(", "));
    let (taken, other) = if header { ("the header", "--no-header") } else { ("data", "--header") };
    match confidence {
        Confidence::Sure => Ok((header, None)),
        Confidence::Likely => {
            let doubt = format!("the first row, {first}, is taken as {taken}; if not, say {other}");
            Ok((header, Some(doubt)))
        }
        Confidence::Torn => Err(Fault::new(format!(
            "{first} may be a header, or data with a text among its numbers; say --header or \
             --no-header"
        ))),
    }
}

fn guess(rows: &[SampleRow]) -> (bool, Confidence) {
    let sure_if = |sure| if sure { Confidence::Sure } else { Confidence::Likely };
    let (first, seen) = (&rows[0], Evidence::of(rows));
    if seen.has_target_name || first.cell(0).starts_with("# ") {
        (true, Confidence::Sure)
    } else if rows.len() == 1 {
        (!first.cells.iter().any(|text| is_number(text)), Confidence::Sure)
    } else if seen.names_over_numbers > 0 {
        match seen.numbers_over_numbers {
            numbers if numbers == 0 || is_numbered(first) => (true, Confidence::Sure),
            _ if seen.recurring_texts > 0 || first.filled < rows[1].filled => {
                (false, Confidence::Sure)
            }
            numbers if numbers < seen.names_over_numbers => (true, Confidence::Sure),
            _ => (true, Confidence::Torn),
        }
    } else if seen.numbers_over_numbers == 0 {
        let texts = first.cells.iter().filter(|text| !cell::is_gap(text)).count();
        let header = seen.recurring_texts * 2 < texts;
        (header, sure_if(!header || seen.recurring_texts == 0))
    } else if is_numbered(first) && seen.recurring_texts == 0 {
        let has_fractions = rows[1].cells.iter().any(|text| text.contains(['.', ',']));
        let is_long = seen.numbers_over_numbers > 3;
        let is_sure = is_long && (has_fractions || seen.numbers_over_numbers > 8);
        (is_long || seen.lone_texts > 0 || has_fractions, sure_if(is_sure))
    } else {
        (false, sure_if(seen.lone_texts == 0))
    }
}

/// Whether the row's numbers run 0, 1, 2, … or 1, 2, 3, …, as in a frame saved without names.
fn is_numbered(row: &SampleRow) -> bool {
    let mut numbers = row.cells.iter().filter(|text| is_number(text)).peekable();
    let start = usize::from(numbers.peek().is_some_and(|text| *text == "1"));
    numbers.zip(start..).all(|(text, expected)| *text == expected.to_string())
}

/// Whether each row has one cell more than the first row, and that cell names it.
pub(super) fn has_row_names(rows: &[SampleRow]) -> bool {
    let [header, below @ ..] = rows else { return false };
    let names = || below.iter().map(|row| row.cell(0));
    let counts_up = || {
        names().all(|name| name.parse::<u64>().is_ok())
            && names().map(|name| name.parse::<u64>().ok()).is_sorted_by(|a, b| a < b)
    };
    let are_names =
        || !names().any(is_number) && names().collect::<BTreeSet<_>>().len() == below.len();
    below.len() > 1
        && !header.cells.iter().any(|name| is_number(name))
        && usual(below.iter().map(|row| row.filled)).0 == header.cells.len() + 1
        && (counts_up() || are_names())
}

/// The number of columns, not counting empty ones at the right.
pub(super) fn width(rows: &[SampleRow], header: bool) -> usize {
    let Some(first) = rows.first() else { return 0 };
    let (usual_cells, _) = usual(rows.iter().map(|row| row.cells.len()));
    let cells = if header || rows.len() < 3 { first.cells.len() } else { usual_cells };
    let alike = rows.iter().filter(|row| row.cells.len() == cells);
    alike.map(|row| row.filled).max().unwrap_or(cells)
}

//! Finds where the table begins in a sample, how wide it is, and whether its first row is names.

use std::collections::BTreeSet;

use super::dialect::{SampleRow, usual};
use crate::stream::error::quote;
use crate::stream::read::cell::{self, is_number};
use crate::stream::read::roles::is_target_name;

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
    if header != Some(false) && has_header(&rows[first..]).0 {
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
    full.is_some_and(|at| {
        Evidence::of(&rows[at..]).names_over_numbers > 0 && has_header(&rows[at..]).0
    })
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
        let below: Vec<_> = below.iter().filter(|row| row.cells != first.cells).take(200).collect();
        // R leaves out the name of its column of row names.
        let shift = usize::from(has_row_names(rows));
        for (index, top) in first.cells.iter().enumerate().filter(|(_, top)| !cell::is_gap(top)) {
            let cells = below.iter().map(|row| row.cell(index + shift));
            let cells: Vec<&str> = cells.filter(|text| !cell::is_gap_among_numbers(text)).collect();
            if cells.iter().filter(|text| is_number(text)).count() * 2 > cells.len() {
                let is_typo = top.starts_with(|c: char| c.is_ascii_digit()) && top.contains('.');
                let is_value = is_number(top) || top.parse::<f64>().is_ok() || is_typo;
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

/// Whether the first row is a header, and a warning if that is a close call.
pub(super) fn has_header(rows: &[SampleRow]) -> (bool, Option<String>) {
    let Some(first) = rows.first() else { return (false, None) };
    let seen = Evidence::of(rows);
    let (header, sure) = if rows.len() == 1 {
        (!first.cells.iter().any(|text| is_number(text)) || seen.has_target_name, true)
    } else if seen.names_over_numbers > 0 {
        let is_mixed = seen.numbers_over_numbers > 0 && !is_numbered(first);
        let is_data = is_mixed && seen.recurring_texts > 0;
        let outnumbered = is_mixed && seen.numbers_over_numbers > seen.names_over_numbers;
        (!is_data, is_data || !outnumbered || first.cells.iter().any(|text| is_target_name(text)))
    } else if seen.has_target_name {
        (true, true)
    } else if seen.numbers_over_numbers == 0 {
        let texts = first.cells.iter().filter(|text| !cell::is_gap(text)).count();
        let header = seen.recurring_texts * 2 < texts;
        (header, !header || seen.recurring_texts == 0)
    } else if is_numbered(first) && seen.recurring_texts == 0 {
        let has_fractions = rows[1].cells.iter().any(|text| text.contains(['.', ',']));
        let header = seen.numbers_over_numbers > 3 || seen.lone_texts > 0 || has_fractions;
        (header, seen.numbers_over_numbers > 3)
    } else {
        (false, seen.lone_texts == 0)
    };
    let (taken, other) = if header { ("the header", "--no-header") } else { ("data", "--header") };
    let warning = format!(
        "the first row, {}, is taken as {taken}; if that is wrong, say {other}",
        quote(&first.cells.join(", "))
    );
    (header, (!sure).then_some(warning))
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

//! Finds where the table begins in a sample, how wide it is, and whether it has a header.

use std::collections::BTreeSet;

use super::dialect::commonest;
use super::record::Record;
use crate::stream::error::SourceError;
use crate::stream::read::cell::{self, is_number};
use crate::stream::read::names::is_target_name;
use crate::words::{Value, Wording, quote};

/// The position of the table's first row, below any titles and comments.
pub(super) fn first_row(rows: &[Record], header: Option<bool>) -> usize {
    let body = rows.iter().filter(|row| !row.is_comment() && row.filled > 1);
    let (width, _) = commonest(body.clone().map(|row| row.filled));
    let used = |row: &Record| row.cells.iter().filter(|text| !text.is_empty()).count();
    let (usually_used, _) = commonest(body.map(used));
    let is_full = |row: &Record| used(row) * 2 > usually_used && !row.is_comment();
    let starts_table = |at: usize| {
        // A title with commas in it is short, and has a header below it.
        let is_title = || rows[at].filled < width && has_header_below(&rows[at + 1..], width);
        is_full(&rows[at]) && !is_title()
    };
    let Some(first) = (0..rows.len().min(100)).find(|&at| starts_table(at)) else { return 0 };
    if header != Some(false) && guess(&rows[first..]).0 {
        return first;
    }
    // No header was found, so the table may begin higher up: short rows count as data, and a
    // comment as wide as the table is its header.
    let belongs = |row: &Record| {
        if row.is_comment() {
            header != Some(false) && row.filled == width
        } else {
            row.cells.len() > 1 && row.cells.iter().any(is_number) || row.filled == width
        }
    };
    let above = rows[..first].iter().rev();
    let data = above.clone().take_while(|row| !row.is_comment() && belongs(row)).count();
    let has_commented_header = above.clone().nth(data).is_some_and(belongs);
    first - data - usize::from(has_commented_header)
}

fn has_header_below(rows: &[Record], width: usize) -> bool {
    let full = rows.iter().take(20).position(|row| row.filled >= width);
    full.is_some_and(|at| Evidence::of(&rows[at..]).names_over_numbers > 0 && guess(&rows[at..]).0)
}

/// How the first row compares with those below it, counted in columns.
#[derive(Default)]
struct Evidence {
    names_over_numbers: usize,
    numbers_over_numbers: usize,
    recurring_texts: usize,
    /// Columns whose top text never comes again, although their other texts repeat.
    lone_texts: usize,
    /// Columns with a whole number on top, although their other numbers all have a decimal mark.
    wholes_over_fractions: usize,
    has_target_name: bool,
}

impl Evidence {
    fn of(rows: &[Record]) -> Self {
        let mut evidence = Self::default();
        let [first, below @ ..] = rows else { return evidence };
        // Joined files repeat their header now and then, but a row that repeats often is data.
        let repeats = below.iter().filter(|row| row.cells == first.cells).count();
        let is_data = |row: &&Record| repeats * 5 > below.len() || row.cells != first.cells;
        let below: Vec<_> = below.iter().filter(is_data).take(200).collect();
        // R leaves out the name of its column of row names.
        let shift = usize::from(has_row_names(rows));
        for (index, top) in first.cells.iter().enumerate().filter(|(_, top)| !cell::is_missing(top))
        {
            let cells = below.iter().map(|row| row.cell(index + shift));
            let cells: Vec<&str> = cells.filter(|text| !cell::is_missing_number(text)).collect();
            let numbers = cells.iter().take(20).filter(|text| is_number(text)).count();
            if numbers * 2 > cells.len().min(20) || (cells.is_empty() && is_number(top)) {
                let is_typo = top.starts_with(|c: char| c.is_ascii_digit()) && top.contains('.');
                let is_value = is_number(top) || top.parse::<f64>().is_ok() || is_typo;
                evidence.has_target_name |= is_target_name(top);
                evidence.numbers_over_numbers += usize::from(is_value);
                evidence.wholes_over_fractions += usize::from(
                    !has_mark(top) && cells.len() > 4 && cells.iter().copied().all(has_mark),
                );
                evidence.names_over_numbers +=
                    usize::from(!is_value && !cell::is_missing_number(top));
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
    /// The row is as likely to be a header as to be data.
    Ambiguous,
}

fn sure_if(is_sure: bool) -> Confidence {
    if is_sure { Confidence::Sure } else { Confidence::Likely }
}

/// Whether the first row is a header, and a warning if that is a close call.
pub(super) fn decide(
    rows: &[Record],
    wording: Wording,
) -> Result<(bool, Option<String>), SourceError> {
    let (header, confidence) = guess(rows);
    let first = quote(&rows[0].cells.iter().collect::<Vec<_>>().join(", "));
    let taken = if header { "the header" } else { "data" };
    let [guessed, other] = [header, !header].map(|is| wording.set_to("header", Value::Bool(is)));
    match confidence {
        Confidence::Sure => Ok((header, None)),
        Confidence::Likely => {
            let doubt = format!(
                "the first row, {first}, is taken as {taken}; say {other} if it is not, or {guessed}"
            );
            Ok((header, Some(doubt)))
        }
        Confidence::Ambiguous => {
            let doubt = "may be a header, or data with a text among its numbers";
            Err(SourceError::on_line(
                rows[0].line,
                format!("{first} {doubt}; say {guessed} or {other}"),
            ))
        }
    }
}

fn guess(rows: &[Record]) -> (bool, Confidence) {
    let first = &rows[0];
    let seen = Evidence::of(rows);
    if seen.has_target_name || is_numpy_header(first) {
        (true, Confidence::Sure)
    } else if rows.len() == 1 {
        (!first.cells.iter().any(is_number), Confidence::Sure)
    } else if seen.names_over_numbers > 0 {
        match seen.numbers_over_numbers {
            numbers if numbers == 0 || numbering(first).is_some() => (true, Confidence::Sure),
            _ if seen.recurring_texts > 0 || first.filled < rows[1].filled => {
                (false, Confidence::Sure)
            }
            numbers if numbers < seen.names_over_numbers => (true, Confidence::Sure),
            _ => (true, Confidence::Ambiguous),
        }
    } else if seen.numbers_over_numbers == 0 {
        let texts = first.cells.iter().filter(|text| !cell::is_missing(text)).count();
        let header = seen.recurring_texts * 2 < texts;
        (header, sure_if(!header || seen.recurring_texts == 0))
    } else if let Some(run) = numbering(first)
        && seen.recurring_texts == 0
    {
        guess_of_numbered(rows, run, &seen)
    } else {
        (false, sure_if(seen.lone_texts == 0))
    }
}

/// Guesses whether a first row that counts up holds column numbers or small codes. `run` is its
/// longest unbroken count.
fn guess_of_numbered(rows: &[Record], run: usize, seen: &Evidence) -> (bool, Confidence) {
    let numbers = seen.numbers_over_numbers;
    let has_fractions = rows[1].cells.iter().any(has_mark);
    let is_index = rows[0].cell(0).is_empty() && rows[1].cell(0) == "0";
    let differs_from_data = is_index || seen.lone_texts > 0;
    if run >= numbers {
        let is_sure =
            is_index || rows[0].filled == 1 || numbers > 8 || numbers > 3 && has_fractions;
        (numbers > 3 || has_fractions || differs_from_data, sure_if(is_sure))
    } else if run > 8 || run > 2 && differs_from_data || seen.wholes_over_fractions > 1 {
        (true, sure_if(run > 2))
    } else {
        (false, sure_if(run < 3))
    }
}

/// If the row's numbers go 0, 1, 2, … or 1, 2, 3, …, as the columns of an unnamed frame do, returns
/// the length of the longest run. Where pandas has joined frames, the numbers start again at 0,
/// which pandas reads back as `0.1`.
fn numbering(row: &Record) -> Option<usize> {
    let numbers: Vec<&str> = row.cells.iter().filter(|text| is_number(text)).collect();
    let counts_from = |start: usize, run: &[&str]| {
        run.iter().zip(start..).all(|(text, expected)| *text == expected.to_string())
    };
    let runs = || numbers.chunk_by(|_, next| !matches!(*next, "0" | "0.1"));
    let longest = runs().map(<[_]>::len).max().unwrap_or(0);
    let is_joined = longest > 1 && numbers[0] == "0" && runs().all(|run| counts_from(1, &run[1..]));
    (is_joined || counts_from(0, &numbers) || counts_from(1, &numbers)).then_some(longest)
}

fn has_mark(number: &str) -> bool {
    number.contains(['.', ','])
}

/// Whether the row is a header that is written as a comment, as NumPy does.
fn is_numpy_header(row: &Record) -> bool {
    row.has_hash && row.cell(0).starts_with("# ")
}

/// Whether the rows below the header begin with an extra cell that names the row, as in R.
fn has_row_names(rows: &[Record]) -> bool {
    let [header, below @ ..] = rows else { return false };
    let names = || below.iter().map(|row| row.cell(0));
    let counts_up = || {
        names().all(|name| name.parse::<u64>().is_ok())
            && names().map(|name| name.parse::<u64>().ok()).is_sorted_by(|a, b| a < b)
    };
    let are_names =
        || !names().any(is_number) && names().collect::<BTreeSet<_>>().len() == below.len();
    below.len() > 1
        && !header.cells.iter().any(is_number)
        && commonest(below.iter().map(|row| row.filled)).0 == header.cells.len() + 1
        && (counts_up() || are_names())
}

/// Returns a name for each column, without the empty columns at the right. The first of `rows` is
/// the table's first row.
pub(super) fn names(rows: &[Record], has_header: bool) -> Vec<String> {
    let mut names = Vec::new();
    if has_header {
        names.extend(rows[0].cells.iter().map(str::to_owned));
    }
    if has_header && has_row_names(rows) {
        names.insert(0, String::new());
        return names;
    } else if has_header && is_numpy_header(&rows[0]) {
        names[0].drain(..2);
    }
    let (usual_cells, _) = commonest(rows.iter().map(|row| row.cells.len()));
    let cells = if has_header || rows.len() < 3 { rows[0].cells.len() } else { usual_cells };
    let alike = rows.iter().filter(|row| row.cells.len() == cells);
    names.resize(alike.map(|row| row.filled).max().unwrap_or(cells), String::new());
    names
}

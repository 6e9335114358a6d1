//! Weka's ARFF, dense and sparse, and KEEL's form of it.

mod date_pattern;
mod header;
mod keel;
mod tokens;

use super::builder::{Builder, Request};
use super::cell::{Cell, Notation};
use super::lines::Lines;
use crate::stream::Decimal;
use crate::stream::error::{Place, SourceError, wrong_width};
use crate::stream::table::Table;
use crate::words::{Value, quote};
use header::Header;
use tokens::{Split, Token};

/// Whether the first line that is not a comment is an ARFF declaration.
pub(super) fn is_arff(sample: &str) -> bool {
    let lines =
        sample.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}').trim_ascii());
    let first = lines.filter(|line| !line.is_empty()).find(|line| !line.starts_with('%'));
    first.is_none_or(|line| matches!(&*header::keyword(line), "@relation" | "@attribute"))
}

pub(super) fn read(lines: &mut Lines, request: Request) -> Result<Table, SourceError> {
    let Header { columns, warnings, doubts, .. } = Header::read(lines, request)?;
    let width = columns.len();
    let decimal = request.reading.dialect.decimal.unwrap_or(Decimal::Point);
    let mut builder = Builder::new("arff", columns, request, Notation { decimal, certain: false })?;
    builder.info.warnings.extend(warnings);
    builder.info.doubts.extend(doubts);
    let mut first_weight = None;
    let mut unequal_from = None;
    while builder.wants_rows() {
        let place = Place::Line(lines.number + 1);
        let Some(line) = lines.next()?.map(str::trim_ascii) else { break };
        let located = |error: SourceError| error.at(place);
        let rest = if let Some(inside) = line.strip_prefix('{') {
            let (row, rest) = sparse(inside, width).map_err(located)?;
            builder.push(place, |index| row[index].as_ref().map_or(Cell::Omitted, cell))?;
            rest
        } else {
            let (row, rest) = dense(line, width).map_err(located)?;
            if fits(&row, width) {
                builder.push(place, |index| cell(&row[index]))?;
            } else if rest.is_empty() && row.iter().all(|token| token.text.is_empty()) {
                continue;
            } else {
                let cells: Vec<String> = row.iter().map(|token| token.text.to_string()).collect();
                let hint = "mend the row, or the @attribute lines";
                return Err(wrong_width(&cells, width, lines.lacks_line_end, hint).at(place));
            }
            rest
        };
        let weight = weight(rest).map_err(located)?;
        if *first_weight.get_or_insert(weight) != weight {
            unequal_from.get_or_insert(lines.number);
        }
    }
    if let Some(line) = unequal_from.filter(|_| !request.reading.ignore_weights) {
        builder.info.doubts.push(format!(
            "the rows have unequal weights, from line {line}, but a run counts each row once; \
             accept that with {}",
            request.wording.set_to("ignore_weights", Value::Bool(true))
        ));
    }
    builder.finish()
}

#[inline]
fn cell<'a>(token: &'a Token) -> Cell<'a> {
    match &*token.text {
        "?" | "" if !token.is_quoted => Cell::Missing,
        text => Cell::Text(text),
    }
}

/// Whether the row has `width` values. Empty ones may follow, since MOA ends each row with a comma.
fn fits(row: &[Token], width: usize) -> bool {
    row.get(width..).is_some_and(|extra| extra.iter().all(|token| token.text.is_empty()))
}

/// Splits a dense row at commas, or at spaces too if commas give the wrong width. Weka accepts
/// spaces as separators, but other tools leave them unquoted in values.
fn dense(line: &str, width: usize) -> Result<(Vec<Token<'_>>, &str), SourceError> {
    let (row, rest) = tokens::split(line, Split::Commas)?;
    if !fits(&row, width)
        && let Ok((spaced, after)) = tokens::split(line, Split::CommasAndSpaces)
        && (fits(&spaced, width) || row.len() == 1)
    {
        return Ok((spaced, after));
    }
    Ok((row, rest))
}

fn sparse(inside: &str, width: usize) -> Result<(Vec<Option<Token<'_>>>, &str), SourceError> {
    let (tokens, rest) = tokens::split(inside, Split::CommasAndSpaces)?;
    let unclosed = || SourceError::new("the sparse row has no closing `}`; is the file cut off?");
    let rest = rest.strip_prefix('}').ok_or_else(unclosed)?;
    let mut row = vec![None; width];
    let mut tokens = tokens.into_iter();
    while let Some(Token { text: index, .. }) = tokens.next() {
        let problem =
            match (index.parse().ok().and_then(|index: usize| row.get_mut(index)), tokens.next()) {
                (None, _) => format!("is not an attribute's index, from 0 to {}", width - 1),
                (Some(Some(_)), _) => "is given twice".to_owned(),
                (_, None) => "has no value".to_owned(),
                (Some(slot), value) => {
                    *slot = value;
                    continue;
                }
            };
        return Err(SourceError::new(format!("in the sparse row, {} {problem}", quote(&index))));
    }
    Ok((row, rest))
}

/// The weight, such as `{2.5}`, in the text after a row's values, or else 1. Anything but a weight or
/// a comment is an error.
fn weight(rest: &str) -> Result<f64, SourceError> {
    let rest = rest.split('%').next().unwrap_or_default().trim_matches([',', ' ', '\t']);
    let inside = rest.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    match inside.and_then(|weight| weight.trim().parse::<f64>().ok()) {
        None if !rest.is_empty() => Err(SourceError::new(format!(
            "found {} after the row's values; quote a value with braces",
            quote(rest)
        ))),
        weight => Ok(weight.unwrap_or(1.0)),
    }
}

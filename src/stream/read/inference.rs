//! Infers a column's type, once all of its cells have been seen.

use std::collections::BTreeSet;

use super::cell;
use super::column::{Column, Context};
use super::dictionary::{Categories, Dictionary};
use super::names::Name;
use super::roles::{DATES, INDEX, Kind};
use crate::stream::error::SourceError;
use crate::stream::limits::{self, too_many};
use crate::words::{Value, Wording, quote};

/// Fewer rows than this say nothing about whether values repeat.
pub(super) const ENOUGH_ROWS: usize = 20;
/// A column with more distinct numbers than this holds measurements, not codes.
pub(super) const FEW_VALUES: usize = 20;

pub(super) enum Inferred {
    Numeric,
    Nominal(Categories),
    LeftOut(&'static str),
}

/// Infers a feature's type from its stored `values`. If it is nominal, its numbers are added to its
/// dictionary.
pub(super) fn feature_type(
    column: &mut Column,
    values: impl Iterator<Item = f64> + Clone,
    context: &Context,
) -> Result<Inferred, SourceError> {
    let words = &column.dictionary.words;
    let stray = words.iter().find(|word| !context.is_missing(&word.text, true));
    let has_text = if column.numbers > 0 { stray.is_some() } else { !words.is_empty() };
    let is_index = || match column.numbers {
        0 => words.iter().all(|word| word.count == 1),
        _ => values.clone().all(|value| value.fract() == 0.0),
    };
    let left_out = match column.kind {
        _ if column.left_out.is_some() => column.left_out,
        Kind::MaybeIndex | Kind::MaybeBlank if column.numbers == 0 && words.is_empty() => {
            Some("it has no name and no values")
        }
        Kind::MaybeIndex if is_index() => Some(INDEX),
        _ if !has_text => {
            return Ok(reason_to_leave_out_numbers(column, values)
                .map_or(Inferred::Numeric, Inferred::LeftOut));
        }
        Kind::Listed(_) => return Ok(Inferred::Nominal(column.dictionary.as_declared())),
        Kind::Nominal => None,
        _ => reason_to_leave_out(column, context.wording)?,
    };
    if let Some(reason) = left_out {
        return Ok(Inferred::LeftOut(reason));
    }
    if let Some(stray) = stray
        && column.numbers > 0
    {
        let refusal = || {
            let error = not_a_number(&stray.text, Some(column), context.wording);
            error.at(stray.first).in_column(&column.name)
        };
        for code in numbers_as_categories(column, values).ok_or_else(refusal)? {
            column.dictionary.add(&code.to_string(), &code.to_string(), context.place);
        }
    }
    Ok(Inferred::Nominal(column.categories(context)))
}

/// Returns the column's numbers if they are surely categories: they are few and whole, and most
/// cells are texts of several kinds.
fn numbers_as_categories(
    column: &Column,
    values: impl Iterator<Item = f64>,
) -> Option<BTreeSet<i64>> {
    if column.numbers >= column.dictionary.cells() || column.dictionary.words.len() < 2 {
        return None;
    }
    let mut codes = BTreeSet::new();
    for number in values.filter(|value| !value.is_nan()) {
        codes.insert(number as i64);
        if number.fract() != 0.0 || number.abs() > 1e15 || codes.len() > FEW_VALUES {
            return None;
        }
    }
    Some(codes)
}

/// Why a column of numbers is not a feature, if it is not. Its name and its values must agree that
/// it holds dates or identifiers.
fn reason_to_leave_out_numbers(
    column: &Column,
    values: impl Iterator<Item = f64> + Clone,
) -> Option<&'static str> {
    let name = Name::new(&column.name);
    let numbers = values.filter(|value| !value.is_nan());
    let are_distinct = || {
        let mut seen = BTreeSet::new();
        numbers.clone().take(10_000).all(|id| id.fract() == 0.0 && seen.insert(id.to_bits()))
    };
    if column.is_typed || column.numbers == 0 {
        None
    } else if (name.is_date() || column.name.eq_ignore_ascii_case("day"))
        && are_dates(numbers.clone())
    {
        Some(DATES)
    } else {
        (name.is_identifier() && column.numbers >= ENOUGH_ROWS && are_distinct())
            .then_some("an identifier: its values do not repeat")
    }
}

/// Whether the numbers can all be dates of one kind: a spreadsheet's days, such as 45413, digits
/// such as 20240501, or Unix times in any unit.
pub(super) fn are_dates(numbers: impl Iterator<Item = f64> + Clone) -> bool {
    let kinds = [2e4..8e4, 19e6..21e6, 1e8..5e18];
    kinds.iter().any(|kind| numbers.clone().all(|number| kind.contains(&number)))
}

/// Why a column of mostly texts is not a feature, if it is not. Texts that are really numbers, such
/// as `12%`, are an error.
fn reason_to_leave_out(
    column: &Column,
    wording: Wording,
) -> Result<Option<&'static str>, SourceError> {
    let dictionary = &column.dictionary;
    let words = &dictionary.words;
    if column.numbers >= dictionary.cells() {
        return Ok(None);
    }
    if dictionary.mostly(cell::is_date) {
        return Ok(Some(DATES));
    }
    let is_measured = |text: &str| {
        cell::number_within(text).is_some_and(|number| number.fract() != 0.0 || number.abs() > 1e15)
            || text.contains(['%', '$', '€', '£'])
    };
    let is_varied =
        words.len() > FEW_VALUES && !dictionary.mostly(|text| text.parse::<i64>().is_ok());
    // Literal strings that repeat are categories, even if they look like numbers.
    let are_codes =
        column.is_literal && words.len() <= FEW_VALUES && words.len() * 2 <= dictionary.cells();
    let has_number = |text: &str| cell::number_within(text).is_some();
    if !are_codes
        && dictionary.mostly(|text| has_number(text) || cell::is_missing(text))
        && (is_varied || words.iter().any(|word| is_measured(&word.text)))
        && let Some(word) = words.iter().find(|word| has_number(&word.text))
    {
        let error = not_a_number(&word.text, Some(column), wording);
        return Err(error.at(word.first).in_column(&column.name));
    }
    let name = Name::new(&column.name);
    let is_named_so = (name.is_identifier() || name.is_date()) && words.len() == dictionary.cells();
    Ok((is_named_so || hardly_repeats(dictionary))
        .then_some("an identifier or free text: its values hardly repeat"))
}

fn hardly_repeats(dictionary: &Dictionary) -> bool {
    let cells = dictionary.cells();
    cells >= ENOUGH_ROWS && dictionary.words.len() * 10 >= cells * 9
}

/// Returns the reason to leave out a column that has too many distinct texts, or else an error.
pub(super) fn over_category_limit(
    column: &Column,
    context: &Context,
) -> Result<&'static str, SourceError> {
    let wording = context.wording;
    if column.is_target {
        classes(column, context)?;
        let hint = format!("name the right column with {}", wording.setting("target"));
        return Err(too_many(limits::CLASSES, "classes", &hint));
    }
    if column.kind != Kind::Nominal
        && let Some(reason) = reason_to_leave_out(column, wording)?
    {
        return Ok(reason);
    }
    let hint = format!("leave it out with {}", wording.setting("ignore"));
    Err(too_many(limits::CATEGORIES, "categories", &hint))
}

/// Returns the target's classes, or an error if the column does not look like a class.
pub(super) fn classes(target: &Column, context: &Context) -> Result<Categories, SourceError> {
    let dictionary = &target.dictionary;
    if let Kind::Listed(_) = target.kind {
        return Ok(dictionary.as_declared());
    }
    let classes = target.categories(context);
    if target.kind == Kind::Nominal {
        return Ok(classes);
    }
    let count = classes.names.len();
    let rows = dictionary.cells();
    let number = |text: &str| context.notation.number(text);
    let has_fractions =
        classes.names.iter().filter_map(|name| number(name)).any(|n| n.fract() != 0.0);
    let is_continuous = dictionary.mostly(|text| number(text).is_some())
        && if has_fractions {
            count > FEW_VALUES || (count > 3 && count * 2 > rows)
        } else {
            count > 2 * FEW_VALUES && count * 4 > rows
        };
    let looks = if is_continuous {
        "continuous"
    } else if dictionary.mostly(cell::is_date) {
        "like dates"
    } else if count > 2 * FEW_VALUES && hardly_repeats(dictionary) {
        "like an identifier"
    } else {
        return Ok(classes);
    };
    let message = format!(
        "the target looks {looks}, with {count} different values in {rows} rows; name the column \
         of classes with {} or a file of them with {}, or if these are classes say {}",
        context.wording.setting("target"),
        context.wording.setting("labels"),
        context.wording.set_to("nominal", Value::Item(&(target.position + 1).to_string()))
    );
    Err(SourceError::new(message).in_column(&target.name))
}

/// Explains a text where a number belongs. `guessed` is the column, if nobody declared it numeric.
pub(super) fn not_a_number(text: &str, guessed: Option<&Column>, wording: Wording) -> SourceError {
    let [missing, numeric, nominal, decimal, ignore] =
        ["missing", "numeric", "nominal", "decimal", "ignore"].map(|name| wording.setting(name));
    let parsed = text.parse::<f64>().ok().or_else(|| text.replace(',', ".").parse().ok());
    let problem = match parsed {
        Some(number) if number.is_infinite() && !text.contains(|c: char| c.is_ascii_digit()) => {
            format!("is infinite; correct it, or make it a missing value with {missing}")
        }
        Some(number) if number.abs() > limits::MAGNITUDE => format!(
            "is beyond ±{:e}, which is the limit; use larger units, or list it with {missing}",
            limits::MAGNITUDE
        ),
        _ if guessed.is_some_and(|column| column.kind == Kind::Text) && cell::is_number(text) => {
            format!(
                "is a number stored as text; say which the column is with {numeric} or {nominal}"
            )
        }
        _ if cell::is_number(text) => format!(
            "is not written with this file's decimal mark; correct it, or give the mark with \
             {decimal}"
        ),
        _ if guessed.is_some_and(|column| column.numbers == 0) => {
            format!("is a number with a unit or sign; remove that, or use {nominal} or {ignore}")
        }
        _ => format!(
            "is not a number; correct it, make it a missing value with {missing}, or read the \
             column as categories with {nominal}"
        ),
    };
    SourceError::new(format!("{} {problem}", quote(text)))
}

//! Warnings about the cells of one column, and about the columns and rows that were left out.

use super::cell;
use super::column::{Column, Context};
use super::dictionary::{Categories, Merger};
use super::inference::{ENOUGH_ROWS, are_dates};
use super::names::Name;
use super::roles::{DATES, REQUESTED, STRING_ATTRIBUTE};
use crate::stream::error::{self, list_some};
use crate::stream::metadata::LeftOut;
use crate::stream::table::TableInfo;
use crate::words::{Value, Wording, counted, quote};

pub(super) fn about_numbers(
    column: &Column,
    values: impl Iterator<Item = f64> + Clone,
    wording: Wording,
) -> Option<String> {
    let name = error::column(&column.name);
    if let Some(text) = &column.grouped {
        return Some(format!(
            "in {name}, {} is read as grouped thousands; if it is a fraction, see {}",
            quote(text),
            wording.setting("decimal")
        ));
    }
    let are_whole = || values.clone().all(|value| value.fract() == 0.0);
    let is_long = column.numbers >= ENOUGH_ROWS;
    let named = Name::new(&column.name);
    let is_suspect = (named.is_identifier() || named.is_date()) && are_whole()
        || is_long && values.clone().is_sorted_by(|a, b| a < b) && are_whole()
        || is_long && values.clone().is_sorted() && are_dates(values.clone());
    (is_suspect && !column.is_typed).then(|| {
        let hint = format!("leave it out with {}", wording.setting("ignore"));
        format!("{name} looks like an identifier or a date, and is used as a feature; {hint}")
    })
}

pub(super) fn about_categories(
    column: &Column,
    categories: &Categories,
    wording: Wording,
) -> Vec<String> {
    let name = error::column(&column.name);
    let mixed = (column.numbers > 0).then(|| {
        format!(
            "{name} mixes texts and numbers, and is read as categories; confirm it with {}",
            wording.setting("nominal")
        )
    });
    let mistyped = misspelling(categories).map(|(rare, common)| {
        let (rare, common) = (quote(rare), quote(common));
        format!("in {name}, {rare} occurs once; is it {common}, mistyped or cut off?")
    });
    mixed.into_iter().chain(mistyped).collect()
}

pub(super) fn about_mergers(
    column: &Column,
    categories: &Categories,
    context: &Context,
) -> Option<String> {
    (!categories.mergers.is_empty() && context.reading.keep_case.is_none()).then(|| {
        format!(
            "in {}, these spellings are merged: {}; {} keeps them apart",
            error::column(&column.name),
            list_some(categories.mergers.iter().map(Merger::to_string)),
            context.wording.set_to("keep_case", Value::Bool(true))
        )
    })
}

/// Finds a category that occurs once and is nearly a common one. Returns the two.
fn misspelling(categories: &Categories) -> Option<(&str, &str)> {
    let is_word = |name: &&str| name.len() < 60 && !name.contains(|c: char| c.is_ascii_digit());
    let with = |test: fn(usize) -> bool| {
        let counted = categories.names.iter().zip(&categories.counts);
        let chosen = counted.filter(move |(_, count)| test(**count));
        chosen.map(|(name, _)| name.as_str()).filter(is_word).take(100)
    };
    with(|count| count == 1).find_map(|rare| {
        let is_near = |common: &&str| {
            common.starts_with(rare)
                || (common.len() > 2 && rare.contains(common))
                || (rare.len() > 2 && strsim::damerau_levenshtein(rare, common) == 1)
        };
        Some((rare, with(|count| count >= 5).find(is_near)?))
    })
}

pub(super) fn about_classes(
    target: &Column,
    classes: &Categories,
    wording: Wording,
) -> Option<String> {
    let name = error::column(&target.name);
    let odd = Vec::from_iter(classes.names.iter().filter(|name| !cell::is_number(name)));
    match (&classes.names[..], &odd[..]) {
        ([only], _) => Some(format!(
            "every row has the class {}; is {name} the right {}?",
            quote(only),
            wording.setting("target")
        )),
        ([_, _, _, ..], [odd]) if !target.is_typed && !target.is_literal => Some(format!(
            "in {name}, {} is a class, unlike the other numbers; if it is a missing value, see {}",
            quote(odd),
            wording.setting("missing")
        )),
        _ => None,
    }
}

pub(super) fn about_left_out(info: &TableInfo, wording: Wording) -> Vec<String> {
    let unasked = info.left_out.iter().filter(|column| !REQUESTED.contains(&column.reason));
    let describe = |LeftOut { name, reason }: &LeftOut| {
        let warning = format!("{} is left out: {reason}", error::column(name));
        if *reason == STRING_ATTRIBUTE {
            format!("{warning} ({} keeps it)", wording.setting("nominal"))
        } else if *reason == DATES && info.times.is_none() {
            let time = wording.setting("time");
            format!("{warning}; if they say when each row arrives, give the column to {time}")
        } else {
            warning
        }
    };
    let rows = info.unlabelled_rows;
    let unlabelled = (rows > 0).then(|| format!("left out {} with no label", counted(rows, "row")));
    unasked.map(describe).chain(unlabelled).collect()
}

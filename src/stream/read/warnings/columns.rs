//! Warnings about the cells of one column, and about the columns and rows that were left out.

use std::collections::BTreeSet;

use crate::stream::error::{self, list_some, quote_some};
use crate::stream::metadata::LeftOut;
use crate::stream::read::cell;
use crate::stream::read::column::{Column, Context};
use crate::stream::read::dictionary::Categories;
use crate::stream::read::inference::ENOUGH_ROWS;
use crate::stream::read::roles::{self, IGNORED, STRING_ATTRIBUTE};
use crate::stream::table::TableInfo;
use crate::words::{Value, Wording, counted, quote};

pub(in crate::stream::read) fn about_numbers(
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
    let rises = || column.numbers >= ENOUGH_ROWS && values.clone().is_sorted_by(|a, b| a < b);
    let is_suspect = roles::is_identifier_name(&column.name) || rises();
    (is_suspect && values.clone().all(|value| value.fract() == 0.0)).then(|| {
        let hint = format!("leave it out with {}", wording.setting("ignore"));
        format!("{name} looks like an identifier or a date, and is used as a feature; {hint}")
    })
}

pub(in crate::stream::read) fn about_categories(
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
    let merged = (!categories.mergers.is_empty()).then(|| {
        let pairs = list_some(categories.mergers.iter().cloned());
        let keep_case = wording.set_to("keep_case", Value::Bool(true));
        format!("in {name}, these spellings are merged: {pairs}; {keep_case} keeps them apart")
    });
    let mistyped = misspelling(categories).map(|(rare, common)| {
        let (rare, common) = (quote(rare), quote(common));
        format!("in {name}, {rare} occurs once; is it {common}, mistyped or cut off?")
    });
    [mixed, merged, mistyped].into_iter().flatten().collect()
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

pub(in crate::stream::read) fn about_classes(
    target: &Column,
    classes: &Categories,
    wording: Wording,
) -> Vec<String> {
    let name = error::column(&target.name);
    let is_odd = |name: &&String| !cell::is_number(name) || name.starts_with("-99");
    let odd: Vec<&String> = classes.names.iter().filter(is_odd).collect();
    let doubt = match (&classes.names[..], &odd[..]) {
        ([only], _) => Some(format!(
            "every row has the class {}; is {name} the right {}?",
            quote(only),
            wording.setting("target")
        )),
        ([_, _, _, ..], [odd]) => Some(format!(
            "in {name}, {} is a class, unlike the other numbers; if it is a missing value, see {}",
            quote(odd),
            wording.setting("missing")
        )),
        _ => None,
    };
    doubt.into_iter().chain(about_categories(target, classes, wording)).collect()
}

/// Warns of strings that are read as missing. In a format that has nulls, the string `NA` may well
/// mean North America.
pub(in crate::stream::read) fn about_strings<'a>(
    columns: impl Iterator<Item = &'a Column>,
    context: &Context,
) -> Vec<String> {
    let about = |column: &Column| {
        let missing = column.dictionary.codes.iter().filter(|(_, code)| code.is_none());
        let is_unasked = |text: &&str| {
            !text.is_empty() && cell::is_missing(text) && !context.is_listed_as_missing(text)
        };
        let texts: BTreeSet<&str> =
            missing.map(|(text, _)| cell::clean(text)).filter(is_unasked).collect();
        (!texts.is_empty()).then(|| {
            format!(
                "in {}, the string {} is read as a missing value; to keep it, give {} an empty text",
                error::column(&column.name),
                quote_some(texts),
                context.wording.setting("missing")
            )
        })
    };
    columns.filter_map(about).collect()
}

pub(in crate::stream::read) fn about_left_out(info: &TableInfo, wording: Wording) -> Vec<String> {
    let unasked = info.left_out.iter().filter(|column| column.reason != IGNORED);
    let describe = |LeftOut { name, reason }: &LeftOut| {
        let warning = format!("{} is left out: {reason}", error::column(name));
        if *reason == STRING_ATTRIBUTE {
            format!("{warning} ({} keeps it)", wording.setting("nominal"))
        } else {
            warning
        }
    };
    let rows = info.unlabelled_rows;
    let unlabelled = (rows > 0).then(|| format!("left out {} with no label", counted(rows, "row")));
    unasked.map(describe).chain(unlabelled).collect()
}

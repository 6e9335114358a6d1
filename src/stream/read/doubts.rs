//! Warnings about a table that was read, but perhaps not as its author meant.

use super::cell;
use super::column::Column;
use super::dictionary::Categories;
use super::roles::{self, IGNORED};
use super::verdict::ENOUGH_ROWS;
use crate::stream::error::{self};
use crate::stream::facts::LeftOut;
use crate::stream::table::Notes;
use crate::words::{counted, quote};

pub(super) fn about_numbers(
    column: &Column,
    values: impl Iterator<Item = f64> + Clone,
) -> Option<String> {
    let name = error::column(&column.name);
    if let Some(text) = &column.grouped {
        let text = quote(text);
        return Some(format!(
            "in {name}, {text} is read as grouped thousands; if it is a fraction, see --decimal"
        ));
    }
    let rises = || column.numbers >= ENOUGH_ROWS && values.clone().is_sorted_by(|a, b| a < b);
    let is_suspect = roles::is_identifier_name(&column.name) || rises();
    (is_suspect && values.clone().all(|value| value.fract() == 0.0)).then(|| {
        format!("{name} looks like an identifier or a date, and is used as a feature; leave it out with --ignore")
    })
}

pub(super) fn about_categories(column: &Column, categories: &Categories) -> Option<String> {
    let name = error::column(&column.name);
    if column.numbers > 0 {
        Some(format!(
            "{name} mixes texts and numbers, and is read as categories; confirm it with --nominal"
        ))
    } else if let Some(pair) = &categories.merged {
        Some(format!(
            "in {name}, spellings such as {pair} are one value; --keep-case keeps them apart"
        ))
    } else {
        let (rare, common) = misspelling(categories)?;
        Some(format!(
            "in {name}, {} occurs once; is it {}, mistyped or cut off?",
            quote(rare),
            quote(common)
        ))
    }
}

/// A value of one row that is nearly a common one.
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

pub(super) fn about_classes(target: &Column, classes: &Categories) -> Option<String> {
    let name = error::column(&target.name);
    let texts: Vec<&String> = classes.names.iter().filter(|name| !cell::is_number(name)).collect();
    match (classes.names.as_slice(), texts.as_slice()) {
        ([only], _) => {
            Some(format!("every row has the class {}; is {name} the right --target?", quote(only)))
        }
        ([_, _, _, ..], [odd]) => Some(format!(
            "in {name}, {} is a class, though the others are numbers; if it is a gap, see --missing",
            quote(odd)
        )),
        _ => about_categories(target, classes),
    }
}

pub(super) fn about_losses(notes: &Notes) -> Vec<String> {
    let unasked = notes.left_out.iter().filter(|column| column.reason != IGNORED);
    let describe = |LeftOut { name, reason }: &LeftOut| {
        format!("{} is left out: {reason}", error::column(name))
    };
    let rows = notes.unlabelled_rows;
    let unlabelled = (rows > 0).then(|| format!("left out {} with no label", counted(rows, "row")));
    unasked.map(describe).chain(unlabelled).collect()
}

//! Signs that the wrong column is the target, or that a feature gives it away.

use std::collections::BTreeSet;

use crate::stream::error::{self, quote_some};
use crate::stream::read::inference::ENOUGH_ROWS;
use crate::stream::read::roles::is_target_name;
use crate::stream::table::Table;
use crate::words::{Wording, quote};

/// A column with more distinct whole numbers than this more likely holds counts than classes.
const FEW_CLASSES: usize = 10;
const LABEL_WORDS: [&str; 6] = ["class", "label", "labels", "target", "outcome", "diagnosis"];

/// Warns of a doubtful target. `may_be_quantity` says that it was chosen only because it is the
/// last column. The columns' ranges must be filled in.
pub(in crate::stream::read) fn about_target(
    table: &Table,
    may_be_quantity: bool,
    wording: Wording,
) -> Vec<String> {
    let target = quote(&table.target);
    let is_in_doubt = may_be_quantity && table.labels.len() >= ENOUGH_ROWS;
    let likelier = if is_in_doubt { likelier_class(table) } else { None };
    let mut labels = other_labels(table);
    labels.retain(|&at| Some(at) != likelier);
    let other_labels = (!labels.is_empty()).then(|| {
        format!(
            "the target is {target}, and these features look like labels too: {}; choose with \
             {}, and leave the others out with {}",
            quote_some(labels.iter().map(|&at| table.columns[at].name.as_str())),
            wording.setting("target"),
            wording.setting("ignore")
        )
    });
    let likelier = likelier.map(|at| {
        format!(
            "the target {target}, with {} different numbers, looks like a count or a measurement, \
             and {} like the class; say which it is with {}",
            table.classes.len(),
            error::column(&table.columns[at].name),
            wording.setting("target")
        )
    });
    other_labels.into_iter().chain(likelier).collect()
}

/// How many values a feature has, if they are categories or a few whole numbers.
fn codes(table: &Table, at: usize) -> Option<usize> {
    if !table.columns[at].is_numeric() {
        return Some(table.columns[at].categories.len());
    }
    let mut sample = BTreeSet::new();
    let is_code = |value: f64| {
        sample.insert(value as i64);
        value.fract() == 0.0 && sample.len() <= FEW_CLASSES
    };
    let values = table.column(at).step_by((table.labels.len() / 1000) | 1);
    values.filter(|value| !value.is_nan()).all(is_code).then_some(sample.len())
}

/// Finds the features that may be labels: those named like labels, or else the binary columns that
/// follow a table of measurements.
fn other_labels(table: &Table) -> Vec<usize> {
    let is_named_so = |&at: &usize| {
        let name = table.columns[at].name.to_lowercase();
        let words: Vec<&str> =
            name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let has_word = words == ["y"] || words.iter().any(|word| LABEL_WORDS.contains(word));
        is_target_name(&name) || has_word && codes(table, at).is_some()
    };
    let all = 0..table.columns.len();
    let named: Vec<usize> = all.clone().filter(is_named_so).collect();
    if !named.is_empty() || table.classes.len() != 2 || is_target_name(&table.target) {
        return named;
    }
    let first_flag = all.clone().rfind(|&at| codes(table, at) != Some(2)).map_or(0, |at| at + 1);
    let is_multilabel = first_flag > 1
        && all.end - first_flag > 1
        && (0..first_flag).all(|at| codes(table, at).is_none());
    if is_multilabel { (first_flag..all.end).collect() } else { Vec::new() }
}

/// The feature that looks like the class, if the target's labels look like a quantity.
fn likelier_class(table: &Table) -> Option<usize> {
    let number = |label: &String| label.replace(',', ".").parse().ok();
    let numbers: Vec<f64> = table.classes.iter().map(number).collect::<Option<_>>()?;
    let count = numbers.len();
    let min = numbers[0];
    let max = numbers[numbers.len() - 1];
    let is_like_its_neighbour =
        table.columns.last().is_some_and(|last| (last.min, last.max) == (Some(min), Some(max)));
    let are_uneven =
        max - min >= 2.0 * count as f64 || numbers.iter().any(|number| number.fract() != 0.0);
    if count < 3 || !(count > FEW_CLASSES || is_like_its_neighbour || are_uneven) {
        return None;
    }
    let is_candidate =
        |&at: &usize| codes(table, at).is_some_and(|codes| (2..=100).contains(&codes));
    let candidates: Vec<usize> = (0..table.columns.len()).filter(is_candidate).collect();
    let nominal: Vec<usize> =
        candidates.iter().copied().filter(|&at| !table.columns[at].is_numeric()).collect();
    match (&nominal[..], &candidates[..]) {
        (&[only], _) | (_, &[only]) => Some(only),
        (_, &[0, ..]) if codes(table, 0) < Some(count) => Some(0),
        _ => None,
    }
}

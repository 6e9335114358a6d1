//! The columns and rows of a wide table that hold no method's or dataset's scores.

use super::metric_names::is_metric;
use super::names::{has_word, is_listed, is_number};
use super::raw_table::RawTable;
use super::{TableError, TableOptions};
use crate::stats;
use crate::words::words_of;

const SUMMARIES: &str = "mean average avg geomean median total overall sum std sd stdev stddev rank \
                         ranking wins wtl pvalue best worst max min";
const SUMMARY_QUALIFIERS: &str = "of over all grand accuracy acc kappa score error dev deviation \
                                  friedman geometric real world synthetic dataset stream";
/// These words make a name suspect even beside unknown ones.
const CLEAR_SUMMARIES: &str = "average avg overall";
const SPREADS: &str = "std sd stdev stddev sem stderr deviation var variance ci rank";
const DESCRIPTIONS: &str = "instance inst sample row example feature feat attribute attr class \
                            label dimension dim size length drift year id seed fold run step epoch";
const DESCRIPTION_QUALIFIERS: &str = "n no nr num number of total numeric nominal train test";

/// A column or a row of the table.
pub(super) struct Line<'a> {
    /// The line as a message names it, such as "the column `Mean`".
    pub place: String,
    pub name: &'a str,
    pub cells: Vec<&'a str>,
}

enum Verdict {
    Scores,
    /// The line is left out, being this.
    Extra(&'static str),
    /// The line may be this, or may hold scores.
    Doubtful(&'static str),
}

/// The positions of the `lines` that hold scores. They are all methods, or else all datasets.
pub(super) fn score_lines(
    table: &RawTable,
    lines: &[Line<'_>],
    are_methods: bool,
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<usize>, TableError> {
    let metrics = lines.iter().filter(|line| is_metric(line.name) && !is_summary(line.name));
    // A method may be called MAP or ACC, so one short name alone is no sign of a metric.
    let are_metrics = 2 * metrics.count() >= lines.len().max(3);
    let mut kept = Vec::new();
    for (at, line @ Line { place, name, .. }) in lines.iter().enumerate() {
        let is_metric = || is_metric(name) && (are_metrics || name.len() > 3) && lines.len() > 1;
        let verdict = match verdict(table, line, lines, are_methods) {
            _ if options.keeps(name) => Verdict::Scores,
            Verdict::Scores if is_metric() => Verdict::Doubtful("a metric of its own"),
            verdict => verdict,
        };
        let keep = || options.keep_hint(name);
        match verdict {
            Verdict::Scores => kept.push(at),
            Verdict::Extra(what) => {
                warnings.push(format!("{place} is left out as {what}; {} keeps it", keep()));
            }
            Verdict::Doubtful(what) => {
                let noun = if are_methods { "method" } else { "dataset" };
                return Err(table.error(format!(
                    "{place} looks like {what}, not a {noun}; leave it out with {}, or say {}",
                    table.setting("ignore"),
                    keep()
                )));
            }
        }
    }
    Ok(kept)
}

fn verdict(table: &RawTable, line: &Line<'_>, all: &[Line<'_>], is_method: bool) -> Verdict {
    const SUMMARY: &str = "a summary of the others";
    if is_summary(line.name) {
        // A method may well be called Mean or Max.
        let may_be_method =
            is_method && words_of(line.name).len() == 1 && !is_mean(table, line, all);
        if may_be_method { Verdict::Doubtful(SUMMARY) } else { Verdict::Extra(SUMMARY) }
    } else if is_method && is_description(table, line) {
        let varies = line.cells.iter().any(|text| *text != line.cells[0]);
        if varies && has_word(line.name, "step epoch seed fold run") {
            Verdict::Doubtful("the steps of a curve or the numbers of runs")
        } else {
            Verdict::Extra("a description of the data")
        }
    } else if is_spread(line.name, all) {
        Verdict::Extra("the spread or the rank of other scores")
    } else if !is_method && has_word(line.name, CLEAR_SUMMARIES) {
        Verdict::Doubtful(SUMMARY)
    } else {
        Verdict::Scores
    }
}

/// Whether a name has a word of `main`, and no other words than `qualifiers`.
fn consists_of(name: &str, main: &str, qualifiers: &str) -> bool {
    has_word(name, main)
        && words_of(name).iter().all(|word| is_listed(word, main) || is_listed(word, qualifiers))
}

/// Whether the name is like "Mean", "Avg. rank" or "Average of accuracy".
fn is_summary(name: &str) -> bool {
    consists_of(name, SUMMARIES, SUMMARY_QUALIFIERS)
        || is_listed(&words_of(name).concat(), SUMMARIES)
}

/// Whether the line holds the mean of the other methods, up to rounding.
fn is_mean(table: &RawTable, line: &Line<'_>, all: &[Line<'_>]) -> bool {
    let is_method = |other: &&Line<'_>| {
        !is_summary(other.name) && !is_description(table, other) && !is_spread(other.name, all)
    };
    let methods = Vec::from_iter(all.iter().filter(is_method));
    let decimals = |text: &&str| {
        let fraction = text.split_once(['.', ',']).map_or("", |(_, fraction)| fraction);
        fraction.bytes().take_while(u8::is_ascii_digit).count().min(6)
    };
    let tolerance = libm::exp10(-(line.cells.iter().map(decimals).max().unwrap_or(0) as f64));
    line.cells.iter().enumerate().all(|(at, text)| {
        let mean = stats::mean(methods.iter().filter_map(|other| table.value(other.cells[at])));
        table.value(text).zip(mean).is_none_or(|(own, mean)| (own - mean).abs() <= tolerance)
    })
}

/// Whether the line counts something about each dataset, as `#Features` does.
fn is_description(table: &RawTable, line: &Line<'_>) -> bool {
    let is_count = |text: &&str| table.value(text).is_none_or(|value| value.fract() == 0.0);
    is_listed(&words_of(line.name).concat(), "ir imbalanceratio")
        || consists_of(line.name, DESCRIPTIONS, DESCRIPTION_QUALIFIERS)
            && line.cells.iter().all(is_count)
}

/// Whether the name is like `ht_std`, beside a line named `ht` or `ht_mean`.
fn is_spread(name: &str, all: &[Line<'_>]) -> bool {
    let without = |name: &str, list: &str| {
        Vec::from_iter(words_of(name).into_iter().filter(|word| !is_listed(word, list)))
    };
    if !has_word(name, SPREADS) {
        return false;
    }
    let subject = without(name, SPREADS);
    // pandas numbers the repeats of a heading, as in `std.1`.
    subject.iter().all(|word| is_number(word))
        || all.iter().any(|other| without(other.name, "mean avg") == subject)
}

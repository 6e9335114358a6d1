//! The checks that apply to both long and wide tables.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use super::names::{STEP_WORDS, is_listed, is_number};
use super::raw_table::RawTable;
use super::{TableError, TableOptions};
use crate::report::scores::{Scores, all_values};
use crate::words::{quote, words_of};

/// The Bayesian test takes about ten seconds on this many datasets × methods.
const MAX_CELLS: usize = 100_000;

pub(super) fn check_size(
    table: &RawTable,
    datasets: usize,
    methods: usize,
) -> Result<(), TableError> {
    if datasets.saturating_mul(methods) <= MAX_CELLS {
        return Ok(());
    }
    Err(table.error(format!(
        "{datasets} datasets × {methods} methods is past the limit of {MAX_CELLS} cells; is it a table of scores?"
    )))
}

/// Refuses a name to ignore or keep that is not in the table, since it must be a typing mistake.
pub(super) fn check_names<'a>(
    table: &RawTable,
    options: &TableOptions,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), TableError> {
    for (setting, given) in [("ignore", &options.ignore), ("keep", &options.keep)] {
        if let Some(name) = given.iter().find(|name| !names.clone().any(|known| known == *name)) {
            let hint = did_you_mean(name, BTreeSet::from_iter(names));
            let setting = table.setting(setting);
            return Err(table.error(format!("{setting}: there is no `{name}`; {hint}")));
        }
    }
    Ok(())
}

/// Refuses datasets that are named like the steps of a curve: `epoch 1` and `epoch 2`, or 500, 1000
/// and 1500.
pub(super) fn check_datasets(
    table: &RawTable,
    datasets: &[String],
    options: &TableOptions,
) -> Result<(), TableError> {
    let is_step = |name: &String| {
        words_of(name).windows(2).any(|pair| is_listed(&pair[0], STEP_WORDS) && is_number(&pair[1]))
    };
    let numbers: Option<Vec<f64>> = datasets.iter().map(|name| table.number(name)).collect();
    // The last step of a curve is often shorter than the others.
    let are_strides = |numbers: Vec<f64>| match &numbers[..] {
        [first, second, _, ..] if second - first >= 5.0 => {
            let even = &numbers[..3.max(numbers.len() - 1)];
            even.windows(2).all(|pair| pair[1] - pair[0] == second - first)
        }
        _ => false,
    };
    let are_steps = datasets.iter().all(is_step) || numbers.is_some_and(are_strides);
    let is_kept = datasets.iter().chain(&table.header).any(|name| options.keeps(name));
    match datasets {
        [first, second, ..] if are_steps && !is_kept => Err(table.error(format!(
            "{}, {} and the rest look like the steps of one curve; if they are datasets, say {}",
            quote(first),
            quote(second),
            options.keep_hint(first)
        ))),
        _ => Ok(()),
    }
}

/// Refuses scores of quality that seem to be in several units, as happens when they are gathered
/// from several tools, or stand beside a count.
pub(super) fn check_units(
    table: &RawTable,
    scores: &Scores,
    options: &TableOptions,
) -> Result<(), TableError> {
    // Where every score is a whole number, the metric itself is a count.
    if all_values(&scores.cells).iter().all(|value| value.fract() == 0.0) {
        return Ok(());
    }
    let of_method =
        |m: usize| scores.cells.iter().flat_map(|row| &row[m].values).copied().collect();
    let of_dataset = |d: usize| all_values(&scores.cells[d..=d]);
    let axes: [(_, &dyn Fn(usize) -> Vec<f64>); 2] =
        [(&scores.methods, &of_method), (&scores.datasets, &of_dataset)];
    // A metric that the user had to explain may well have another scale on each dataset.
    for (names, values) in &axes[..if options.higher_is_better { 1 } else { 2 }] {
        let all = names.iter().enumerate().map(|(at, name)| (name, Look::of(&values(at))));
        let looks = Vec::from_iter(all.filter(|(name, _)| !options.keeps(name)));
        let with = |look| Vec::from_iter(looks.iter().filter(|it| it.1 == look).map(|it| it.0));
        let [fractions, percentages, counts] =
            [Look::Fractions, Look::Percentages, Look::Counts].map(with);
        let (odd, problem) = match (&fractions[..], &percentages[..], &counts[..]) {
            ([fraction, ..], [percent, ..], []) => {
                let odd = if fractions.len() <= percentages.len() { fraction } else { percent };
                let [fraction, percent] = [fraction, percent].map(|name| quote(name));
                (odd, format!("{fraction} looks like fractions and {percent} like percentages"))
            }
            (.., [count, ..]) if 2 * (fractions.len() + percentages.len()) >= looks.len() => {
                (count, format!("{} looks like counts, unlike the other scores", quote(count)))
            }
            _ => continue,
        };
        return Err(table.error(format!(
            "{problem}; give all in one unit, leave it out with {}, or say {}",
            table.setting("ignore"),
            options.keep_hint(odd)
        )));
    }
    Ok(())
}

/// The unit that some scores seem to have.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    Fractions,
    Percentages,
    Counts,
    Other,
}

impl Look {
    fn of(values: &[f64]) -> Self {
        let all_within = |low, high| values.iter().all(|value| (low..=high).contains(value));
        let are_whole = values.iter().all(|value| value.fract() == 0.0);
        match values {
            [] => Self::Other,
            _ if all_within(0.05, 1.0) && !are_whole => Self::Fractions,
            _ if all_within(10.0, 100.0) => Self::Percentages,
            _ if are_whole && values.iter().any(|&value| value >= 150.0) => Self::Counts,
            _ => Self::Other,
        }
    }
}

//! Finds the datasets of an imported table that are copies of one stream.

use std::collections::BTreeSet;

use super::names::{REPEAT_WORDS, is_listed, is_number};
use super::raw_table::{RawTable, Row};
use crate::stats::connected_groups;
use crate::words::words_of;

/// With a number after them, these words say only how a stream was cut, ordered or labelled.
const SETTINGS: &str = "state shuffle shuffled perm permutation order limit rows first delay \
                        labelled labeled chunk label budget warm up warmup window copy";
/// These words say the same with no number.
const TREATMENTS: &str = "shuffled scaled unscaled minmax normalized normalised delayed";
const SCALES: &str = "none minmax standard";

/// A name's words without those of [`SETTINGS`], of [`TREATMENTS`] and of repeats.
fn stem(name: &str) -> Vec<String> {
    let words = words_of(name);
    let is_key = |word: &&String| is_listed(word, SETTINGS) || is_listed(word, REPEAT_WORDS);
    let mut stem = Vec::new();
    let mut rest = &words[..];
    while let [word, after @ ..] = rest {
        let keys = rest.iter().take_while(is_key).count();
        let numbers = rest[keys..].iter().take_while(|word| is_number(word)).count();
        if keys > 0 && numbers > 0 {
            rest = &rest[keys + numbers..];
        } else if word == "scale" && after.first().is_some_and(|it| is_listed(it, SCALES)) {
            rest = &after[1..];
        } else {
            stem.extend((!is_listed(word, TREATMENTS)).then(|| word.clone()));
            rest = after;
        }
    }
    stem
}

/// An id for each dataset, which names such as `sea_seed1` and `sea (seed=2)` share.
pub(super) fn origins_by_name(datasets: &[String]) -> Vec<String> {
    let shortened = datasets.iter().map(|name| (stem(name), words_of(name)));
    let shared = BTreeSet::from_iter(shortened.filter(|(stem, all)| stem != all).map(|it| it.0));
    let origin = |name: &String| match stem(name) {
        stem if shared.contains(&stem) => {
            format!("stem {}", stem.join(" "))
        }
        _ => format!("name {name}"),
    };
    datasets.iter().map(origin).collect()
}

/// An id for each dataset of a table with a row for each run. `runs` has each one's rows by method.
///
/// The column `data_origin` of `runs.parquet` decides. Without it, the names and the checksums do.
pub(super) fn origins_by_runs(
    table: &RawTable,
    datasets: &[String],
    runs: &[Vec<Vec<&Row>>],
) -> Vec<String> {
    let by_name = origins_by_name(datasets);
    let columns = ["data_origin", "data_sha256"].map(|name| table.column(name));
    if columns == [None; 2] {
        return by_name;
    }
    let ids = |d: usize| {
        let cells = |column: Option<usize>| {
            let cells = runs[d].iter().flatten().filter_map(|row| Some(&row.cells[column?]));
            BTreeSet::from_iter(cells.filter(|cell| !cell.is_empty()))
        };
        match columns.map(cells) {
            [origins, checksums] if origins.is_empty() => &checksums | &[&by_name[d]].into(),
            [origins, _] => origins,
        }
    };
    let ids = Vec::from_iter((0..datasets.len()).map(ids));
    let mut origins = datasets.to_vec();
    for group in connected_groups(ids.len(), |a, b| !ids[a].is_disjoint(&ids[b])) {
        for &d in &group {
            origins[d].clone_from(&datasets[group[0]]);
        }
    }
    origins
}

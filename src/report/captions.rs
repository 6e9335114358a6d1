//! The protocol as each table, figure and page states it.

use std::collections::BTreeSet;

use super::scores::RunGrid;
use super::subset::Subset;
use super::{cautions, listed, protocol};
use crate::store::distinct;

/// The sentences for a table whose datasets have the same listed values.
pub(super) fn for_table(grid: &RunGrid<'_>, subset: &Subset) -> Vec<String> {
    protocol::for_caption(&grid.plain, subset)
}

/// The sentences for a figure. It needs none if every label of the streams as they are arrives at
/// once.
pub(super) fn for_figure(grid: &RunGrid<'_>, subset: &Subset) -> Vec<String> {
    let mut datasets = subset.planned_datasets(&grid.plain);
    match datasets.all(|one| one.protocol.is_immediate() && one.inject.is_none()) {
        true => Vec::new(),
        false => sentences(grid, subset),
    }
}

/// The protocol without the generators' settings and the warnings about the data.
pub(super) fn sentences(grid: &RunGrid<'_>, subset: &Subset) -> Vec<String> {
    protocol::sentences(&grid.plain, subset)
}

/// The sentences that hold for each of the subsets, which are one for each listed value.
pub(super) fn shared(subsets: &[Subset], of: impl Fn(&Subset) -> Vec<String>) -> Vec<String> {
    let shared = |mut shared: Vec<String>, own: Vec<String>| {
        shared.retain(|sentence| own.contains(sentence));
        shared
    };
    subsets.iter().map(of).reduce(shared).unwrap_or_default()
}

/// The whole protocol. The sentences that hold for only some of the listed values name those, and
/// come last.
pub(super) fn for_page(grid: &RunGrid<'_>, subsets: &[Subset]) -> Vec<String> {
    in_full(grid, subsets, &[])
}

/// The protocol for the table of the streams, whose cells already show the listed values.
pub(super) fn for_streams(grid: &RunGrid<'_>, subsets: &[Subset]) -> Vec<String> {
    let listed = grid.plain.datasets.iter().filter(|dataset| dataset.listed.is_some());
    let clauses = listed.flat_map(|dataset| dataset.protocol.clauses()).flatten();
    in_full(grid, subsets, &distinct(clauses, String::clone))
}

/// A sentence that starts with one of the `known` clauses is kept only if it holds for all values.
fn in_full(grid: &RunGrid<'_>, subsets: &[Subset], known: &[String]) -> Vec<String> {
    let all = Vec::from_iter(subsets.iter().map(|one| protocol::in_full(&grid.plain, one)));
    let sets = Vec::from_iter(all.iter().map(BTreeSet::from_iter));
    let values = Vec::from_iter(subsets.iter().map(|one| &*one.listed));
    let mut general = Vec::new();
    let mut particular = Vec::new();
    for sentence in distinct(all.iter().flatten(), |&sentence| sentence) {
        let holding = values.iter().zip(&sets).filter(|(_, own)| own.contains(sentence));
        match Vec::from_iter(holding.map(|(&values, _)| values)) {
            holding if holding == values => general.push(sentence.clone()),
            _ if known.iter().any(|clause| sentence.starts_with(clause)) => {}
            holding => {
                particular
                    .push(format!("With {}: {sentence}", listed::in_words(&holding, &values)));
            }
        }
    }
    [general, particular].concat()
}

/// What the reader warned of, once for each stream.
pub(super) fn about_data(grid: &RunGrid<'_>, subset: &Subset) -> Vec<String> {
    distinct(cautions::about_data(&grid.plain, subset).into_iter(), String::clone)
}

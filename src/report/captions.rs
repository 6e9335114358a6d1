//! The protocol as each table, figure and page states it.

use std::collections::BTreeSet;

use super::render::BriefProtocol;
use super::scores::RunGrid;
use super::subset::Subset;
use super::{cautions, gist, listed, protocol};
use crate::store::distinct;

const TEST_THEN_TRAIN: &str = "test-then-train";

/// What a table says of the protocol. It has a subset for each of its listed values.
pub(super) fn for_table(grid: &RunGrid<'_>, subsets: &[Subset]) -> BriefProtocol {
    let notes = |one: &Subset| {
        protocol::left_out(&grid.plain, one).into_iter().chain(about_data(grid, one)).collect()
    };
    let gist = [vec![TEST_THEN_TRAIN.to_owned()], departures(grid, subsets)].concat().join(", ");
    BriefProtocol { gist: Some(gist), notes: shared(subsets, notes) }
}

/// The sentence for a figure or for the top of a page. Plain test-then-train needs none.
pub(super) fn for_figure(grid: &RunGrid<'_>, subsets: &[Subset]) -> Option<String> {
    let departures = departures(grid, subsets).join(", ");
    (!departures.is_empty()).then(|| format!("Protocol: {TEST_THEN_TRAIN}, {departures}."))
}

fn departures(grid: &RunGrid<'_>, subsets: &[Subset]) -> Vec<String> {
    shared(subsets, |one| gist::departures(&grid.plain, one))
}

/// The texts that hold for each of the subsets.
fn shared(subsets: &[Subset], of: impl Fn(&Subset) -> Vec<String>) -> Vec<String> {
    let shared = |mut shared: Vec<String>, own: Vec<String>| {
        shared.retain(|text| own.contains(text));
        shared
    };
    subsets.iter().map(of).reduce(shared).unwrap_or_default()
}

/// The whole protocol. The sentences that hold for only some of the listed values name those, and
/// come last.
pub(super) fn in_full(grid: &RunGrid<'_>, subsets: &[Subset]) -> Vec<String> {
    let all = Vec::from_iter(subsets.iter().map(|one| protocol::in_full(&grid.plain, one)));
    let sets = Vec::from_iter(all.iter().map(BTreeSet::from_iter));
    let values = Vec::from_iter(subsets.iter().map(|one| &*one.listed));
    let mut general = Vec::new();
    let mut particular = Vec::new();
    for sentence in distinct(all.iter().flatten(), |&sentence| sentence) {
        let holding = values.iter().zip(&sets).filter(|(_, own)| own.contains(sentence));
        match Vec::from_iter(holding.map(|(&values, _)| values)) {
            holding if holding == values => general.push(sentence.clone()),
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

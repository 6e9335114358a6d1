//! The datasets that an experiment's lists of protocol values made, and their names.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::words::list_in_full;
use crate::plan::{Plan, PlannedDataset, Swept};
use crate::store::distinct;

const KEYS: [&str; 4] = ["delay", "labelled", "chunk", "label_budget"];

/// The values that lists gave the dataset, such as `chunk=100`. The text is empty if they gave none.
pub(super) fn values(dataset: &PlannedDataset) -> String {
    dataset.listed.as_ref().map(|listed| Swept::settings(&listed.values)).unwrap_or_default()
}

/// The dataset's name without its listed values.
pub(super) fn family(dataset: &PlannedDataset) -> &str {
    dataset.listed.as_ref().map_or(&dataset.name, |listed| &listed.family)
}

/// What a dataset shares with those that differ from it only in their listed values.
pub(super) fn kin(dataset: &PlannedDataset) -> (&str, Vec<&str>) {
    let values = dataset.listed.iter().flat_map(|listed| &listed.values);
    (family(dataset), values.map(|value| &*value.parameter).collect())
}

/// The positions of the datasets that have no list, or the first of their listed values.
pub(super) fn firsts(plan: &Plan) -> Vec<usize> {
    distinct(0..plan.datasets.len(), |&d| kin(&plan.datasets[d]))
}

/// For each dataset, the position of the first that differs from it only in its listed values.
pub(super) fn first_of_each(plan: &Plan) -> Vec<usize> {
    let mut firsts = BTreeMap::new();
    let first = |(d, dataset)| *firsts.entry(kin(dataset)).or_insert(d);
    plan.datasets.iter().enumerate().map(first).collect()
}

/// Says which of `all` the listed values are `some`, in words that can follow "with". Both are in
/// the same order.
pub(super) fn in_words(some: &[&str], all: &[&str]) -> String {
    let are_those = |test: &dyn Fn(&str) -> bool| all.iter().filter(|own| test(own)).eq(some);
    if some.len() > 1 && are_those(&|own| !own.is_empty()) {
        return "every listed value".to_owned();
    }
    let decides = |setting: &&str| are_those(&|own| own.split(", ").any(|it| it == *setting));
    if let Some(setting) = some[0].split(", ").filter(|it| !it.is_empty()).find(decides) {
        return setting.to_owned();
    }
    list_in_full(some.iter().map(|&own| match own {
        "" => "no listed value".to_owned(),
        _ if own.contains(',') => format!("({own})"),
        _ => own.to_owned(),
    }))
}

/// Splits a name such as `noaa (chunk=100)` into its family and its listed values.
fn split(name: &str) -> Option<(&str, &str)> {
    let (family, values) = name.strip_suffix(')')?.rsplit_once(" (")?;
    let is_listed = |value: &str| value.split_once('=').is_some_and(|(key, _)| KEYS.contains(&key));
    values.split(", ").all(is_listed).then_some((family, values))
}

/// Each dataset's listed values, where only the names can tell. They count only if some stream has
/// several.
pub(super) fn values_by_name(names: &[String]) -> Vec<String> {
    let mut families = BTreeSet::new();
    let has_lists = names.iter().filter_map(|name| split(name)).any(|it| !families.insert(it.0));
    let values = |name: &String| split(name).filter(|_| has_lists).map_or("", |it| it.1).to_owned();
    names.iter().map(values).collect()
}

/// The plan for sentences about one value at a time, in which no name has its listed values.
pub(super) fn with_plain_names(plan: &Plan) -> Cow<'_, Plan> {
    if plan.datasets.iter().all(|dataset| dataset.listed.is_none()) {
        return Cow::Borrowed(plan);
    }
    let mut plain = Plan { runs: Vec::new(), ..plan.clone() };
    for dataset in &mut plain.datasets {
        dataset.name = family(dataset).to_owned();
    }
    let tables = plain.report.tables.iter_mut().map(|table| &mut table.datasets);
    for names in tables.chain([&mut plain.left_out]) {
        let families = names.iter().map(|name| split(name).map_or(&**name, |it| it.0).to_owned());
        *names = distinct(families, String::clone);
    }
    Cow::Owned(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn some_combinations_are_named_by_what_only_they_share() {
        let all =
            ["", "delay=0, chunk=1", "delay=0, chunk=9", "delay=5, chunk=1", "delay=5, chunk=9"];
        assert_eq!(in_words(&all[1..], &all), "every listed value");
        assert_eq!(in_words(&[all[2], all[4]], &all), "chunk=9");
        assert_eq!(in_words(&all[..2], &all), "no listed value and (delay=0, chunk=1)");
    }

    #[test]
    fn names_tell_of_lists_only_where_a_stream_has_several_values() {
        let values = |names: [&str; 3]| values_by_name(&names.map(str::to_owned));
        assert_eq!(values(["a (delay=5)", "b (delay=9)", "a (limit=9)"]), [""; 3]);
        assert_eq!(values(["a (x) (chunk=5)", "a (x) (chunk=9)", "a"]), ["chunk=5", "chunk=9", ""]);
    }
}

//! The parts of a grid that get a table each.

use std::collections::BTreeSet;

use smile_learn::internal::did_you_mean;

use crate::config::TableConfig;
use crate::plan::{Plan, PlannedDataset, PlannedMethod};
use crate::store::distinct;
use crate::words::quote;

/// Datasets and methods that are ranked among themselves, by their positions in the experiment.
#[derive(Clone)]
pub(super) struct Subset {
    /// The table's name. It is empty if the experiment names no tables.
    pub name: String,
    /// The values that lists gave all its datasets, such as `chunk=100`, if they gave any.
    pub listed: String,
    pub datasets: Vec<usize>,
    pub methods: Vec<usize>,
}

impl Subset {
    pub(super) fn whole(datasets: usize, methods: usize) -> Self {
        Self {
            name: String::new(),
            listed: String::new(),
            datasets: (0..datasets).collect(),
            methods: (0..methods).collect(),
        }
    }

    /// The experiment's named tables, and a table of the whole grid if they do not cover it. A
    /// table whose datasets were all left out is dropped.
    pub(super) fn tables(plan: &Plan) -> Vec<Self> {
        let whole = Self::whole(plan.datasets.len(), plan.methods.len());
        let named = |TableConfig { name, methods, datasets }: &TableConfig| Self {
            name: name.clone(),
            listed: String::new(),
            datasets: pick(datasets, &whole.datasets, |d, name| plan.datasets[d].name == *name),
            methods: pick(methods, &whole.methods, |m, name| plan.methods[m].answers_to(name)),
        };
        let mut subsets: Vec<Self> = plan.report.tables.iter().map(named).collect();
        subsets.retain(|subset| !subset.datasets.is_empty());
        let covers_methods = |tables: &mut dyn Iterator<Item = &Self>| {
            BTreeSet::from_iter(tables.flat_map(|table| &table.methods)).len()
                == whole.methods.len()
        };
        let is_covered =
            |d| covers_methods(&mut subsets.iter().filter(|one| one.datasets.contains(d)));
        if !whole.datasets.iter().all(is_covered) {
            let name = match covers_methods(&mut subsets.iter()) {
                _ if subsets.is_empty() => "",
                true => "All datasets",
                false => "All methods",
            };
            subsets.push(Self { name: name.to_owned(), ..whole });
        }
        subsets
    }

    /// A subset for each of the listed values, which `listed` gives for every dataset. The datasets
    /// that have none come first, in a subset of their own.
    pub(super) fn by_listed(&self, listed: &[String]) -> Vec<Self> {
        let mut values = distinct(self.datasets.iter().map(|&d| &listed[d]), |&values| values);
        values.sort_by_key(|values| !values.is_empty());
        let with = |values: &String| Self {
            name: self.name.clone(),
            listed: values.clone(),
            datasets: self.datasets.iter().copied().filter(|&d| listed[d] == *values).collect(),
            methods: self.methods.clone(),
        };
        if values.is_empty() { vec![self.clone()] } else { values.into_iter().map(with).collect() }
    }

    /// The table's name and its listed values. Either may be missing.
    pub(super) fn title(&self) -> String {
        match (&*self.name, &*self.listed) {
            (only, "") | ("", only) => only.to_owned(),
            (name, listed) => format!("{name}, {listed}"),
        }
    }

    /// The subset of these methods on one dataset.
    pub(super) fn on(dataset: usize, methods: impl IntoIterator<Item = usize>) -> Self {
        Self {
            datasets: vec![dataset],
            methods: methods.into_iter().collect(),
            ..Self::whole(0, 0)
        }
    }

    pub(super) fn planned_datasets<'a>(
        &self,
        plan: &'a Plan,
    ) -> impl Iterator<Item = &'a PlannedDataset> + Clone {
        self.datasets.iter().map(|&d| &plan.datasets[d])
    }
}

/// The positions of the methods that a user names, alone or by their sweep, in the names' order.
pub(super) fn named_methods(names: &[String], all: &[PlannedMethod]) -> Result<Vec<usize>, String> {
    if names.is_empty() {
        return Err("`methods` is empty; name one or more".to_owned());
    }
    let is_known = |name: &String| all.iter().any(|one| one.answers_to(name));
    let parts = |name: &String| if is_known(name) { vec![name.clone()] } else { split_list(name) };
    let names = &Vec::from_iter(names.iter().flat_map(parts));
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        let families = BTreeSet::from_iter(all.iter().filter_map(|one| one.family.as_deref()));
        let hint = did_you_mean(name, families.into_iter().chain(all.iter().map(|one| &*one.name)));
        return Err(format!("`methods`: there is no method {}; {hint}", quote(name)));
    }
    Ok(pick(names, &Vec::from_iter(0..all.len()), |m, name| all[m].answers_to(name)))
}

/// Splits a text at the commas that are outside all brackets.
fn split_list(text: &str) -> Vec<String> {
    let mut depth = 0;
    let is_separator = |symbol| {
        depth += i32::from(matches!(symbol, '(' | '[')) - i32::from(matches!(symbol, ')' | ']'));
        symbol == ',' && depth == 0
    };
    text.split(is_separator).map(|name| name.trim().to_owned()).collect()
}

/// The positions in `all` that match the names, in the names' order. An empty list of names picks
/// all of them.
fn pick(names: &[String], all: &[usize], matches: impl Fn(usize, &String) -> bool) -> Vec<usize> {
    if names.is_empty() {
        return all.to_vec();
    }
    let mut seen = BTreeSet::new();
    let mut picked = Vec::new();
    for name in names {
        picked.extend(all.iter().copied().filter(|&at| matches(at, name) && seen.insert(at)));
    }
    picked
}

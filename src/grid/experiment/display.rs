//! The keys that only shape the report: `published` and `[[tables]]`.

use super::NamedMethod;
use super::node::{Checked, Node};
use crate::spec::did_you_mean;
use crate::store::{MethodSubset, Published};

pub(super) fn published(
    node: &Node<'_>,
    datasets: &[&str],
    methods: &[NamedMethod],
) -> Checked<Vec<Published>> {
    let methods: Vec<&str> = methods.iter().map(|method| method.entry.name.as_str()).collect();
    let mut figures = Vec::new();
    for dataset in node.entries("[published.electricity]")? {
        require_known("dataset", dataset.key, datasets)
            .map_err(|text| dataset.key_problem(text))?;
        for figure in dataset.entries("{ ht = 79.2 }")? {
            require_known("method", figure.key, &methods)
                .map_err(|text| figure.key_problem(text))?;
            figures.push(Published {
                dataset: dataset.key.to_owned(),
                method: figure.key.to_owned(),
                accuracy: figure.parsed(percentage)? / 100.0,
            });
        }
    }
    Ok(figures)
}

/// A figure of 1 or less is far more likely a fraction than so bad an accuracy.
fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.parse().ok().filter(|percent| *percent > 1.0 && *percent <= 100.0);
    percent.ok_or("an accuracy in percent, above 1 and at most 100, such as 70.8")
}

pub(super) fn tables(node: &Node<'_>, methods: &[NamedMethod]) -> Checked<Vec<MethodSubset>> {
    let families = methods.iter().filter_map(|method| method.entry.family.as_deref());
    let mut known: Vec<&str> = families.collect();
    known.dedup();
    known.extend(methods.iter().map(|method| method.entry.name.as_str()));
    let mut tables: Vec<MethodSubset> = Vec::new();
    for section in node.sections(&["name", "methods"])? {
        let name = section.required("name", "a line such as name = \"Base learners\"")?;
        let mut table = MethodSubset { name: name.name()?, methods: Vec::new() };
        if tables.iter().any(|earlier| earlier.name == table.name) {
            return Err(name.problem("another table has this name; give each its own"));
        }
        let list = section.required("methods", "a list of methods' names")?;
        for item in list.items("[\"nb\", \"ht\"]")? {
            let method = item.name()?;
            require_known("method", &method, &known).map_err(|text| item.problem(text))?;
            if table.methods.contains(&method) {
                return Err(item.problem("this method is listed twice; remove one"));
            }
            table.methods.push(method);
        }
        tables.push(table);
    }
    Ok(tables)
}

fn require_known(noun: &str, name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) {
        return Ok(());
    }
    let cure = did_you_mean(name, known.iter().copied());
    Err(format!("the experiment has no {noun} named `{name}`; {cure}"))
}

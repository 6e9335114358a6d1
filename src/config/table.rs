//! From a table of untyped values to a config. Serde does the reading, but its errors say neither
//! which key is at fault nor which key was meant, so that is worked out here.

use serde::Serialize;
use serde::de::DeserializeOwned;
use smile_learn::internal::did_you_mean;

use super::problem::Step;
use super::{Checked, KeyPath};
use crate::setting::{Table, Value};
use crate::words::quote;

/// Reads a table into `T`, in which every key must have a default.
pub(crate) fn from_table<T: Default + Serialize + DeserializeOwned>(table: Table) -> Checked<T> {
    check_known(&table, &keys_of::<T>(), &[], &KeyPath::default())?;
    let root = Value::Table(table);
    T::deserialize(root.clone()).map_err(|_| {
        let complaint = |value: Value| Some(T::deserialize(value).err()?.message().to_owned());
        let (path, value, complaint) = culprit(KeyPath::default(), &root, &complaint);
        path.value_problem(value.clone(), expectation(&complaint, value))
    })
}

/// Refuses an unknown key in any of the tables that `Top` lists under `key`, which are `Section`s.
pub(crate) fn check_keys<Top: Default + Serialize, Section: Default + Serialize>(
    top: &Table,
    key: &str,
) -> Checked<()> {
    let (known, top_level) = (keys_of::<Section>(), keys_of::<Top>());
    let sections = top.get(key).and_then(Value::as_array).into_iter().flatten();
    for (position, section) in sections.enumerate() {
        if let Value::Table(section) = section {
            check_known(section, &known, &top_level, &KeyPath::of(key).item(position))?;
        }
    }
    Ok(())
}

/// The keys that a config type takes.
pub(crate) fn keys_of<T: Default + Serialize>() -> Vec<String> {
    match serde_json::to_value(T::default()) {
        Ok(serde_json::Value::Object(keys)) => keys.into_iter().map(|(key, _)| key).collect(),
        _ => unreachable!("a config type is a struct of plain data"),
    }
}

fn check_known(table: &Table, known: &[String], top_level: &[String], at: &KeyPath) -> Checked<()> {
    let Some(key) = table.keys().find(|key| !known.contains(key)) else { return Ok(()) };
    let hint = match top_level.contains(key) {
        true => "it is a top-level key, so in a file move it above the first heading".to_owned(),
        false => did_you_mean(key, known.iter().map(String::as_str)),
    };
    Err(at.key(key).key_problem(format!("unknown key {}; {hint}", quote(key))))
}

/// Finds the innermost part of a rejected `value` that is rejected all by itself, and returns it
/// with its path and the complaint. `complaint` tries a config that holds only its argument, in
/// the place of `value`.
fn culprit<'a>(
    path: KeyPath,
    value: &'a Value,
    complaint: &dyn Fn(Value) -> Option<String>,
) -> (KeyPath, &'a Value, String) {
    let (empty, parts): (Value, Vec<(Step, &Value)>) = match value {
        Value::Array(items) => {
            (Value::Array(Vec::new()), (0..).map(Step::Item).zip(items).collect())
        }
        Value::Table(table) => {
            let keys = table.keys().cloned().map(Step::Key);
            (Table::new().into(), keys.zip(table.values()).collect())
        }
        other => (other.clone(), Vec::new()),
    };
    // If even an empty list or table is rejected here, its parts are not to blame.
    if complaint(empty).is_none() {
        for (step, part) in parts {
            let complaint = |alone: Value| match &step {
                Step::Item(_) => complaint(vec![alone].into()),
                Step::Key(key) => complaint(Table::from_iter([(key.clone(), alone)]).into()),
            };
            if complaint(part.clone()).is_some() {
                return culprit(path.then(step.clone()), part, &complaint);
            }
        }
    }
    (path, value, complaint(value.clone()).unwrap_or_default())
}

/// What serde's complaint about `value` says was expected, in a user's words.
fn expectation<'a>(complaint: &'a str, value: &Value) -> &'a str {
    match (complaint.rsplit("expected ").next().unwrap_or(complaint), value) {
        ("a sequence", Value::Integer(_)) => "a list, such as [1, 2, 3]",
        ("a sequence", Value::Table(_)) => "a list of tables",
        ("a sequence", _) => "a list, such as [\"a\", \"b\"]",
        ("a string" | "path string", _) => "a text in quotes",
        ("a map", _) => "a table of names and values",
        (other, _) => other,
    }
}

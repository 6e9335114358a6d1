//! The names by which one part of an experiment refers to another.

use smile_learn::internal::did_you_mean;

use crate::config::{Checked, KeyPath};
use crate::words::quote;

/// The names of one kind of thing, such as the methods.
pub(super) struct Directory<'a> {
    noun: &'static str,
    names: Vec<&'a str>,
}

impl<'a> Directory<'a> {
    pub(super) fn new(noun: &'static str, names: impl Iterator<Item = &'a String>) -> Self {
        Self { noun, names: names.map(String::as_str).collect() }
    }

    pub(super) fn check(&self, name: &str) -> Result<String, String> {
        if self.names.contains(&name) {
            return Ok(name.to_owned());
        }
        let hint = did_you_mean(name, self.names.iter().copied());
        Err(format!("the experiment has no {} named {}; {hint}", self.noun, quote(name)))
    }

    /// Checks and trims each name of the list at `at`, in which none may stand twice.
    pub(super) fn check_all(&self, list: &[String], at: &KeyPath) -> Checked<Vec<String>> {
        let mut names = Vec::new();
        for (position, name) in list.iter().enumerate() {
            let at = at.item(position);
            let name = self.check(name.trim()).map_err(|message| at.problem(message))?;
            if names.contains(&name) {
                return Err(at.problem(format!("`{name}` is listed twice; remove one")));
            }
            names.push(name);
        }
        Ok(names)
    }
}

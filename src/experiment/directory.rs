//! The names by which one part of an experiment refers to another.

use smile_learn::internal::did_you_mean;

use super::NamedMethod;
use crate::words::quote;

pub(super) struct Directory<'a> {
    noun: &'static str,
    /// Each with its alias.
    names: Vec<(&'a str, Option<&'a str>)>,
}

impl<'a> Directory<'a> {
    pub(super) fn new(noun: &'static str, names: impl Iterator<Item = &'a String>) -> Self {
        Self { noun, names: names.map(|name| (&**name, None)).collect() }
    }

    pub(super) fn of_methods(methods: &'a [NamedMethod]) -> Self {
        let names = methods.iter().map(|one| (&*one.entry.name, one.entry.alias.as_deref()));
        Self { noun: "method", names: names.collect() }
    }

    pub(super) fn of_methods_and_families(methods: &'a [NamedMethod]) -> Self {
        let family = |one: &'a NamedMethod| {
            Some((one.entry.family.as_deref()?, one.family_alias.as_deref()))
        };
        let mut families: Vec<_> = methods.iter().filter_map(family).collect();
        families.dedup();
        Self { noun: "method", names: families }.and("method", &Self::of_methods(methods))
    }

    pub(super) fn and(&self, noun: &'static str, other: &Self) -> Self {
        Self { noun, names: [&self.names[..], &other.names].concat() }
    }

    /// The name as the results have it.
    pub(super) fn find(&self, wanted: &str) -> Result<&'a str, String> {
        let names = || self.names.iter().map(|&(name, _)| name);
        let by_alias = || Some(self.names.iter().find(|(_, alias)| *alias == Some(wanted))?.0);
        names().find(|&name| name == wanted).or_else(by_alias).ok_or_else(|| {
            let hint = did_you_mean(wanted, names());
            format!("the experiment has no {} named {}; {hint}", self.noun, quote(wanted))
        })
    }
}

//! Names for methods and families that would share one. Each shows what sets it apart.

use std::collections::{BTreeMap, BTreeSet};

use crate::Spec;
use crate::plan::PlannedMethod;

/// A method or a family that is yet to be named.
pub(super) struct Draft<'a> {
    /// The name that it gets unless another draft wants it too.
    pub wish: String,
    /// Whether the user chose that name.
    pub is_given: bool,
    /// Whether the wish says all that the user wrote of the spec.
    pub is_whole: bool,
    pub is_family: bool,
    pub spec: &'a Spec,
    /// The method itself or, for a family, its first member.
    pub method: &'a PlannedMethod,
}

/// A different name for each draft.
pub(super) fn settle(drafts: &[Draft<'_>]) -> Vec<String> {
    let mut namesakes: BTreeMap<&str, Vec<&Draft<'_>>> = BTreeMap::new();
    for draft in drafts {
        namesakes.entry(&draft.wish).or_default().push(draft);
    }
    namesakes.retain(|_, all| all.len() > 1);
    let differing: BTreeMap<&str, _> =
        namesakes.iter().map(|(&wish, all)| (wish, differing_paths(all))).collect();
    let keeps_wish = |draft: &Draft<'_>| draft.is_given || !differing.contains_key(&*draft.wish);
    let kept = drafts.iter().filter(|draft| keeps_wish(draft));
    let mut taken: BTreeSet<String> = kept.map(|draft| draft.wish.clone()).collect();

    let name = |draft: &Draft<'_>| {
        let wish = &draft.wish;
        if keeps_wish(draft) {
            return wish.clone();
        }
        // A number is needed only for a method that differs in nothing, which `eval` allows.
        let numbered = (2..).map(|number| format!("{wish} #{number}"));
        let mut choices = draft.choices(&differing[&**wish]).into_iter().chain(numbered);
        choices.find(|name| taken.insert(name.clone())).expect("the numbers do not end")
    };
    drafts.iter().map(name).collect()
}

/// The parameters that have more than one value among the drafts.
fn differing_paths(drafts: &[&Draft<'_>]) -> BTreeSet<String> {
    let mut values: BTreeMap<String, BTreeSet<Option<String>>> = BTreeMap::new();
    for draft in drafts {
        for (path, value) in draft.spec.settings() {
            let value = (!draft.varies(&path)).then_some(value);
            values.entry(path).or_default().insert(value);
        }
    }
    values.into_iter().filter(|(_, values)| values.len() > 1).map(|(path, _)| path).collect()
}

pub(super) fn with_settings(stem: &str, settings: &str) -> String {
    match settings {
        "" => stem.to_owned(),
        _ if stem.ends_with(')') => format!("{stem} {settings}"),
        _ => format!("{stem}({settings})"),
    }
}

impl Draft<'_> {
    /// The names that could set this draft apart, from the shortest to the one that says most.
    fn choices(&self, differing_paths: &BTreeSet<String>) -> Vec<String> {
        let PlannedMethod { tuned, seeds, .. } = self.method;
        let mut settings = self.spec.settings();
        settings.retain(|(path, _)| differing_paths.contains(path) && !self.varies(path));
        let settings = settings.iter().map(|(path, value)| format!("{path}={value}"));
        let differing = with_settings(&self.wish, &Vec::from_iter(settings).join(", "));
        let stem = if self.is_whole { &self.wish } else { &differing };
        let plain = (tuned.is_empty() && seeds.is_none()).then_some([stem, &differing]);
        let plain = plain.into_iter().flatten().cloned();
        let remarks = [false, true].map(|in_full| self.remark(in_full));
        let remarks = remarks.iter().filter(|remark| !remark.is_empty());
        plain.chain(remarks.map(|remark| format!("{stem} ({remark})"))).collect()
    }

    /// Whether a parameter takes several values, because it is swept or tuned.
    fn varies(&self, path: &str) -> bool {
        let swept = self.method.swept.iter().filter(|_| self.is_family).map(|at| &at.parameter);
        swept.chain(self.method.tuned.iter().map(|(path, _)| path)).any(|known| known == path)
    }

    /// Says how the spec is swept, tuned and seeded, as in `tuned size, seeds [1, 2]`.
    fn remark(&self, in_full: bool) -> String {
        let PlannedMethod { swept, tuned, seeds, .. } = self.method;
        let verb = if self.is_family { "sweep of" } else { "swept" };
        let swept = swept.iter().map(|at| format!("{verb} {}", at.parameter));
        let tuned = tuned.iter().map(|(path, values)| match in_full {
            true => format!("tuned {path}=[{}]", values.join(", ")),
            false => format!("tuned {path}"),
        });
        let seeds = seeds.iter().map(|seeds| format!("seeds {seeds:?}"));
        Vec::from_iter(swept.chain(tuned).chain(seeds)).join(", ")
    }
}

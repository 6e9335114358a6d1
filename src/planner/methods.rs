//! An experiment's methods, with their sweeps and tuning expanded.

use std::collections::BTreeSet;

use super::names::{self, Draft};
use super::sweep::{self, MAX_METHODS, Point};
use crate::config::{Checked, KeyPath};
use crate::plan::PlannedMethod;
use crate::setting::Count;
use crate::{Experiment, MethodConfig, Registry, Spec};

/// A spec with more characters than this is too long to serve as a method's name.
const MAX_DEFAULT_NAME: usize = 40;

/// A spec that a method may run. A tuned method has several, and any other has one.
pub(crate) struct Candidate {
    /// The tuned parameters alone, as in `size=10, lambda=1`.
    pub setting: String,
    pub spec: Spec,
}

/// One column of the grid.
pub(super) struct Member {
    pub planned: PlannedMethod,
    pub candidates: Vec<Candidate>,
    /// The spec before tuning.
    spec: Spec,
}

/// One item of `methods`: a single method, or a sweep's family of them.
struct Section {
    /// The name that the section gets unless another wants it too.
    stem: String,
    is_named: bool,
    /// Whether the stem is the whole spec as it was written.
    is_whole: bool,
    spec: Spec,
    members: Vec<Member>,
}

pub(super) fn resolve(experiment: &Experiment, registry: &Registry) -> Checked<Vec<Member>> {
    let mut sections = Vec::new();
    let mut room = MAX_METHODS;
    let mut given_names = BTreeSet::new();
    let mut unnamed = BTreeSet::new();
    for (position, config) in experiment.config.methods.iter().enumerate() {
        let at = KeyPath::of("methods").item(position);
        let section = Section::new(config, &at, registry, &mut room)?;
        let stem = &section.stem;
        if section.is_named && !given_names.insert(stem.clone()) {
            let message = format!("another method is named `{stem}`; rename one");
            return Err(at.key("name").problem(message));
        }
        let may_repeat = section.is_named || experiment.options.allows_repeats;
        if !may_repeat && !unnamed.insert(section.content()) {
            let message = format!("`{stem}` is listed twice; remove one, or name it");
            return Err(at.key("spec").problem(message));
        }
        sections.push(section);
    }
    let drafts: Vec<Draft<'_>> = sections.iter().flat_map(Section::drafts).collect();
    let mut names = names::settle(&drafts).into_iter();
    Ok(sections.into_iter().flat_map(|section| section.named(&mut names)).collect())
}

/// The seeds at `at`, if any are given. The list may be neither empty nor hold a seed twice.
pub(super) fn seeds(given: &Option<Vec<Count>>, at: &KeyPath) -> Checked<Option<Vec<u64>>> {
    let Some(given) = given else { return Ok(None) };
    let seeds = Vec::from_iter(given.iter().map(|seed| seed.0));
    let mut seen = BTreeSet::new();
    if let Some(again) = seeds.iter().position(|seed| !seen.insert(seed)) {
        let message = format!("the seed {} is listed twice; remove one", seeds[again]);
        return Err(at.item(again).problem(message));
    } else if seeds.is_empty() {
        return Err(at.problem("`seeds` is empty; give one or more"));
    }
    Ok(Some(seeds))
}

impl Section {
    /// `room` is how many more candidates the grid may have.
    fn new(
        config: &MethodConfig,
        at: &KeyPath,
        registry: &Registry,
        room: &mut usize,
    ) -> Checked<Self> {
        at.check_setters(&config.rejected)?;
        let text = config.spec.as_ref().ok_or_else(|| at.missing("spec", "one such as \"ht\""))?;
        let spec = registry.methods.parse(text);
        let spec = spec.map_err(|error| at.key("spec").spec_problem(text, &error))?;
        let given = config.name.as_ref().map(|name| at.key("name").name(name)).transpose()?;
        let written = sweep::on_one_line(text);
        let is_whole = written.chars().count() <= MAX_DEFAULT_NAME;
        let default = if is_whole { written } else { spec.name().to_owned() };
        let mut members = Vec::new();
        for point in sweep::expand(&spec, &config.sweep, &at.key("sweep"), registry)? {
            let member = Member::new(point, config, at, registry)?;
            let left = room.checked_sub(member.candidates.len());
            *room = left.ok_or_else(|| at.key("spec").problem(sweep::too_many()))?;
            members.push(member);
        }
        let is_named = given.is_some();
        Ok(Self { stem: given.unwrap_or(default), is_named, is_whole, spec, members })
    }

    fn is_family(&self) -> bool {
        !self.members[0].planned.swept.is_empty()
    }

    /// The specs and seeds that the section runs.
    fn content(&self) -> (Vec<Vec<String>>, Option<Vec<u64>>) {
        let specs =
            |member: &Member| member.candidates.iter().map(|it| it.spec.to_string()).collect();
        (self.members.iter().map(specs).collect(), self.members[0].planned.seeds.clone())
    }

    /// A draft for the section's own name, and then one for each member of a family.
    fn drafts(&self) -> Vec<Draft<'_>> {
        let own = Draft {
            wish: self.stem.clone(),
            is_given: self.is_named,
            is_whole: self.is_whole,
            is_family: self.is_family(),
            spec: &self.spec,
            method: &self.members[0].planned,
        };
        let members = self.members.iter().filter(|_| self.is_family()).map(|member| Draft {
            wish: names::with_settings(&self.stem, &sweep::settings(&member.planned.swept)),
            is_given: false,
            is_whole: self.is_whole || self.is_named,
            is_family: false,
            spec: &member.spec,
            method: &member.planned,
        });
        std::iter::once(own).chain(members).collect()
    }

    /// The members, after the section has taken a name for each of its drafts.
    fn named(mut self, names: &mut impl Iterator<Item = String>) -> Vec<Member> {
        let mut next = || names.next().expect("each draft has a name");
        let family = self.is_family().then(&mut next);
        for Member { planned, .. } in &mut self.members {
            planned.name = next();
            planned.family.clone_from(&family);
        }
        self.members
    }
}

impl Member {
    /// The method at one point of a sweep, which is yet to be named.
    fn new(
        point: Point,
        config: &MethodConfig,
        at: &KeyPath,
        registry: &Registry,
    ) -> Checked<Self> {
        let Point { spec, swept } = point;
        let points = sweep::expand(&spec, &config.tune, &at.key("tune"), registry)?;
        let mut tuned: Vec<(String, Vec<String>)> = Vec::new();
        for (axis, value) in points.iter().flat_map(|point| point.swept.iter().enumerate()) {
            if axis == tuned.len() {
                tuned.push((value.parameter.clone(), Vec::new()));
            }
            if !tuned[axis].1.contains(&value.text) {
                tuned[axis].1.push(value.text.clone());
            }
        }
        // Tuning `base` would undo a sweep of `base.size` too.
        let undoes = |path: &str| {
            swept.iter().any(|it| format!("{}.", it.parameter).starts_with(&format!("{path}.")))
        };
        if let Some((path, _)) = tuned.iter().find(|(path, _)| undoes(path)) {
            return Err(at
                .key("tune")
                .problem(format!("`{path}` is both swept and tuned; keep one")));
        }
        let seeds = seeds(&config.seeds, &at.key("seeds"))?;
        let planned =
            PlannedMethod { spec: spec.stable(), swept, tuned, seeds, ..Default::default() };
        let candidate =
            |it: Point| Candidate { setting: sweep::settings(&it.swept), spec: it.spec };
        Ok(Self { planned, candidates: points.into_iter().map(candidate).collect(), spec })
    }
}

//! The `[[datasets]]` of an experiment, with their globs expanded and their names settled.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use super::keys::DatasetKeys;
use super::problem::{Checked, Problem};
use super::value::{Literal, Placed};
use crate::eval::Protocol;
use crate::metric::Change;
use crate::stream::{DataCache, DataError, DatasetOptions, Reading, Source, resolve_path};
use crate::units;

/// One row of the grid.
pub(crate) struct NamedDataset {
    pub name: String,
    pub options: DatasetOptions,
    pub protocol: Protocol,
    /// Whether each seed has a stream of its own.
    pub is_varied: bool,
    pub is_optional: bool,
    /// In place of the stream's own, in rising order.
    pub changes: Option<Vec<Change>>,
    pub alarm_window: Option<u64>,
    /// Where the experiment's file gives the source.
    pub span: Option<Range<usize>>,
}

impl NamedDataset {
    /// Whether even a method that draws no random numbers has a result for each seed.
    pub(crate) fn depends_on_seed(&self) -> bool {
        self.is_varied || self.protocol.is_random()
    }
}

/// A dataset whose name may yet have to be told from another's.
struct Draft {
    dataset: NamedDataset,
    is_named: bool,
    /// What the section says, by key.
    settings: BTreeMap<String, String>,
}

pub(super) fn resolve(
    sections: &[Placed<DatasetKeys>],
    file: &str,
    base: &Path,
    cache: &DataCache,
    inherited: Protocol,
) -> Checked<Vec<NamedDataset>> {
    let mut drafts = Vec::new();
    for section in sections {
        drafts.extend(expand(section, file, base, cache, inherited)?);
    }
    let mut namesakes: BTreeMap<&str, Vec<&Draft>> = BTreeMap::new();
    for draft in &drafts {
        namesakes.entry(&draft.dataset.name).or_default().push(draft);
    }
    let name = |draft: &Draft| distinct_name(draft, &namesakes[draft.dataset.name.as_str()]);
    let names: Vec<String> = drafts.iter().map(name).collect();

    let mut taken = BTreeSet::new();
    let settle = |(Draft { dataset, .. }, name): (Draft, String)| {
        if taken.insert(name.clone()) {
            return Ok(NamedDataset { name, ..dataset });
        }
        let message = format!("another dataset is named `{name}`; remove one, or give it a `name`");
        Err(Problem::at(message, dataset.span))
    };
    drafts.into_iter().zip(names).map(settle).collect()
}

fn expand(
    section: &Placed<DatasetKeys>,
    file: &str,
    base: &Path,
    cache: &DataCache,
    inherited: Protocol,
) -> Checked<Vec<Draft>> {
    let keys = &section.value;
    let (all, is_glob) = match &keys.options {
        Some(options) => (vec![options.clone()], false),
        None => options(section, file, base, cache)?,
    };
    let given = keys.name.as_ref().map(|name| name.as_name("name")).transpose()?;
    let protocol = inherited.with(keys.window, keys.delay, keys.labelled, keys.warm_up);
    let (is_varied, is_optional) = (keys.vary == Some(true), keys.optional == Some(true));
    let span = keys.source.as_ref().and_then(|source| source.span.clone());
    if is_varied && !all.iter().all(DatasetOptions::is_seeded) {
        let message = "`vary` needs a generator or a `shuffle`; add shuffle = 1, or remove it";
        return Err(Problem::at(message, span));
    }
    let changes = keys.change_points.as_ref().map(|list| changes(list, keys)).transpose()?;
    let draft = |options: DatasetOptions| {
        let (mut settings, source) = (keys.written.clone(), &options.source);
        if let Source::File(path) = source {
            let relative = path.strip_prefix(base).unwrap_or(path);
            settings.insert("source".to_owned(), relative.display().to_string());
        }
        let name = match &given {
            Some(prefix) if is_glob => format!("{prefix}/{}", source.name()),
            Some(name) => name.clone(),
            None => source.name(),
        };
        let (changes, alarm_window, span) = (changes.clone(), keys.alarm_window, span.clone());
        let dataset = NamedDataset {
            name,
            options,
            protocol,
            is_varied,
            is_optional,
            changes,
            alarm_window,
            span,
        };
        Draft { dataset, is_named: given.is_some() && !is_glob, settings }
    };
    Ok(all.into_iter().map(draft).collect())
}

/// The options for each stream that a section stands for, and whether its source is a glob.
fn options(
    section: &Placed<DatasetKeys>,
    file: &str,
    base: &Path,
    cache: &DataCache,
) -> Checked<(Vec<DatasetOptions>, bool)> {
    let (keys, example) = (&section.value, "a line such as source = \"data/traps.csv\"");
    let source = keys.source.as_ref().ok_or_else(|| section.lacks("source", example))?;
    let text = &source.value;
    if let Some(refusal) = &keys.refusal {
        return Err(source.problem(format!("{text}: {refusal}")));
    }
    // A Windows path in double quotes can be valid TOML, with `\t` or `\n` in it.
    let written = &file[source.span.clone().unwrap_or_default()];
    if written.contains('\\') && text.contains(char::is_control) {
        return Err(
            source.problem("write a path with / or in single quotes, where \\ is no escape")
        );
    }
    let options = |source| DatasetOptions {
        source,
        scale: keys.scale,
        limit: keys.limit.map(|rows| rows.try_into().unwrap_or(usize::MAX)),
        shuffle: keys.shuffle,
        reading: reading(keys, base),
    };
    if let Some(file) = keys.frame.clone() {
        return Ok((vec![options(Source::Frame { name: text.clone(), file })], false));
    }
    let sources = match Source::expand(text, base) {
        // A glob with no match is then one missing file.
        Err(error) if error.is_missing() && keys.optional == Some(true) => {
            Source::parse(text, base).map(|whole| vec![whole])
        }
        expanded => expanded,
    };
    let problem = |error| match error {
        DataError::Generator(error) => source.spec_problem(text, &error),
        other => source.problem(other),
    };
    let sources = sources.map_err(problem)?;
    let is_glob = Source::parse(text, base).is_ok_and(|whole| sources != [whole]);
    let resolved = sources.into_iter().map(|source| cache.resolve(source).map(options));
    Ok((resolved.collect::<Result<_, _>>().map_err(problem)?, is_glob))
}

/// Each item is a row, or the two rows between which a gradual drift lasts.
fn changes(list: &Placed<Literal>, keys: &DatasetKeys) -> Checked<Vec<Change>> {
    let expected = "`change_points` must be a list of rising rows above 0, such as [5000, 12000], \
                    with [first, last] for a gradual drift";
    let Literal::List(items) = &list.value else { return Err(list.problem(expected)) };
    if keys.shuffle.is_some() && !items.is_empty() {
        return Err(list.problem("shuffled rows have no change points; remove one of the two keys"));
    }
    let row = |item: &Placed<Literal>| match &item.value {
        Literal::Word(word) => units::positive_count(word).map_err(|_| item.problem(expected)),
        _ => Err(item.problem(expected)),
    };
    let (mut changes, mut reached) = (Vec::new(), 0);
    for item in items {
        let (first, last) = match &item.value {
            Literal::List(ends) if ends.len() == 2 => (row(&ends[0])?, row(&ends[1])?),
            _ => (row(item)?, row(item)?),
        };
        if first <= reached || last < first {
            return Err(item.problem(expected));
        }
        changes.push(Change { point: first.midpoint(last), width: last - first });
        reached = last;
    }
    Ok(changes)
}

fn reading(keys: &DatasetKeys, base: &Path) -> Reading {
    Reading {
        target: keys.target.clone(),
        labels: keys.labels.as_ref().map(|file| resolve_path(&file.value, base)),
        header: keys.header,
        separator: keys.separator,
        decimal: keys.decimal,
        encoding: keys.encoding,
        skip_lines: keys.skip_lines,
        missing: keys.missing.clone(),
        ignore: keys.ignore.clone().unwrap_or_default(),
        nominal: keys.nominal.clone().unwrap_or_default(),
        numeric: keys.numeric.clone().unwrap_or_default(),
        keep_case: keys.keep_case.unwrap_or_default(),
    }
}

/// A default name, with the settings in which the dataset differs from its `namesakes`.
fn distinct_name(draft: &Draft, namesakes: &[&Draft]) -> String {
    let differs = |key: &str| {
        let own = draft.settings.get(key);
        key != "name" && namesakes.iter().any(|other| other.settings.get(key) != own)
    };
    if draft.is_named {
        return draft.dataset.name.clone();
    }
    let stem = if differs("source") { &draft.settings["source"] } else { &draft.dataset.name };
    let others = draft.settings.iter().filter(|(key, _)| *key != "source" && differs(key));
    let others: Vec<String> = others.map(|(key, value)| format!("{key}={value}")).collect();
    if others.is_empty() { stem.clone() } else { format!("{stem} ({})", others.join(", ")) }
}

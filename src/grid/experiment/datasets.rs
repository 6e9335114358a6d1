//! The `[[datasets]]` of an experiment, with their globs expanded and their names settled.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use super::node::{Checked, Node, Problem, Table};
use super::{MAX_INTEGER, protocol};
use crate::eval::Protocol;
use crate::stream::{DataError, DatasetOptions, Reading, Source};

const KEYS: &[&str] = &[
    "name",
    "source",
    "scale",
    "limit",
    "shuffle",
    "target",
    "header",
    "separator",
    "decimal",
    "encoding",
    "skip_lines",
    "missing",
    "ignore",
    "nominal",
    "numeric",
    "keep_case",
    "window",
    "delay",
    "labelled",
];

/// One row of the grid.
pub(crate) struct NamedDataset {
    pub name: String,
    pub options: DatasetOptions,
    pub protocol: Protocol,
    /// Where the experiment's text gives the source.
    pub span: Range<usize>,
}

/// A dataset whose name may yet have to be told from another's.
struct Draft {
    dataset: NamedDataset,
    is_named: bool,
    /// What the section says, by key.
    settings: BTreeMap<String, String>,
}

pub(super) fn read(
    node: &Node<'_>,
    base: &Path,
    inherited: Protocol,
) -> Checked<Vec<NamedDataset>> {
    let mut drafts = Vec::new();
    for section in node.sections(KEYS)? {
        drafts.extend(expand(&section, base, inherited)?);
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
        Err(Problem { message, span: dataset.span })
    };
    drafts.into_iter().zip(names).map(settle).collect()
}

fn expand(section: &Table<'_>, base: &Path, inherited: Protocol) -> Checked<Vec<Draft>> {
    let node = section.required("source", "a line such as source = \"data/traps.csv\"")?;
    let text = node.text()?;
    // A Windows path in double quotes can be valid TOML, with `\t` or `\n` in it.
    if node.written().contains('\\') && text.contains(char::is_control) {
        return Err(node.problem("write a path with / or in single quotes, where \\ is no escape"));
    }
    let sources = Source::expand(text, base).map_err(|error| match error {
        DataError::Generator(error) => node.spec_problem(&error),
        other => node.problem(other),
    })?;
    let is_glob = Source::parse(text, base).is_ok_and(|whole| sources != [whole]);
    let given = section.optional("name", Node::name)?;
    let setting = |entry: &Node<'_>| {
        (entry.key.to_owned(), entry.word().unwrap_or_else(|| entry.written().to_owned()))
    };
    let draft = |source: Source| {
        let mut settings: BTreeMap<_, _> = section.entries.iter().map(setting).collect();
        if let Source::File(path) = &source {
            let relative = path.strip_prefix(base).unwrap_or(path);
            settings.insert("source".to_owned(), relative.display().to_string());
        }
        let name = match &given {
            Some(prefix) if is_glob => format!("{prefix}/{}", source.name()),
            Some(name) => name.clone(),
            None => source.name(),
        };
        let (options, protocol) = (options(section, source)?, protocol(section, inherited)?);
        let dataset = NamedDataset { name, options, protocol, span: node.span() };
        Ok(Draft { dataset, is_named: given.is_some() && !is_glob, settings })
    };
    sources.into_iter().map(draft).collect()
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

fn options(section: &Table<'_>, source: Source) -> Checked<DatasetOptions> {
    let count = |key, least| section.optional(key, |node| node.integer(least..=MAX_INTEGER));
    let list = |key| section.optional(key, |node| node.one_or_many().iter().map(word).collect());
    let reading = Reading {
        target: section.optional("target", word)?,
        header: section.optional("header", flag)?,
        separator: section.optional("separator", from_text)?,
        decimal: section.optional("decimal", from_text)?,
        encoding: section.optional("encoding", from_text)?,
        skip_lines: count("skip_lines", 0)?,
        missing: list("missing")?,
        ignore: list("ignore")?.unwrap_or_default(),
        nominal: list("nominal")?.unwrap_or_default(),
        numeric: list("numeric")?.unwrap_or_default(),
        keep_case: section.optional("keep_case", flag)?.unwrap_or_default(),
    };
    Ok(DatasetOptions {
        source,
        scale: section.optional("scale", from_text)?,
        limit: count("limit", 1)?.map(|rows| rows.try_into().unwrap_or(usize::MAX)),
        shuffle: count("shuffle", 0)?,
        reading,
    })
}

fn word(node: &Node<'_>) -> Checked<String> {
    node.word().ok_or_else(|| node.must_be("a text or a number"))
}

fn flag(node: &Node<'_>) -> Checked<bool> {
    node.parsed(|word| word.parse().map_err(|_| "true or false"))
}

fn from_text<T: FromStr<Err = String>>(node: &Node<'_>) -> Checked<T> {
    node.text()?.parse().map_err(|message| node.problem(message))
}

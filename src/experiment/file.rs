//! From a TOML file to the keys.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use smile_learn::internal::did_you_mean;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::Experiment;
use super::keys::Keys;
use super::problem::{Checked, Problem};
use super::value::{Literal, Placed};
use crate::Error;
use crate::store::ExperimentFile;

const MAX_FILE_BYTES: u64 = 16_000_000;

impl Experiment {
    /// Reads an experiment file, whose paths start from its own folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let (shown, file) = (path.display(), ExperimentFile::at(path));
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| {
                let hint = "`smile init` writes an experiment to start from";
                Error::input(format!("cannot read {shown}: {cause}; {hint}"))
            })?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::input(format!(
                "{shown} is larger than {} MB, so it is no experiment; `smile eval` takes a data file",
                MAX_FILE_BYTES / 1_000_000
            )));
        }
        Ok(Self { file, ..Self::parse(&decode(&bytes), path)? })
    }

    /// Reads the text of an experiment, whose paths start from the working folder.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::parse(text, Path::new("experiment.toml"))
    }

    pub(super) fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let keys = keys(text).map_err(|problem| Error::input(problem.shown(path, text)))?;
        Ok(Self { keys, path: path.to_owned(), text: text.to_owned(), ..Self::default() })
    }
}

/// TOML is UTF-8 with LF or CRLF, but editors and shells save it in other ways too.
fn decode(bytes: &[u8]) -> String {
    let (text, ..) = crate::stream::encoding_of(bytes, true).decode(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn keys(text: &str) -> Checked<Keys> {
    #[derive(Deserialize)]
    struct Written {
        #[serde(default)]
        datasets: Vec<BTreeMap<String, Placed<Literal>>>,
    }

    let table = DeTable::parse(text).map_err(|error| syntax_problem(&error, text))?;
    let mut root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
    keep_spellings(root.get_mut());
    let input = || ValueDeserializer::from(root.clone());
    let refused = |error| value_problem(&error, root.get_ref());
    let mut keys = Keys::deserialize(input()).map_err(refused)?;
    let written = Written::deserialize(input()).map_err(refused)?;
    for (dataset, written) in keys.datasets.iter_mut().zip(written.datasets) {
        let spelled = |(key, Placed { value, span })| match value {
            Literal::Word(word) => (key, word),
            _ => (key, text[span.unwrap_or_default()].to_owned()),
        };
        dataset.value.written = written.into_iter().map(spelled).collect();
    }
    Ok(keys)
}

/// Turns reals and dates into words, since `missing = [-9.90]` means those very characters.
fn keep_spellings(value: &mut DeValue<'_>) {
    match value {
        DeValue::Float(real) => *value = DeValue::String(real.to_string().into()),
        DeValue::Datetime(date) => *value = DeValue::String(date.to_string().into()),
        DeValue::Array(items) => items.iter_mut().for_each(|item| keep_spellings(item.get_mut())),
        DeValue::Table(table) => {
            table.iter_mut().for_each(|(_, entry)| keep_spellings(entry.get_mut()));
        }
        _ => {}
    }
}

/// A syntax error, with a hint for the slips that word processors and Windows paths cause.
fn syntax_problem(error: &toml::de::Error, text: &str) -> Problem {
    let span = error.span().unwrap_or_default();
    let start = text.get(..span.start).and_then(|before| before.rfind('\n'));
    let line = text[start.map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
    let hint = if line.contains(['“', '”', '„', '‘', '’']) {
        "; use straight quotes (\") in place of curly ones"
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}']) {
        "; this line holds an invisible or non-breaking space, so type its spaces again"
    } else if line.contains('\\') {
        "; write a path with / or in single quotes, as in 'C:\\data\\traps.csv'"
    } else if line.matches('"').count() > 2 && line.contains('(') {
        "; put a spec that holds double quotes in single ones, as in 'external(command=[\"x\"])'"
    } else {
        ""
    };
    Problem::at(format!("this is not valid TOML: {}{hint}", error.message()), Some(span))
}

/// Serde's complaint in the user's terms: by the key's name, and with a hint.
fn value_problem(error: &toml::de::Error, root: &DeValue<'_>) -> Problem {
    let (complaint, span) = (error.message(), error.span().unwrap_or_default());
    let message = match (key_at(root, &span), complaint.rsplit_once(", expected ")) {
        (Some(key), Some(_)) if complaint.starts_with("unknown field") => {
            format!("unknown key `{key}`; {}", hint_for_unknown(key, error))
        }
        (Some(key), Some((_, "a string"))) => format!("`{key}` must be a text in quotes"),
        (Some(key), Some((_, expected))) => format!("`{key}` must be {expected}"),
        _ => complaint.to_owned(),
    };
    Problem::at(message, Some(span))
}

fn hint_for_unknown(key: &str, error: &toml::de::Error) -> String {
    // Serde tells a struct's keys only by refusing another.
    let top_level = toml::from_str::<Keys>("unknown = 0").expect_err("there is no such key");
    if expected_keys(&top_level).any(|known| known == key) {
        return "it is a top-level key, so move it above the first heading".to_owned();
    }
    did_you_mean(key, expected_keys(error))
}

fn expected_keys(error: &toml::de::Error) -> impl Iterator<Item = &str> {
    let list = error.message().rsplit(", expected ").next().unwrap_or_default();
    list.split('`').skip(1).step_by(2)
}

/// The key that stands at `span`, or whose value or item does.
fn key_at<'a>(value: &'a DeValue<'_>, span: &std::ops::Range<usize>) -> Option<&'a str> {
    let is_at = |value: &Spanned<DeValue<'_>>| value.span() == *span;
    match value {
        DeValue::Array(items) => items.iter().find_map(|item| key_at(item.get_ref(), span)),
        DeValue::Table(table) => table.iter().find_map(|(key, entry)| {
            let has_it = entry.get_ref().as_array().is_some_and(|items| items.iter().any(is_at));
            let is_it = key.span() == *span || is_at(entry) || has_it;
            key_at(entry.get_ref(), span).or(is_it.then_some(key.get_ref()))
        }),
        _ => None,
    }
}

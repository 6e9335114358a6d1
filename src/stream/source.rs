//! What the text that names a stream stands for.

use std::fmt;
use std::path::{Path, PathBuf};

use super::error::SourceError;
use super::{DataError, Entry, Generator};
use crate::words::quote;

/// Where a stream comes from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    Stdin,
    /// A catalogue stream, or any other `NAME.csv` or `NAME.arff` in the data folder. Until
    /// `DataCache::resolve` has looked there, it may also be a generator.
    Named(String),
    Generator(Generator),
    /// A table in a program's memory, and the file to which its front end has written it.
    Frame {
        name: String,
        file: PathBuf,
    },
}

impl Source {
    /// Reads no data. A path is relative to `base`, and an existing file wins over other meanings.
    pub(crate) fn parse(text: &str, base: &Path) -> Result<Self, DataError> {
        let path = resolve_path(text, base);
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        let trimmed = text.trim();
        let (head, arguments) = trimmed.split_once('(').unwrap_or((trimmed, ""));
        let is_call = is_word(head.trim_end()) && arguments.ends_with(')');
        let has_extension = path.extension().and_then(|extension| extension.to_str());
        let has_extension = has_extension.is_some_and(|end| end.chars().all(char::is_alphabetic));
        let is_generator = Generator::names().any(|name| name == head.trim_end());
        let is_reserved = Entry::named(trimmed).is_some_and(|entry| entry.is_reserved);
        if text == "-" {
            Ok(Self::Stdin)
        } else if trimmed.is_empty() {
            let message = "the source is empty; give a path, a catalogue name or a generator";
            Err(SourceError::new(message).in_source("``"))
        } else if path.exists() && !path.is_dir() {
            Ok(Self::File(path))
        } else if Generator::yields_to_a_file(trimmed) {
            Ok(Self::Named(trimmed.to_owned()))
        } else if is_call || (is_generator && !has_extension && !text.contains('*')) {
            Self::generator(text)
        } else if is_reserved || (is_word(trimmed) && !path.is_dir()) {
            Ok(Self::Named(trimmed.to_owned()))
        } else if text.contains("://") {
            let message = "an address is not a source; download the file and give its path";
            Err(SourceError::new(message).in_source(quote(text)))
        } else {
            Ok(Self::File(path))
        }
    }

    pub(super) fn of_path(path: PathBuf) -> Self {
        if path == Path::new("-") { Self::Stdin } else { Self::File(path) }
    }

    pub(crate) fn generator(spec: &str) -> Result<Self, DataError> {
        Generator::parse(spec).map(Self::Generator)
    }

    /// Parses a source as [`Source::parse`] does, but a glob gives each file that it matches, in
    /// the order of their names.
    pub(crate) fn expand(text: &str, base: &Path) -> Result<Vec<Self>, DataError> {
        let source = Self::parse(text, base)?;
        if !matches!(&source, Self::File(path) if !path.exists() && text.contains(['*', '?', '[']))
        {
            return Ok(vec![source]);
        }
        let escaped = glob::Pattern::escape(&base.to_string_lossy());
        let pattern = resolve_path(text, Path::new(&escaped));
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let unusable = |reason: String| SourceError::new(reason).in_source(quote(text));
        let mut files = Vec::new();
        let matches = glob::glob_with(&pattern.to_string_lossy(), options)
            .map_err(|error| unusable(format!("not a valid glob: {}", error.msg)))?;
        for path in matches {
            let path = path.map_err(|error| unusable(error.to_string()))?;
            files.extend((!path.is_dir()).then_some(Self::File(path)));
        }
        if files.is_empty() {
            return Err(DataError::Missing(format!("no file matches {source}; check the pattern")));
        }
        Ok(files)
    }

    /// The name in tables and figures, unless the user gives another.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::File(path) => {
                let packed = |end: &str| path.extension().is_some_and(|found| found == end);
                let packed = ["gz", "zst", "zip"].into_iter().any(packed);
                let path = if packed { path.with_extension("") } else { path.clone() };
                path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
            }
            Self::Stdin => "stdin".to_owned(),
            Self::Named(name) | Self::Frame { name, .. } => name.clone(),
            Self::Generator(generator) => generator.name().to_owned(),
        }
    }

    pub(crate) fn is_stdin(&self) -> bool {
        *self == Self::Stdin
    }

    pub(crate) fn entry(&self) -> Option<&'static Entry> {
        if let Self::Named(name) = self { Entry::named(name) } else { None }
    }
}

/// A path from an experiment, which starts from `base`. No shell has expanded its `~`.
pub(crate) fn resolve_path(path: impl AsRef<Path>, base: &Path) -> PathBuf {
    let path = path.as_ref();
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ if base == Path::new(".") => path.into(),
        _ => base.join(path),
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(out),
            Self::Stdin => out.write_str("standard input"),
            Self::Named(name) | Self::Frame { name, .. } => out.write_str(name),
            Self::Generator(generator) => generator.fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_is_its_files_in_order_even_under_a_folder_with_brackets() {
        let folder = tempfile::Builder::new().prefix("[run]").tempdir().unwrap();
        for name in ["b.csv.gz", "a.csv", ".hidden.csv", "c[1].arff", "sea"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let expand = |text| Source::expand(text, folder.path());
        let names = |text| expand(text).unwrap().iter().map(Source::name).collect::<Vec<_>>();
        assert_eq!(names("*.csv*"), ["a", "b"]);
        assert_eq!(names("c[1].arff"), ["c[1]"]);
        assert_eq!(names("sine(functions=[1])"), ["sine"]);
        assert!(expand("*.parquet").unwrap_err().is_missing());
        assert!(matches!(expand("sea").unwrap()[..], [Source::File(_)]));
        assert!(matches!(expand("sine(2).csv").unwrap()[..], [Source::File(_)]));
    }
}

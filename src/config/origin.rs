//! Where a config comes from, which decides how its problems are shown.

use std::ops::Range;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::problem::{Part, Step};
use super::{Problem, TomlFile};
use crate::setting::word;
use crate::words::quote;

#[derive(Clone, Debug, Default)]
pub(crate) enum Origin {
    /// Setters or keywords that list the datasets and the methods.
    #[default]
    Code,
    /// Flags or keywords that describe one dataset, and so have no lists to point into.
    OneDataset,
    File(TomlFile),
}

impl Origin {
    /// The folder that the config's paths start from.
    pub(crate) fn base(&self) -> &Path {
        let folder = if let Self::File(file) = self { file.path.parent() } else { None };
        folder.filter(|folder| *folder != "").unwrap_or(Path::new("."))
    }

    /// The file's name without its extension. It is empty if there is no file.
    pub(crate) fn stem(&self) -> &Path {
        let stem = if let Self::File(file) = self { file.path.file_stem() } else { None };
        Path::new(stem.unwrap_or_default())
    }

    /// The problem's message, with the line of the file or the name of the argument.
    pub(crate) fn show(&self, problem: Problem) -> String {
        // A program may have added to a file's config, and then the file lacks the path.
        if let Self::File(file) = self
            && let Some(shown) = file.show(&problem)
        {
            return shown;
        }
        let Problem { message, path, part } = problem;
        let argument = match &path.0[..] {
            _ if matches!(self, Self::OneDataset) => String::new(),
            [Step::Key(key), ..] if message.contains(&quote(key)) => String::new(),
            [Step::Key(key), Step::Item(position), ..] => format!("`{key}[{position}]`: "),
            [Step::Key(key), ..] => format!("`{key}`: "),
            _ => String::new(),
        };
        let detail = match part {
            Part::Rejected(value) => match value.as_str().map(quote).or_else(|| word(&value)) {
                Some(given) => format!(", not {given}"),
                None => String::new(),
            },
            Part::Spec(spec, span) => underline(&spec, span),
            Part::Key | Part::Value => String::new(),
        };
        format!("{argument}{message}{detail}")
    }
}

/// The line of `spec` in which `span` starts, with carets under the span.
fn underline(spec: &str, span: Range<usize>) -> String {
    let (before, rest) = spec.split_at_checked(span.start).unwrap_or((spec, ""));
    let before = before.rsplit('\n').next().unwrap_or_default().replace('\t', " ");
    let rest = rest.lines().next().unwrap_or_default();
    let carets = "^".repeat(rest.get(..span.len()).unwrap_or(rest).width().max(1));
    format!("\n    {before}{rest}\n    {}{carets}", " ".repeat(before.width()))
}

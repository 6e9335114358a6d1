//! A refusal of an experiment file, with the line that is at fault.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::MAX_FILE_BYTES;
use super::node::Problem;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExperimentError {
    #[error("cannot read {}: {cause}; `smile init` writes an experiment to start from", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error(
        "{} is larger than {} MB, so it is no experiment; `smile eval` takes a data file",
        .0.display(),
        MAX_FILE_BYTES / 1_000_000
    )]
    TooLarge(PathBuf),
    #[error("{0}")]
    Invalid(String),
}

/// `message`, and under it the line of `text` that holds `span`.
pub(crate) fn point_at(
    message: &str,
    path: Option<&Path>,
    text: &str,
    span: std::ops::Range<usize>,
) -> String {
    let on_boundary = |at: usize| (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let snippet = Snippet::source(text)
        .path(path.map(|path| path.display().to_string()))
        .annotation(AnnotationKind::Primary.span(on_boundary(span.start)..on_boundary(span.end)));
    Renderer::plain().render(&[Level::ERROR.no_name().secondary_title(message).element(snippet)])
}

impl Problem {
    pub(super) fn in_file(self, path: &Path, text: &str) -> ExperimentError {
        ExperimentError::Invalid(point_at(&self.message, Some(path), text, self.span))
    }

    /// A syntax error, with the cure for the slips that word processors and Windows paths cause.
    pub(super) fn of_syntax(error: &toml::de::Error, text: &str) -> Self {
        let span = error.span().unwrap_or_default();
        let start = text.get(..span.start).and_then(|before| before.rfind('\n'));
        let line = text[start.map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
        let cure = if line.contains(['“', '”', '„', '‘', '’']) {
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
        Self { message: format!("this is not valid TOML: {}{cure}", error.message()), span }
    }
}

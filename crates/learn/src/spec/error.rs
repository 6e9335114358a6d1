//! What is wrong with a spec, and where.

use std::ops::Range;

/// A spec that cannot be used. The message names the cause and a hint.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SpecError {
    message: String,
    span: Range<usize>,
}

impl SpecError {
    pub(crate) fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { message: message.into(), span }
    }

    /// The bytes of the spec's text that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

/// Returns the hint for a word that is not among `known`. It suggests a close match if there is
/// one, and otherwise lists all the known words.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word: String = word.to_lowercase().chars().take(100).collect();
    let distance = |name: &str| strsim::damerau_levenshtein(&word, &name.to_lowercase());
    let close = |name: &str| {
        distance(name) <= (name.len() / 3).max(1) || (word.len() > 2 && name.contains(&word))
    };
    match known.iter().filter(|name| close(name)).min_by_key(|name| distance(name)) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none to choose from".to_owned(),
        None => format!("choose from {}", known.join(", ")),
    }
}

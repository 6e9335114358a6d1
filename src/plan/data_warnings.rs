//! The reader's warnings as a manifest may hold them.

use std::path::{Path, is_separator};

use super::PlannedDataset;
use crate::words::quote;

impl PlannedDataset {
    /// Adds the reader's warnings. Each loses its hint, the folders of its paths, and every quoted
    /// text that is not the name of a column or a class.
    pub(crate) fn with_warnings(mut self, warnings: &[String]) -> Self {
        let features = self.features.iter().map(|feature| &feature.name);
        let names = features.chain(&self.left_out).chain(&self.classes).chain([&self.target]);
        let public = Vec::from_iter(names.map(|name| quote(name)));
        self.warnings = warnings.iter().map(|warning| publishable(warning, &public)).collect();
        self.warnings.dedup();
        self
    }
}

/// `public` holds the quotations that may stay.
fn publishable(warning: &str, public: &[String]) -> String {
    let mut shown = String::new();
    let mut rest = warning;
    loop {
        let (plain, quoted) = rest.split_at(rest.find('`').unwrap_or(rest.len()));
        let fact = plain.split_once("; ").map(|(fact, _hint)| fact);
        shown += &without_folders(fact.unwrap_or(plain));
        if fact.is_some() || quoted.is_empty() {
            return shown;
        }
        let known = public.iter().find(|name| quoted.starts_with(*name));
        shown += known.map_or("`…`", String::as_str);
        rest = &quoted[known.map_or_else(|| quotation_length(quoted), String::len)..];
    }
}

/// The bytes of the quotation at the start of a text. The quoted words may hold backticks too.
fn quotation_length(text: &str) -> usize {
    let mut ends = text.match_indices('`').skip(1).map(|(at, _)| at + 1);
    ends.find(|&end| text[end..].starts_with([' ', ',', ';', ':', '?'])).unwrap_or(text.len())
}

/// Cuts an absolute path down to its file's name. The folders' names may hold spaces.
fn without_folders(text: &str) -> String {
    let mut starts = [0].into_iter().chain(text.match_indices(' ').map(|(at, _)| at + 1));
    match (starts.find(|&at| Path::new(&text[at..]).has_root()), text.rfind(is_separator)) {
        (Some(start), Some(end)) => format!("{}{}", &text[..start], &text[end + 1..]),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_warning_keeps_its_fact_and_loses_private_texts_folders_and_its_hint() {
        for (warning, shown) in [
            ("column `km/h; x` is odd; see --ignore", "column `km/h; x` is odd"),
            (
                "in `km/h; x`, `Ann; `Lee` occurs once; is it `Anne`?",
                "in `km/h; x`, `…` occurs once",
            ),
            ("/home/my lab/a.labels is not read; give it", "a.labels is not read"),
            ("left out 2 rows with no label", "left out 2 rows with no label"),
        ] {
            assert_eq!(super::publishable(warning, &["`km/h; x`".to_owned()]), shown);
        }
    }
}

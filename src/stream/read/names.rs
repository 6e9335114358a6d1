//! What a column's name says about its role.

use crate::words::{is_among, words_of};

const LABELS: &str = "class label labels target outcome diagnosis";
/// Words that can stand beside one of `LABELS` and leave it the name of a label.
const QUALIFIERS: &str = "true id idx index name code encoded num number binary multi var variable";
/// Events that tables are labelled with.
const EVENTS: &str = "anomaly anomalous attack churn churned defect defective failure fault \
                      fraud fraudulent intrusion malicious outlier phishing spam survived";
/// Words that are common in a target's name, and also in a feature's.
const RESULTS: &str = "accepted activity admitted approved bought category clicked converted \
                       decision default delayed died digit disease future grade income kind next \
                       passed purchased quality rating response result risk satisfaction sick \
                       species state status stroke subscribed success tomorrow type";
/// Flags that describe a row, and are hardly ever its label.
const TRAITS: &str = "sex gender male female married smoker smoking weekend holiday workingday";
/// Columns that tables carry beside their label.
const BOOKKEEPING: &str = "age batch changepoint comment comments concept count date day drift \
                           fold hour id index minute month note notes partition set split subset \
                           time timestamp weekday weight year";

/// How strongly a name says that its column is a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// The name has such a word among others, as `social_class` has.
    Faint,
    /// The name is an event or a result, as `is_fraud` is.
    Likely,
    /// The name is that of a label, as `Class2`, `y` and `true_label` are.
    Strong,
    /// The name is `class`, `target` or `label`.
    Exact,
}

/// A column's name as lower-case words, without its digits and signs.
pub(super) struct Name<'a> {
    text: &'a str,
    words: Vec<String>,
}

impl<'a> Name<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let words = words_of(text).into_iter().filter(|word| word.starts_with(char::is_alphabetic));
        Self { text, words: words.filter(|word| !is_among(word, "is has was flag")).collect() }
    }

    fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(word, list))
    }

    /// The likeness of a feature. `all` has every column's name, since `y` beside `x` is a
    /// coordinate.
    pub(super) fn likeness<'n>(&self, mut all: impl Iterator<Item = &'n str>) -> Likeness {
        let is_part =
            |word: &String| word.len() == 1 || is_among(word, LABELS) || is_among(word, QUALIFIERS);
        let is_y = self.words.first().is_some_and(|word| word == "y") && {
            let x = self.text.to_lowercase().replacen('y', "x", 1);
            !all.any(|other| other.eq_ignore_ascii_case(&x))
        };
        if is_target_name(self.text) {
            Likeness::Exact
        } else if (is_y || self.has(LABELS)) && self.words.iter().all(is_part) {
            Likeness::Strong
        } else if self.has(EVENTS) && (self.words.len() == 1 || self.has(LABELS)) {
            Likeness::Likely
        } else if self.has(LABELS) || self.has(EVENTS) {
            Likeness::Faint
        } else {
            Likeness::None
        }
    }

    /// The likeness of a file's last column, where a weaker name is enough.
    pub(super) fn likeness_as_last(&self) -> Likeness {
        match self.likeness(std::iter::empty()) {
            Likeness::None if !self.has(RESULTS) => Likeness::None,
            likeness => likeness.max(Likeness::Likely),
        }
    }

    pub(super) fn is_trait(&self) -> bool {
        self.has(TRAITS)
    }

    pub(super) fn is_bookkeeping(&self) -> bool {
        is_among(&self.words.concat(), BOOKKEEPING)
    }

    pub(super) fn is_identifier(&self) -> bool {
        self.words.last().is_some_and(|word| word == "id") || self.words == ["index"]
    }

    pub(super) fn is_date(&self) -> bool {
        self.has("date datetime timestamp")
    }

    /// Whether the two names begin with the same word, as `city_a` and `city_b` do.
    pub(super) fn shares_stem(&self, other: &Name) -> bool {
        !self.words.is_empty() && self.words.first() == other.words.first()
    }

    /// Whether this name is the other with more to it, as `species_id` is `species`.
    pub(super) fn extends(&self, other: &Name) -> bool {
        let is_numbered = other.text.contains(|symbol: char| symbol.is_ascii_digit());
        !is_numbered
            && other.words.concat().len() > 1
            && other.words.iter().all(|word| self.words.contains(word))
    }
}

pub(super) fn is_target_name(name: &str) -> bool {
    ["class", "target", "label"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

//! The distinct texts of a column, and the order in which they become categories.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use unicode_normalization::UnicodeNormalization;

use super::cell::{self, Notation};
use crate::stream::error::Place;
use crate::words::quote;

/// One spelling that a column holds.
#[derive(Debug)]
pub(super) struct Word {
    pub text: String,
    pub count: usize,
    pub first: Place,
}

/// A column's words. Their codes count up in order of first appearance.
#[derive(Debug, Default)]
pub(super) struct Dictionary {
    /// The code of each spelling, or `None` for one that means a missing value.
    pub codes: HashMap<Box<str>, Option<u32>, foldhash::fast::RandomState>,
    /// A lookup table of `codes` for one-byte spellings, which are too common to hash.
    letters: Vec<Option<Option<u32>>>,
    pub words: Vec<Word>,
}

impl Dictionary {
    /// Returns the code of a spelling that has been seen before, and counts this occurrence.
    #[inline(always)]
    pub(super) fn look_up(&mut self, spelling: &str) -> Option<Option<u32>> {
        let code = match spelling.as_bytes() {
            &[letter] => (*self.letters.get(usize::from(letter))?)?,
            _ => *self.codes.get(spelling)?,
        };
        Some(code.inspect(|&code| self.words[code as usize].count += 1))
    }

    pub(super) fn alias(&mut self, spelling: &str, code: Option<u32>) {
        if let &[letter] = spelling.as_bytes() {
            self.letters.resize(128, None);
            self.letters[usize::from(letter)] = Some(code);
        }
        self.codes.insert(spelling.into(), code);
    }

    pub(super) fn add(&mut self, spelling: &str, text: &str, first: Place) -> u32 {
        let code = self.words.len() as u32;
        self.words.push(Word { text: text.to_owned(), count: 1, first });
        self.alias(spelling, Some(code));
        code
    }

    /// The number of cells that hold a word.
    pub(super) fn cells(&self) -> usize {
        self.words.iter().map(|word| word.count).sum()
    }

    /// Whether at least nine words in ten pass the test, judging by the first thousand.
    pub(super) fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let sample = &self.words[..self.words.len().min(1000)];
        let passed = sample.iter().filter(|word| test(&word.text)).count();
        passed > 0 && passed * 10 >= sample.len() * 9
    }

    /// The categories in the order of their declaration.
    pub(super) fn as_declared(&self) -> Categories {
        let name = |code: u32| &*self.words[code as usize].text;
        let spellings = self.codes.iter().filter_map(|(text, code)| merger(name((*code)?), text));
        Categories {
            names: self.words.iter().map(|word| word.text.clone()).collect(),
            numbers: (0..self.words.len() as u32).collect(),
            // Counts only serve to find typos, and a declared category is not one, however rare.
            counts: Vec::new(),
            mergers: spellings.collect(),
        }
    }

    /// The categories in ascending order, which is numeric if all are numbers. Spellings of one
    /// value are merged.
    pub(super) fn ascending(&self, notation: Notation, keep_case: bool) -> Categories {
        let mut groups: BTreeMap<CategoryKey, Vec<usize>> = BTreeMap::new();
        for (code, word) in self.words.iter().enumerate() {
            groups.entry(CategoryKey::of(&word.text, notation, keep_case)).or_default().push(code);
        }
        let all_numbers = groups.keys().all(|key| matches!(key, CategoryKey::Number(..)));
        let mut groups: Vec<(String, Vec<usize>)> =
            groups.into_iter().map(|(key, codes)| (self.name(&key, &codes), codes)).collect();
        if !all_numbers {
            // `Ö` sorts alike whether it is saved as one character or, as on macOS, as two.
            groups.sort_by_cached_key(|(name, _)| name.nfc().collect::<String>());
        }
        let mut numbers = vec![0; self.words.len()];
        let mut counts = vec![0; groups.len()];
        let mut mergers = BTreeSet::new();
        for (number, (name, codes)) in groups.iter().enumerate() {
            for &code in codes {
                numbers[code] = number as u32;
                counts[number] += self.words[code].count;
                mergers.extend(merger(name, &self.words[code].text));
            }
        }
        Categories {
            names: groups.into_iter().map(|(name, _)| name).collect(),
            numbers,
            counts,
            mergers,
        }
    }

    /// Names a category by its shortest spelling if it is a number, and otherwise by its commonest.
    fn name(&self, key: &CategoryKey, codes: &[usize]) -> String {
        let words = codes.iter().map(|&code| &self.words[code]);
        let chosen = match key {
            CategoryKey::Number(..) => words.min_by_key(|word| word.text.len()),
            CategoryKey::Text(_) => words.max_by_key(|word| (word.count, &word.text)),
        };
        chosen.map(|word| word.text.clone()).unwrap_or_default()
    }
}

/// Two spellings that were taken as one.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Merger(pub String, pub String);

impl fmt::Display for Merger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} and {}", quote(&self.0), quote(&self.1))
    }
}

/// The merger of two spellings, if the user may not have meant it. Merging `1.0` with `1` needs no
/// warning.
fn merger(name: &str, spelling: &str) -> Option<Merger> {
    let adds_zeros = |long: &str, short| {
        long.strip_prefix(short).is_some_and(|rest| matches!(rest.trim_end_matches('0'), "." | ","))
    };
    let (name, spelling) = (cell::clean(name), cell::clean(spelling));
    (name != spelling && !adds_zeros(spelling, name) && !adds_zeros(name, spelling))
        .then(|| Merger(name.to_owned(), spelling.to_owned()))
}

/// A key that is equal for all the spellings of one category.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CategoryKey {
    /// Bits that sort as the number does. The text is empty unless the spelling matters, as it does
    /// for a number with more digits than a float holds.
    Number(i64, String),
    Text(String),
}

impl CategoryKey {
    pub(super) fn of(text: &str, notation: Notation, keep_case: bool) -> Self {
        match notation.number(text) {
            Some(number) => {
                let bits = (number + 0.0).to_bits() as i64;
                let digits = if number.abs() < 9e15 && !keep_case { "" } else { text };
                Self::Number(if bits < 0 { bits ^ i64::MAX } else { bits }, digits.to_owned())
            }
            None if keep_case => Self::Text(text.to_owned()),
            // Single letters are codes, in which `a` and `A` differ on purpose.
            None if text.nfc().count() == 1 => Self::Text(text.nfc().collect()),
            None => {
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                Self::Text(text.nfkc().collect::<String>().to_lowercase())
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Categories {
    pub names: Vec<String>,
    /// The category of each word, by its code.
    pub numbers: Vec<u32>,
    pub counts: Vec<usize>,
    pub mergers: BTreeSet<Merger>,
}

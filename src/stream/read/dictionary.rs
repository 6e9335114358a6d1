//! The different texts of a column, and the order in which they become categories.

use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::cell::Notation;
use crate::stream::error::Place;
use crate::words::quote;

/// One spelling that a column holds.
#[derive(Debug)]
pub(super) struct Word {
    pub text: String,
    pub count: usize,
    pub first: Place,
}

/// Words by their code, which is the order of first appearance.
#[derive(Debug, Default)]
pub(super) struct Dictionary {
    /// `None` is a spelling of a gap.
    codes: HashMap<Box<[u8]>, Option<u32>, foldhash::fast::RandomState>,
    /// The same for short spellings, which are most, and which compare faster as numbers.
    short_codes: HashMap<u64, Option<u32>, foldhash::fast::RandomState>,
    pub words: Vec<Word>,
}

/// Up to seven bytes as a number. The leading 1 keeps the length.
#[inline]
fn packed(spelling: &[u8]) -> Option<u64> {
    (spelling.len() < 8).then(|| spelling.iter().fold(1, |key, &byte| key << 8 | u64::from(byte)))
}

impl Dictionary {
    #[inline]
    pub(super) fn find(&self, spelling: &[u8]) -> Option<Option<u32>> {
        let long = || self.codes.get(spelling);
        packed(spelling).map_or_else(long, |key| self.short_codes.get(&key)).copied()
    }

    /// Counts a spelling that has been seen before.
    #[inline]
    pub(super) fn recall(&mut self, spelling: &[u8]) -> Option<Option<u32>> {
        let code = self.find(spelling)?;
        self.count(code, 1);
        Some(code)
    }

    /// Adds to the cells of a word. Gaps are not counted.
    #[inline]
    pub(super) fn count(&mut self, code: Option<u32>, cells: usize) {
        if let Some(code) = code {
            self.words[code as usize].count += cells;
        }
    }

    pub(super) fn add(&mut self, spelling: &[u8], text: String, first: Place) -> u32 {
        let code = self.words.len() as u32;
        self.words.push(Word { text, count: 1, first });
        self.alias(spelling, Some(code));
        code
    }

    pub(super) fn alias(&mut self, spelling: &[u8], code: Option<u32>) {
        match packed(spelling) {
            Some(key) => self.short_codes.insert(key, code),
            None => self.codes.insert(spelling.into(), code),
        };
    }

    /// The number of cells that hold a word.
    pub(super) fn cells(&self) -> usize {
        self.words.iter().map(|word| word.count).sum()
    }

    /// Whether at least nine words in ten are like this.
    pub(super) fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let sample = &self.words[..self.words.len().min(1000)];
        let passed = sample.iter().filter(|word| test(&word.text)).count();
        passed > 0 && passed * 10 >= sample.len() * 9
    }

    /// The categories in the order of their declaration.
    pub(super) fn as_declared(&self) -> Categories {
        Categories {
            names: self.words.iter().map(|word| word.text.clone()).collect(),
            numbers: (0..self.words.len() as u32).collect(),
            // What was declared is no typo, however rare.
            counts: Vec::new(),
            merged: None,
        }
    }

    /// The categories in ascending order, as numbers if all are, with the spellings of each merged.
    pub(super) fn ascending(&self, notation: Notation, keep_case: bool) -> Categories {
        let mut groups: BTreeMap<Identity, Vec<usize>> = BTreeMap::new();
        for (code, word) in self.words.iter().enumerate() {
            groups.entry(Identity::of(&word.text, notation, keep_case)).or_default().push(code);
        }
        let all_numbers = groups.keys().all(|key| matches!(key, Identity::Number(..)));
        let mut groups: Vec<(String, Vec<usize>)> =
            groups.into_iter().map(|(key, codes)| (self.name(&key, &codes), codes)).collect();
        let merged = groups.iter().find_map(|(name, codes)| self.other_spelling(name, codes));
        if !all_numbers {
            // `Ö` sorts alike whether it is saved as one character or, as on macOS, as two.
            groups.sort_by_cached_key(|(name, _)| name.nfc().collect::<String>());
        }
        let (mut numbers, mut counts) = (vec![0; self.words.len()], vec![0; groups.len()]);
        for (number, (_, codes)) in groups.iter().enumerate() {
            for &code in codes {
                numbers[code] = number as u32;
                counts[number] += self.words[code].count;
            }
        }
        Categories {
            names: groups.into_iter().map(|(name, _)| name).collect(),
            numbers,
            counts,
            merged,
        }
    }

    /// The shortest spelling of a number, and the commonest of a text.
    fn name(&self, identity: &Identity, codes: &[usize]) -> String {
        let words = codes.iter().map(|&code| &self.words[code]);
        let chosen = match identity {
            Identity::Number(..) => words.min_by_key(|word| word.text.len()),
            Identity::Text(_) => words.max_by_key(|word| (word.count, &word.text)),
        };
        chosen.map(|word| word.text.clone()).unwrap_or_default()
    }

    /// Describes a merger that the user may not have meant. `1.0` for `1` is beyond doubt.
    fn other_spelling(&self, name: &str, codes: &[usize]) -> Option<String> {
        let is_same = |text: &str| {
            let rest = text.strip_prefix(name);
            rest.is_some_and(|rest| {
                matches!(rest.trim_end_matches('0'), "." | ",") || rest.is_empty()
            })
        };
        let mut spellings = codes.iter().map(|&code| &self.words[code].text);
        let other = spellings.find(|text| !is_same(text))?;
        Some(format!("{} and {}", quote(name), quote(other)))
    }
}

/// What two spellings of one category share.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Identity {
    /// Bits that sort as the number does, and the text of one too long for them to tell apart.
    Number(i64, String),
    Text(String),
}

impl Identity {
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
    /// Two spellings that were taken as one.
    pub merged: Option<String>,
}

//! Turns the cells of one column into numbers, before the column's type is known.
//!
//! A text is stored as a NaN that carries its code in the dictionary. So one pass is enough, even
//! over a pipe, and `verdict` decides afterwards what the column was.

use std::io::{Cursor, Write};

use super::cell::{self, Cell, Notation};
use super::dictionary::{Dictionary, Identity, Word};
use super::roles::{Declaration, Kind};
use super::verdict;
use crate::stream::error::{Fault, Place, quote_some};
use crate::stream::{Reading, limits};
use crate::words::quote;

pub(super) fn boxed(code: Option<u32>) -> f64 {
    f64::from_bits(f64::NAN.to_bits() + code.map_or(0, |code| u64::from(code) + 1))
}

/// The code of a stored text; `None` for a number or a gap.
pub(super) fn unboxed(value: f64) -> Option<u32> {
    if value.is_nan() { (value.to_bits() as u32).checked_sub(1) } else { None }
}

#[inline(always)]
pub(super) fn is_within_limit(number: &f64) -> bool {
    number.abs() <= limits::MAGNITUDE
}

/// What a number is stored as. It is added to `count` unless it stands for a gap.
#[inline(always)]
pub(super) fn accept(number: f64, sentinels: &[f64], count: &mut usize) -> f64 {
    if !sentinels.is_empty() && sentinels.contains(&number) {
        return f64::NAN;
    }
    *count += 1;
    // Adding 0 turns -0 into 0, so that equal streams have equal bits.
    number + 0.0
}

/// What the columns of a file share while it is read.
pub(super) struct Context<'a> {
    pub reading: &'a Reading,
    pub notation: Notation,
    /// Numbers such as -999 that stand for a gap.
    pub sentinels: Vec<f64>,
    pub place: Place,
    pub text_bytes: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(reading: &'a Reading, notation: Notation) -> Self {
        let gaps = reading.missing.iter().flatten();
        let sentinels = gaps.filter_map(|gap| notation.number(gap.trim())).collect();
        Self { reading, notation, sentinels, place: Place::Row(0), text_bytes: 0 }
    }

    /// The user's spellings add to the usual ones, unless the empty text is among them.
    fn is_gap(&self, text: &str, among_numbers: bool) -> bool {
        let is_listed = |text| self.reading.missing.iter().flatten().any(|gap| gap.trim() == text);
        let is_usual = if among_numbers { cell::is_gap_among_numbers } else { cell::is_gap };
        is_listed(text) || (is_usual(text) && !is_listed(""))
    }

    pub(super) fn is_gap_among_numbers(&self, text: &str) -> bool {
        self.is_gap(text, true)
    }
}

pub(super) struct Column {
    pub name: String,
    pub position: usize,
    pub kind: Kind,
    pub dictionary: Dictionary,
    /// The cells that hold a number.
    pub numbers: usize,
    /// A number such as `1.234` that was read as grouped thousands.
    pub grouped: Option<String>,
    pub is_target: bool,
    pub takes_numbers: bool,
}

impl Column {
    pub(super) fn new(
        Declaration { name, kind }: Declaration,
        position: usize,
        is_target: bool,
        context: &Context,
    ) -> Self {
        let mut dictionary = Dictionary::default();
        if let Kind::Listed(values) = &kind {
            for value in values {
                dictionary.add(value.as_bytes(), value.clone(), context.place);
            }
        }
        Self {
            name: if name.is_empty() { format!("column {}", position + 1) } else { name },
            position,
            takes_numbers: !is_target
                && matches!(
                    kind,
                    Kind::Unknown | Kind::MaybeIndex | Kind::MaybeBlank | Kind::Numeric
                ),
            kind,
            dictionary,
            numbers: 0,
            grouped: None,
            is_target,
        }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, cell: Cell, context: &mut Context) -> Result<f64, Fault> {
        if self.takes_numbers {
            let number = match cell {
                Cell::Text(text) => context.notation.unless_word(text),
                Cell::Number(number) => Some(number),
                Cell::Omitted => Some(0.0),
                Cell::Gap => None,
            };
            if let Some(number) = number.filter(is_within_limit) {
                return Ok(accept(number, &context.sentinels, &mut self.numbers));
            }
        }
        self.read_other(cell, context)
    }

    /// The code of a number that turned out to be a category. Such codes are the last ones.
    pub(super) fn code_of_number(&self, number: f64) -> Option<u32> {
        let words = &self.dictionary.words;
        let is_it = |word: &Word| word.text.parse() == Ok(number);
        if number.is_nan() { None } else { words.iter().rposition(is_it).map(|code| code as u32) }
    }

    #[inline(never)]
    fn read_other(&mut self, cell: Cell, context: &mut Context) -> Result<f64, Fault> {
        let mut digits = Cursor::new([0; 32]);
        let spelling = match cell {
            _ if matches!(self.kind, Kind::Unusable(_)) => return Ok(f64::NAN),
            Cell::Gap => return Ok(f64::NAN),
            Cell::Number(number) if number.is_nan() => return Ok(f64::NAN),
            Cell::Omitted if matches!(self.kind, Kind::Listed(_)) => {
                return Ok(boxed(self.dictionary.words.first().map(|_| 0)));
            }
            Cell::Omitted => b"0",
            Cell::Text(text) => text,
            Cell::Number(number) => {
                let _ = write!(digits, "{number:?}");
                let written = &digits.get_ref()[..digits.position() as usize];
                written.strip_suffix(b".0").unwrap_or(written)
            }
        };
        match self.dictionary.recall(spelling) {
            Some(code) => Ok(boxed(code)),
            None => self
                .read_new(spelling, context)
                .map_err(|fault| fault.at(context.place).in_column(&self.name)),
        }
    }

    #[cold]
    fn read_new(&mut self, spelling: &[u8], context: &mut Context) -> Result<f64, Fault> {
        if spelling.contains(&0) {
            return Err(Fault::new("found a zero byte, so the file is damaged; copy it again"));
        }
        let text = cell::clean(spelling);
        let number = context.notation.number(&text).filter(is_within_limit);
        if let Some(number) = number.filter(|_| self.takes_numbers) {
            if let [Some(point), Some(comma)] = cell::both_readings(&text)
                && point != comma
            {
                self.grouped.get_or_insert(text);
            }
            return Ok(accept(number, &context.sentinels, &mut self.numbers));
        }
        context.text_bytes += footprint(spelling.len());
        if context.text_bytes > limits::TEXT_BYTES {
            return Err(Fault::new(format!(
                "the file's different texts take more than {} MB, which is the limit; leave out \
                 columns of free text with --ignore",
                limits::TEXT_BYTES >> 20
            )));
        }
        let is_gap = context.is_gap(&text, self.kind == Kind::Numeric)
            || number.is_some_and(|number| context.sentinels.contains(&number));
        let code = match &self.kind {
            Kind::Listed(values) => match declared_as(&text, values, context) {
                None if !is_gap => return Err(undeclared(&text, values)),
                code => code,
            },
            _ if is_gap => None,
            Kind::Numeric if !self.is_target => return Err(verdict::not_a_number(&text, None)),
            _ => return self.add_word(spelling, text, context),
        };
        self.dictionary.alias(spelling, code);
        Ok(boxed(code))
    }

    fn add_word(
        &mut self,
        spelling: &[u8],
        text: String,
        context: &mut Context,
    ) -> Result<f64, Fault> {
        let code = self.dictionary.add(spelling, text, context.place);
        let limit = if self.is_target { limits::CLASSES } else { limits::CATEGORIES };
        if self.dictionary.words.len() > limit {
            self.kind = Kind::Unusable(verdict::past_the_limit(self, context)?);
            let words = std::mem::take(&mut self.dictionary).words;
            let freed = words.iter().map(|word| footprint(word.text.len())).sum();
            context.text_bytes = context.text_bytes.saturating_sub(freed);
            self.takes_numbers = false;
        }
        Ok(boxed(Some(code)))
    }
}

/// The memory that a word takes: its spelling, its text, and their places in a map and a vector.
fn footprint(length: usize) -> usize {
    2 * length + 128
}

/// The one declared value that differs from `text` only in case or in how a number is written.
fn declared_as(text: &str, values: &[String], context: &Context) -> Option<u32> {
    let identity = |text: &str| Identity::of(text, context.notation, context.reading.keep_case);
    let wanted = identity(text);
    let mut codes = (0..).zip(values).filter(|(_, value)| identity(value.trim()) == wanted);
    codes.next().filter(|_| codes.next().is_none()).map(|(code, _)| code)
}

fn undeclared(text: &str, values: &[String]) -> Fault {
    Fault::new(format!(
        "{} is not among the declared values ({}); correct it, or add it to the @attribute line",
        quote(text),
        quote_some(values.iter().map(String::as_str))
    ))
}

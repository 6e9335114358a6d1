//! Parses a column's next cell into a number, a missing value or a text's code.

use super::cell::{self, Cell};
use super::column::{Column, Context, nan_box};
use super::dictionary::CategoryKey;
use super::inference;
use super::roles::Kind;
use crate::stream::error::{SourceError, quote_some};
use crate::stream::limits;
use crate::words::quote;

impl Column {
    #[inline(always)]
    pub(super) fn read(&mut self, cell: Cell, context: &mut Context) -> Result<f64, SourceError> {
        let number = match cell {
            _ if !self.takes_numbers => None,
            Cell::Text(text) => context.notation.plain(text),
            Cell::Number(number) => Some(number),
            Cell::Integer(number) => Some(number as f64),
            Cell::Omitted => Some(0.0),
            Cell::Missing | Cell::Time(..) => None,
        };
        match number.filter(is_within_limit) {
            Some(number) => Ok(self.accept(number, context)),
            None => match cell {
                Cell::Text(text) => self.read_word(text, context),
                other => self.read_non_text(other, context),
            },
        }
    }

    #[inline(always)]
    fn accept(&mut self, number: f64, context: &Context) -> f64 {
        if !context.sentinels.is_empty() && context.sentinels.contains(&number) {
            return f64::NAN;
        }
        self.numbers += 1;
        // Adding 0 turns -0 into 0, so that equal streams have equal bits.
        number + 0.0
    }

    fn read_non_text(&mut self, cell: Cell, context: &mut Context) -> Result<f64, SourceError> {
        let spelling = match cell {
            Cell::Omitted if matches!(self.kind, Kind::Listed(_)) => {
                return Ok(nan_box(self.dictionary.words.first().map(|_| 0)));
            }
            Cell::Omitted => "0".to_owned(),
            Cell::Integer(number) => number.to_string(),
            Cell::Number(number) if !number.is_nan() => format!("{:?}", number + 0.0),
            _ => return Ok(f64::NAN),
        };
        self.read_word(spelling.strip_suffix(".0").unwrap_or(&spelling), context)
    }

    #[inline(always)]
    fn read_word(&mut self, spelling: &str, context: &mut Context) -> Result<f64, SourceError> {
        match self.dictionary.look_up(spelling) {
            Some(code) => Ok(nan_box(code)),
            None if self.left_out.is_some() => Ok(f64::NAN),
            None => self
                .read_new(spelling, context)
                .map_err(|error| error.at(context.place).in_column(&self.name)),
        }
    }

    #[cold]
    fn read_new(&mut self, spelling: &str, context: &mut Context) -> Result<f64, SourceError> {
        if spelling.contains('\0') {
            return Err(SourceError::new(
                "found a zero byte, so the file is damaged; copy it again",
            ));
        }
        let text = if self.is_literal { spelling } else { cell::clean(spelling) };
        let number = context.notation.number(text).filter(is_within_limit);
        if let Some(number) = number
            && self.takes_numbers
        {
            if matches!(cell::both_readings(text), [Some(point), Some(comma)] if point != comma) {
                self.grouped.get_or_insert_with(|| text.to_owned());
            }
            return Ok(self.accept(number, context));
        }
        context.text_bytes += footprint(spelling);
        if context.text_bytes > limits::TEXT_BYTES {
            let ignore = context.wording.setting("ignore");
            let hint = &format!("leave out columns of free text with {ignore}");
            return Err(limits::too_many(limits::TEXT_BYTES >> 20, "MB of different texts", hint));
        }
        let is_spelt_missing = if self.is_literal {
            context.is_listed_as_missing(text)
        } else {
            context.is_missing(text, self.kind == Kind::Numeric)
        };
        let is_missing =
            is_spelt_missing || number.is_some_and(|number| context.sentinels.contains(&number));
        let code = match &self.kind {
            Kind::Listed(values) => match declared_as(text, values, context) {
                None if !is_missing => return Err(undeclared(text, values)),
                code => code,
            },
            _ if is_missing => None,
            Kind::Numeric if !self.is_target => {
                return Err(inference::not_a_number(text, None, context.wording));
            }
            _ => return self.add_word(spelling, text, context),
        };
        self.dictionary.alias(spelling, code);
        Ok(nan_box(code))
    }

    fn add_word(
        &mut self,
        spelling: &str,
        text: &str,
        context: &mut Context,
    ) -> Result<f64, SourceError> {
        let code = self.dictionary.add(spelling, text, context.place);
        let limit = if self.is_target { limits::CLASSES } else { limits::CATEGORIES };
        if self.dictionary.words.len() > limit {
            self.left_out = Some(inference::over_category_limit(self, context)?);
            self.takes_numbers = false;
            let words = std::mem::take(&mut self.dictionary).words;
            context.text_bytes -= words.iter().map(|word| footprint(&word.text)).sum::<usize>();
        }
        Ok(nan_box(Some(code)))
    }
}

#[inline(always)]
fn is_within_limit(number: &f64) -> bool {
    number.abs() <= limits::MAGNITUDE
}

/// Estimates a word's memory: its spelling, its text, and their entries in a map and a vector.
fn footprint(word: &str) -> usize {
    2 * word.len() + 128
}

/// The code of the only declared value that matches `text`, ignoring case and how a number is
/// written.
fn declared_as(text: &str, values: &[String], context: &Context) -> Option<u32> {
    let keep_case = context.reading.keep_case == Some(true);
    let key = |text: &str| CategoryKey::of(text, context.notation, keep_case);
    let wanted = key(text);
    let mut codes = (0..).zip(values).filter(|(_, value)| key(value.trim()) == wanted);
    match (codes.next(), codes.next()) {
        (Some((code, _)), None) => Some(code),
        _ => None,
    }
}

fn undeclared(text: &str, values: &[String]) -> SourceError {
    SourceError::new(format!(
        "{} is not among the declared values ({}); correct it, or add it to the @attribute line",
        quote(text),
        quote_some(values.iter().map(String::as_str))
    ))
}

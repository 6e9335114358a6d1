//! The cells of one column as numbers, before the column's type is known.
//!
//! A text is NaN-boxed: it is stored as a NaN that carries its code in the dictionary. So one pass
//! is enough, even over a pipe, and `inference` decides the column's type afterwards.

use super::cell::{self, Notation};
use super::dictionary::{Categories, Dictionary};
use super::roles::{Declaration, Kind, shown_name};
use crate::stream::Reading;
use crate::stream::error::Place;
use crate::words::Wording;

/// Stores a text's code in a NaN. `None` gives the plain NaN of a missing value.
pub(super) fn nan_box(code: Option<u32>) -> f64 {
    f64::from_bits(f64::NAN.to_bits() + code.map_or(0, |code| u64::from(code) + 1))
}

/// The code of a stored text, or `None` for a number or a missing value.
pub(super) fn unbox(value: f64) -> Option<u32> {
    if value.is_nan() { (value.to_bits() as u32).checked_sub(1) } else { None }
}

/// What the columns of a file share while it is read.
pub(super) struct Context<'a> {
    pub reading: &'a Reading,
    pub notation: Notation,
    pub wording: Wording,
    /// Numbers such as -999 that stand for a missing value.
    pub sentinels: Vec<f64>,
    pub place: Place,
    pub text_bytes: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(reading: &'a Reading, notation: Notation, wording: Wording) -> Self {
        let listed = reading.missing.iter().flatten();
        let number = |text: &str| notation.number(text).or(Notation::POINT.number(text));
        let mut sentinels = Vec::new();
        for number in listed.filter_map(|text| number(text.trim())) {
            sentinels.push(number);
            // A file may hold 999.9 or -3.4e38 rounded to 32 bits.
            if number.fract() != 0.0 || number.abs() > 1e15 {
                sentinels.push(f64::from(number as f32));
            }
        }
        Self { reading, notation, wording, sentinels, place: Place::Row(0), text_bytes: 0 }
    }

    pub(super) fn is_listed_as_missing(&self, text: &str) -> bool {
        self.reading.missing.iter().flatten().any(|listed| listed == text || listed.trim() == text)
    }

    /// Whether the text is a missing value. The user's spellings add to the usual ones, or replace
    /// them if the empty text is among them.
    pub(super) fn is_missing(&self, text: &str, among_numbers: bool) -> bool {
        let is_usual = if among_numbers { cell::is_missing_number } else { cell::is_missing };
        self.is_listed_as_missing(text) || (is_usual(text) && !self.is_listed_as_missing(""))
    }
}

pub(super) struct Column {
    pub name: String,
    pub position: usize,
    pub kind: Kind,
    pub dictionary: Dictionary,
    /// How many cells hold a number.
    pub numbers: usize,
    /// A number such as `1.234` that was read as grouped thousands.
    pub grouped: Option<String>,
    /// Why the column was left out while it was being read, if it was.
    pub left_out: Option<&'static str>,
    pub is_target: bool,
    pub takes_numbers: bool,
    /// Whether the user gave the column its type.
    pub is_typed: bool,
    /// Whether each text stands for itself, as in a format that has types and nulls of its own.
    pub is_literal: bool,
}

impl Column {
    pub(super) fn new(
        declared: Declaration,
        position: usize,
        is_target: bool,
        has_nulls: bool,
    ) -> Self {
        let Declaration { name, kind, is_typed, .. } = declared;
        let mut dictionary = Dictionary::default();
        if let Kind::Listed(values) = &kind {
            for value in values {
                dictionary.add(value, value, Place::Row(0));
            }
        }
        Self {
            name: shown_name(name, position),
            position,
            takes_numbers: !is_target
                && !matches!(kind, Kind::Text | Kind::Nominal | Kind::Listed(_)),
            is_literal: has_nulls && kind != Kind::Numeric,
            is_typed,
            kind,
            dictionary,
            numbers: 0,
            grouped: None,
            left_out: None,
            is_target,
        }
    }

    /// The column's categories in ascending order.
    pub(super) fn categories(&self, context: &Context) -> Categories {
        let keep_case = context.reading.keep_case.unwrap_or(self.is_literal);
        self.dictionary.ascending(context.notation, keep_case)
    }

    /// The text by which a setting can name this column: its name, or else its position.
    pub(super) fn reference(&self) -> String {
        let position = (self.position + 1).to_string();
        let is_usable = self.name != format!("column {position}") && !self.name.contains(',');
        if is_usable { self.name.clone() } else { position }
    }
}

//! Recognises numbers, missing values and dates in the text of one cell.

use crate::stream::Decimal;
use crate::stream::times::Clock;
use crate::words::is_among;

/// One value, as a format hands it over.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Missing,
    Number(f64),
    /// An integer is kept exact, since as a category it needs the digits that a float would lose.
    Integer(i128),
    Text(&'a str),
    /// A typed time in nanoseconds. Only a column of times has such cells.
    Time(i128, Clock),
    /// A value that a sparse row leaves out, which means 0 or the first declared category.
    Omitted,
}

/// The spellings of a missing value in any column.
const MISSING: &str = "? NA na N/A n/a NaN nan NAN -nan null NULL Null #N/A <NA> <null> NaT \\N";
/// More spellings of a missing value, in any letter case, that count only among numbers. Elsewhere
/// `none` and `-` are common categories.
const MISSING_NUMBER: &str = "none nil missing na n/a n.a. nan null #na - -- --- . – — undefined";

pub(super) fn is_missing(text: &str) -> bool {
    text.is_empty() || is_among(text, MISSING)
}

/// Whether the text stands for a missing value in a column of numbers.
pub fn is_missing_number(text: &str) -> bool {
    is_missing(text) || MISSING_NUMBER.split(' ').any(|known| known.eq_ignore_ascii_case(text))
}

/// Trims whitespace, zero-width spaces and byte-order marks.
pub(super) fn clean(text: &str) -> &str {
    text.trim_matches(|symbol: char| symbol.is_whitespace() || "\u{200b}\u{feff}".contains(symbol))
}

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Notation {
    pub decimal: Decimal,
    /// Whether the decimal mark is certain. Only then may the other mark group thousands.
    pub certain: bool,
}

impl Notation {
    pub(super) const POINT: Self = Self { decimal: Decimal::Point, certain: false };

    /// Parses a plainly written number, which is the fast path. The result may be infinite.
    #[inline(always)]
    pub(super) fn plain(self, text: &str) -> Option<f64> {
        match (text.as_bytes(), self.decimal) {
            // Single digits and words skip the float parser, since some streams hold nothing else.
            (&[digit @ b'0'..=b'9'], _) => Some(f64::from(digit - b'0')),
            ([b'A'..=b'z', ..], _) => None,
            (_, Decimal::Point) => fast_float2::parse(text).ok(),
            _ if text.contains('.') => None,
            _ => fast_float2::parse(text.replace(',', ".")).ok(),
        }
    }

    /// Parses a finite number, which may have a typographic minus or grouped thousands.
    pub(super) fn number(self, text: &str) -> Option<f64> {
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        self.plain(text).or_else(|| self.typeset(text)).filter(|number| number.is_finite())
    }

    /// Parses a number after replacing a typographic minus and removing the marks between thousands.
    fn typeset(self, text: &str) -> Option<f64> {
        let (mark, other) = if self.decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
        let text = text.replace('−', "-");
        let (whole, rest) = text.split_at(text.find(mark).unwrap_or(text.len()));
        let (sign, digits) = whole.split_at(usize::from(whole.starts_with(['-', '+'])));
        let groups: Vec<&str> = digits
            .split(|c| " \u{a0}\u{202f}\u{2009}'’".contains(c) || (self.certain && c == other))
            .collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && groups.concat().bytes().all(|byte| byte.is_ascii_digit());
        if groups.len() > 1 && !is_grouped {
            return None;
        }
        self.plain(&format!("{sign}{}{rest}", groups.concat()))
    }
}

/// Parses the text twice: with a decimal point, and with a decimal comma.
pub(super) fn both_readings(text: &str) -> [Option<f64>; 2] {
    [Decimal::Point, Decimal::Comma].map(|decimal| Notation { decimal, certain: true }.number(text))
}

pub(super) fn is_number(text: &str) -> bool {
    both_readings(text) != [None, None]
}

/// Extracts the number from a text such as `12%`, `$5.50` or `3 kg`.
pub(super) fn number_within(text: &str) -> Option<f64> {
    let is_sign = |symbol: char| "$€£¥%° \u{a0}".contains(symbol);
    let core = text.trim_start_matches(is_sign);
    let core = core.trim_end_matches(|symbol: char| is_sign(symbol) || symbol.is_alphabetic());
    both_readings(core).into_iter().flatten().next()
}

/// Whether the text begins like `2024-05-01`, `1/5/24`, `1 May 2024`, `May 1, 2024` or `10:30`.
pub(super) fn is_date(text: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    // Each run of digits becomes its length, and each month's name an `m`.
    let mut shape = String::new();
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    for run in text.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).take(7) {
        let is_month = |month: &&str| run.to_ascii_lowercase().starts_with(month.as_bytes());
        shape.push(match (run[0], run.len()) {
            (b'0'..=b'9', 1 | 2) => '2',
            (b'0'..=b'9', 4) => '4',
            (b':', 1) => ':',
            (b'-' | b'/' | b'.' | b' ' | b',', _) => '-',
            _ if MONTHS.iter().any(is_month) => 'm',
            _ => '?',
        });
    }
    let dates = ["4-2-2", "2-2-4", "2-m-2", "2-m-4", "m-2-4", "4-m-2", "2:2"];
    // `1.2.3` is a version, and `10.0.0.1` an address.
    let is_short_date = shape == "2-2-2" && text.len() > 5;
    let is_short_date_and_time = shape == "2-2-2-2" && text.contains(':');
    is_short_date || is_short_date_and_time || dates.iter().any(|date| shape.starts_with(date))
}

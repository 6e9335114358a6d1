//! Numbers such as -9999 that may stand for a missing value.

use std::collections::{BTreeMap, BTreeSet};

use crate::stream::error::{self, quote_some};
use crate::stream::read::cell;
use crate::stream::read::column::{Column, Context};
use crate::stream::read::dictionary::Categories;
use crate::stream::read::inference::FEW_VALUES;
use crate::stream::read::roles::Kind;
use crate::stream::table::Table;
use crate::words::{Value, Wording, quote};

/// The limits of integer types, without their signs.
const TYPE_LIMITS: [f64; 6] = [32767.0, 32768.0, 65535.0, 2147483647.0, 2147483648.0, 4294967295.0];
const HUGE: f64 = 1e15;
/// The first digits of the largest 32-bit float and 64-bit integer, and of netCDF's fill value.
const HUGE_CODES: [&str; 4] = ["3.402823", "9.223372", "9.96921e", "9.969209"];
const SAMPLE_ROWS: usize = 1000;

/// Adds a doubt for each sentinel among the features that the user has not declared numeric. The
/// columns' ranges must be filled in.
pub(in crate::stream::read) fn about_sentinels(
    table: &mut Table,
    features: &[Column],
    wording: Wording,
) {
    let rows = table.labels.len();
    let mut found: BTreeMap<(bool, String), Vec<&Column>> = BTreeMap::new();
    for (at, column) in features.iter().enumerate().filter(|(_, column)| !column.is_typed) {
        let (Some(min), Some(max)) = (table.columns[at].min, table.columns[at].max) else {
            continue;
        };
        for (code, count) in sentinels(table.column(at), rows, [min, max]) {
            // A code such as 999 for "never" is the column's normal state if nearly all rows have it.
            let is_normal = [99.0, 999.0].contains(&code) && count * 10 >= rows * 9;
            found.entry((is_normal, spelling(code))).or_default().push(column);
        }
    }
    for ((is_normal, code), columns) in found {
        let names = quote_some(columns.iter().map(|column| column.name.as_str()));
        let missing = wording.set_to("missing", Value::Item(&code));
        if is_normal {
            table.info.warnings.push(format!(
                "{code} is the value of {names} in most rows, and is read as a number; {missing} \
                 makes it a missing value"
            ));
        } else {
            let references = Vec::from_iter(columns.iter().map(|column| column.reference()));
            table.info.doubts.push(format!(
                "{code} lies far from the other values of {names}; if it stands for a missing \
                 value, say {missing}, or to keep it as a number say {}",
                wording.set_to("numeric", Value::Item(&references.join(",")))
            ));
        }
    }
}

/// The doubt about a class such as `-9999` or `None` among numbers, which may mark the rows that have
/// no label. `confirming` is the setting that keeps the class.
pub(in crate::stream::read) fn about_sentinel_class(
    target: &Column,
    classes: &Categories,
    confirming: &str,
    context: &Context,
) -> Option<String> {
    if !matches!(target.kind, Kind::Unknown | Kind::MaybeBlank | Kind::Numeric) {
        return None;
    }
    let number = |name: &String| context.notation.number(name);
    let odd = match Vec::from_iter(classes.names.iter().filter(|name| number(name).is_none()))[..] {
        [] => {
            let numbers = Vec::from_iter(classes.names.iter().filter_map(number));
            let each_row = numbers.iter().zip(&classes.counts);
            let labels = each_row.flat_map(|(&label, &count)| std::iter::repeat_n(label, count));
            let ends = [numbers[0], numbers[numbers.len() - 1]];
            spelling(sentinels(labels, classes.counts.iter().sum(), ends).first()?.0)
        }
        [text] if classes.names.len() > 2 && cell::is_missing_number(text) => text.clone(),
        _ => return None,
    };
    Some(format!(
        "in {}, {} is unlike the other classes; if it marks a row with no label, say {}, or to \
         keep it as a class say {}",
        error::column(&target.name),
        quote(&odd),
        context.wording.set_to("missing", Value::Item(&odd)),
        context.wording.set_to(confirming, Value::Item(&target.reference()))
    ))
}

/// The sentinels in a column, each with its count. `ends` are its smallest and largest values.
fn sentinels(
    values: impl Iterator<Item = f64> + Clone,
    rows: usize,
    ends: [f64; 2],
) -> Vec<(f64, usize)> {
    let is_suspect = |&end: &f64| is_code(end) || (-HUGE..0.0).contains(&end) && end.fract() == 0.0;
    let suspects = Vec::from_iter(ends.into_iter().filter(is_suspect));
    if suspects.is_empty() {
        return Vec::new();
    }
    // A value that is near those of a sample is near the column's too. That saves most passes.
    let sample = Spread::of(values.clone().step_by((rows / SAMPLE_ROWS) | 1), &suspects);
    if !sample.first_values.is_empty() && !suspects.iter().any(|&end| sample.may_be_far(end)) {
        return Vec::new();
    }
    let spread = Spread::of(values, &suspects);
    let counted = spread.codes.iter().map(|(&bits, &count)| (f64::from_bits(bits), count));
    counted.filter(|&(code, count)| spread.is_sentinel(code, count)).collect()
}

/// A column's values, split into possible sentinels and the others.
struct Spread {
    /// The count of each possible sentinel, by its bits.
    codes: BTreeMap<u64, usize>,
    low: f64,
    high: f64,
    /// The bits of the first few distinct other values.
    first_values: BTreeSet<u64>,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>, suspects: &[f64]) -> Self {
        let mut spread = Self {
            codes: BTreeMap::new(),
            low: f64::NAN,
            high: f64::NAN,
            first_values: BTreeSet::new(),
        };
        for value in values.filter(|value| !value.is_nan()) {
            // A column may have several codes, which must not hide each other.
            if suspects.contains(&value) || is_code(value) {
                *spread.codes.entry(value.to_bits()).or_default() += 1;
                continue;
            }
            spread.low = spread.low.min(value);
            spread.high = spread.high.max(value);
            if !spread.is_measured() {
                spread.first_values.insert(value.to_bits());
            }
        }
        spread
    }

    fn is_measured(&self) -> bool {
        self.first_values.len() > FEW_VALUES
    }

    fn gap(&self, code: f64) -> f64 {
        (self.low - code).max(code - self.high)
    }

    /// Whether the value passes the weakest test of distance that `is_sentinel` makes.
    fn may_be_far(&self, code: f64) -> bool {
        let gap = self.gap(code);
        let least_gap = (self.high - self.low) / if is_code(code) { 10.0 } else { 1.0 };
        gap > code.abs() / 10.0 && (gap > least_gap || code <= -2.0 && self.low >= 0.0)
    }

    /// The less a number looks like a code, the farther out or the more frequent it has to be.
    fn is_sentinel(&self, code: f64, count: usize) -> bool {
        let range = self.high - self.low;
        let distance = self.gap(code) / range;
        let is_spike = self.is_measured() && count >= 3;
        let is_only_negative = code < 0.0 && self.low >= 0.0;
        if !(range > 0.0 && self.may_be_far(code)) {
            false
        } else if code.abs() >= HUGE {
            distance > 1e6
        } else if !is_code(code) {
            is_spike || distance > 1000.0 || count >= 3 && is_only_negative && distance > 1.0
        } else if code < 0.0 {
            distance > 1.0 || is_only_negative || count >= 3
        } else if TYPE_LIMITS.contains(&code) {
            distance > 10.0
        } else if self.are_prices() || code < 99.0 {
            false
        } else {
            is_spike || distance > if count > 1 || code >= 999.0 { 1.0 } else { 5.0 }
        }
    }

    /// Whether most of the other values end in 9 too, as 19.99 and 499 do.
    fn are_prices(&self) -> bool {
        let ends_in_nine = |&&bits: &&u64| spelling(f64::from_bits(bits)).ends_with('9');
        self.first_values.iter().filter(ends_in_nine).count() * 2 > self.first_values.len()
    }
}

/// Whether the number is a usual code, such as -9999, 999.9, 9998, -8888 or the limit of a type.
fn is_code(number: f64) -> bool {
    if (-9.8..77.0).contains(&number) {
        return false;
    }
    let size = number.abs();
    let digits = spelling(size);
    if let Some((mantissa, _)) = digits.split_once('e') {
        return mantissa.len() <= 4 || HUGE_CODES.iter().any(|code| digits.starts_with(code));
    }
    let consists_of = |symbols: &[char]| digits.trim_matches(symbols).is_empty();
    consists_of(&['9', '.'])
        || consists_of(&['8'])
        || consists_of(&['7'])
        || matches!(digits.trim_start_matches('9'), "6" | "7" | "8")
        || number == -999.25
        || TYPE_LIMITS.contains(&size)
}

/// The number as a user would list it, also where the file holds it in 32 bits.
fn spelling(number: f64) -> String {
    let short = number as f32;
    match (number.abs() >= HUGE, f64::from(short) == number) {
        (true, true) => format!("{short:e}"),
        (true, false) => format!("{number:e}"),
        (false, true) if number.fract() != 0.0 => short.to_string(),
        _ => number.to_string(),
    }
}

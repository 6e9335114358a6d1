//! The types of settings' values. Each type checks its own range, so a value is validated in one
//! place, whether it comes from a file, a flag, a setter or Python.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A value as a user gave it, before its type is known. No TOML text lies behind it.
pub type Value = toml::Value;
/// Values by key, in the user's order.
pub type Table = toml::Table;

/// What a setting takes, in words that can follow "must be".
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("expected {0}")]
pub(crate) struct Expected(pub &'static str);

/// Makes a type a setting. `$convert` returns `None` for a value that is not `$expected`.
macro_rules! setting {
    ($name:ty, $expected:literal, $convert:expr) => {
        impl TryFrom<$crate::setting::Value> for $name {
            type Error = $crate::setting::Expected;

            fn try_from(value: $crate::setting::Value) -> Result<Self, Self::Error> {
                let convert: fn(&$crate::setting::Value) -> Option<Self> = $convert;
                convert(&value).ok_or($crate::setting::Expected($expected))
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::setting::Expected;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::try_from($crate::setting::Value::from(text))
            }
        }
    };
}
pub(crate) use setting;

/// A whole number that fits the signed columns of the result tables.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Count(pub u64);

setting!(Count, "a whole number from 0 to 9223372036854775807", |value| whole(value).map(Count));

/// A [`Count`] above 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Positive(pub u64);

setting!(Positive, "a whole number from 1 to 9223372036854775807", |value| {
    whole(value).filter(|&count| count > 0).map(Positive)
});

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Share(pub f64);

setting!(Share, "a share from 0 to 1, such as 0.1", |value| {
    // Adding 0 turns -0 into 0, so that equal settings give one job id.
    real(value).filter(|share| (0.0..=1.0).contains(share)).map(|share| Share(share + 0.0))
});

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Seconds(pub f64);

setting!(Seconds, "a time above 0, such as 90s, 30m, 2h or 1d", |value| {
    quantity(value, TIME_UNITS).filter(|&seconds| seconds > 0.0).map(Seconds)
});

impl From<Seconds> for Duration {
    fn from(Seconds(seconds): Seconds) -> Self {
        Self::try_from_secs_f64(seconds).unwrap_or(Self::MAX)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Bytes(pub u64);

setting!(Bytes, "a size above 0, such as 500MB or 16GiB", |value| {
    quantity(value, SIZE_UNITS).filter(|&bytes| bytes > 0.0).map(|bytes| Bytes(bytes.ceil() as u64))
});

/// How late a label is. A bare number is a count of rows, so a duration needs its unit.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum Delay {
    Rows(u64),
    Seconds(f64),
}

setting!(Delay, "a whole number of rows, or a duration such as 90s, 30m, 2h or 1d", |value| {
    // `2M` may stand for minutes, months or millions.
    let has_unit = real(value).is_none() && !value.as_str().is_some_and(|it| it.ends_with('M'));
    let seconds = || quantity(value, TIME_UNITS).filter(|_| has_unit).map(Delay::Seconds);
    whole(value).map(Delay::Rows).or_else(seconds)
});

/// A duration is written in the largest unit that divides it.
impl fmt::Display for Delay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rows(rows) => rows.fmt(out),
            Self::Seconds(seconds) => {
                let units = [("d", DAY), ("h", HOUR), ("min", MINUTE)];
                let fits = |&(_, unit): &(&str, f64)| seconds >= unit && seconds % unit == 0.0;
                let (name, unit) = units.into_iter().find(fits).unwrap_or(("s", 1.0));
                write!(out, "{}{name}", seconds / unit)
            }
        }
    }
}

impl Serialize for Delay {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Rows(rows) => out.serialize_u64(rows),
            Self::Seconds(_) => out.collect_str(self),
        }
    }
}

/// A setting's value, or a list of values that are each to be tried.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

impl<T> OneOrList<T> {
    pub(crate) fn values(&self) -> &[T] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::List(values) => values,
        }
    }
}

impl<T: TryFrom<Value, Error = Expected>> TryFrom<Value> for OneOrList<T> {
    type Error = Expected;

    fn try_from(value: Value) -> Result<Self, Expected> {
        match value {
            Value::Array(items) => {
                items.into_iter().map(T::try_from).collect::<Result<_, _>>().map(Self::List)
            }
            one => T::try_from(one).map(Self::One),
        }
    }
}

impl<'de, T: TryFrom<Value, Error = Expected>> Deserialize<'de> for OneOrList<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::try_from(Value::deserialize(input)?).map_err(de::Error::custom)
    }
}

/// A flag takes one value.
impl<T: FromStr> FromStr for OneOrList<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        text.parse().map(Self::One)
    }
}

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// Each unit's spellings, separated by spaces, and its size.
const TIME_UNITS: &[(&str, f64)] = &[
    ("", 1.0),
    ("ms", 1e-3),
    ("s sec second seconds", 1.0),
    ("m min minute minutes", MINUTE),
    ("h hour hours", HOUR),
    ("d day days", DAY),
    ("w week weeks", 7.0 * DAY),
];

const KIB: f64 = 1024.0;
const SIZE_UNITS: &[(&str, f64)] = &[
    ("", 1.0),
    ("b", 1.0),
    ("kb", 1e3),
    ("mb", 1e6),
    ("gb", 1e9),
    ("tb", 1e12),
    ("kib", KIB),
    ("mib", KIB * KIB),
    ("gib", KIB * KIB * KIB),
    ("tib", KIB * KIB * KIB * KIB),
    // Slurm and Java read a single letter as a power of 1,024.
    ("k", KIB),
    ("m", KIB * KIB),
    ("g", KIB * KIB * KIB),
    ("t", KIB * KIB * KIB * KIB),
];

/// A number, or a text that holds one.
pub(crate) fn real(value: &Value) -> Option<f64> {
    match value {
        Value::Integer(integer) => Some(*integer as f64),
        Value::Float(real) => Some(*real),
        other => other.as_str()?.trim().parse().ok(),
    }
}

/// A whole number from 0. It may be written as a real, since `1e6` is a natural number of rows.
pub(crate) fn whole(value: &Value) -> Option<u64> {
    match value.as_integer().or_else(|| value.as_str()?.parse().ok()) {
        Some(integer) => u64::try_from(integer).ok(),
        None => {
            let is_exact = |real: &f64| real.fract() == 0.0 && (0.0..9e15).contains(real);
            real(value).filter(is_exact).map(|real| real as u64)
        }
    }
}

/// An amount from 0: a number, or a text that ends in one of the `units`.
fn quantity(value: &Value, units: &[(&str, f64)]) -> Option<f64> {
    let with_unit = || {
        let text = value.as_str()?.trim().to_lowercase();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = &text[number.len()..];
        let (_, factor) = units.iter().find(|(names, _)| names.split(' ').any(|it| it == unit))?;
        Some(number.trim_end().parse::<f64>().ok()? * factor)
    };
    real(value).or_else(with_unit).filter(|amount| (0.0..1e18).contains(amount)).map(f64::abs)
}

/// A text in lower case, for a setting that is one of a few words.
pub(crate) fn keyword(value: &Value) -> Option<String> {
    value.as_str().map(str::to_lowercase)
}

/// A text, a number or a flag as it would stand in a spec or in a cell. Lists and tables are none.
pub(crate) fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Float(real) => Some(format!("{real:?}")),
        Value::Array(_) | Value::Table(_) => None,
        other => Some(other.to_string()),
    }
}

/// A program's number as a value. One that is too large becomes a real, which no count accepts.
pub(crate) fn number(count: u64) -> Value {
    i64::try_from(count).map_or(Value::Float(count as f64), Value::Integer)
}

/// A program's duration as a value.
pub(crate) fn duration(time: Duration) -> Value {
    format!("{}s", time.as_secs_f64()).into()
}

/// The items that a program gave to a setter, as texts.
pub(crate) fn texts(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// A bad value that a program gave to a setter. Setters cannot fail, so it is reported by the run.
#[derive(Clone, Debug)]
pub(crate) struct Rejected {
    pub key: &'static str,
    pub value: Value,
    pub expected: Expected,
}

/// Converts a setter's value, or notes it in `rejected` unless that holds an earlier one.
pub(crate) fn accept<T: TryFrom<Value, Error = Expected>>(
    rejected: &mut Option<Rejected>,
    key: &'static str,
    value: impl Into<Value>,
) -> Option<T> {
    let value = value.into();
    match T::try_from(value.clone()) {
        Ok(setting) => Some(setting),
        Err(expected) => {
            rejected.get_or_insert(Rejected { key, value, expected });
            None
        }
    }
}

/// Converts each of a setter's values as [`accept`] does.
pub(crate) fn accept_list<T: TryFrom<Value, Error = Expected>>(
    rejected: &mut Option<Rejected>,
    key: &'static str,
    values: impl IntoIterator<Item = impl Into<Value>>,
) -> Option<OneOrList<T>> {
    let accepted = values.into_iter().map(|value| accept(rejected, key, value));
    accepted.collect::<Option<_>>().map(OneOrList::List)
}

fn read<'de, D: Deserializer<'de>, T, Field: From<T>>(
    input: D,
    expected: &'static str,
    convert: fn(&Value) -> Option<T>,
) -> Result<Field, D::Error> {
    let converted = convert(&Value::deserialize(input)?);
    converted.map(Field::from).ok_or_else(|| de::Error::custom(Expected(expected)))
}

/// Deserialises true or false, with or without quotes.
pub(crate) fn flag<'de, D: Deserializer<'de>, F: From<bool>>(input: D) -> Result<F, D::Error> {
    read(input, "true or false", |value| value.as_bool().or_else(|| value.as_str()?.parse().ok()))
}

/// Deserialises a name, which may be written as a number, as a column's position is.
pub(crate) fn name<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    read(input, "a text or a number", word)
}

/// Deserialises a list of texts and numbers, or one of them alone.
pub(crate) fn words<'de, D: Deserializer<'de>, F: From<Vec<String>>>(
    input: D,
) -> Result<F, D::Error> {
    read(input, "a text, a number or a list of them", |value| match value {
        Value::Array(items) => items.iter().map(word).collect(),
        alone => Some(vec![word(alone)?]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_read_in_any_case_and_nonsense_is_refused() {
        let seconds = |text: &str| text.parse().map(|Seconds(seconds)| seconds);
        let bytes = |text: &str| text.parse().map(|Bytes(bytes)| bytes);
        assert_eq!(["1.5H", "90", "90 s"].map(seconds), [Ok(5400.0), Ok(90.0), Ok(90.0)]);
        assert_eq!(["2kB", "2KiB", "1e3"].map(bytes), [Ok(2000), Ok(2048), Ok(1000)]);
        for text in ["", "0", "-1s", "nan", "inf", "1e400", "2 fortnights", "1,5m", "m", "1İ"] {
            assert!(seconds(text).is_err() && bytes(text).is_err(), "{text}");
        }
        assert!("NaN".parse::<Share>().is_err() && "10".parse::<Share>().is_err());
    }

    #[test]
    fn a_delay_is_a_duration_only_with_a_unit() {
        let shown = |text: &str| text.parse().map(|delay: Delay| delay.to_string()).ok();
        let given = ["120", "1e3", "120s", "1.5 hours", "48h", "0s", "250ms"].map(shown);
        assert_eq!(
            given.map(Option::unwrap),
            ["120", "1000", "2min", "90min", "2d", "0s", "0.25s"]
        );
        assert_eq!(["1.5", "-1", "-2h", "2M", "1k", "h", ""].map(shown), [const { None }; 7]);
    }

    #[test]
    fn a_count_is_the_same_as_an_integer_a_real_or_a_text() {
        for value in [Value::from(1000), 1e3.into(), "1000".into(), "1e3".into()] {
            assert_eq!(whole(&value), Some(1000), "{value}");
        }
        for value in [Value::from(-1), 0.5.into(), "-1".into(), true.into(), number(1 << 63)] {
            assert_eq!(whole(&value), None, "{value}");
        }
        assert_eq!(whole(&i64::MAX.to_string().into()), Some(i64::MAX as u64));
    }
}

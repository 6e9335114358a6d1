//! The value of the `inject` key.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::setting::{Expected, Table, Value, keyword, whole};

/// The changes of concept to put into a stream. As a text it reads `swap_labels(at=[20000])`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Injection {
    pub kind: DriftKind,
    /// For each change, the number of rows before it begins. No two changes overlap.
    pub at: Vec<u64>,
    /// The number of rows over which each change comes in.
    pub width: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DriftKind {
    SwapLabels,
    PermuteFeatures,
    ThinClass,
}

impl DriftKind {
    const ALL: [Self; 3] = [Self::SwapLabels, Self::PermuteFeatures, Self::ThinClass];
}

impl fmt::Display for DriftKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::SwapLabels => "swap_labels",
            Self::PermuteFeatures => "permute_features",
            Self::ThinClass => "thin_class",
        })
    }
}

/// What an injection needs to know of a stream that `vary` gives to one of a run's seeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Variation {
    pub run_seed: u64,
    /// Whether each seed has other rows, and not only another order of the same ones.
    pub has_own_rows: bool,
}

const FORM: Expected =
    Expected("a table of `kind`, `at` and `width`, or a text such as swap_labels(at=[20000])");
const KEYS: Expected = Expected("a drift with no other keys than `kind`, `at` and `width`");
const KIND: Expected =
    Expected("a drift whose `kind` is swap_labels, permute_features or thin_class");
const AT: Expected = Expected("a drift whose `at` lists rising rows above 0, such as [5000, 9000]");
const WIDTH: Expected = Expected("a drift whose `width` is a whole number of rows");
const APART: Expected = Expected("a drift whose points in `at` are at least `width` rows apart");

impl Injection {
    /// The rows, counted from 0, over which each change comes in.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<u64>> {
        self.at.iter().map(|&start| start..start + self.width)
    }

    /// Whether rows are left out, so that the stream gets shorter.
    pub(crate) fn thins(&self) -> bool {
        self.kind == DriftKind::ThinClass
    }

    fn from_table(table: &Table) -> Result<Self, Expected> {
        if table.keys().any(|key| !["kind", "at", "width"].contains(&key.as_str())) {
            return Err(KEYS);
        }
        let name = table.get("kind").and_then(keyword).ok_or(KIND)?;
        let kind = DriftKind::ALL.into_iter().find(|kind| kind.to_string() == name).ok_or(KIND)?;
        let points = table.get("at").ok_or(AT)?;
        let points = points.as_array().map_or(std::slice::from_ref(points), Vec::as_slice);
        let at: Vec<u64> = points.iter().map(whole).collect::<Option<_>>().ok_or(AT)?;
        let width = table.get("width").map_or(Some(0), whole).ok_or(WIDTH)?;
        if at.first().is_none_or(|&first| first == 0) || !at.is_sorted_by(|a, b| a < b) {
            Err(AT)
        } else if !at.is_sorted_by(|a, b| a + width <= *b) {
            Err(APART)
        } else {
            Ok(Self { kind, at, width })
        }
    }
}

impl TryFrom<Value> for Injection {
    type Error = Expected;

    fn try_from(value: Value) -> Result<Self, Expected> {
        match value {
            Value::Table(table) => Self::from_table(&table),
            Value::String(text) => text.parse(),
            _ => Err(FORM),
        }
    }
}

impl FromStr for Injection {
    type Err = Expected;

    fn from_str(text: &str) -> Result<Self, Expected> {
        let call = text.trim().strip_suffix(')').and_then(|call| call.split_once('('));
        let (kind, keys) = call.ok_or(FORM)?;
        let Ok(Value::Table(mut table)) = format!("{{{keys}}}").parse() else { return Err(FORM) };
        match table.insert("kind".to_owned(), kind.trim().into()) {
            None => Self::from_table(&table),
            Some(_) => Err(FORM),
        }
    }
}

impl fmt::Display for Injection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}(at={:?}", self.kind, self.at)?;
        if self.width > 0 {
            write!(out, ", width={}", self.width)?;
        }
        out.write_str(")")
    }
}

impl Serialize for Injection {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

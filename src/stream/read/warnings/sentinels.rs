//! Numbers that may stand for a missing value.

use std::collections::BTreeMap;

use crate::stream::error::quote_some;
use crate::stream::table::Table;
use crate::words::{Value, Wording};

/// Whether the number is a usual sentinel, such as `-9999`, `999.9` or the limit of a number type.
fn is_sentinel(number: &f64) -> bool {
    let size = number.abs();
    let are_nines = size >= 99.0 && size.to_string().bytes().all(|byte| b"9.".contains(&byte));
    are_nines
        || (1e30..1e39).contains(&size)
        || [-999.25, -32768.0, 65535.0, -2147483648.0].contains(number)
}

/// Warns of each sentinel that lies far from a column's other values. The columns' ranges must be
/// filled in.
pub(in crate::stream::read) fn about_sentinels(table: &Table, wording: Wording) -> Vec<String> {
    let mut found: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (at, column) in table.columns.iter().enumerate() {
        let codes: Vec<f64> =
            column.min.into_iter().chain(column.max).filter(is_sentinel).collect();
        let others = || table.column(at).filter(|value| !codes.contains(value));
        for &code in &codes {
            let (low, high) =
                (others().fold(f64::NAN, f64::min), others().fold(f64::NAN, f64::max));
            if (low - code).max(code - high) > high - low || code < 0.0 && low >= 0.0 {
                let text = if code.abs() < 1e15 { code.to_string() } else { format!("{code:e}") };
                found.entry(text).or_default().push(&column.name);
            }
        }
    }
    let describe = |(code, names): (String, _)| {
        format!(
            "{code} lies far from the other values of {}; if it stands for a missing value, say {}",
            quote_some(names),
            wording.set_to("missing", Value::Item(&code))
        )
    };
    found.into_iter().map(describe).collect()
}

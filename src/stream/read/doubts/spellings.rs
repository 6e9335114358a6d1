//! Spellings that were merged, but may be different categories.

use crate::stream::error::{self, list_some};
use crate::stream::read::column::{Column, Context};
use crate::stream::read::dictionary::{Categories, Merger};
use crate::words::{Value, is_among};

pub(in crate::stream::read) fn about_mergers(
    column: &Column,
    categories: &Categories,
    context: &Context,
) -> Option<String> {
    let is_open = context.reading.keep_case.is_none() && categories.mergers.iter().any(may_differ);
    is_open.then(|| {
        let [apart, merged] =
            [true, false].map(|keep| context.wording.set_to("keep_case", Value::Bool(keep)));
        format!(
            "in {}, these spellings are merged but may mean different things: {}; say {apart} if \
             they do, or {merged}",
            error::column(&column.name),
            list_some(categories.mergers.iter().map(Merger::to_string))
        )
    })
}

/// Whether the spellings may be two codes, as are `1.1` and `1.10`, `01` and `1`, or `Co` and `CO`.
fn may_differ(Merger(one, other): &Merger) -> bool {
    let is_numeral = |text: &str| text.bytes().all(|byte| b"0123456789.,".contains(&byte));
    let fraction = |text: &str| text.rsplit_once(['.', ',']).map(|(_, digits)| digits.to_owned());
    if is_numeral(one) && is_numeral(other) {
        return match (fraction(one), fraction(other)) {
            (Some(one), Some(other)) => one != other && !one.trim_matches('0').is_empty(),
            (None, None) => true,
            _ => false,
        };
    }
    let is_symbol = |text: &str| {
        let letters = || text.chars().filter(|symbol| symbol.is_alphabetic());
        letters().count() == 2 && letters().filter(|letter| letter.is_uppercase()).count() == 1
    };
    (is_symbol(one) || is_symbol(other))
        && one.eq_ignore_ascii_case(other)
        && !is_among(&one.to_lowercase(), "no ok on up")
}

//! What is said of a column of times that cannot be read, or may be misread.

use super::column::Context;
use super::names::Name;
use super::{cell, time_text};
use crate::stream::error;
use crate::stream::times::{Clock, SECOND, Times};
use crate::words::{Value, Wording, quote};

pub(super) const TOO_LARGE: &str =
    "the time is beyond ±1e21 seconds, which is the limit; correct it";

/// Explains a text that is no time, or none of this `pattern`.
pub(super) fn not_a_time(text: &str, pattern: Option<&str>, context: &Context) -> String {
    let wording = context.wording;
    if let Some(pattern) = pattern {
        let reason = time_text::by_pattern(text, pattern).err().unwrap_or_default();
        format!(
            "{} does not fit the pattern {} ({}); correct it, or {}",
            quote(text),
            quote(pattern),
            // The reason may repeat the cell, which can be long.
            String::from_iter(reason.chars().take(200)),
            pattern_hint(text, wording)
        )
    } else if context.notation.number(text).is_some() {
        TOO_LARGE.to_owned()
    } else if cell::is_number(text) {
        let hint = format!("correct it, or give the mark with {}", wording.setting("decimal"));
        format!("{} is not written with this file's decimal mark; {hint}", quote(text))
    } else {
        format!(
            "{} is neither a number of seconds nor an ISO 8601 date such as 2020-04-03 14:30:00; \
             correct it, or {}",
            quote(text),
            pattern_hint(text, wording)
        )
    }
}

fn pattern_hint(text: &str, wording: Wording) -> String {
    let mut patterns = time_text::fitting_patterns(text);
    if patterns.is_empty() {
        patterns.push("%d/%m/%Y %H:%M".to_owned());
    }
    let settings = patterns.iter().map(|it| wording.set_to("time_format", Value::Text(it)));
    format!("say how it is written, as with {}", Vec::from_iter(settings).join(" or "))
}

/// Points out numbers that are more likely dates in some other form than seconds.
pub(super) fn about_unit(times: &Times, wording: Wording) -> Option<String> {
    const DIGITS: [&str; 4] = ["%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"];
    if times.clock != Clock::Seconds {
        return None;
    }
    let name = &times.columns.time;
    let ends = [times.rows.first()?, times.rows.last()?].map(|time| time / SECOND);
    let fits = |pattern: &&str| {
        // `%Y` stands for four digits, and each other field for two.
        ends.iter().map(i128::to_string).all(|digits| {
            digits.len() == pattern.len() + 2
                && ("19".."21").contains(&&*digits)
                && time_text::by_pattern(&digits, pattern).is_ok()
        })
    };
    let convert = "make them seconds or ISO 8601 dates".to_owned();
    let (looks, hint) = if let Some(pattern) = DIGITS.into_iter().find(fits) {
        let setting = wording.set_to("time_format", Value::Text(pattern));
        ("the digits of dates", format!("say {setting}"))
    } else if ends[0] >= 100_000_000_000 {
        ("Unix times in a smaller unit", convert)
    } else if Name::new(name).is_date() && ends.iter().all(|end| (20_000..80_000).contains(end)) {
        ("a spreadsheet's days", convert)
    } else {
        return None;
    };
    Some(format!(
        "the numbers in {} are read as seconds, but look like {looks}; if they are, {hint}",
        error::column(name)
    ))
}

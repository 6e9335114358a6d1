//! Reads a time from the text of a cell, in exact nanoseconds.

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::stream::Decimal;
use crate::stream::times::{Clock, EPOCH, SECOND};

/// The largest number of seconds, in nanoseconds. Any duration can be added to it without overflow.
pub(super) const LATEST: i128 = 10_i128.pow(30);

/// Reads a number of seconds, such as `-12.5` or `1.5e9`, to the nearest nanosecond. It does not
/// go through a float, in which 0.1 + 0.2 would miss 0.3.
pub(super) fn seconds(text: &str, decimal: Decimal) -> Option<i128> {
    let mark = if decimal == Decimal::Point { b'.' } else { b',' };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let length = unsigned.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == mark).count();
    let (number, rest) = unsigned.split_at(length);
    let exponent: i16 = match rest {
        "" => 0,
        _ => rest.strip_prefix(['e', 'E'])?.parse().ok()?,
    };
    let (whole, fraction) = number.split_once(char::from(mark)).unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.as_bytes().contains(&mark) {
        return None;
    }
    let mut digits = whole.bytes().chain(fraction.bytes()).map(|byte| i128::from(byte - b'0'));
    // This many digits stand before the point, once the number is in nanoseconds.
    let Ok(places) = usize::try_from(whole.len() as i64 + i64::from(exponent) + 9) else {
        return Some(0);
    };
    let mut size = 0;
    for _ in 0..places {
        size = size * 10 + digits.next().unwrap_or(0);
        if size > LATEST {
            return None;
        }
    }
    size += i128::from(digits.next().is_some_and(|digit| digit >= 5));
    Some(if text.starts_with('-') { -size } else { size })
}

/// Reads a date in ISO 8601, with or without a time and an offset.
pub(super) fn iso(text: &str) -> Option<(i128, Clock)> {
    let pieces = Pieces::parse(text).ok()?;
    let offset = pieces.to_numeric_offset();
    let date = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    // A zone's name alone cannot be used, since its rules differ between machines.
    (offset.is_some() || pieces.time_zone_annotation().is_none()).then(|| since_epoch(date, offset))
}

/// Reads a time by a strftime pattern. A time of day with no date is its seconds since midnight.
pub(super) fn by_pattern(text: &str, pattern: &str) -> Result<(i128, Clock), String> {
    let mut fields = BrokenDownTime::parse(pattern, text).map_err(|error| error.to_string())?;
    if let Some(timestamp) = fields.timestamp() {
        let fraction = i128::from(fields.subsec_nanosecond().unwrap_or(0));
        let sign = if text.starts_with('-') { -1 } else { 1 };
        return Ok((i128::from(timestamp.as_second()) * SECOND + sign * fraction, Clock::Utc));
    } else if fields.iana_time_zone().is_some() && fields.offset().is_none() {
        return Err("a zone's name needs an offset beside it".to_owned());
    }
    let has_date = fields.year().or(fields.iso_week_year()).or(fields.day_of_year()).is_some()
        || fields.month().or(fields.day()).is_some()
        || fields.weekday().is_some();
    let mut read = || {
        if !has_date && fields.hour().is_some() && fields.offset().is_none() {
            let since_midnight = fields.to_time()?.duration_since(Time::midnight());
            return Ok((since_midnight.as_nanos(), Clock::Seconds));
        } else if fields.month().is_some() && fields.day().is_none() && fields.hour().is_none() {
            fields.set_day(Some(1))?;
        }
        Ok(since_epoch(fields.to_datetime()?, fields.offset()))
    };
    read().map_err(|error: jiff::Error| error.to_string())
}

fn since_epoch(date: DateTime, offset: Option<Offset>) -> (i128, Clock) {
    let nanoseconds = date.duration_since(EPOCH).as_nanos();
    match offset {
        Some(offset) => (nanoseconds - i128::from(offset.seconds()) * SECOND, Clock::Utc),
        None => (nanoseconds, Clock::Local),
    }
}

/// The common patterns that fit a text, for a message to suggest. None of them is ever applied.
pub(super) fn fitting_patterns(text: &str) -> Vec<String> {
    const DAYS: [&str; 6] = ["%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d", "%d-%b-%Y", "%b-%d,-%Y", "%Y-%m"];
    const HOURS: [&str; 6] =
        ["", " %H:%M", " %H:%M:%S", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p"];
    const ZONES: [&str; 5] = ["", " UTC", " %z", " %:z", "%:z"];
    let has_whole_year = text.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit));
    let mut days = vec![String::new()];
    for (day, separator) in DAYS.iter().flat_map(|day| ["/", "-", ".", " "].map(|it| (day, it))) {
        let day = day.replace('-', separator);
        let day = if has_whole_year { day } else { day.replace("%Y", "%y") };
        days.extend([day.replace("%b", "%B"), day]);
    }
    days.dedup();
    // `%Y` also takes two digits, and would make the year 3 of `03/04/2020`.
    let is_recent = |(time, _): (i128, Clock)| time > -1000 * 365 * 86_400 * SECOND;
    let mut patterns = Vec::new();
    for day in days {
        let all = HOURS.iter().flat_map(|hour| ZONES.map(|zone| format!("{day}{hour}{zone}")));
        let mut all = all.map(|pattern| pattern.trim_start().to_owned());
        patterns.extend(all.find(|pattern| by_pattern(text, pattern).is_ok_and(is_recent)));
    }
    patterns
}

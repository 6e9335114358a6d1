//! When a stream's rows and their labels arrive.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use serde::{Deserialize, Serialize};

use super::spill::Array;

/// The time of a label that never arrives.
pub(crate) const NEVER: i128 = i128::MAX;
/// One second in nanoseconds.
pub(super) const SECOND: i128 = 1_000_000_000;
pub(super) const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// The columns that a stream's times came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TimeColumns {
    pub time: String,
    pub label_time: Option<String>,
    /// Whether the times are dates, as opposed to plain numbers of seconds.
    pub are_dates: bool,
}

/// How a source states its times. Times of different clocks cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clock {
    /// The times are plain numbers of seconds.
    Seconds,
    /// The times are dates with no offset from UTC, and count as if they were in UTC.
    Local,
    /// The times are dates with an offset or a zone.
    Utc,
}

impl Clock {
    /// Writes a time as a number of seconds, or in ISO 8601.
    pub(super) fn show(self, nanoseconds: i128) -> String {
        let since = SignedDuration::try_from_nanos_i128(nanoseconds);
        match (self, since.and_then(|since| EPOCH.checked_add(since).ok())) {
            (Self::Local, Some(date)) => date.to_string(),
            (Self::Utc, Some(date)) => format!("{date}Z"),
            _ => {
                let sign = if nanoseconds < 0 { "-" } else { "" };
                let size = nanoseconds.abs();
                let digits = format!("{sign}{}.{:09}", size / SECOND, size % SECOND);
                digits.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
        }
    }
}

/// The times of a stream's rows, in nanoseconds. Dates count from the start of 1970 in UTC.
#[derive(Debug)]
pub(super) struct Times {
    pub columns: TimeColumns,
    pub clock: Clock,
    pub rows: Array<i128>,
    pub labels: Option<Array<i128>>,
}

/// The range of one column of times, as `smile inspect` shows it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct TimeSpan {
    pub name: String,
    /// The earliest and the latest time, unless every cell is empty.
    pub range: Option<[String; 2]>,
    /// How many labels never arrive.
    pub empty: usize,
}

impl Times {
    /// The rows' times, and then any labels' times.
    pub(super) fn arrays(&self) -> impl Iterator<Item = &Array<i128>> {
        [&self.rows].into_iter().chain(&self.labels)
    }

    pub(super) fn arrays_mut(&mut self) -> impl Iterator<Item = &mut Array<i128>> {
        [&mut self.rows].into_iter().chain(&mut self.labels)
    }

    /// The span of each of the [`arrays`](Self::arrays).
    pub(super) fn spans(&self) -> Vec<TimeSpan> {
        let names = [&self.columns.time].into_iter().chain(&self.columns.label_time);
        let span = |(name, times): (&String, &Array<i128>)| {
            let known = || times.iter().copied().filter(|&time| time != NEVER);
            let range = known().min().zip(known().max());
            TimeSpan {
                name: name.clone(),
                range: range.map(|(first, last)| [first, last].map(|end| self.clock.show(end))),
                empty: times.len() - known().count(),
            }
        };
        names.zip(self.arrays()).map(span).collect()
    }
}

//! When a stream's rows and their labels arrive.

use serde::{Deserialize, Serialize};

use super::spill::Array;

/// The time of a label that never arrives.
pub(crate) const NEVER: i128 = i128::MAX;

/// The columns that a stream's times came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TimeColumns {
    pub time: String,
    pub label_time: Option<String>,
    /// Whether the times are dates, as opposed to plain numbers of seconds.
    pub are_dates: bool,
}

/// The times of a stream's rows, in nanoseconds. Dates count from the start of 1970 in UTC.
#[derive(Debug)]
pub(super) struct Times {
    pub columns: TimeColumns,
    pub rows: Array<i128>,
    pub labels: Option<Array<i128>>,
}

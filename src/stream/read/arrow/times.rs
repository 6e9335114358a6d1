//! The cells of an Arrow array that holds times.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{self, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};

use super::cells::{Cells, cells, each, looked_up};
use crate::stream::read::cell::Cell;
use crate::stream::times::{Clock, SECOND};

/// Like [`cells`], but it reads dates, durations and times of day too, and keeps decimals exact.
pub(super) fn time_cells(array: &dyn Array) -> Option<Cells<'_>> {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    let read = match array.data_type() {
        DataType::Timestamp(Second, _) => ticks::<types::TimestampSecondType>,
        DataType::Timestamp(Millisecond, _) => ticks::<types::TimestampMillisecondType>,
        DataType::Timestamp(Microsecond, _) => ticks::<types::TimestampMicrosecondType>,
        DataType::Timestamp(Nanosecond, _) => ticks::<types::TimestampNanosecondType>,
        DataType::Date32 => ticks::<types::Date32Type>,
        DataType::Date64 => ticks::<types::Date64Type>,
        DataType::Duration(Second) => ticks::<types::DurationSecondType>,
        DataType::Duration(Millisecond) => ticks::<types::DurationMillisecondType>,
        DataType::Duration(Microsecond) => ticks::<types::DurationMicrosecondType>,
        DataType::Duration(Nanosecond) => ticks::<types::DurationNanosecondType>,
        DataType::Time32(Second) => ticks::<types::Time32SecondType>,
        DataType::Time32(_) => ticks::<types::Time32MillisecondType>,
        DataType::Time64(Microsecond) => ticks::<types::Time64MicrosecondType>,
        DataType::Time64(_) => ticks::<types::Time64NanosecondType>,
        DataType::Decimal128(_, 1..=9) => ticks::<types::Decimal128Type>,
        DataType::Float32 => {
            // Widening 0.1 would give 0.10000000149.
            let decimal =
                |seconds: f32| seconds.to_string().parse().map_or(Cell::Missing, Cell::Number);
            return Some(each(array.as_primitive::<types::Float32Type>(), decimal));
        }
        DataType::Dictionary(..) if array.null_count() < array.len() => {
            return looked_up(array, time_cells);
        }
        _ => return cells(array),
    };
    Some(read(array))
}

/// Reads integers that count ticks of one length.
fn ticks<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Cells<'_> {
    let length = |unit: &TimeUnit| match unit {
        TimeUnit::Second => SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    };
    let (tick, clock) = match array.data_type() {
        DataType::Timestamp(unit, Some(_)) => (length(unit), Clock::Utc),
        DataType::Timestamp(unit, None) => (length(unit), Clock::Local),
        DataType::Date32 => (86_400 * SECOND, Clock::Local),
        DataType::Date64 => (length(&TimeUnit::Millisecond), Clock::Local),
        DataType::Duration(unit) | DataType::Time32(unit) | DataType::Time64(unit) => {
            (length(unit), Clock::Seconds)
        }
        DataType::Decimal128(_, scale) => (SECOND / 10_i128.pow(*scale as u32), Clock::Seconds),
        other => unreachable!("{other} counts no ticks"),
    };
    each(array.as_primitive::<T>(), move |count| {
        Cell::Time(count.into().saturating_mul(tick), clock)
    })
}

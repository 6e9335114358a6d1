//! The cells of an Arrow array that holds times.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use arrow_schema::{DataType, Field, TimeUnit};

use super::cells::{Cells, cells, each, looked_up};
use crate::stream::error::SourceError;
use crate::stream::read::cell::Cell;
use crate::stream::times::{Clock, SECOND};

/// Like [`cells`], but it reads dates, durations and times of day too, and keeps decimals exact.
/// `written` is the column as its writer had it, since Parquet stores a duration as a bare integer.
pub(super) fn time_cells<'a>(
    array: &'a dyn Array,
    written: &Field,
) -> Result<Cells<'a>, SourceError> {
    let stated =
        if array.data_type().is_signed_integer() { written.data_type() } else { array.data_type() };
    let cells = match written.extension_type_name() {
        Some("pandas.period") => Err("it holds pandas periods; convert them with `to_timestamp()`"),
        _ => cells_as(array, stated)
            .ok_or("it holds no times; name a column of timestamps, dates, texts or numbers"),
    };
    cells.map_err(|message| SourceError::new(message).in_column(written.name()))
}

fn cells_as<'a>(array: &'a dyn Array, stated: &DataType) -> Option<Cells<'a>> {
    let Some((tick, clock)) = tick(stated) else {
        return match array.data_type() {
            // Widening 0.1 would give 0.10000000149.
            DataType::Float32 => Some(each(array.as_primitive::<Float32Type>(), |seconds| {
                seconds.to_string().parse().map_or(Cell::Missing, Cell::Number)
            })),
            DataType::Dictionary(..) if array.null_count() < array.len() => {
                looked_up(array, |values| cells_as(values, values.data_type()))
            }
            _ => cells(array),
        };
    };
    let (data, width) = (array.to_data(), array.data_type().primitive_width()?);
    Some(Box::new(move |row| {
        let count = match width {
            _ if data.is_null(row) => return Cell::Missing,
            4 => data.buffer::<i32>(0)[row].into(),
            8 => data.buffer::<i64>(0)[row].into(),
            _ => data.buffer::<i128>(0)[row],
        };
        Cell::Time(count.saturating_mul(tick), clock)
    }))
}

/// The nanoseconds in each of the ticks that a type counts, and its clock.
fn tick(stated: &DataType) -> Option<(i128, Clock)> {
    let length = |unit: &TimeUnit| match unit {
        TimeUnit::Second => SECOND,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    };
    Some(match stated {
        DataType::Timestamp(unit, Some(_)) => (length(unit), Clock::Utc),
        DataType::Timestamp(unit, None) => (length(unit), Clock::Local),
        DataType::Date32 => (86_400 * SECOND, Clock::Local),
        DataType::Date64 => (length(&TimeUnit::Millisecond), Clock::Local),
        DataType::Duration(unit) | DataType::Time32(unit) | DataType::Time64(unit) => {
            (length(unit), Clock::Seconds)
        }
        DataType::Decimal32(_, scale @ 1..=9)
        | DataType::Decimal64(_, scale @ 1..=9)
        | DataType::Decimal128(_, scale @ 1..=9) => {
            (SECOND / 10_i128.pow(*scale as u32), Clock::Seconds)
        }
        _ => return None,
    })
}

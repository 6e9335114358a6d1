//! The cells of an Arrow array.

use arrow_array::cast::AsArray;
use arrow_array::types::{self, ArrowPrimitiveType};
use arrow_array::{Array, ArrayAccessor};
use arrow_schema::DataType;

use crate::stream::read::cell::Cell;

/// Gives a column's cell for a row's index.
pub(super) type Cells<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// Returns `None` for a type that no feature can have, and for bytes that are not UTF-8.
pub(super) fn cells(array: &dyn Array) -> Option<Cells<'_>> {
    let unit = |scale: &i8| libm::pow(10.0, f64::from(*scale));
    Some(match array.data_type() {
        DataType::Float64 => numbers::<types::Float64Type>(array),
        DataType::Float32 => numbers::<types::Float32Type>(array),
        DataType::Float16 => numbers::<types::Float16Type>(array),
        DataType::Int8 => integers::<types::Int8Type>(array, None),
        DataType::Int16 => integers::<types::Int16Type>(array, None),
        DataType::Int32 => integers::<types::Int32Type>(array, None),
        DataType::Int64 => integers::<types::Int64Type>(array, None),
        DataType::UInt8 => integers::<types::UInt8Type>(array, None),
        DataType::UInt16 => integers::<types::UInt16Type>(array, None),
        DataType::UInt32 => integers::<types::UInt32Type>(array, None),
        DataType::UInt64 => integers::<types::UInt64Type>(array, None),
        DataType::Decimal32(_, scale) => integers::<types::Decimal32Type>(array, Some(unit(scale))),
        DataType::Decimal64(_, scale) => integers::<types::Decimal64Type>(array, Some(unit(scale))),
        DataType::Decimal128(_, scale) => {
            integers::<types::Decimal128Type>(array, Some(unit(scale)))
        }
        DataType::Boolean => {
            each(array.as_boolean(), |flag| Cell::Text(if flag { "true" } else { "false" }))
        }
        DataType::Utf8 => each(array.as_string::<i32>(), Cell::Text),
        DataType::LargeUtf8 => each(array.as_string::<i64>(), Cell::Text),
        DataType::Utf8View => each(array.as_string_view(), Cell::Text),
        DataType::Binary => texts(array.as_binary::<i32>())?,
        DataType::LargeBinary => texts(array.as_binary::<i64>())?,
        DataType::BinaryView => texts(array.as_binary_view())?,
        _ if array.logical_null_count() == array.len() => Box::new(|_| Cell::Missing),
        DataType::Dictionary(..) => looked_up(array, cells)?,
        _ => return None,
    })
}

/// Reads a dictionary array, whose values are read by `read`.
pub(super) fn looked_up(
    array: &dyn Array,
    read: fn(&dyn Array) -> Option<Cells<'_>>,
) -> Option<Cells<'_>> {
    let dictionary = array.as_any_dictionary();
    let keys = dictionary.normalized_keys();
    let values = read(dictionary.values())?;
    Some(Box::new(move |row| if array.is_null(row) { Cell::Missing } else { values(keys[row]) }))
}

pub(super) fn each<'a, A: ArrayAccessor + 'a>(
    array: A,
    cell: impl Fn(A::Item) -> Cell<'a> + 'a,
) -> Cells<'a> {
    let nulls = array.nulls().cloned();
    let is_null = move |row| nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
    Box::new(move |row| if is_null(row) { Cell::Missing } else { cell(array.value(row)) })
}

fn numbers<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Cells<'_> {
    each(array.as_primitive::<T>(), |number| Cell::Number(number.into()))
}

/// Reads integers, or decimals, which Arrow stores as integers to be divided by `unit`.
fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &dyn Array,
    unit: Option<f64>,
) -> Cells<'_> {
    each(array.as_primitive::<T>(), move |number| {
        unit.map_or(Cell::Integer(number.into()), |unit| Cell::Number(number.into() as f64 / unit))
    })
}

fn texts<'a>(array: impl IntoIterator<Item = Option<&'a [u8]>>) -> Option<Cells<'a>> {
    let cell = |bytes: Option<_>| {
        bytes.map_or(Some(Cell::Missing), |bytes| str::from_utf8(bytes).ok().map(Cell::Text))
    };
    let cells: Vec<Cell> = array.into_iter().map(cell).collect::<Option<_>>()?;
    Some(Box::new(move |row| cells[row]))
}

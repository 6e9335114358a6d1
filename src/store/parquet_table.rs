//! Typed columns, written as Parquet with the format's version.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::DataType;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use serde_json::Value;

use super::format::FORMAT_KEY;
use super::{StoreError, atomic};
use crate::plan::FORMAT_VERSION;

/// A value that a column can hold. `None` is a null.
pub(crate) trait ColumnValue: Sized {
    fn array(cells: impl Iterator<Item = Option<Self>>) -> ArrayRef;
}

macro_rules! column_value {
    ($($cell:ty => $array:ty),*) => {$(
        impl ColumnValue for $cell {
            fn array(cells: impl Iterator<Item = Option<Self>>) -> ArrayRef {
                Arc::new(cells.collect::<$array>())
            }
        }
    )*};
}
column_value!(f64 => Float64Array, i64 => Int64Array, bool => BooleanArray);
column_value!(&str => StringArray, &String => StringArray, String => StringArray);

/// Counts are stored as signed integers, since R has no unsigned ones and a difference must not
/// wrap around in pandas.
impl ColumnValue for u64 {
    fn array(cells: impl Iterator<Item = Option<Self>>) -> ArrayRef {
        i64::array(cells.map(|cell| cell.and_then(|count| count.try_into().ok())))
    }
}

impl<T: ColumnValue> ColumnValue for Option<T> {
    fn array(cells: impl Iterator<Item = Option<Self>>) -> ArrayRef {
        T::array(cells.map(Option::flatten))
    }
}

/// A table of named columns, all of one length.
#[derive(Default)]
pub(crate) struct ParquetTable {
    columns: Vec<(String, ArrayRef)>,
    metadata: Vec<(String, String)>,
}

impl ParquetTable {
    pub(crate) fn column<T: ColumnValue>(
        mut self,
        name: &str,
        cells: impl IntoIterator<Item = T>,
    ) -> Self {
        self.columns.push((name.to_owned(), T::array(cells.into_iter().map(Some))));
        self
    }

    pub(super) fn metadata(mut self, key: &str, value: String) -> Self {
        self.metadata.push((key.to_owned(), value));
        self
    }

    pub(crate) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        Self::pieces_to_bytes([Ok(self)])
    }

    /// The file that [`write_pieces`](Self::write_pieces) would write.
    pub(super) fn pieces_to_bytes(
        pieces: impl IntoIterator<Item = io::Result<impl Borrow<Self>>>,
    ) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Self::encode(pieces, &mut bytes).map_err(into_io)?;
        Ok(bytes)
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), StoreError> {
        Self::write_pieces([Ok(self)], path)
    }

    /// Writes tables with the same columns one below another, and holds only one at a time.
    pub(super) fn write_pieces(
        pieces: impl IntoIterator<Item = io::Result<impl Borrow<Self>>>,
        path: &Path,
    ) -> Result<(), StoreError> {
        atomic::write_with(path, |out| Self::encode(pieces, out).map_err(into_io))
    }

    /// A JSON object for each row, with the columns in order.
    pub(crate) fn json_lines(&self) -> Vec<String> {
        let rows = self.columns.first().map_or(0, |(_, cells)| cells.len());
        let line = |row| {
            let field = |(name, cells): &(String, ArrayRef)| {
                format!("{}:{}", Value::from(name.as_str()), json(cells, row))
            };
            format!("{{{}}}", self.columns.iter().map(field).collect::<Vec<_>>().join(","))
        };
        (0..rows).map(line).collect()
    }

    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|(known, _)| known == name)
    }

    fn encode(
        pieces: impl IntoIterator<Item = io::Result<impl Borrow<Self>>>,
        out: &mut (dyn io::Write + Send),
    ) -> Result<(), ParquetError> {
        let mut pieces = pieces.into_iter().peekable();
        let Some(Ok(first)) = pieces.peek() else {
            return Ok(pieces.next().transpose().map(drop)?);
        };
        let mut writer = first.borrow().writer(out)?;
        for piece in pieces {
            writer.write(&piece?.borrow().batch()?)?;
            writer.flush()?;
        }
        writer.close().map(drop)
    }

    fn batch(&self) -> Result<RecordBatch, ParquetError> {
        // Every column may hold nulls, so that the tables of any two runs have one schema.
        let columns = self.columns.iter().map(|(name, cells)| (name, Arc::clone(cells), true));
        Ok(RecordBatch::try_from_iter_with_nullable(columns)?)
    }

    fn writer<W: io::Write + Send>(&self, out: W) -> Result<ArrowWriter<W>, ParquetError> {
        let version = (FORMAT_KEY.to_owned(), FORMAT_VERSION.to_string());
        let metadata = || self.metadata.iter().chain([&version]).cloned();
        // The metadata is written twice: Arrow readers show the schema's, and other readers the
        // file's.
        let schema = self.batch()?.schema().as_ref().clone();
        let schema = schema.with_metadata(metadata().collect::<BTreeMap<_, _>>());
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            // A column of mostly distinct numbers should give up its dictionary early.
            .set_dictionary_page_size_limit(1 << 16)
            .set_key_value_metadata(Some(
                metadata().map(|(key, value)| KeyValue::new(key, value)).collect(),
            ));
        ArrowWriter::try_new(out, Arc::new(schema), Some(properties.build()))
    }
}

fn json(cells: &ArrayRef, row: usize) -> Value {
    match cells.data_type() {
        _ if cells.is_null(row) => Value::Null,
        DataType::Float64 => cells.as_primitive::<Float64Type>().value(row).into(),
        DataType::Int64 => cells.as_primitive::<Int64Type>().value(row).into(),
        DataType::Boolean => cells.as_boolean().value(row).into(),
        _ => cells.as_string::<i32>().value(row).into(),
    }
}

/// Keeps the error's kind, so that a full disk is recognised.
fn into_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}

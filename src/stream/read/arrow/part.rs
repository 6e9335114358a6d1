//! One Parquet or Arrow file: its columns and its batches of rows.

use std::fs::File;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, Field, SchemaRef};
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema};
use parquet::file::metadata::ParquetMetaData;
use serde_json::Value;

use crate::stream::ValueType;
use crate::stream::read::roles::{DATES, Declaration, INDEX, Kind, Role};
use crate::stream::read::unpack::Columnar;

const BATCH_CELLS: usize = 1 << 17;

type BatchIterator<'a> = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + 'a>;

pub(super) enum Part {
    Parquet(Box<ParquetRecordBatchReaderBuilder<File>>),
    Arrow(Box<dyn RecordBatchReader>),
}

impl Part {
    pub(super) fn open(file: File, format: Columnar) -> Result<Self, ArrowError> {
        // Without the writer's own Arrow schema, dictionaries arrive as their values.
        let plain = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        Ok(match format {
            Columnar::Parquet => Self::Parquet(Box::new(
                ParquetRecordBatchReaderBuilder::try_new_with_options(file, plain)?,
            )),
            Columnar::ArrowFile => Self::Arrow(Box::new(FileReader::try_new_buffered(file, None)?)),
            Columnar::ArrowStream => {
                Self::Arrow(Box::new(StreamReader::try_new_buffered(file, None)?))
            }
        })
    }

    pub(super) fn columns(&self) -> Vec<Declaration> {
        let (schema, pandas) = match self {
            Self::Parquet(source) => (source.schema().clone(), pandas_metadata(source.metadata())),
            Self::Arrow(file) => (file.schema(), file.schema().metadata().get("pandas").cloned()),
        };
        let pandas: Value = serde_json::from_str(&pandas.unwrap_or_default()).unwrap_or_default();
        let list = |key: &str| pandas[key].as_array().into_iter().flatten();
        let index: Vec<&Value> = list("index_columns").collect();
        let categorical = list("columns").filter(|column| column["pandas_type"] == "categorical");
        let categorical: Vec<&Value> =
            categorical.flat_map(|column| [&column["field_name"], &column["name"]]).collect();
        let is_in =
            |names: &[&Value], field: &Field| names.iter().any(|name| *name == field.name());
        schema
            .fields()
            .iter()
            .map(|field| declare(field, is_in(&index, field), is_in(&categorical, field)))
            .collect()
    }

    /// The type of each of the `columns`' values.
    pub(super) fn value_types(&self, columns: &[Declaration]) -> Vec<ValueType> {
        let schema = match self {
            Self::Parquet(source) => source.schema().clone(),
            Self::Arrow(file) => file.schema(),
        };
        let fields = schema.fields().iter().zip(columns);
        fields.map(|(field, column)| value_type(field.data_type(), &column.kind)).collect()
    }

    /// The columns with the types that their writer gave them, where the file records those.
    pub(super) fn written_schema(&self) -> SchemaRef {
        match self {
            Self::Parquet(source) => {
                let recorded = source.metadata().file_metadata().key_value_metadata();
                let schema = parquet_to_arrow_schema(source.parquet_schema(), recorded);
                schema.map_or_else(|_| source.schema().clone(), SchemaRef::new)
            }
            Self::Arrow(file) => file.schema(),
        }
    }

    /// Reads batches of only the `wanted` columns, whose indices must be ascending.
    pub(super) fn batches(self, wanted: &[usize]) -> Result<BatchIterator<'_>, ArrowError> {
        Ok(match self {
            Self::Parquet(source) => {
                let mask = ProjectionMask::roots(source.parquet_schema(), wanted.iter().copied());
                let rows = (BATCH_CELLS / wanted.len()).max(16);
                Box::new(source.with_projection(mask).with_batch_size(rows).build()?)
            }
            Self::Arrow(reader) => Box::new(reader.map(|batch| batch?.project(wanted))),
        })
    }
}

fn pandas_metadata(metadata: &ParquetMetaData) -> Option<String> {
    let pairs = metadata.file_metadata().key_value_metadata()?;
    pairs.iter().find(|pair| pair.key == "pandas")?.value.clone()
}

fn value_type(stored: &DataType, kind: &Kind) -> ValueType {
    match stored {
        DataType::Dictionary(_, values) => value_type(values, kind),
        DataType::Boolean => ValueType::Flag,
        _ if !stored.is_numeric() => ValueType::Text,
        _ if *kind == Kind::Nominal => ValueType::Categorical,
        _ if stored.is_integer() => ValueType::Integer,
        _ => ValueType::Real,
    }
}

fn declare(field: &Field, is_index: bool, is_categorical: bool) -> Declaration {
    let (values, is_categorical) = match field.data_type() {
        DataType::Dictionary(_, values) => (&**values, true),
        values => (values, is_categorical),
    };
    let is_text = values.is_string() || values.is_binary() || *values == DataType::Boolean;
    let role = match values {
        _ if values.is_temporal() => Role::Unusable(DATES),
        DataType::Decimal256(..) => Role::Unusable("decimals of more than 38 digits"),
        DataType::FixedSizeBinary(_) => Role::Unusable("raw bytes"),
        _ if !is_text && !values.is_numeric() && !values.is_null() => {
            Role::Unusable("lists or records")
        }
        _ if is_index || field.name().starts_with("__index_level_") => Role::Excluded(INDEX),
        _ => Role::Any,
    };
    let kind = if is_categorical {
        Kind::Nominal
    } else if is_text {
        Kind::Text
    } else {
        Kind::Numeric
    };
    Declaration { role, ..Declaration::new(field.name().trim(), kind) }
}

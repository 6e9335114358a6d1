//! Streams of labelled rows: where they come from, how they are read, and how they are held.

mod catalogue;
mod dataset;
mod error;
mod fingerprint;
mod generate;
mod inject;
mod limits;
mod metadata;
mod options;
mod read;
mod request;
mod row_hashes;
mod scale;
mod source;
mod spill;
mod table;
mod times;
mod write;

pub(crate) use catalogue::{CATALOGUE, DataCache, Entry, Progress};
pub(crate) use dataset::Dataset;
pub(crate) use error::DataError;
pub(crate) use generate::{Generator, SUITE, SUITE_CITATION, generators};
pub(crate) use inject::{DriftKind, Injection};
pub(crate) use metadata::{ColumnMetadata, Metadata, ValueType};
pub(crate) use options::{
    DatasetOptions, Decimal, DialectOptions, Encoding, Reading, Scale, Separator,
};
pub use read::is_missing_number;
pub(crate) use read::{TextTable, encoding_of};
pub(crate) use request::StreamRequest;
pub(crate) use row_hashes::RowHashes;
pub(crate) use source::{Source, resolve_path};
pub(crate) use spill::scratch_file;
pub(crate) use times::{NEVER, TimeColumns, TimeSpan};
pub(crate) use write::Format;

//! Streams of labelled rows: where they come from, how they are read, and how they are held.

mod catalogue;
mod dataset;
mod dataset_options;
mod error;
mod generate;
mod limits;
mod metadata;
mod options;
mod read;
mod scale;
mod source;
mod spill;
mod table;
mod write;

pub(crate) use catalogue::{CATALOGUE, DataCache, Entry, Progress};
pub(crate) use dataset::Dataset;
pub(crate) use dataset_options::DatasetOptions;
pub(crate) use error::DataError;
pub(crate) use generate::{Generator, SUITE, SUITE_CITATION, generators};
pub(crate) use metadata::{ColumnMetadata, Metadata};
pub(crate) use options::{Decimal, Encoding, Reading, Scale, Separator};
pub(crate) use read::{TextTable, encoding_of};
pub(crate) use source::{Source, resolve_path};
pub(crate) use spill::scratch_file;
pub(crate) use write::Format;

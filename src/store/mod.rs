//! The results folder: what is in it, and how it is written and read.

pub(crate) mod atomic;
mod breakdowns;
mod checkpoint;
mod checksummed;
mod conflicts;
mod crash_records;
pub(crate) mod derived;
mod error;
mod folder;
mod format;
mod gather;
mod manifest;
mod merge;
pub(crate) mod migration;
mod needs;
mod parquet_table;
mod predictions;
mod record;
mod results;
mod tidy;
mod union;
mod user_key;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use crash_records::{CrashRecord, CrashRecords};
pub(crate) use error::StoreError;
pub(crate) use folder::Folder;
pub(crate) use format::OWN_METRICS_KEY;
pub(crate) use manifest::WriterRole;
pub(crate) use merge::merge;
pub(crate) use needs::Needs;
pub(crate) use parquet_table::ParquetTable;
pub(crate) use predictions::PredictionTable;
pub(crate) use record::JobRecord;
pub(crate) use results::{Absence, MissingRun};
pub use results::{Results, Run};
pub(crate) use tidy::distinct;

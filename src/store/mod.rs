//! The results folder: what is in it, and how it is written and read.

pub(crate) mod atomic;
mod breakdowns;
mod checkpoint;
mod dataset_info;
pub(crate) mod derived;
mod error;
mod folder;
mod format;
mod gather;
mod job;
mod manifest;
mod merge;
mod needs;
mod parquet_table;
mod predictions;
mod results;
mod running;
mod sealed;
mod succession;
mod tidy;
mod union;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use dataset_info::DatasetInfo;
#[cfg(test)]
pub(crate) use dataset_info::StoredMetadata;
pub(crate) use error::StoreError;
pub(crate) use folder::Folder;
pub(crate) use format::{FORMAT_VERSION, OWN_METRICS_KEY, VERSION};
pub(crate) use job::{
    BEHAVIOUR_VERSION, JobId, JobOutcome, JobRecord, Measurements, Recipe, Trial,
};
pub(crate) use manifest::{
    DatasetEntry, ExperimentFile, Manifest, MethodEntry, Published, ReportEntry, RunEntry, Swept,
    TableEntry, VariedStream, Width,
};
pub(crate) use merge::merge;
pub(crate) use needs::Needs;
pub(crate) use parquet_table::ParquetTable;
pub(crate) use predictions::PredictionTable;
pub(crate) use results::{Absence, MissingRun};
pub use results::{Results, Run};
pub(crate) use running::{RunningJobs, Suspicion};
pub(crate) use succession::Bringer;

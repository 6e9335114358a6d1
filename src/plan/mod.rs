//! A checked experiment with its data read: every dataset, method and job, as plain data.
//!
//! `manifest.json` is the serialised [`Plan`]. Researchers publish it, so it holds no absolute path
//! and no text from a dataset's cells, but for the class labels.

mod data_warnings;
mod dataset;
mod grid;
mod implementation;
mod job;
mod method;
mod origin;

pub(crate) use dataset::{Listed, PlannedDataset, PlannedFeature, VariedStream};
pub(crate) use grid::{FORMAT_VERSION, FileStamp, Plan, VERSION, portable};
pub(crate) use implementation::Implementation;
pub(crate) use job::{BEHAVIOUR_VERSION, Job, JobId, JobKey};
pub(crate) use method::{PlannedMethod, Swept};

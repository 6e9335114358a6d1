//! The results folder: what is in it, and how it is written and read.

pub(crate) mod atomic;
mod checkpoint;
mod error;
mod folder;
mod gather;
mod job;
mod manifest;
mod results;
mod sealed;
pub(crate) mod table;
mod tidy;

pub(crate) use crate::eval::CurvePoint;
#[cfg(test)]
pub(crate) use crate::learner::Generation;
pub(crate) use checkpoint::Checkpoint;
pub(crate) use error::StoreError;
pub(crate) use folder::Folder;
pub(crate) use gather::{Stored, load};
pub(crate) use job::{JobOutcome, JobRecord, Recipe};
pub(crate) use manifest::{DatasetEntry, Manifest, MethodEntry, RunEntry, Swept};
pub(crate) use results::{
    DatasetInfo, Gap, MethodInfo, MethodSubset, Metric, Published, Results, Run, SweepPoint,
};

/// The version of the folder's layout and of its tables. `docs/results.md` describes it.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// The program's version, as results record it.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

//! The results folder: what is in it, and how it is written and read.

pub(crate) mod atomic;
mod error;
mod results;
pub(crate) mod table;

pub(crate) use error::StoreError;
pub(crate) use results::{
    CurvePoint, DatasetInfo, Gap, MethodInfo, MethodSubset, Metric, Published, Results, Run,
    SweepPoint,
};

/// The version of the folder's layout and of its tables. `docs/results.md` describes it.
pub(crate) const FORMAT_VERSION: u32 = 1;

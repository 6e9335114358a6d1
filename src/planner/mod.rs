//! From a config to a plan.
//!
//! [`Grid::check`] validates the config against a registry, and expands its globs and sweeps.
//! [`Grid::plan_jobs`] then reads the data and gives each job its id.

mod code;
mod datasets;
mod directory;
mod grid;
mod jobs;
mod methods;
mod names;
mod protocols;
mod report;
mod sources;
mod streams;
mod sweep;
mod warnings;

pub(crate) use datasets::{NamedDataset, only_dataset};
pub(crate) use grid::{Grid, NO_INTERPRETER};
pub(crate) use methods::Candidate;
pub(crate) use sources::{download, gather_data, preview_data, read_single_dataset};
pub(crate) use warnings::warnings;

//! From an experiment file to finished jobs.

mod attempt;
mod budget;
mod experiment;
mod plan;
mod queue;
mod scheduler;
mod shard;
pub(crate) mod slurm;
#[cfg(test)]
mod tests;
pub(crate) mod units;

pub(crate) use budget::Budget;
pub(crate) use experiment::{Experiment, MAX_INTEGER, NamedDataset, NamedMethod, point_at};
pub(crate) use plan::{Job, Plan};
pub(crate) use scheduler::{Event, Scheduler, thread_pool};
pub(crate) use shard::Shard;

use crate::store::StoreError;

/// Why a sound experiment cannot run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum GridError {
    /// A line for each dataset that cannot be read.
    #[error("{}", .0.join("\n"))]
    Data(Vec<String>),
    #[error(
        "{method} runs a program, which reads every label from a file, so it cannot take the late \
         or missing labels of {dataset}; run it without `delay` and `labelled`"
    )]
    ProgramNeedsLabels { method: String, dataset: String },
    #[error("{method}: {cause}")]
    Program { method: String, cause: crate::eval::external::ExternalError },
    #[error(
        "{method} would need about {needed} of memory at its start on {dataset}, and this process \
         may use {usable}; make the model smaller, or leave out features or classes"
    )]
    ModelTooLarge { method: String, dataset: String, needed: String, usable: String },
    #[error("cannot start {threads} threads: {cause}; ask for fewer with --threads")]
    Threads { threads: usize, cause: rayon::ThreadPoolBuildError },
    #[error(transparent)]
    Store(#[from] StoreError),
}

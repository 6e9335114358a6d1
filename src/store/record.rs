//! The content of a job's file.

use serde::{Deserialize, Serialize};

use crate::eval::Read;
use crate::outcome::Outcome;
use crate::plan::{JobId, JobKey};

/// A job's outcome or the reason for its failure, with enough context to read the file alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JobRecord {
    pub id: JobId,
    pub key: JobKey,
    /// The name that the dataset had when the job ran.
    pub dataset: String,
    pub data_sha256: String,
    /// The version of the program that ran the job.
    pub version: String,
    pub outcome: Result<Outcome, String>,
    /// The environment variables and the user's files that a Python method or metric read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Read>,
}

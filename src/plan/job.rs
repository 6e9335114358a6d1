//! A job, and the id by which its result is found again.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::outcome::Change;
use crate::protocol::Protocol;

/// Part of every job's id. Raise it only when the evaluation itself changes, since that makes every
/// stored result stale. One method's change raises that method's revision.
pub(crate) const BEHAVIOUR_VERSION: u32 = 1;

/// One method on one dataset with one seed. A plan may have a million jobs, so each only points
/// into it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    /// The position among the plan's datasets.
    pub dataset: usize,
    /// The position among the plan's methods.
    pub method: usize,
    pub seed: u64,
    pub job_id: JobId,
    /// The id of the file that holds the result. It differs from `job_id` only where one result
    /// stands for every seed.
    pub stored_as: JobId,
}

impl Job {
    /// Whether the result is the same for every seed.
    pub(crate) fn is_deterministic(&self) -> bool {
        self.job_id != self.stored_as
    }

    /// The seed, unless the result stands for every seed.
    pub(crate) fn own_seed(&self) -> Option<u64> {
        (!self.is_deterministic()).then_some(self.seed)
    }
}

/// The hash of a [`JobKey`], written as 32 hexadecimal digits.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct JobId([u8; 16]);

impl fmt::Display for JobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl From<JobId> for String {
    fn from(id: JobId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for JobId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let number = u128::from_str_radix(&text, 16).ok().filter(|_| text.len() == 32);
        Ok(Self(number.ok_or("a job's id has 32 hexadecimal digits")?.to_be_bytes()))
    }
}

/// All that decides a job's result.
///
/// The id is a hash of its JSON. So a new field must be skipped while it has its default, or every
/// stored result would be computed again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JobKey {
    pub behaviour: u32,
    /// The revision of each classifier that `spec` names, in order.
    pub revisions: Vec<u32>,
    /// A hash of the stream as a method sees it, after reading and scaling.
    pub stream: String,
    pub spec: String,
    /// A hash of the method's code outside this process, and of the names that it is told.
    pub program: Option<String>,
    pub protocol: Protocol,
    /// `None` when one result stands for every seed.
    pub seed: Option<u64>,
    /// Whatever else tells a part of the method from its namesake, such as being a user's own.
    #[serde(rename = "marks", default, skip_serializing_if = "Vec::is_empty")]
    pub qualifiers: Vec<String>,
    /// The changes that the experiment gives in place of the stream's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    /// A hash of the settings among which the warm-up chooses, and of the metric that decides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<String>,
}

impl JobKey {
    pub(crate) fn id(&self) -> JobId {
        let hash = Sha256::digest(serde_json::to_vec(self).expect("a job key is plain data"));
        JobId(*hash.first_chunk().expect("the hash has 32 bytes"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_keeps_its_value_so_that_stored_results_are_found() {
        let key = JobKey {
            behaviour: 1,
            revisions: vec![0],
            stream: "abc".to_owned(),
            spec: "nb".to_owned(),
            program: None,
            protocol: Protocol::default(),
            seed: Some(1),
            qualifiers: Vec::new(),
            changes: None,
            tuning: None,
        };
        // The value is what `sha256sum` gives for the key as compact JSON.
        assert_eq!(key.id().to_string(), "2046db5a99069135d8c79e3d3bac0538");
    }
}

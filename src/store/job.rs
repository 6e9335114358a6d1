//! What a job is, and what is kept of it.

use serde::{Deserialize, Serialize};

use crate::checksum;
use crate::eval::{Evaluation, Protocol};

/// All that decides a job's result. A change to these fields changes every id, so a new one must
/// be skipped while it has its default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recipe {
    /// The version of the algorithms' behaviour.
    pub behaviour: u32,
    /// Of the method and of each one inside it.
    pub revisions: Vec<u32>,
    /// A hash of the stream as a method sees it, after reading and scaling.
    pub stream: String,
    pub spec: String,
    /// A hash of an external program's files, and of the column names that it is given.
    pub program: Option<String>,
    pub protocol: Protocol,
    /// `None` when one result stands for every seed.
    pub seed: Option<u64>,
}

impl Recipe {
    pub(crate) fn id(&self) -> String {
        let json = serde_json::to_vec(self).expect("a recipe is plain data");
        checksum::of_bytes(json)[..32].to_owned()
    }
}

/// The content of a job's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JobRecord {
    pub id: String,
    /// The name that the dataset had at the time, for a reader who has only this file.
    pub dataset: String,
    pub data_sha256: String,
    pub recipe: Recipe,
    /// Of the program that ran the job.
    pub version: String,
    pub outcome: JobOutcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JobOutcome {
    Ok(Evaluation),
    /// With the reason.
    Failed(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_keeps_its_value_so_that_stored_results_are_found() {
        let recipe = Recipe {
            behaviour: 1,
            revisions: vec![0],
            stream: "abc".to_owned(),
            spec: "nb".to_owned(),
            program: None,
            protocol: Protocol { window: 1000, delay: 0, labelled: 1.0 },
            seed: Some(1),
        };
        // From `sha256sum`, on the recipe as compact JSON.
        assert_eq!(recipe.id(), "2046db5a99069135d8c79e3d3bac0538");
    }
}

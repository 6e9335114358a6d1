//! Prequential evaluation: every row is predicted and scored before its label is learned.

pub(crate) mod external;
mod prequential;
mod protocol;
mod score;

use serde::{Deserialize, Serialize};

use crate::learner::Generation;
pub(crate) use prequential::Prequential;
pub(crate) use protocol::Protocol;
pub(crate) use score::CurvePoint;
use score::Scores;

/// All that one method showed on one stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    pub scores: Scores,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// Unknown for an external program.
    pub model_bytes: Option<u64>,
    pub generations: Vec<Generation>,
    pub gene_names: Vec<Vec<String>>,
}

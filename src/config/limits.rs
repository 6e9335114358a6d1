//! The limits on time and memory. None of them changes a result.

use serde::{Deserialize, Serialize};

use crate::setting::{Bytes, Seconds};

/// What a run may spend. Each limit is `None` where the user has not set it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, clap::Args)]
pub(crate) struct Limits {
    /// Fail a job that takes longer, such as 30m or 2h
    #[arg(long, value_name = "TIME")]
    pub time_limit: Option<Seconds>,

    /// Fail a job whose model grows larger, such as 2GB
    #[arg(long, value_name = "SIZE")]
    pub model_limit: Option<Bytes>,

    /// Memory for the running models together [default: 80% of what the process may use]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<Bytes>,

    /// How often a running job saves its state [default: 5m]
    #[arg(long, value_name = "TIME")]
    pub checkpoint_every: Option<Seconds>,
}

impl Limits {
    /// These limits, and those of `others` where these have none.
    pub(crate) fn or(self, others: Self) -> Self {
        Self {
            time_limit: self.time_limit.or(others.time_limit),
            model_limit: self.model_limit.or(others.model_limit),
            memory: self.memory.or(others.memory),
            checkpoint_every: self.checkpoint_every.or(others.checkpoint_every),
        }
    }
}

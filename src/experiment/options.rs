//! Where and how an experiment is run. None of it can change a result.

use std::path::PathBuf;
use std::time::Duration;

use crate::eval::Keep;
use crate::stream::DataCache;
use crate::words::Wording;

/// What a run may spend. Each is `None` where the user has not said.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    pub time_limit: Option<Duration>,
    pub model_limit: Option<u64>,
    pub memory: Option<u64>,
    pub checkpoint_every: Option<Duration>,
}

/// The settings that an experiment's file does not hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunOptions {
    pub out: Option<PathBuf>,
    pub threads: Option<usize>,
    /// The index and the count.
    pub shard: Option<(usize, usize)>,
    pub recompute: bool,
    pub skip_missing: bool,
    pub data_dir: Option<PathBuf>,
    pub mirror: Option<String>,
    pub offline: bool,
    /// Over the file's.
    pub budget: Budget,
    /// The methods, families and datasets whose jobs are computed. None means all.
    pub only: Vec<String>,
    /// What the event of a finished job carries of its predictions, where there is no folder.
    pub keep: Option<Keep>,
    /// Whether a method that is listed twice runs twice, and is not refused as a slip.
    pub allows_repeats: bool,
    pub wording: Wording,
}

impl RunOptions {
    pub(crate) fn cache(&self) -> DataCache {
        DataCache::new(self.data_dir.clone(), self.mirror.clone(), self.offline, self.wording)
    }
}

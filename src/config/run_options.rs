//! Where and how an experiment is run. None of it can change a result.

use std::fmt;
use std::path::PathBuf;

use crate::eval::Keep;
use crate::setting::{Value, setting, whole};
use crate::stream::DataCache;
use crate::words::Wording;

/// The settings that an experiment's file does not hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunOptions {
    pub out: Option<PathBuf>,
    pub threads: Option<Threads>,
    pub shard: Option<Shard>,
    pub recompute: bool,
    /// Whether the jobs of Python methods run on the calling thread, and not in workers.
    pub debug: bool,
    pub skip_missing: bool,
    pub data_dir: Option<PathBuf>,
    pub mirror: Option<String>,
    pub offline: bool,
    /// The methods, families and datasets whose jobs are computed. An empty list means all.
    pub only: Vec<String>,
    /// What a finished job's event carries of its predictions, when the run has no folder.
    pub keep: Option<Keep>,
    /// Whether a method that is listed twice runs twice. Otherwise it is refused as a mistake.
    pub allows_repeats: bool,
    pub wording: Wording,
    pub curves: Curves,
}

/// How much of their curves the results of a folder hold in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Curves {
    /// Every point, as the library's [`Run::curve`](crate::Run::curve) promises.
    #[default]
    Whole,
    /// A large grid's long curves stay in the folder, and are read again for their table.
    Bounded,
}

impl RunOptions {
    pub(crate) fn cache(&self) -> DataCache {
        DataCache::new(self.data_dir.clone(), self.mirror.clone(), self.offline, self.wording)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads(pub usize);

setting!(Threads, "a whole number from 1 to 4096", |value| {
    whole(value).filter(|count| (1..=4096).contains(count)).map(|count| Threads(count as usize))
});

/// One of `count` fixed shares of a grid, counted from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

setting!(Shard, "I/N with I from 0 to N-1, such as 0/4 for the first of four shards", |value| {
    let parts = match value {
        Value::String(text) => &text.split('/').map(Value::from).collect(),
        other => other.as_array()?,
    };
    let [index, count] = &parts[..] else { return None };
    let (index, count) = (whole(index)? as usize, whole(count)? as usize);
    (index < count).then_some(Shard { index, count })
});

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

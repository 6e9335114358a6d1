//! A file for each job that is running, from which the next run knows what a kill has cut off. Like
//! a checkpoint it is a cache, so a failure to write one is no error.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::JobId;

pub(crate) struct RunningJobs(pub(super) PathBuf);

/// What will be known of a job if the process is killed now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Suspicion {
    /// The kills before this one, since its last checkpoint.
    pub earlier_kills: u32,
    /// Roughly, and 0 for a small model.
    pub model_bytes: u64,
}

impl RunningJobs {
    pub(crate) fn note(&self, id: JobId, suspicion: Suspicion) {
        let json = serde_json::to_vec(&suspicion).expect("it is plain data");
        let _ = fs::create_dir_all(&self.0).and_then(|()| fs::write(self.path(id), json));
    }

    pub(crate) fn forget(&self, id: JobId) {
        let _ = fs::remove_file(self.path(id));
    }

    pub(crate) fn all(&self) -> BTreeMap<JobId, Suspicion> {
        let read = |entry: fs::DirEntry| {
            let id = JobId::try_from(entry.file_name().into_string().ok()?).ok()?;
            Some((id, serde_json::from_slice(&fs::read(entry.path()).ok()?).unwrap_or_default()))
        };
        fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(read).collect()
    }

    /// Removes their folder, unless it is in use.
    pub(crate) fn tidy(&self) {
        let _ = fs::remove_dir(&self.0);
    }

    fn path(&self, id: JobId) -> PathBuf {
        self.0.join(id.to_string())
    }
}

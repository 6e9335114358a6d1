//! A file for each running job, which tells the next run what was running at a crash. The files are
//! only a cache, so a failure to write one is no error.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::plan::JobId;

pub(crate) struct CrashRecords(pub(super) PathBuf);

/// What the next run will know of a job if the process is killed now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct CrashRecord {
    /// How many earlier runs were killed during this job, since its last checkpoint.
    pub earlier_kills: u32,
    /// The model's rough size, or 0 for a small model.
    pub model_bytes: u64,
}

impl CrashRecords {
    pub(crate) fn put(&self, id: JobId, record: CrashRecord) {
        let json = serde_json::to_vec(&record).expect("it is plain data");
        let _ = fs::create_dir_all(&self.0).and_then(|()| fs::write(self.path(id), json));
    }

    pub(crate) fn remove(&self, id: JobId) {
        let _ = fs::remove_file(self.path(id));
    }

    pub(crate) fn get(&self, id: JobId) -> Option<CrashRecord> {
        Some(serde_json::from_slice(&fs::read(self.path(id)).ok()?).unwrap_or_default())
    }

    pub(crate) fn all(&self) -> BTreeMap<JobId, CrashRecord> {
        let read = |entry: fs::DirEntry| {
            let id = JobId::try_from(entry.file_name().into_string().ok()?).ok()?;
            Some((id, self.get(id)?))
        };
        fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(read).collect()
    }

    /// Removes the records' folder if it is empty.
    pub(crate) fn remove_folder_if_empty(&self) {
        let _ = fs::remove_dir(&self.0);
    }

    fn path(&self, id: JobId) -> PathBuf {
        self.0.join(id.to_string())
    }
}

//! The files of a results folder.
//!
//! Nothing is locked. A job's file is named by what decides its content and appears whole, so any
//! number of runs and shards can share a folder, on a network file system too.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::manifest::MANIFEST;
use super::{Checkpoint, JobOutcome, JobRecord, Manifest, StoreError, atomic, sealed};

const JOBS: &str = "jobs";
const CHECKPOINTS: &str = "checkpoints";

/// No write pauses for this long, so an older partial file was left by a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Folder {
    path: PathBuf,
}

/// What a folder has for one job.
pub(super) enum Found {
    Nothing,
    Record(Box<JobRecord>),
    /// With a sentence that says which file, and how.
    Damaged(String),
}

impl Folder {
    /// The folder at `path`, which need not exist and is left untouched.
    pub(crate) fn at(path: &Path) -> Self {
        Self { path: path.to_owned() }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a folder of a newer format, and one that cannot be written.
    pub(crate) fn check_usable(&self) -> Result<(), StoreError> {
        self.check_format()?;
        atomic::check_writable(&self.path.join(MANIFEST))?;
        atomic::check_writable(&self.result_path("any"))
    }

    pub(crate) fn check_format(&self) -> Result<(), StoreError> {
        match Manifest::read(&self.path) {
            Err(newer @ StoreError::NewerFormat { .. }) => Err(newer),
            _ => Ok(()),
        }
    }

    /// Makes `manifest` the folder's present grid. A damaged one before it is set aside.
    pub(crate) fn adopt(&self, manifest: &Manifest, warn: fn(String)) -> Result<(), StoreError> {
        match Manifest::read(&self.path) {
            Ok(_) | Err(StoreError::NoResults(_)) => {}
            Err(StoreError::DamagedManifest { path, cause }) => {
                warn(format!("{} is damaged ({cause}); {}", path.display(), set_aside(&path)));
            }
            Err(error) => return Err(error),
        }
        manifest.write(&self.path)?;
        self.remove_abandoned_files();
        Ok(())
    }

    /// Whether a job has a result. A damaged one is set aside, with a word to `warn`.
    pub(crate) fn claim_result(&self, id: &str, warn: fn(String)) -> Result<bool, StoreError> {
        let path = self.result_path(id);
        let found = read(&path, id)?;
        if let Found::Damaged(how) = &found {
            warn(format!("{how}; {}, and the job runs again", set_aside(&path)));
        }
        Ok(matches!(found, Found::Record(_)))
    }

    /// Whether a job has a sound result. Nothing is changed.
    pub(crate) fn has_result(&self, id: &str) -> bool {
        matches!(read(&self.result_path(id), id), Ok(Found::Record(_)))
    }

    /// A job's result, or else its last failure.
    pub(super) fn find(&self, id: &str) -> Result<Found, StoreError> {
        match read(&self.result_path(id), id)? {
            Found::Nothing => read(&self.failure_path(id), id),
            found => Ok(found),
        }
    }

    /// A failure has a file of its own, so that it can never take the place of a result.
    pub(crate) fn store(&self, record: &JobRecord) -> Result<(), StoreError> {
        let write =
            |path: PathBuf| sealed::write(&path, |out| Ok(serde_json::to_writer(out, record)?));
        if let JobOutcome::Failed(_) = record.outcome {
            return write(self.failure_path(&record.id));
        }
        write(self.result_path(&record.id))?;
        let _ = fs::remove_file(self.failure_path(&record.id));
        self.checkpoint(&record.id).remove();
        Ok(())
    }

    pub(crate) fn checkpoint(&self, id: &str) -> Checkpoint {
        Checkpoint::new(self.path.join(CHECKPOINTS).join(format!("{id}.state")), id)
    }

    fn result_path(&self, id: &str) -> PathBuf {
        self.path.join(JOBS).join(format!("{id}.jsonl"))
    }

    fn failure_path(&self, id: &str) -> PathBuf {
        self.path.join(JOBS).join(format!("{id}.failed.jsonl"))
    }

    fn remove_abandoned_files(&self) {
        let entries = ["", JOBS, CHECKPOINTS].map(|inner| fs::read_dir(self.path.join(inner)));
        for entry in entries.into_iter().flatten().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_partial =
                entry.file_name().to_string_lossy().starts_with(atomic::PARTIAL_PREFIX);
            if is_partial && age().is_some_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn read(path: &Path, id: &str) -> Result<Found, StoreError> {
    let damaged = |how: &dyn std::fmt::Display| {
        Ok(Found::Damaged(format!("{} is damaged ({how})", path.display())))
    };
    match sealed::open(path).and_then(io::read_to_string) {
        Ok(json) => match serde_json::from_str::<JobRecord>(&json) {
            Ok(record) if record.id == id => Ok(Found::Record(Box::new(record))),
            Ok(_) => damaged(&"it holds another job"),
            Err(error) => damaged(&error),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Found::Nothing),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => damaged(&error),
        Err(error) => Err(StoreError::read(path, error)),
    }
}

/// Renames a file that cannot be used, and says what became of it.
pub(super) fn set_aside(path: &Path) -> String {
    let mut aside = path.as_os_str().to_owned();
    aside.push(".set-aside");
    match fs::rename(path, aside) {
        Ok(()) => "it is kept with the ending .set-aside".to_owned(),
        Err(_) => "it is ignored".to_owned(),
    }
}

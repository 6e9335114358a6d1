//! The files of a results folder.
//!
//! Nothing is locked. A job's file is named by a hash of its inputs and is written atomically, so
//! any number of runs and shards can share a folder, even on a network file system.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::atomic::{self, set_aside};
use super::format::MANIFEST;
use super::{Checkpoint, CrashRecords, JobRecord, Needs, StoreError, checksummed, migration};
use crate::eval::Read;
use crate::plan::{FORMAT_VERSION, Job, JobId, JobKey, Plan};

pub(super) const JOBS: &str = "jobs";
const CHECKPOINTS: &str = "checkpoints";
const RUNNING: &str = "running";

/// No write pauses for this long, so an older partial file was left by a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Folder {
    path: PathBuf,
}

/// What a folder has for one job.
pub(super) enum Found {
    Nothing,
    Record(Box<JobRecord>),
    /// A result that is marked to be computed again, and so no longer counts.
    Outdated(Box<JobRecord>),
    /// A file that cannot be read, with a sentence that says which and why.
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
        atomic::check_writable(&self.path.join(JOBS).join("any"))
    }

    pub(crate) fn check_format(&self) -> Result<(), StoreError> {
        match self.plan() {
            Err(newer @ StoreError::NewerFormat { .. }) => Err(newer),
            _ => Ok(()),
        }
    }

    /// The folder's present plan, from a manifest of this format or an earlier one.
    pub(super) fn plan(&self) -> Result<Plan, StoreError> {
        #[derive(serde::Deserialize)]
        struct Versions {
            format_version: u64,
            #[serde(default)]
            version: String,
        }

        let path = self.path.join(MANIFEST);
        let json = fs::read(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                StoreError::NoResults(self.path.clone())
            }
            _ => StoreError::read(&path, cause),
        })?;
        let damaged = |cause: String| StoreError::DamagedManifest { path: path.clone(), cause };
        let Versions { format_version: format, version } =
            serde_json::from_slice(&json).map_err(|error| damaged(error.to_string()))?;
        let plan = match format.cmp(&FORMAT_VERSION.into()) {
            Ordering::Less => migration::plan(&json),
            Ordering::Equal => serde_json::from_slice(&json),
            Ordering::Greater => {
                return Err(StoreError::NewerFormat { folder: self.path.clone(), format, version });
            }
        };
        let plan = plan.map_err(|error| damaged(error.to_string()))?;
        let is_out_of_range =
            |job: &Job| job.dataset >= plan.datasets.len() || job.method >= plan.methods.len();
        match plan.runs.iter().position(is_out_of_range) {
            Some(at) => Err(damaged(format!("run {at} names no dataset or method"))),
            None => Ok(plan),
        }
    }

    /// Copies a result from its `former` id to the id of `key`, unless that id already has a
    /// result.
    pub(crate) fn copy_to_new_id(&self, former: JobId, key: JobKey) -> Result<(), StoreError> {
        let id = key.id();
        if !self.result_path(id).exists()
            && let Found::Record(record) = self.result(former)?
        {
            let mut copy = JobRecord { id, key, ..*record.clone() };
            self.link_attachments(&mut copy, self, &record)?;
            self.store(&copy)?;
        }
        Ok(())
    }

    /// Marks a job's result as outdated until another replaces it. Returns whether the job has a
    /// result.
    pub(crate) fn outdate(&self, id: JobId) -> Result<bool, StoreError> {
        self.checkpoint(id).remove();
        let has_result = self.result_path(id).exists();
        if has_result {
            self.mark_outdated(id)?;
        }
        Ok(has_result)
    }

    pub(super) fn store_outdated(&self, record: &JobRecord) -> Result<(), StoreError> {
        self.mark_outdated(record.id).and_then(|()| write(&self.result_path(record.id), record))
    }

    /// The marker is an empty file, so it needs no atomic write and no wait for the disk.
    fn mark_outdated(&self, id: JobId) -> Result<(), StoreError> {
        let path = self.outdated_path(id);
        let marked = fs::create_dir_all(self.path.join(JOBS)).and_then(|()| fs::write(&path, []));
        marked.map_err(|cause| StoreError::write(&path, cause))
    }

    /// Whether a job has a result that meets the plan's needs. A damaged result is set aside, with
    /// a warning.
    pub(crate) fn claim_result(
        &self,
        job: &Job,
        needs: &Needs<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<bool, StoreError> {
        let found = self.result(job.stored_as)?;
        if let Found::Damaged(how) = &found {
            let fate = set_aside(&self.result_path(job.stored_as));
            warn(&format!("{how}; {fate}, and the job runs again"));
        }
        Ok(self.meets_needs(&found, job, needs))
    }

    /// The read-only form of [`claim_result`](Self::claim_result).
    pub(crate) fn has_result(&self, job: &Job, needs: &Needs<'_>) -> bool {
        self.result(job.stored_as).is_ok_and(|found| self.meets_needs(&found, job, needs))
    }

    /// What a job's stored result read. It is empty if there is no result.
    pub(crate) fn reads(&self, id: JobId) -> Vec<Read> {
        match self.result(id) {
            Ok(Found::Record(record)) => record.reads,
            _ => Vec::new(),
        }
    }

    /// A job's result if it meets the plan's needs. Otherwise its provisional record is preferred to
    /// the result.
    pub(super) fn find(&self, job: &Job, needs: &Needs<'_>) -> Result<Found, StoreError> {
        let result = self.result(job.stored_as)?;
        if self.meets_needs(&result, job, needs) || matches!(result, Found::Damaged(_)) {
            return Ok(result);
        }
        Ok(match self.provisional(job.stored_as)? {
            Found::Nothing => result,
            provisional => provisional,
        })
    }

    pub(super) fn result(&self, id: JobId) -> Result<Found, StoreError> {
        Ok(match read(&self.result_path(id), id)? {
            Found::Record(record) if self.outdated_path(id).exists() => Found::Outdated(record),
            found => found,
        })
    }

    /// A job's last failure or what it gave under `debug`, whichever came later. A report shows
    /// such a record, but no run takes it for a result.
    pub(super) fn provisional(&self, id: JobId) -> Result<Found, StoreError> {
        match read(&self.debugged_path(id), id)? {
            Found::Nothing => read(&self.failure_path(id), id),
            found => Ok(found),
        }
    }

    fn meets_needs(&self, found: &Found, job: &Job, needs: &Needs<'_>) -> bool {
        matches!(found, Found::Record(record) if self.unmet(record, job, needs).is_none())
    }

    /// The name of the first thing that the plan needs and the job's record lacks.
    pub(super) fn unmet<'a>(
        &self,
        record: &JobRecord,
        job: &Job,
        needs: &'a Needs<'_>,
    ) -> Option<&'a str> {
        let outcome = record.outcome.as_ref().ok()?;
        needs.unmet(record, job, |kind| self.attached(record.id, outcome, kind).is_some())
    }

    /// Copies into a new result the scores that only the stored one has, so that a job which is
    /// computed again for one metric loses no other.
    pub(crate) fn carry_over_scores(&self, record: &mut JobRecord) {
        if let Ok(new) = &mut record.outcome
            && !new.is_debugged
            && let Ok(Found::Record(stored)) = self.result(record.id)
            && let Ok(earlier) = &stored.outcome
        {
            new.complete_from(earlier);
            // A score that is carried over still depends on what its metric read.
            let reads = BTreeSet::from_iter(record.reads.drain(..).chain(stored.reads));
            record.reads.extend(reads);
            if stored.data_sha256 == record.data_sha256 {
                new.attachments.extend(&earlier.attachments);
            }
        }
    }

    /// Stores a record. A provisional one has a file of its own, so that it can never replace a
    /// result.
    pub(crate) fn store(&self, record: &JobRecord) -> Result<(), StoreError> {
        let id = record.id;
        match &record.outcome {
            Ok(outcome) if outcome.is_debugged => return write(&self.debugged_path(id), record),
            Err(_) => write(&self.failure_path(id), record)?,
            Ok(_) => {
                write(&self.result_path(id), record)?;
                let _ = fs::remove_file(self.failure_path(id));
                let _ = fs::remove_file(self.outdated_path(id));
                self.checkpoint(id).remove();
            }
        }
        if fs::remove_file(self.debugged_path(id)).is_ok() {
            self.remove_debugged_attachments(id);
        }
        Ok(())
    }

    pub(crate) fn checkpoint(&self, id: JobId) -> Checkpoint {
        Checkpoint::new(self.path.join(CHECKPOINTS).join(format!("{id}.state")), id)
    }

    pub(crate) fn crash_records(&self) -> CrashRecords {
        CrashRecords(self.path.join(RUNNING))
    }

    /// The id of every job that has a file, whether or not it is in the present plan.
    pub(super) fn job_ids(&self) -> Result<BTreeSet<JobId>, StoreError> {
        let path = self.path.join(JOBS);
        let mut ids = BTreeSet::new();
        if path.exists() {
            let failed = |cause| StoreError::read(&path, cause);
            for entry in fs::read_dir(&path).map_err(failed)? {
                let name = entry.map_err(failed)?.file_name().to_string_lossy().into_owned();
                let stem = name.split('.').next().unwrap_or_default();
                ids.extend(JobId::try_from(stem.to_owned()));
            }
        }
        Ok(ids)
    }

    fn result_path(&self, id: JobId) -> PathBuf {
        self.path.join(JOBS).join(format!("{id}.jsonl"))
    }

    fn failure_path(&self, id: JobId) -> PathBuf {
        self.path.join(JOBS).join(format!("{id}.failed.jsonl"))
    }

    fn debugged_path(&self, id: JobId) -> PathBuf {
        self.path.join(JOBS).join(format!("{id}.debug.jsonl"))
    }

    fn outdated_path(&self, id: JobId) -> PathBuf {
        self.path.join(JOBS).join(format!("{id}.outdated"))
    }

    pub(super) fn remove_abandoned_files(&self) {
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

fn write(path: &Path, record: &JobRecord) -> Result<(), StoreError> {
    checksummed::write(path, None, |out| Ok(serde_json::to_writer(out, record)?))
}

fn read(path: &Path, id: JobId) -> Result<Found, StoreError> {
    let damaged = |how: &dyn std::fmt::Display| {
        Ok(Found::Damaged(format!("{} is damaged ({how})", path.display())))
    };
    match checksummed::open(path, None).and_then(io::read_to_string) {
        Ok(json) => {
            let parsed =
                serde_json::from_str(&json).or_else(|error| migration::record(&json).ok_or(error));
            match parsed {
                Ok(record) if record.id == id => Ok(Found::Record(Box::new(record))),
                Ok(_) => damaged(&"it holds another job"),
                Err(error) => damaged(&error),
            }
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Found::Nothing),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => damaged(&error),
        Err(error) => Err(StoreError::read(path, error)),
    }
}

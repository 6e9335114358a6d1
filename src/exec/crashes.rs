//! Orders the jobs after a crash. A job that got the process killed, most often by its memory use,
//! runs after the others so that it cannot stop them again.

use std::cell::Cell;
use std::collections::BTreeSet;

use crate::plan::{Job, JobId};
use crate::planner::Grid;
use crate::store::{CrashRecord, CrashRecords, Folder};

/// A model below this size is unlikely to get the process killed, so its size is not recorded.
const MIN_RECORDED_BYTES: u64 = 16 << 20;

/// The first wave of the jobs that were running at a crash. Their other seeds are in wave 1, and
/// all other jobs in wave 0.
pub(super) const CRASHED_WAVE: u32 = 2;

/// Assigns each job to a wave, and sorts by it. A wave starts only when the earlier ones have
/// ended.
///
/// The jobs that were running at a crash come last. Their other seeds, which would likely end the
/// same way, come just before. Most crashes are not caused by a job, so those jobs still run side
/// by side. Only the largest model runs alone, and any job that crashed twice with no checkpoint in
/// between.
pub(super) fn waves(grid: &Grid<'_>, jobs: &[Job], folder: Option<&Folder>) -> Vec<(Job, u32)> {
    let records = folder.map(|folder| folder.crash_records().all()).unwrap_or_default();
    let record = |job: &Job| records.get(&job.stored_as).copied();
    let cell = |job: &Job| (job.dataset, job.method);
    let cells = BTreeSet::from_iter(jobs.iter().filter(|job| record(job).is_some()).map(cell));
    let mut waves =
        Vec::from_iter(jobs.iter().map(|job| (*job, cells.contains(&cell(job)).into())));

    let mut crashed = Vec::from_iter(waves.iter_mut().filter(|(job, _)| record(job).is_some()));
    let cost = |job: &Job| grid.footprint(job).nanoseconds;
    crashed.sort_by(|(a, _), (b, _)| record(a).cmp(&record(b)).then(cost(a).total_cmp(&cost(b))));
    let count = crashed.len();
    let mut next_wave = CRASHED_WAVE;
    for (at, (job, wave)) in crashed.into_iter().enumerate() {
        let is_repeat = record(job).is_some_and(|record| record.earlier_kills > 0);
        next_wave += u32::from(is_repeat || at + 1 == count);
        *wave = next_wave;
    }
    waves.sort_by_key(|&(_, wave)| wave);
    waves
}

/// A running job's crash record. Dropping it removes the file, so only a kill leaves one behind.
pub(super) struct CrashGuard {
    records: CrashRecords,
    id: JobId,
    record: Cell<CrashRecord>,
}

impl CrashGuard {
    pub(super) fn new(folder: &Folder, id: JobId) -> Self {
        let guard = Self { records: folder.crash_records(), id, record: Cell::default() };
        let again = |last: CrashRecord| CrashRecord {
            earlier_kills: last.earlier_kills.saturating_add(1),
            ..last
        };
        guard.note(guard.records.get(id).map(again).unwrap_or_default());
        guard
    }

    /// Records the model's size each time that it has grown by half.
    pub(super) fn note_size(&self, model_bytes: u64) {
        let noted = self.record.get();
        if model_bytes / 3 > noted.model_bytes.max(MIN_RECORDED_BYTES) / 2 {
            self.note(CrashRecord { model_bytes, ..noted });
        }
    }

    /// Resets the count of kills, since a job that reaches a new checkpoint is making progress.
    pub(super) fn note_checkpoint(&self) {
        self.note(CrashRecord { earlier_kills: 0, ..self.record.get() });
    }

    fn note(&self, record: CrashRecord) {
        self.record.set(record);
        self.records.put(self.id, record);
    }
}

impl Drop for CrashGuard {
    fn drop(&mut self) {
        self.records.remove(self.id);
    }
}

//! Keeps a job that gets the process killed, most often for its memory, from doing so again before
//! the others are done.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::PlannedJob;
use crate::store::{Folder, JobId, RunningJobs, Suspicion};

/// A smaller model is no reason for a kill.
const NOTABLE_BYTES: u64 = 16 << 20;

/// Moves the jobs that a kill has cut off to the last waves, and counts them. Their other seeds,
/// which would likely end the same way, come just before.
///
/// Most kills are nobody's fault, so those jobs still run side by side. Only the one with the
/// largest model, and any that was cut off twice with no checkpoint between, get a wave each.
pub(crate) fn put_suspects_last(jobs: &mut [PlannedJob], folder: &Folder) -> usize {
    let cut_off = folder.running().all();
    jobs.iter_mut().for_each(|job| job.suspicion = cut_off.get(&job.id).copied());
    let cell = |job: &PlannedJob| (job.dataset, job.method);
    let cells = BTreeSet::from_iter(jobs.iter().filter(|job| job.suspicion.is_some()).map(cell));
    jobs.iter_mut().for_each(|job| job.wave = cells.contains(&cell(job)).into());
    let mut suspects = Vec::from_iter(jobs.iter_mut().filter(|job| job.suspicion.is_some()));
    suspects.sort_by(|a, b| {
        a.suspicion.cmp(&b.suspicion).then(a.nanoseconds.total_cmp(&b.nanoseconds))
    });
    let (count, mut wave) = (suspects.len(), 2);
    for (at, job) in suspects.into_iter().enumerate() {
        let is_repeat = job.suspicion.is_some_and(|suspicion| suspicion.earlier_kills > 0);
        wave += u32::from(is_repeat || at + 1 == count);
        job.wave = wave;
    }
    jobs.sort_by_key(|job| job.wave);
    count
}

/// A running job's file, which only a kill leaves behind.
pub(super) struct RunningMark {
    running: RunningJobs,
    id: JobId,
    suspicion: Cell<Suspicion>,
}

impl RunningMark {
    pub(super) fn new(folder: &Folder, job: &PlannedJob) -> Self {
        let again = |last: Suspicion| Suspicion {
            earlier_kills: last.earlier_kills.saturating_add(1),
            ..last
        };
        let mark = Self { running: folder.running(), id: job.id, suspicion: Cell::default() };
        mark.note(job.suspicion.map(again).unwrap_or_default());
        mark
    }

    pub(super) fn note_size(&self, model_bytes: u64) {
        let noted = self.suspicion.get();
        if model_bytes / 3 > noted.model_bytes.max(NOTABLE_BYTES) / 2 {
            self.note(Suspicion { model_bytes, ..noted });
        }
    }

    /// A job that gets from one checkpoint to the next does not run into the same end each time.
    pub(super) fn note_checkpoint(&self) {
        self.note(Suspicion { earlier_kills: 0, ..self.suspicion.get() });
    }

    fn note(&self, suspicion: Suspicion) {
        self.suspicion.set(suspicion);
        self.running.note(self.id, suspicion);
    }
}

impl Drop for RunningMark {
    fn drop(&mut self) {
        self.running.forget(self.id);
    }
}

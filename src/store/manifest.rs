//! Updates of `manifest.json`, which decide which plan a folder shows when different plans are run
//! in it.

use std::collections::BTreeSet;
use std::path::Path;

use super::atomic::{self, set_aside};
use super::format::MANIFEST;
use super::{Folder, StoreError};
use crate::checksum;
use crate::metric::MetricInfo;
use crate::plan::{FORMAT_VERSION, JobId, Plan};
use crate::words::{counted, quote};

const REPLACED: &str = "manifest.replaced.json";

/// The role of the command that writes a plan to the folder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WriterRole {
    /// A command for the whole grid always replaces the present plan.
    Whole,
    /// A shard may be stale: it may have waited in a queue, or have an old copy of the file.
    Shard,
    /// A merged plan includes the present one, so nothing is lost.
    Merge,
}

impl Folder {
    /// Makes `next` the folder's present plan, unless it comes from a stale shard. A damaged
    /// manifest is set aside.
    pub(crate) fn update_manifest(
        &self,
        next: &Plan,
        role: WriterRole,
        warn: &mut dyn FnMut(&str),
    ) -> Result<(), StoreError> {
        let earlier_grids = match self.plan() {
            Ok(present) => self.prepare_replacement(present, next, role, warn)?,
            Err(StoreError::NoResults(_)) => Some(BTreeSet::new()),
            Err(StoreError::DamagedManifest { path, cause }) => {
                warn(&format!("{} is damaged ({cause}); {}", path.display(), set_aside(&path)));
                Some(BTreeSet::new())
            }
            Err(error) => return Err(error),
        };
        if let Some(earlier_grids) = earlier_grids {
            write(&self.path().join(MANIFEST), Plan { earlier_grids, ..next.clone() })?;
        }
        self.remove_abandoned_files();
        Ok(())
    }

    /// Describes the plan with which another run has meanwhile replaced `own`, if there is one.
    pub(crate) fn newer_plan(&self, own: &Plan) -> Option<String> {
        let present = self.plan().ok()?;
        (digest(&present) != digest(own)).then(|| describe(&present))
    }

    /// Decides whether `next` replaces the `present` plan, and saves a copy of another experiment's
    /// plan if so. Returns the digests of the earlier grids for the new manifest, or `None` if the
    /// present manifest stays.
    fn prepare_replacement(
        &self,
        present: Plan,
        next: &Plan,
        role: WriterRole,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Option<BTreeSet<String>>, StoreError> {
        let folder = self.path().display();
        let is_shard = role == WriterRole::Shard;
        let (old, new) = (digest(&present), digest(next));
        if old == new {
            // A shard that wrote the same plan again might undo what another run has just written.
            let stays = is_shard && present.format_version == FORMAT_VERSION;
            return Ok((!stays).then_some(present.earlier_grids));
        }
        let files = next.file.as_ref().zip(present.file.as_ref());
        let is_older = files.is_some_and(|(next, present)| next.modified < present.modified);
        if is_shard && (is_older || present.earlier_grids.contains(&new)) {
            warn(&format!(
                "{folder} has a newer grid than this shard's: {}. It stays, and the shard only \
                 stores its jobs; to go back to the older grid, run it as a whole",
                describe(&present)
            ));
            return Ok(None);
        }
        let leaving = job_ids(&present).difference(&job_ids(next)).count();
        if role != WriterRole::Merge && (!is_edit(next, &present) || (is_shard && leaving > 0)) {
            write(&self.path().join(REPLACED), present.clone())?;
            warn(&format!(
                "{folder} had another grid, {}, which this one replaces. The tables lose {} of \
                 it, but every stored result stays, and its manifest is now {REPLACED}; give each \
                 experiment a folder of its own to keep both",
                describe(&present),
                counted(leaving, "job"),
            ));
        }
        let earlier = present.earlier_grids.into_iter().chain([old]);
        Ok(Some(earlier.filter(|grid| *grid != new).collect()))
    }
}

fn write(path: &Path, plan: Plan) -> Result<(), StoreError> {
    let plan = Plan { format_version: FORMAT_VERSION, ..plan };
    atomic::write_with(path, |out| {
        serde_json::to_writer_pretty(&mut *out, &plan)?;
        out.write_all(b"\n")
    })
}

/// A hash of all that the user has asked for, and of nothing that differs between machines.
fn digest(plan: &Plan) -> String {
    let datasets = Vec::from_iter(plan.datasets.iter().map(|one| (&one.name, one.alarm_window)));
    let methods = Vec::from_iter(plan.methods.iter().map(|one| (&one.name, &one.family)));
    let kept = (plan.predictions, plan.keep_models);
    let metrics = Vec::from_iter(plan.metrics.iter().map(MetricInfo::key));
    let grid = (&plan.name, datasets, methods, metrics, &plan.runs, &plan.report, kept);
    checksum::of_bytes(serde_json::to_vec(&grid).expect("a plan is plain data"))
}

/// Whether two plans are versions of one experiment. Plans from files are if they have the same
/// path or text. Other plans are if they have the same name, and share a method or a dataset.
fn is_edit(one: &Plan, other: &Plan) -> bool {
    if let (Some(one), Some(other)) = (&one.file, &other.file) {
        return one.path_sha256 == other.path_sha256 || one.text_sha256 == other.text_sha256;
    }
    let methods = |plan: &Plan| BTreeSet::from_iter(plan.methods.iter().map(|it| it.name.clone()));
    let datasets =
        |plan: &Plan| BTreeSet::from_iter(plan.datasets.iter().map(|it| it.name.clone()));
    let shares_nothing =
        methods(one).is_disjoint(&methods(other)) && datasets(one).is_disjoint(&datasets(other));
    one.name == other.name && !shares_nothing
}

fn job_ids(plan: &Plan) -> BTreeSet<JobId> {
    plan.runs.iter().map(|job| job.stored_as).collect()
}

fn describe(plan: &Plan) -> String {
    let from = plan.file.as_ref().map(|file| format!(" from {}", file.name));
    format!("{}{}", quote(&plan.name), from.unwrap_or_default())
}

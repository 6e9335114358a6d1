//! Which grid a folder shows, when runs of several come to it.

use std::collections::BTreeSet;

use super::atomic::{self, set_aside};
use super::format::MANIFEST;
use super::{Folder, JobId, Manifest, StoreError};
use crate::checksum;
use crate::words::{counted, quote};

const REPLACED: &str = "manifest.replaced.json";

/// Who brings a grid to the folder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bringer {
    /// A command for the whole grid, which always has its way.
    Whole,
    /// It may have waited in a queue, or have an old copy of the file.
    Shard,
    /// Its grid holds the present one.
    Merge,
}

impl Folder {
    /// Makes `manifest` the folder's present grid, unless a stale shard brings it. A damaged one
    /// before it is set aside.
    pub(crate) fn adopt(
        &self,
        manifest: &Manifest,
        bringer: Bringer,
        warn: &mut dyn FnMut(&str),
    ) -> Result<(), StoreError> {
        let earlier_grids = match Manifest::read(self.path()) {
            Ok(present) => self.make_way(present, manifest, bringer, warn)?,
            Err(StoreError::NoResults(_)) => Some(BTreeSet::new()),
            Err(StoreError::DamagedManifest { path, cause }) => {
                warn(&format!("{} is damaged ({cause}); {}", path.display(), set_aside(&path)));
                Some(BTreeSet::new())
            }
            Err(error) => return Err(error),
        };
        if let Some(earlier_grids) = earlier_grids {
            Manifest { earlier_grids, ..manifest.clone() }.write(self.path())?;
        }
        self.remove_abandoned_files();
        Ok(())
    }

    /// The grid, in words, that another run has put in the place of `own`.
    pub(crate) fn successor(&self, own: &Manifest) -> Option<String> {
        let present = Manifest::read(self.path()).ok()?;
        (present.digest() != own.digest()).then(|| present.in_words())
    }

    /// Returns the grids that come before `next`, or `None` if the present manifest stays.
    fn make_way(
        &self,
        present: Manifest,
        next: &Manifest,
        bringer: Bringer,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Option<BTreeSet<String>>, StoreError> {
        let (folder, is_shard) = (self.path().display(), bringer == Bringer::Shard);
        let (old, new) = (present.digest(), next.digest());
        if old == new {
            // A shard that wrote it again might undo what another run has only just written.
            return Ok((!is_shard).then_some(present.earlier_grids));
        }
        let files = next.file.as_ref().zip(present.file.as_ref());
        let is_older = files.is_some_and(|(next, present)| next.modified < present.modified);
        if is_shard && (is_older || present.earlier_grids.contains(&new)) {
            warn(&format!(
                "{folder} has a newer grid than this shard's: {}. It stays, and the shard only \
                 stores its jobs; to go back to the older grid, run it as a whole",
                present.in_words()
            ));
            return Ok(None);
        }
        let leaving = present.job_ids().difference(&next.job_ids()).count();
        if bringer != Bringer::Merge && (!next.is_edit_of(&present) || (is_shard && leaving > 0)) {
            atomic::copy(&self.path().join(MANIFEST), &self.path().join(REPLACED))?;
            warn(&format!(
                "{folder} had another grid, {}, which this one replaces. The tables lose {} of \
                 it, but every stored result stays, and its manifest is now {REPLACED}; give each \
                 experiment a folder of its own to keep both",
                present.in_words(),
                counted(leaving, "job"),
            ));
        }
        let earlier = present.earlier_grids.into_iter().chain([old]);
        Ok(Some(earlier.filter(|grid| *grid != new).collect()))
    }
}

impl Manifest {
    /// Of all that the user has asked for, and of nothing that differs from machine to machine.
    fn digest(&self) -> String {
        let Self { name, experiment, methods, tables, published, report, runs, .. } = self;
        let datasets = Vec::from_iter(self.datasets.iter().map(|dataset| &dataset.name));
        let methods = Vec::from_iter(methods.iter().map(|method| &method.name));
        let grid = (name, experiment, datasets, methods, runs);
        let whole = (grid, tables, published, report, self.predictions);
        checksum::of_bytes(serde_json::to_vec(&whole).expect("a manifest is plain data"))
    }

    /// By their files, or where one has none, by their names and what they have in common.
    fn is_edit_of(&self, other: &Self) -> bool {
        if let Some((own, others)) = self.file.as_ref().zip(other.file.as_ref()) {
            return own.path == others.path || self.experiment == other.experiment;
        }
        let cells = |grid: &Self| {
            let methods = BTreeSet::from_iter(grid.methods.iter().map(|one| one.name.clone()));
            (methods, BTreeSet::from_iter(grid.datasets.iter().map(|one| one.name.clone())))
        };
        let (own, others) = (cells(self), cells(other));
        self.name == other.name && !(own.0.is_disjoint(&others.0) && own.1.is_disjoint(&others.1))
    }

    fn job_ids(&self) -> BTreeSet<JobId> {
        self.runs.iter().map(|run| run.stored_as).collect()
    }

    fn in_words(&self) -> String {
        let from = self.file.as_ref().map(|file| format!(" from {}", file.path));
        format!("{}{}", quote(&self.name), from.unwrap_or_default())
    }
}

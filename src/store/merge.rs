//! Merges several results folders into one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::conflicts::{Part, conflicts};
use super::folder::Found;
use super::union::union;
use super::{Folder, JobRecord, StoreError, WriterRole};
use crate::outcome::Outcome;
use crate::plan::JobId;

/// Copies every job of `sources` into `out`, and gives it a plan of all their runs and its own.
/// Returns the conflicts. If there are any, nothing is written.
pub(crate) fn merge(
    sources: &[Folder],
    out: &Folder,
    warn: &mut dyn FnMut(&str),
) -> Result<Vec<String>, StoreError> {
    out.check_usable()?;
    let mut parts = match out.plan() {
        Err(StoreError::NoResults(_)) => Vec::new(),
        plan => vec![Part { folder: out, plan: plan? }],
    };
    for folder in sources {
        parts.push(Part { folder, plan: folder.plan()? });
    }
    let mut conflicts = conflicts(&parts, warn);
    let plan = union(&Vec::from_iter(parts.iter().map(|part| &part.plan)));

    let folders: Vec<&Folder> = std::iter::once(out).chain(sources).collect();
    let mut ids = BTreeSet::new();
    for folder in &folders {
        ids.extend(folder.job_ids()?);
    }
    let runs: BTreeMap<JobId, _> = plan.distinct_jobs().map(|job| (job.stored_as, job)).collect();
    for &id in &ids {
        let found = records(&folders, |folder| folder.result(id), warn)?;
        if let Some([(one, record), (other, _)]) = disagreement(&found) {
            let job = || format!("{} on {}", record.key.spec, record.dataset);
            let job = runs.get(&id).map_or_else(job, |run| plan.describe(run));
            let [one, other] = [one, other].map(|folder| folder.path().display());
            conflicts.push(format!("{job} (job {id}) has other scores in {other} than in {one}"));
        }
    }
    if conflicts.is_empty() {
        for id in ids {
            copy_job(&folders, out, id)?;
        }
        out.update_manifest(&plan, WriterRole::Merge, warn)?;
    }
    Ok(conflicts)
}

type Stored<'a> = (&'a Folder, JobRecord);

fn records<'a>(
    folders: &[&'a Folder],
    read: impl Fn(&Folder) -> Result<Found, StoreError>,
    warn: &mut dyn FnMut(&str),
) -> Result<Vec<Stored<'a>>, StoreError> {
    let mut records = Vec::new();
    for &folder in folders {
        match read(folder)? {
            Found::Nothing | Found::Outdated(_) => {}
            Found::Record(record) => records.push((folder, *record)),
            Found::Damaged(how) => warn(&format!("{how}; it is not merged")),
        }
    }
    Ok(records)
}

/// Finds two results of one job that contradict each other.
fn disagreement<'a>(found: &'a [Stored<'a>]) -> Option<[&'a Stored<'a>; 2]> {
    for (at, one) in found.iter().enumerate() {
        for other in &found[at + 1..] {
            if let (Ok(ours), Ok(theirs)) = (&one.1.outcome, &other.1.outcome)
                && ours.contradicts(theirs)
            {
                return Some([one, other]);
            }
        }
    }
    None
}

/// Copies a job's result with all the scores and attachments that any folder has, or else its
/// provisional record.
fn copy_job(folders: &[&Folder], out: &Folder, id: JobId) -> Result<(), StoreError> {
    let mut found = records(folders, |folder| folder.result(id), &mut |_| ())?;
    if found.is_empty() {
        copy_outdated(folders, out, id)?;
        found = records(folders, |folder| folder.provisional(id), &mut |_| ())?;
    }
    found.sort_by_key(|(folder, record)| {
        let attached = |outcome: &Outcome| {
            outcome
                .attachments
                .iter()
                .filter_map(|&kind| folder.attached(id, outcome, kind))
                .count()
        };
        Reverse(record.outcome.as_ref().map_or(0, attached))
    });
    let Some((_, first)) = found.first() else { return Ok(()) };
    let mut record = first.clone();
    for (folder, other) in found.iter().filter(|(_, other)| other.data_sha256 == first.data_sha256)
    {
        out.link_attachments(&mut record, folder, other)?;
    }
    if let Ok(outcome) = &mut record.outcome {
        for other in found[1..].iter().flat_map(|(_, other)| &other.outcome) {
            outcome.complete_from(other);
        }
    }
    out.store(&record)
}

/// Copies a job's outdated result, if a folder has one, so that the merge does not lose it.
fn copy_outdated(folders: &[&Folder], out: &Folder, id: JobId) -> Result<(), StoreError> {
    for folder in folders {
        if let Found::Outdated(record) = folder.result(id)? {
            return out.store_outdated(&record);
        }
    }
    Ok(())
}

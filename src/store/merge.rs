//! One results folder from several.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::Found;
use super::union::{Part, union};
use super::{
    Bringer, Folder, JobId, JobOutcome, JobRecord, Manifest, Measurements, StoreError, atomic,
};

/// Puts every job of `sources` into `out`, with a grid of all their runs and of any that it has.
/// Returns the conflicts, and has written nothing if there are any.
pub(crate) fn merge(
    sources: &[Folder],
    out: &Folder,
    warn: &mut dyn FnMut(&str),
) -> Result<Vec<String>, StoreError> {
    out.check_usable()?;
    let part = |folder| Ok(Part { folder, manifest: Manifest::read(Folder::path(folder))? });
    let own = match part(out) {
        Err(StoreError::NoResults(_)) => None,
        read => Some(read),
    };
    let parts: Vec<Part<'_>> =
        own.into_iter().chain(sources.iter().map(part)).collect::<Result<_, _>>()?;
    let mut conflicts = Vec::new();
    let manifest = union(&parts, &mut conflicts);

    let folders: Vec<&Folder> = std::iter::once(out).chain(sources).collect();
    let mut ids = BTreeSet::new();
    for folder in &folders {
        ids.extend(folder.job_ids()?);
    }
    let runs: BTreeMap<JobId, _> =
        manifest.runs.iter().rev().map(|run| (run.stored_as, run)).collect();
    for &id in &ids {
        let found = records(&folders, |folder| folder.result(id), warn)?;
        if let Some([(one, record), (other, _)]) = disagreement(&found) {
            let job = || format!("{} on {}", record.recipe.spec, record.dataset);
            let job = runs.get(&id).map_or_else(job, |run| manifest.describe(run));
            let [one, other] = [one, other].map(|folder| folder.path().display());
            conflicts.push(format!("{job} (job {id}) has other scores in {other} than in {one}"));
        }
    }
    if conflicts.is_empty() {
        ids.into_iter().try_for_each(|id| copy_job(&folders, out, id))?;
        out.adopt(&manifest, Bringer::Merge, warn)?;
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

/// Two results of one job that differ in more than their cost and in which metrics they have.
fn disagreement<'a>(found: &'a [Stored<'a>]) -> Option<[&'a Stored<'a>; 2]> {
    let differ = |(one, other): (&Measurements, &Measurements)| {
        let (ours, theirs) = (&one.scores, &other.scores);
        let is_other = |(key, score)| theirs.metrics.get(key).is_some_and(|their| their != score);
        (ours.correct, &ours.curve) != (theirs.correct, &theirs.curve)
            || ours.metrics.iter().any(is_other)
    };
    let mut pairs = found
        .iter()
        .enumerate()
        .flat_map(|(at, one)| found[at + 1..].iter().map(move |other| [one, other]));
    pairs.find(|[one, other]| one.1.measurements().zip(other.1.measurements()).is_some_and(differ))
}

/// Its result with all the scores and predictions that any folder has, or else its failure.
fn copy_job(folders: &[&Folder], out: &Folder, id: JobId) -> Result<(), StoreError> {
    let mut found = records(folders, |folder| folder.result(id), &mut |_| ())?;
    if found.is_empty() {
        copy_outdated(folders, out, id)?;
        found = records(folders, |folder| folder.failure(id), &mut |_| ())?;
    }
    let has_predictions = |(folder, record): &Stored<'_>| {
        record.measurements().is_some_and(|one| one.has_predictions)
            && folder.predictions_path(id).exists()
    };
    found.sort_by_key(|stored| !has_predictions(stored));
    let Some(first @ (folder, record)) = found.first() else { return Ok(()) };
    if has_predictions(first) {
        atomic::link(&folder.predictions_path(id), &out.predictions_path(id))?;
    }
    let mut record = record.clone();
    if let JobOutcome::Ok(measured) = &mut record.outcome {
        let others = found[1..].iter().filter_map(|(_, other)| other.measurements());
        others.for_each(|other| measured.add_scores_of(other));
    }
    out.store(&record)
}

/// A result that no longer counts is still not lost.
fn copy_outdated(folders: &[&Folder], out: &Folder, id: JobId) -> Result<(), StoreError> {
    for folder in folders {
        if let Found::Outdated(record) = folder.result(id)? {
            return out.store_outdated(&record);
        }
    }
    Ok(())
}

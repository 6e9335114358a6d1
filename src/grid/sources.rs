//! Sees that each dataset is on this machine, and downloads those that can be.

use std::iter::repeat;
use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::experiment::{Design, NamedDataset};
use crate::stream::{DataCache, DataError, Entry, Progress, Source};
use crate::{Error, Event, Observer};

/// Fetches what is missing. What cannot be had is listed, and left out if the user allows it.
pub(crate) fn gather_data(
    design: &mut Design<'_>,
    cache: &DataCache,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    let skip_missing = design.experiment.options.skip_missing;
    let may_skip = |_: &Source| skip_missing;
    // A slip in the file should not have to wait for the downloads.
    let absent =
        take_missing(design, observer, may_skip, |source, _| match cache.can_fetch(source) {
            true => Ok(()),
            false => cache.check(source),
        })?;
    let unfetched = take_missing(design, observer, may_skip, |source, observer| {
        fetch_if_missing(cache, source, observer)
    })?;
    design.left_out = absent.into_iter().chain(unfetched).map(|named| named.name).collect();
    if design.datasets.is_empty() {
        let message = "every dataset is missing, so there is nothing to run".to_owned();
        return Err(Error::missing_data(Vec::new(), message));
    }
    Ok(())
}

/// Like [`gather_data`], but takes out and returns the streams that it would fetch.
pub(crate) fn preview_data(
    design: &mut Design<'_>,
    cache: &DataCache,
    observer: &mut dyn Observer,
) -> Result<Vec<NamedDataset>, Error> {
    let skip_missing = design.experiment.options.skip_missing;
    let may_skip = |source: &Source| skip_missing || source.entry().is_some();
    take_missing(design, observer, may_skip, |source, _| cache.check(source))
}

/// Takes out the datasets that `obtain` finds missing, and fails unless each is optional or
/// may be skipped.
fn take_missing(
    design: &mut Design<'_>,
    observer: &mut dyn Observer,
    may_skip: impl Fn(&Source) -> bool,
    obtain: impl Fn(&Source, &mut dyn Observer) -> Result<(), DataError>,
) -> Result<Vec<NamedDataset>, Error> {
    let (mut missing, mut causes) = (Vec::new(), Vec::new());
    let needs =
        |named: &NamedDataset, source: &Source| named.options.sources().any(|own| own == *source);
    let sources =
        design.datasets.iter().flat_map(|named| named.options.sources().zip(repeat(&named.span)));
    for (source, span) in sources {
        let source = &source;
        if missing.contains(source) {
            continue;
        }
        let is_required = |named: &NamedDataset| !named.is_optional && needs(named, source);
        let pointed = |error| design.experiment.point_at(error, span.clone());
        match obtain(source, observer) {
            Ok(()) => continue,
            Err(DataError::Cancelled) => return Err(Error::cancelled(None)),
            Err(error) if !error.is_missing() => return Err(Error::input(pointed(error))),
            Err(error) if may_skip(source) => observer.notify(Event::Warning(&error.to_string())),
            Err(error) if !design.datasets.iter().any(is_required) => {
                observer
                    .notify(Event::Warning(&format!("an optional dataset is left out: {error}")));
            }
            Err(error) if source.entry().is_some() => causes.push(error.to_string()),
            Err(error) => causes.push(pointed(error)),
        }
        missing.push(source.clone());
    }
    if !causes.is_empty() {
        let skip = design.experiment.options.wording.setting("skip_missing");
        let message = format!("data is missing; get it, or go on without it by {skip}");
        return Err(Error::missing_data(causes, message));
    }
    Ok(design
        .datasets
        .extract_if(.., |named| missing.iter().any(|source| needs(named, source)))
        .collect())
}

/// Downloads the source if it is a missing catalogue stream that can be fetched.
pub(crate) fn fetch_if_missing(
    cache: &DataCache,
    source: &Source,
    observer: &mut dyn Observer,
) -> Result<(), DataError> {
    match source.entry() {
        Some(entry) if cache.can_fetch(source) => download(cache, entry, observer).map(drop),
        _ => Ok(()),
    }
}

pub(crate) fn download(
    cache: &DataCache,
    entry: &Entry,
    observer: &mut dyn Observer,
) -> Result<PathBuf, DataError> {
    let fetched = cache.fetch(entry, &mut |progress| {
        match progress {
            Progress::Starting => observer.notify(Event::DownloadStarted(entry.name)),
            Progress::Received { bytes, total } => {
                observer.notify(Event::DownloadAdvanced { bytes, total });
            }
            Progress::Retrying { reason } => {
                observer.notify(Event::Warning(&format!("{reason}; retrying")));
            }
        }
        if observer.cancels() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    observer.notify(Event::DownloadEnded);
    fetched
}
